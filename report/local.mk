# report/ comes first, as src/ has a cli/ folder too.
REPORT_CPPFLAGS = -I$(srcdir)/report $(AM_CPPFLAGS) $(GLIB_CFLAGS) $(JANSSON_CFLAGS)
OLDER_GLIB_FILES = report/compat/older_glib.c report/compat/older_glib.h report/compat/older_tree.c

noinst_LTLIBRARIES += libreport.la
libreport_la_SOURCES = \
	report/code/arm64.c \
	report/code/arm64_effect.c \
	report/code/body.c report/code/body.h \
	report/code/code.c report/code/code.h \
	report/code/effect.h \
	report/code/fields.c report/code/fields.h \
	report/code/function_facts.c report/code/function_facts.h \
	report/code/graph.c report/code/graph.h \
	report/code/instruction.h \
	report/code/loop_access.h \
	report/code/known_value.c report/code/known_value.h \
	report/code/pointer_flow.c report/code/pointer_flow.h \
	report/code/skid.c report/code/skid.h \
	report/code/spin_loops.c report/code/spin_loops.h \
	report/explain/accesses.c report/explain/accesses.h \
	report/explain/advice.c report/explain/advice.h \
	report/explain/callers.c report/explain/callers.h \
	report/explain/explain.c report/explain/explain.h \
	report/explain/finding.c report/explain/finding.h \
	report/explain/patterns.c report/explain/patterns.h \
	report/explain/shared_lines.c report/explain/shared_lines.h \
	report/explain/sharing.c report/explain/sharing.h \
	report/fdo/bias.c report/fdo/bias.h \
	report/fdo/bias_coefficients.c \
	report/fdo/counts.c report/fdo/counts.h \
	report/fdo/estimate.c report/fdo/estimate.h \
	report/fdo/evidence.c report/fdo/evidence.h \
	report/fdo/flow.c report/fdo/flow.h \
	report/fdo/inference.c report/fdo/inference.h \
	report/fdo/laplacian.c report/fdo/laplacian.h \
	report/fdo/overlap.c \
	report/load/branches.c report/load/branches.h \
	report/load/inputs.c report/load/inputs.h \
	report/load/jit_symbols.c report/load/jit_symbols.h \
	report/load/jobs.c report/load/jobs.h \
	report/load/load.c \
	report/load/load_definitions.c \
	report/load/load_kernel.c \
	report/load/load_samples.c \
	report/load/load_states.c \
	report/load/load_unplaced.c \
	report/load/loader.h \
	report/load/merge.c report/load/merge.h \
	report/load/ordered_set.h \
	report/load/parts.c report/load/parts.h \
	report/load/profile.c report/load/profile.h \
	report/load/profile_file.c report/load/profile_file.h \
	report/load/runs.c report/load/runs.h \
	report/load/runtimes.c report/load/runtimes.h \
	report/load/samples.c report/load/samples.h \
	report/load/set.h \
	report/load/trie.c report/load/trie.h \
	report/load/time_range.c report/load/time_range.h \
	report/query/allocation.c report/query/allocation.h \
	report/query/balance.c report/query/balance.h \
	report/query/branch_statistics.c report/query/branch_statistics.h \
	report/query/call_sites.c report/query/call_sites.h \
	report/query/calls.c report/query/calls.h \
	report/query/datum.c report/query/datum.h \
	report/query/diff/align.c report/query/diff/align.h \
	report/query/diff/call_tree.c report/query/diff/call_tree.h \
	report/query/diff/diff.c report/query/diff/diff.h \
	report/query/diff/events.c \
	report/query/diff/gate.c report/query/diff/gate.h \
	report/query/diff/lines.c report/query/diff/lines.h \
	report/query/diff/names.c report/query/diff/names.h \
	report/query/diff/noise.c report/query/diff/noise.h \
	report/query/diff/side.c report/query/diff/side.h \
	report/query/diff/verdicts.c \
	report/query/event_account.c report/query/event_account.h \
	report/query/filter.c report/query/filter.h \
	report/query/flat.c report/query/flat.h \
	report/query/grouper.c report/query/grouper.h \
	report/query/grouping.c report/query/grouping.h \
	report/query/idle.c report/query/idle.h \
	report/query/imbalance.c report/query/imbalance.h \
	report/query/inclusive.c report/query/inclusive.h \
	report/query/installed.c report/query/installed.h \
	report/query/listing.c report/query/listing.h \
	report/query/locator.c report/query/locator.h \
	report/query/miss_rate.c report/query/miss_rate.h \
	report/query/own_code.c report/query/own_code.h \
	report/query/probe_error.c report/query/probe_error.h \
	report/query/query.c report/query/query.h \
	report/query/regions.c report/query/regions.h \
	report/query/row.c report/query/row.h \
	report/query/runtime_call.c report/query/runtime_call.h \
	report/query/spinning.c report/query/spinning.h \
	report/query/runtimes.c report/query/runtimes.h \
	report/query/subtree_sums.c report/query/subtree_sums.h \
	report/query/suggest.c report/query/suggest.h \
	report/query/type_layout.c report/query/type_layout.h \
	report/query/tree.c report/query/tree.h \
	report/query/wait_credit.c report/query/wait_credit.h \
	report/symbol/frame.h \
	report/view/annotate/annotate.c report/view/annotate/annotate.h \
	report/view/annotate/branches.c \
	report/view/annotate/code.c \
	report/view/annotate/sheet.c report/view/annotate/sheet.h \
	report/view/annotate/source.c \
	report/view/annotate/type.c report/view/annotate/type.h \
	report/view/balance_text.c report/view/balance_text.h \
	report/view/diff/data.c \
	report/view/diff/print.h \
	report/view/diff/text.c \
	report/view/event_text.c report/view/event_text.h \
	report/view/fields.c report/view/fields.h \
	report/view/findings.c report/view/findings.h \
	report/view/grid.c report/view/grid.h \
	report/view/html/data.h \
	report/view/html/data_calls.c \
	report/view/html/data_diff.c \
	report/view/html/data_files.c \
	report/view/html/data_findings.c \
	report/view/html/data_names.c \
	report/view/html/data_slices.c \
	report/view/html/data_summary.c \
	report/view/html/data_tables.c \
	report/view/html/page.c report/view/html/page.h \
	report/view/short_names.c report/view/short_names.h \
	report/view/source/evidence.c report/view/source/evidence.h \
	report/view/source/search.c report/view/source/search.h \
	report/view/source/source.c report/view/source/source.h \
	report/view/next_step.c report/view/next_step.h \
	report/view/remarks.c report/view/remarks.h \
	report/view/summary.c report/view/summary.h \
	report/view/title.c report/view/title.h \
	report/view/style.h \
	report/view/table/allocations.c \
	report/view/table/blank_rows.c \
	report/view/table/blank_rows.h \
	report/view/table/data.c \
	report/view/table/members.c \
	report/view/table/numbers.c \
	report/view/table/page.h \
	report/view/table/ranks.c \
	report/view/table/regions.c \
	report/view/table/states.c \
	report/view/table/table.h \
	report/view/table/text.c \
	report/view/terminal.c report/view/terminal.h \
	report/view/text.c report/view/text.h
