libreport_la_SOURCES += \
	report/fdo/counts.h
