# What needs only the C library.
noinst_LTLIBRARIES += libbase.la
libbase_la_SOURCES = \
	src/base/array.c src/base/array.h \
	src/base/bytes.h \
	src/base/clock.h \
	src/base/confinement.c src/base/confinement.h \
	src/base/descriptor.h \
	src/base/error.c src/base/error.h \
	src/base/features.h \
	src/base/map.c src/base/map.h \
	src/base/quantity.c src/base/quantity.h \
	src/base/rank.c src/base/rank.h \
	src/compat/libc.h \
	src/compat/linux.h \
	src/format/records.c src/format/records.h

COMMAND_TABLES = \
	src/cmdline/syntax/annotate.c \
	src/cmdline/syntax/browse.c \
	src/cmdline/syntax/bundle.c \
	src/cmdline/syntax/diff.c \
	src/cmdline/syntax/doctor.c \
	src/cmdline/syntax/events.c \
	src/cmdline/syntax/explain.c \
	src/cmdline/syntax/export.c \
	src/cmdline/syntax/fdo.c \
	src/cmdline/syntax/html.c \
	src/cmdline/syntax/merge.c \
	src/cmdline/syntax/optimize.c \
	src/cmdline/syntax/record.c \
	src/cmdline/syntax/report.c \
	src/cmdline/syntax/stat.c \
	src/cmdline/syntax/symbolize.c \
	src/cmdline/syntax/top.c

noinst_LTLIBRARIES += libcmdline.la
libcmdline_la_SOURCES = \
	src/cmdline/argument.c src/cmdline/argument.h \
	src/cmdline/commands.c src/cmdline/commands.h \
	src/cmdline/help.c src/cmdline/help.h \
	src/cmdline/option.c src/cmdline/option.h \
	src/cmdline/pager.c src/cmdline/pager.h \
	src/cmdline/parse.c src/cmdline/parse.h \
	src/cmdline/say.c src/cmdline/say.h \
	src/cmdline/status.h \
	src/cmdline/status_line.c src/cmdline/status_line.h \
	src/cmdline/syntax/shared.c src/cmdline/syntax/shared.h \
	$(COMMAND_TABLES)

# Writes the man pages and the completion. It runs here, even if the rest is for another machine.
CC_FOR_BUILD ?= $(if $(filter $(build_triplet),$(host_triplet)),$(CC),cc)
DOCUMENT = src/cmdline/document
EXTRA_DIST += src/cmdline/document.c
CLEANFILES += $(DOCUMENT)
$(DOCUMENT): src/cmdline/document.c src/cmdline/help.c src/cmdline/option.c \
		src/cmdline/syntax/shared.c $(COMMAND_TABLES) $(filter %.h,$(libcmdline_la_SOURCES))
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CC_FOR_BUILD) $(AM_CPPFLAGS) $(AM_CFLAGS) $(filter %.c,$^) -o $@

# What the recorder and the offline tool share.
noinst_LTLIBRARIES += libcommon.la
libcommon_la_SOURCES = \
	src/base/cache_folder.c src/base/cache_folder.h \
	src/base/file_kind.c src/base/file_kind.h \
	src/base/new_file.c src/base/new_file.h \
	src/base/output.c src/base/output.h \
	src/base/quote.c src/base/quote.h \
	src/base/text.h \
	src/elf/binary_cache.c src/elf/binary_cache.h \
	src/elf/build_id.c src/elf/build_id.h \
	src/elf/cursor.h \
	src/elf/dynamic.c src/elf/dynamic.h \
	src/elf/eh_frame.c src/elf/eh_frame_sigsafe.c src/elf/eh_frame.h \
	src/elf/go_table.c src/elf/go_table.h \
	src/elf/rewritten.c src/elf/rewritten.h \
	src/elf/sections.c src/elf/sections.h \
	src/elf/segments.c src/elf/segments.h \
	src/format/account.c src/format/account.h \
	src/format/layout.c src/format/layout.h \
	src/format/live.c src/format/live.h \
	src/format/pattern.h \
	src/format/reader.c src/format/reader.h \
	src/format/version1.c src/format/version1.h \
	src/format/writer.c src/format/writer.h \
	src/histogram/histogram.c src/histogram/histogram.h
