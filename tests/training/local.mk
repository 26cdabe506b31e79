check_PROGRAMS += tests/training/fit_bias tests/training/show_counts
EXTRA_DIST += tests/training/record.py

tests_training_fit_bias_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_training_fit_bias_LDADD = libreport.la libcommon.la
tests_training_show_counts_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_training_show_counts_LDADD = libreport.la libcommon.la

.PHONY: train-bias
train-bias: all
	$(MAKE) $(AM_MAKEFLAGS) tests/training/fit_bias
	DEBUGINFOD_URLS= python3 -B $(srcdir)/tests/training/record.py hotline training >training.list
	xargs tests/training/fit_bias <training.list >bias_coefficients.new
	mv bias_coefficients.new $(srcdir)/report/fdo/bias_coefficients.c
	rm training.list
