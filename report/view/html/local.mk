libreport_la_SOURCES += \
	report/view/html/data.h report/view/html/data_calls.c report/view/html/data_files.c \
	report/view/html/data_slices.c report/view/html/data_summary.c \
	report/view/html/page.c report/view/html/page.h
hotline_report_SOURCES += report/cli/html.c report/cli/html.h

HTML_PAGE_FILES = \
	report/view/html/page/app.js report/view/html/page/boxes.js \
	report/view/html/page/dom.js report/view/html/page/flame.js \
	report/view/html/page/flame_paint.js report/view/html/page/format.js \
	report/view/html/page/layout.css report/view/html/page/page.html \
	report/view/html/page/profile.js report/view/html/page/selection.js \
	report/view/html/page/source.js report/view/html/page/summary.js \
	report/view/html/page/table.js report/view/html/page/tables.css \
	report/view/html/page/theme.css report/view/html/page/timeline.js
EXTRA_DIST += $(HTML_PAGE_FILES) report/view/html/inline.awk \
	report/view/html/page/eslintrc.json report/view/html/page/tsconfig.json

# The bytes of the whole page, as the inside of a C array.
BUILT_SOURCES += html_page.inc
CLEANFILES += html_page.html html_page.inc
html_page.inc: report/view/html/inline.awk $(HTML_PAGE_FILES)
	$(AM_V_GEN)$(AWK) -v folder='$(srcdir)/report/view/html/page' \
		-f $(srcdir)/report/view/html/inline.awk $(srcdir)/report/view/html/page/page.html \
		>html_page.html
	$(AM_V_at)od -An -v -tu1 html_page.html | sed 's/[0-9][0-9]*/&,/g' >$@