libcommon_la_CPPFLAGS = $(AM_CPPFLAGS) $(ZSTD_CFLAGS) $(DEFLATE_CFLAGS) $(ELF_CFLAGS)
libcommon_la_LIBADD = libbase.la $(ZSTD_LIBS) $(DEFLATE_LIBS) $(ELF_LIBS)

# Code that runs in signal context, and so in users' programs. It needs only the C library.
noinst_LTLIBRARIES += liboverflow.la
liboverflow_la_SOURCES = \
	src/channel/admission_sigsafe.c src/channel/admission.h \
	src/channel/allocation_map_sigsafe.c src/channel/allocation_map.h \
	src/channel/burst.h \
	src/channel/burst_plan.h \
	src/channel/channel_sigsafe.c src/channel/channel.h \
	src/channel/elf_scan_sigsafe.c src/channel/elf_scan.h \
	src/channel/injection_sigsafe.c src/channel/injection.h \
	src/channel/marks.h \
	src/channel/simulated_marks.h \
	src/channel/papi_output.h \
	src/channel/segment.c src/channel/segment.h \
	src/channel/sharing.h \
	src/overflow/arch.h \
	src/overflow/dispatcher_sigsafe.c src/overflow/dispatcher.h \
	src/overflow/held_fd_sigsafe.c src/overflow/held_fd.h \
	src/overflow/perf_ring_sigsafe.c src/overflow/perf_ring.h \
	src/overflow/rdpmc.h \
	src/overflow/ring_sigsafe.c src/overflow/ring.h \
	src/overflow/sigsafe.h \
	src/overflow/trigger_sigsafe.c src/overflow/trigger.h \
	src/source/agent/pace_sigsafe.c src/source/agent/pace.h
liboverflow_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden

pkglib_LTLIBRARIES += libhotline-agent.la
libhotline_agent_la_SOURCES = \
	src/agent/agent_sigsafe.c src/agent/agent.h \
	src/agent/allocation_cache.h \
	src/agent/allocation_labels_sigsafe.c src/agent/allocation_labels.h \
	src/agent/allocation_stacks_sigsafe.c src/agent/allocation_stacks.h \
	src/agent/allocations.c src/agent/allocations_sigsafe.c src/agent/allocations.h \
	src/agent/bursts.c src/agent/bursts_sigsafe.c src/agent/bursts.h \
	src/agent/entry_sigsafe.c src/agent/entry.h \
	src/agent/fine_timer_sigsafe.c src/agent/fine_timer.h \
	src/agent/fork_gate_sigsafe.c src/agent/fork_gate.h \
	src/agent/go_sigsafe.c src/agent/go.h \
	src/agent/handlers_sigsafe.c src/agent/handlers.h \
	src/agent/imports.c src/agent/imports.h \
	src/agent/libc.c src/agent/libc.h \
	src/agent/lifecycle.c \
	src/agent/modules.c src/agent/modules.h \
	src/agent/samples_sigsafe.c src/agent/samples.h \
	src/agent/shared_handler_sigsafe.c src/agent/shared_handler.h \
	src/agent/signal_frame_sigsafe.c src/agent/signal_frame.h \
	src/agent/signal_stack_sigsafe.c src/agent/signal_stack.h \
	src/agent/signals_sigsafe.c src/agent/signals.h \
	src/agent/syscall_trap_sigsafe.c src/agent/syscall_trap.h \
	src/agent/threads.c src/agent/threads.h \
	src/agent/wrap_action_sigsafe.c \
	src/agent/wrap_allocation_sigsafe.c src/agent/wrap_allocation.h \
	src/agent/wrap_exec_sigsafe.c \
	src/agent/wrap_mask_sigsafe.c \
	src/agent/wrap_notification.c \
	src/agent/wrap_prctl_sigsafe.c \
	src/agent/wrap_shell.c \
	src/agent/wrap_simple_mask_sigsafe.c \
	src/agent/wrap_wait_sigsafe.c \
	src/base/confinement.c \
	src/base/quote.c \
	src/elf/eh_frame_sigsafe.c \
	src/event/open_sigsafe.c