if ZYDIS
libreport_la_SOURCES += report/code/loop_access.c report/code/x86_64.c report/code/x86_64_effect.c
else
libreport_la_SOURCES += report/code/x86_64_absent.c
endif
libreport_la_CPPFLAGS = $(REPORT_CPPFLAGS) $(DWARF_CFLAGS) $(ELF_CFLAGS)
libreport_la_LIBADD = libsymbol.la $(GLIB_LIBS) $(JANSSON_LIBS) $(ZYDIS_LIBS) -lm

noinst_LTLIBRARIES += libbrowser.la
libbrowser_la_SOURCES = report/view/browser/browser.h report/view/browser/input.h
if BROWSER
libbrowser_la_SOURCES += \
	report/view/browser/browser.c \
	report/view/browser/keys.c \
	report/view/browser/lines.c report/view/browser/lines.h \
	report/view/browser/listing.c \
	report/view/browser/navigation.c report/view/browser/navigation.h \
	report/view/browser/pages.c \
	report/view/browser/paint.c \
	report/view/browser/prompt.c report/view/browser/prompt.h \
	report/view/browser/rows.c \
	report/view/browser/screen.c report/view/browser/screen.h \
	report/view/browser/session.h \
	report/view/browser/store.c report/view/browser/store.h \
	report/view/browser/view.c report/view/browser/view.h
