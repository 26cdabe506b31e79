libexport_la_SOURCES += \
	report/fdo/bolt.c report/fdo/formats.h report/fdo/gcc.c report/fdo/llvm.c report/fdo/ranges.c \
	report/fdo/source_body.c report/fdo/source_body.h \
	report/fdo/copies.c report/fdo/copies.h \
	report/fdo/density.c report/fdo/density.h \
	report/fdo/gcc_release.c report/fdo/gcc_release.h \
	report/fdo/probe_profile.c report/fdo/probe_profile.h \
	report/fdo/pseudo_probes.c report/fdo/pseudo_probes.h \
	report/fdo/recordings.c report/fdo/recordings.h \
	report/fdo/source_profile.c report/fdo/source_profile.h

hotline_report_SOURCES += \
	report/cli/fdo.c report/cli/fdo.h \
	report/cli/fdo_compare.c report/cli/fdo_compare.h \
	report/cli/fdo_write.c report/cli/fdo_write.h