# Fortified headers would define some of the functions that the agent replaces.
libhotline_agent_la_CFLAGS = $(AM_CFLAGS) $(ELF_CFLAGS) -fvisibility=hidden -Wp,-U_FORTIFY_SOURCE
libhotline_agent_la_LIBADD = liboverflow.la
# Binding at load time keeps the loader out of the handler.
libhotline_agent_la_LDFLAGS = -module -avoid-version -Wl,-z,now $(AGENT_LDFLAGS)

noinst_LTLIBRARIES += librecord.la
librecord_la_SOURCES = \
	src/collect/accounts.c src/collect/accounts.h \
	src/collect/address_space.c src/collect/address_space.h \
	src/collect/allocations.c src/collect/allocations.h \
	src/collect/code.c src/collect/code.h \
	src/collect/collector.c src/collect/collector.h \
	src/collect/contention.c src/collect/contention.h \
	src/collect/data.c src/collect/data.h \
	src/collect/frames.c src/collect/frames.h \
	src/collect/jit_code.c src/collect/jit_code.h \
	src/collect/jit_dump.c src/collect/jit_dump.h \
	src/collect/jit_dump_lines.c src/collect/jit_dump_lines.h \
	src/collect/jit_dumps.c src/collect/jit_dumps.h \
	src/collect/jit_file_names.c src/collect/jit_file_names.h \
	src/collect/jit_map.c src/collect/jit_map.h \
	src/collect/jit_map_line.c \
	src/collect/jit_names.c src/collect/jit_names.h \
	src/collect/kallsyms.c src/collect/kallsyms.h \
	src/collect/kernel_code.c src/collect/kernel_code.h \
	src/collect/labels.c src/collect/labels.h \
	src/collect/line_uses.c src/collect/line_uses.h \
	src/collect/loads.c src/collect/loads.h \
	src/collect/map_reader.c src/collect/map_reader.h \
	src/collect/mark_reader.c src/collect/mark_reader.h \
	src/collect/modules.c src/collect/modules.h \
	src/collect/moved_code.c src/collect/moved_code.h \
	src/collect/observation.h \
	src/collect/outer_stacks.c src/collect/outer_stacks.h \
	src/collect/preamble.c src/collect/preamble.h \
	src/collect/process.c src/collect/process.h \
	src/collect/queue.c src/collect/queue.h \
	src/collect/regions.c src/collect/regions.h \
	src/collect/slices.c src/collect/slices.h \
	src/collect/spreader.c src/collect/spreader.h \
	src/collect/stacks.c src/collect/stacks.h \
	src/collect/stalls.c src/collect/stalls.h \
	src/collect/system.h \
	src/collect/tally.c src/collect/tally.h \
	src/collect/tasks.c src/collect/tasks.h \
	src/collect/traces.c src/collect/traces.h \
	src/collect/unlinked.c src/collect/unlinked.h \
	src/collect/waits.c src/collect/waits.h \
	src/lookahead/calibration.h \
	src/plan/allocations.c \
	src/plan/cache.c \
	src/plan/counter_trial.c src/plan/counter_trial.h \
	src/plan/event_use.h \
	src/plan/fdo.c \
	src/plan/lookahead.c \
	src/plan/lookahead_trial.c src/plan/lookahead_trial.h \
	src/plan/plan.c src/plan/plan.h \
	src/plan/precision.c \
	src/plan/probe_setup.h \
	src/record/child.c src/record/child.h \
	src/record/draft.c src/record/draft.h \
	src/record/naming.c src/record/naming.h \
	src/record/recording.c src/record/recording.h \
	src/record/relay.c src/record/relay.h \
	src/record/run.c src/record/run.h \
	src/record/series.c src/record/series.h \
	src/record/target.c src/record/target.h \
	src/source/agent/access_pattern.c src/source/agent/access_pattern.h \
	src/source/agent/agent_source.c \
	src/source/agent/burst_figures.c src/source/agent/burst_figures.h \
	src/source/agent/bursts.c src/source/agent/bursts.h \
	src/source/agent/code_watch.c src/source/agent/code_watch.h \
	src/source/agent/probe.c src/source/agent/probe.h \
	src/source/agent/inbox.c src/source/agent/inbox.h \
	src/source/agent/process_times.c src/source/agent/process_times.h \
	src/source/agent/sharing.c src/source/agent/sharing.h \
	src/source/agent/unseen_threads.c src/source/agent/unseen_threads.h \
	src/source/agent/untouched.c src/source/agent/untouched.h \
	src/source/kernel/attach.c src/source/kernel/attach.h \
	src/source/kernel/exit_counts.c src/source/kernel/exit_counts.h \
	src/source/kernel/fine_clock.c src/source/kernel/fine_clock.h \
	src/source/kernel/kernel_source.c \
	src/source/kernel/short_threads.c src/source/kernel/short_threads.h \
	src/source/kernel/spe.c src/source/kernel/spe.h \
	src/source/kernel/stream_records.c \
	src/source/kernel/streams.c src/source/kernel/streams.h \
	src/source/kernel/subsample.c src/source/kernel/subsample.h \
	src/source/kernel/thread_times.c src/source/kernel/thread_times.h \
	src/source/jit_files.c src/source/jit_files.h \
	src/source/live.c src/source/live.h \
	src/source/live_marks.c src/source/live_marks.h \
	src/source/perf_records.c src/source/perf_records.h \
	src/source/procfs.c src/source/procfs.h \
	src/source/source.c src/source/source.h \
	src/source/wall/pace.c src/source/wall/pace.h \
	src/source/wall/polled_thread.c src/source/wall/polled_thread.h \
	src/source/wall/proc_source.c \
	src/source/wall/sockets.c src/source/wall/sockets.h \
	src/source/wall/switched_thread.c src/source/wall/switched_thread.h \
	src/source/wall/switches.c src/source/wall/switches.h \
	src/source/wall/system_calls.c src/source/wall/system_calls.h \
	src/source/wall/thread_files.c src/source/wall/thread_files.h \
	src/source/wall/wait_reader.c src/source/wall/wait_reader.h \
	src/source/wall/wait_sums.c src/source/wall/wait_sums.h \
	src/source/wall/wait_tracker.c src/source/wall/wait_tracker.h