else
libbrowser_la_SOURCES += report/view/browser/unavailable.c
endif
libbrowser_la_CPPFLAGS = $(REPORT_CPPFLAGS) $(NCURSES_CFLAGS)
libbrowser_la_LIBADD = $(NCURSES_LIBS)

bin_PROGRAMS += hotline-report
hotline_report_SOURCES = \
	report/cli/annotate.c \
	report/cli/browse.c \
	report/cli/bundle.c \
	report/cli/diff.c \
	report/cli/explain.c \
	report/cli/export.c \
	report/cli/fdo.c \
	report/cli/fdo_check.c report/cli/fdo_check.h \
	report/cli/fdo_advice.c report/cli/fdo_advice.h \
	report/cli/fdo_compare.c report/cli/fdo_compare.h \
	report/cli/fdo_files.c report/cli/fdo_files.h \
	report/cli/fdo_go.c report/cli/fdo_go.h \
	report/cli/fdo_gcda.c report/cli/fdo_gcda.h \
	report/cli/fdo_target.h \
	report/cli/fdo_write.c report/cli/fdo_write.h \
	report/cli/html.c \
	report/cli/main.c \
	report/cli/merge.c \
	report/cli/message.h \
	report/cli/optimize.c \
	report/cli/options.c report/cli/options.h \
	report/cli/output.c report/cli/output.h \
	report/cli/paths.c report/cli/paths.h \
	report/cli/work_progress.c report/cli/work_progress.h \
	report/cli/report.c \
	report/cli/symbolize.c \
	report/cli/top.c \
	report/live/held_output.c report/live/held_output.h \
	report/live/recorder.c report/live/recorder.h \
	report/live/window.c report/live/window.h
hotline_report_CPPFLAGS = $(REPORT_CPPFLAGS)
hotline_report_LDADD = libbrowser.la liboptimize.la libcmdline.la libexport.la libreport.la libcommon.la

PPROF_GENERATED = report/export/pprof.pb-c.c report/export/pprof.pb-c.h
CLEANFILES += $(PPROF_GENERATED)
EXTRA_DIST += \
	$(HTML_PAGE_FILES) \
	report/export/pprof.proto \
	report/view/html/inline.awk \
	report/view/html/page/eslintrc.json \
	report/view/html/page/tsconfig.json

report/export/pprof.pb-c.c: $(srcdir)/report/export/pprof.proto
	$(AM_V_GEN)$(MKDIR_P) report/export && \
		$(PROTOC_C) --proto_path=$(srcdir)/report/export --c_out=report/export pprof.proto
report/export/pprof.pb-c.h: report/export/pprof.pb-c.c

