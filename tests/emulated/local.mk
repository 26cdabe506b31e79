EXTRA_DIST += \
	tests/emulated/build.sh \
	tests/emulated/guest.py \
	tests/emulated/init.sh \
	tests/emulated/packages.txt \
	tests/emulated/sysroot.sh \
	tests/emulated/test_emulated.py \
	tests/emulated/workloads

# Apart from `make check`, because its first run downloads the guest's kernel and libraries.
# Status 77 is a skip.
.PHONY: check-emulated
check-emulated: hotline-report
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) PYTHONPATH='$(abs_srcdir)/tests/system' \
		$(PY_LOG_COMPILER) '$(abs_srcdir)/tests/emulated/test_emulated.py' || test $$? = 77