librecord_la_LIBADD = liboverflow.la libevent.la

bin_PROGRAMS += hotline hotline-measure
hotline_SOURCES = \
	src/cli/locate.c src/cli/locate.h \
	src/cli/main.c
hotline_LDADD = libcmdline.la
EXTRA_hotline_DEPENDENCIES = hotline-measure$(EXEEXT)

hotline_measure_SOURCES = \
	src/cli/cache.c src/cli/cache.h \
	src/cli/commands.h \
	src/cli/counting.c src/cli/counting.h \
	src/cli/counting_print.c \
	src/cli/debug_info.c src/cli/debug_info.h \
	src/cli/diagnosis.c src/cli/diagnosis.h \
	src/cli/doctor.c \
	src/cli/events.c \
	src/cli/json.c src/cli/json.h \
	src/cli/locate.c \
	src/cli/machine_facts.c src/cli/machine_facts.h \
	src/cli/measure.c \
	src/cli/papi_recorder.c src/cli/papi_recorder.h \
	src/cli/perf_converter.c src/cli/perf_converter.h \
	src/cli/probe_helper.c src/cli/probe_helper.h \
	src/cli/progress.c src/cli/progress.h \
	src/cli/record.c \
	src/cli/self_test/experiment.c src/cli/self_test/experiment.h \
	src/cli/self_test/methods.c src/cli/self_test/methods.h \
	src/cli/self_test/planted.c src/cli/self_test/planted.h \
	src/cli/stat.c \
	src/cli/summary.c src/cli/summary.h \
	src/cli/summary_facts.c src/cli/summary_facts.h \
	src/cli/survey.c src/cli/survey.h