noinst_LTLIBRARIES += libexport.la
libexport_la_SOURCES = \
	report/export/binary.c report/export/binary.h \
	report/export/callgrind.c \
	report/export/caveats.c report/export/caveats.h \
	report/export/firefox.c \
	report/export/firefox_thread.c report/export/firefox_thread.h \
	report/export/folded.c \
	report/export/formats.h \
	report/export/gmon.c report/export/gmon.h \
	report/export/speedscope.c \
	report/export/stacks.c report/export/stacks.h \
	report/fdo/bolt.c \
	report/fdo/carry.c report/fdo/carry.h \
	report/fdo/copies.c report/fdo/copies.h \
	report/fdo/earlier_builds.c report/fdo/earlier_builds.h \
	report/fdo/formats.h \
	report/fdo/gcc.c \
	report/fdo/gcc_call_sites.c report/fdo/gcc_call_sites.h \
	report/fdo/gcc_layout.h \
	report/fdo/gcc_release.c report/fdo/gcc_release.h \
	report/fdo/gcov_evidence.c report/fdo/gcov_evidence.h \
	report/fdo/gcov_file.c report/fdo/gcov_file.h \
	report/fdo/gcov_flow.c report/fdo/gcov_flow.h \
	report/fdo/gcov_profile.c report/fdo/gcov_profile.h \
	report/fdo/gcov_rounding.c report/fdo/gcov_rounding.h \
	report/fdo/line_graph.c report/fdo/line_graph.h \
	report/fdo/llvm.c \
	report/fdo/modules.c report/fdo/modules.h \
	report/fdo/line_shifts.c report/fdo/line_shifts.h \
	report/fdo/namesakes.c report/fdo/namesakes.h \
	report/fdo/outline.c report/fdo/outline.h \
	report/fdo/probe_profile.c report/fdo/probe_profile.h \
	report/fdo/profile_reader.c report/fdo/profile_reader.h \
	report/fdo/pseudo_probes.c report/fdo/pseudo_probes.h \
	report/fdo/ranges.c \
	report/fdo/recipe.c report/fdo/recipe.h \
	report/fdo/recordings.c report/fdo/recordings.h \
	report/fdo/source_body.c report/fdo/source_body.h \
	report/fdo/source_profile.c report/fdo/source_profile.h \
	report/fdo/spelling.c report/fdo/spelling.h \
	report/fdo/verdict.c report/fdo/verdict.h
if PPROF
BUILT_SOURCES += $(PPROF_GENERATED)
libexport_la_SOURCES += report/export/pprof.c
nodist_libexport_la_SOURCES = $(PPROF_GENERATED)
endif
libexport_la_CPPFLAGS = $(REPORT_CPPFLAGS) -I$(builddir)/report $(ELF_CFLAGS) $(DEFLATE_CFLAGS) \
	$(PROTOBUF_CFLAGS)
libexport_la_LIBADD = $(DEFLATE_LIBS) $(PROTOBUF_LIBS)

noinst_LTLIBRARIES += liboptimize.la
liboptimize_la_SOURCES = \
	report/optimize/behavior.c report/optimize/behavior.h \
	report/optimize/build.c report/optimize/build.h \
	report/optimize/candidate.c report/optimize/candidate.h \
	report/optimize/compiler_calls.c report/optimize/compiler_calls.h \
	report/optimize/files.c report/optimize/files.h \
	report/optimize/job.h \
	report/optimize/kept_folder.c report/optimize/kept_folder.h \
	report/optimize/optimize.c report/optimize/optimize.h \
	report/optimize/process.c report/optimize/process.h \
	report/optimize/rewrite.c report/optimize/rewrite.h \
	report/optimize/speedup.c report/optimize/speedup.h \
	report/optimize/timing.c report/optimize/timing.h \
	report/optimize/toolchain.c report/optimize/toolchain.h \
	report/optimize/training.c report/optimize/training.h \
	report/optimize/workload.c report/optimize/workload.h
liboptimize_la_CPPFLAGS = $(REPORT_CPPFLAGS) $(ELF_CFLAGS)

