libreport_la_SOURCES += \
	report/code/body.c report/code/body.h \
	report/code/graph.c report/code/graph.h \
	report/fdo/bias.c report/fdo/bias.h report/fdo/bias_coefficients.c \
	report/fdo/counts.c report/fdo/overlap.c \
	report/fdo/estimate.c report/fdo/estimate.h \
	report/fdo/evidence.c report/fdo/evidence.h \
	report/fdo/flow.c report/fdo/flow.h \
	report/fdo/inference.c report/fdo/inference.h \
	report/fdo/laplacian.c report/fdo/laplacian.h