hotline_CPPFLAGS = $(AM_CPPFLAGS) -DHOTLINE_BINDIR='"$(bindir)"' \
	-DHOTLINE_PKGLIBDIR='"$(pkglibdir)"' -DHOTLINE_BIN_TO_PKGLIB='"$(BIN_TO_PKGLIB)"'
BIN_TO_PKGLIB = $(shell realpath -ms --relative-to='$(bindir)' '$(pkglibdir)')
hotline_measure_CPPFLAGS = $(hotline_CPPFLAGS) $(JANSSON_CFLAGS) $(ELF_CFLAGS)
hotline_measure_LDADD = libcmdline.la \
	libperfdata.la libsimulate.la libunwinder.la librecord.la libcommon.la $(JANSSON_LIBS)

if X86_64
librecord_la_SOURCES += src/lookahead/calibration.c
endif

if LOOKAHEAD
noinst_LTLIBRARIES += libinterpreter.la
libinterpreter_la_SOURCES = \
	src/channel/burst.h \
	src/lookahead/access.h \
	src/lookahead/accesses_sigsafe.c src/lookahead/accesses.h \
	src/lookahead/blocks_sigsafe.c src/lookahead/blocks.h \
	src/lookahead/counters.h \
	src/lookahead/family/arithmetic_sigsafe.c src/lookahead/family/arithmetic.h \
	src/lookahead/family/bits_sigsafe.c \
	src/lookahead/family/branch_sigsafe.c \
	src/lookahead/family/kernels_sigsafe.c src/lookahead/family/kernels.h \
	src/lookahead/family/lanes.def src/lookahead/family/lanes_sigsafe.c \
	src/lookahead/family/mask_sigsafe.c \
	src/lookahead/family/move_sigsafe.c \
	src/lookahead/family/multiply_sigsafe.c \
	src/lookahead/family/native.h \
	src/lookahead/family/shift_sigsafe.c \
	src/lookahead/family/string_sigsafe.c \
	src/lookahead/family/vector_move_sigsafe.c \
	src/lookahead/family/vector_scalar_sigsafe.c \
	src/lookahead/chains.h \
	src/lookahead/forms.h \
	src/lookahead/guard_sigsafe.c src/lookahead/guard.h \
	src/lookahead/interpreter_sigsafe.c src/lookahead/interpreter.h \
	src/lookahead/library_sigsafe.c \
	src/lookahead/memory_sigsafe.c src/lookahead/memory.h \
	src/lookahead/operands_sigsafe.c \
	src/lookahead/pages_sigsafe.c src/lookahead/pages.h \
	src/lookahead/residence_sigsafe.c src/lookahead/residence.h \
	src/lookahead/sharing_sigsafe.c src/lookahead/sharing.h \
	src/lookahead/state_sigsafe.c src/lookahead/state.h \
	src/lookahead/tally.h \
	src/lookahead/ticks.h \
	src/lookahead/timing.h \
	src/lookahead/translate_sigsafe.c src/lookahead/translate.h \
	src/lookahead/unmodelled_sigsafe.c \
	src/lookahead/untimed_blocks_sigsafe.c \
	src/lookahead/untimed_run_sigsafe.c src/lookahead/untimed.h \
	src/lookahead/untimed_steps.h \
	src/lookahead/untimed_translate_sigsafe.c \
	src/lookahead/vector_sigsafe.c src/lookahead/vector.h
libinterpreter_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libinterpreter_la_LIBADD = $(ZYDIS_LIBS)

pkglib_LTLIBRARIES += libhotline-lookahead.la
libhotline_lookahead_la_SOURCES =
libhotline_lookahead_la_LIBADD = libinterpreter.la
libhotline_lookahead_la_LDFLAGS = -module -avoid-version -Wl,-z,now
endif