noinst_LTLIBRARIES += libsymbol.la
libsymbol_la_SOURCES = \
	report/symbol/advice.c report/symbol/advice.h \
	report/symbol/aranges.c report/symbol/aranges.h \
	report/symbol/bundle.c report/symbol/bundle.h \
	report/symbol/bundle_format.c report/symbol/bundle_format.h \
	report/symbol/code_ranges.c report/symbol/code_ranges.h \
	report/symbol/debug_info.c report/symbol/debug_info.h \
	report/symbol/debuginfod.c report/symbol/debuginfod.h \
	report/symbol/declarations.c report/symbol/declarations.h \
	report/symbol/demangle.c report/symbol/demangle.h \
	report/symbol/die.c report/symbol/die.h \
	report/symbol/dwarf_sections.c report/symbol/dwarf_sections.h \
	report/symbol/elf_file.c report/symbol/elf_file.h \
	report/symbol/folded.c report/symbol/folded.h \
	report/symbol/function_name.c report/symbol/function_name.h \
	report/symbol/go_module.c report/symbol/go_module.h \
	report/symbol/intern.c report/symbol/intern.h \
	report/symbol/line_table.c report/symbol/line_table.h \
	report/symbol/locate.c report/symbol/locate.h \
	report/symbol/member_path.c report/symbol/member_path.h \
	report/symbol/mini_debug_info.c report/symbol/mini_debug_info.h \
	report/symbol/plt.c report/symbol/plt.h \
	report/symbol/scopes.c report/symbol/scopes.h \
	report/symbol/section_cache.c report/symbol/section_cache.h \
	report/symbol/signature.c report/symbol/signature.h \
	report/symbol/source_claims.c report/symbol/source_claims.h \
	report/symbol/source_path.c report/symbol/source_path.h \
	report/symbol/spans.c report/symbol/spans.h \
	report/symbol/split_unit.c report/symbol/split_unit.h \
	report/symbol/symbolizer.c report/symbol/symbolizer.h \
	report/symbol/symbols.c report/symbol/symbols.h \
	report/symbol/sysroot.c report/symbol/sysroot.h \
	report/symbol/types.c report/symbol/types.h \
	report/symbol/variables.c report/symbol/variables.h \
	report/symbol/unpack.c report/symbol/unpack.h
if OLDER_GLIB
REPORT_CPPFLAGS += -include compat/older_glib.h
libsymbol_la_SOURCES += $(OLDER_GLIB_FILES)
endif
libsymbol_la_CPPFLAGS = $(REPORT_CPPFLAGS) $(DWARF_CFLAGS) $(ELF_CFLAGS) $(ZSTD_CFLAGS) \
	$(DEFLATE_CFLAGS) $(LZMA_CFLAGS)
libsymbol_la_LIBADD = libcmdline.la $(DWARF_LIBS) $(IBERTY_LIBS) $(ELF_LIBS) $(ZSTD_LIBS) \
	$(DEFLATE_LIBS) $(LZMA_LIBS) $(GLIB_LIBS)

HTML_PAGE_FILES = \
	report/view/html/page/app.js report/view/html/page/boxes.js \
	report/view/html/page/callers.js report/view/html/page/fragment.js \
	report/view/html/page/search.js \
	report/view/html/page/dom.js report/view/html/page/flame.js \
	report/view/html/page/diff.css report/view/html/page/diff.html \
	report/view/html/page/diff.js report/view/html/page/diff_flame.js \
	report/view/html/page/findings.js \
	report/view/html/page/groupings.css report/view/html/page/groupings.js \
	report/view/html/page/flame_paint.js report/view/html/page/format.js \
	report/view/html/page/layout.css report/view/html/page/page.html \
	report/view/html/page/profile.js report/view/html/page/selection.js \
	report/view/html/page/regions.js \
	report/view/html/page/source.js report/view/html/page/states.js \
	report/view/html/page/summary.js \
	report/view/html/page/table.js report/view/html/page/tables.css \
	report/view/html/page/theme.css report/view/html/page/timeline.js

# The bytes of each whole page, as the inside of a C array.
BUILT_SOURCES += html_page.inc html_diff.inc
CLEANFILES += html_page.html html_page.inc html_diff.html html_diff.inc
html_page.inc html_diff.inc: report/view/html/inline.awk $(HTML_PAGE_FILES)
	$(AM_V_GEN)$(AWK) -v folder='$(srcdir)/report/view/html/page' \
		-f $(srcdir)/report/view/html/inline.awk \
		$(srcdir)/report/view/html/page/$(@:html_%.inc=%.html) >$(@:.inc=.html)
	$(AM_V_at)od -An -v -tu1 $(@:.inc=.html) | sed 's/[0-9][0-9]*/&,/g' >$@
