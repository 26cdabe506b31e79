libreport_la_SOURCES += \
	report/view/annotate.c report/view/annotate.h \
	report/model/branch_habits.c report/model/branch_habits.h \
	report/view/annotate_branches.c \
	report/view/annotate_code.c report/view/annotate_source.c \
	report/view/annotate_sheet.c report/view/annotate_sheet.h \
	report/view/listing.c report/view/listing.h report/view/listing_suggest.c

hotline_report_SOURCES += report/cli/annotate.c report/cli/annotate.h