noinst_LTLIBRARIES += libevent.la
libevent_la_SOURCES = \
	src/event/attr_flags.h \
	src/event/cache.c src/event/cache.h \
	src/event/catalog.c src/event/catalog.h \
	src/event/count.c src/event/count.h \
	src/event/encoding.h \
	src/event/event.c src/event/event.h \
	src/event/family.c src/event/family.h \
	src/event/formula.c src/event/formula.h \
	src/event/generic.c src/event/generic.h \
	src/event/hybrid.c src/event/hybrid.h \
	src/event/native.c src/event/native.h \
	src/event/open.c src/event/open_sigsafe.c src/event/open.h \
	src/event/overrides.c src/event/overrides.h \
	src/event/pfm.c src/event/pfm.h \
	src/event/pmu.c src/event/pmu.h \
	src/event/presets.c src/event/presets.def src/event/presets.h \
	src/event/probed.c src/event/probed.h \
	src/event/ratio.c src/event/ratio.h \
	src/event/reading.h \
	src/event/request.c src/event/request.h \
	src/event/software.c src/event/software.h \
	src/event/suggest.c src/event/suggest.h \
	src/event/sum.c src/event/sum.h \
	src/event/table.c src/event/table.h \
	src/event/table_amd.c \
	src/event/table_arm.c \
	src/event/table_generic.c \
	src/event/table_intel.c \
	src/event/text.c src/event/text.h
libevent_la_LIBADD = $(PFM_LIBS)

noinst_LTLIBRARIES += libsimulate.la
libsimulate_la_SOURCES = \
	src/record/valgrind/geometry.c src/record/valgrind/geometry.h \
	src/record/valgrind/launcher.c src/record/valgrind/launcher.h \
	src/record/valgrind/obstacle.c src/record/valgrind/obstacle.h \
	src/record/valgrind/simulation.c src/record/valgrind/simulation.h \
	src/source/simulator/callgrind.c src/source/simulator/callgrind.h \
	src/source/simulator/import.c src/source/simulator/import.h \
	src/source/simulator/scratch.c src/source/simulator/scratch.h \
	src/source/simulator/stand_in.c src/source/simulator/stand_in.h \
	src/source/simulator/valgrind_log.c src/source/simulator/valgrind_log.h

noinst_LTLIBRARIES += libperfdata.la
libperfdata_la_SOURCES = \
	src/source/perf_data/binaries.c src/source/perf_data/binaries.h \
	src/source/perf_data/events.c src/source/perf_data/events.h \
	src/source/perf_data/file.c src/source/perf_data/file.h \
	src/source/perf_data/import.c src/source/perf_data/import.h \
	src/source/perf_data/machine.c src/source/perf_data/machine.h \
	src/source/perf_data/reader.c src/source/perf_data/reader.h \
	src/source/perf_data/samples.c src/source/perf_data/samples.h \
	src/source/perf_data/survey.c src/source/perf_data/survey.h
libperfdata_la_CPPFLAGS = $(AM_CPPFLAGS) $(ZSTD_CFLAGS) $(ELF_CFLAGS)

noinst_LTLIBRARIES += libunwinder.la
libunwinder_la_SOURCES = \
	src/unwind/debug_file.c src/unwind/debug_file.h \
	src/unwind/deep.c src/unwind/deep.h \
	src/unwind/frame_search.c src/unwind/frame_search.h \
	src/unwind/registers.h \
	src/unwind/remote.c src/unwind/remote.h \
	src/unwind/rule.c src/unwind/rule.h \
	src/unwind/tables.c src/unwind/tables.h \
	src/unwind/unwinder.h \
	src/unwind/walk.c src/unwind/walk.h \
	src/unwind/walker.c src/unwind/walker.h
libunwinder_la_CPPFLAGS = $(AM_CPPFLAGS) $(UNWIND_CFLAGS) $(ELF_CFLAGS) $(DEFLATE_CFLAGS)
libunwinder_la_LIBADD = $(UNWIND_LIBS)

pkglib_LTLIBRARIES += libhotline-unwind.la
libhotline_unwind_la_SOURCES = src/unwind/module.c src/unwind/module.h
libhotline_unwind_la_LIBADD = libunwinder.la libcommon.la
libhotline_unwind_la_LDFLAGS = -module -avoid-version -Wl,-z,now -Wl,--gc-sections \
	-export-symbols-regex '^hotline_unwind_module$$'

include src/api/local.mk
include src/papi/local.mk
