SYSTEM_TESTS += tests/system/test_symbolize.py tests/system/test_symbol_agreement.py
SYSTEM_TESTS += tests/system/test_elsewhere.py
EXTRA_DIST += tests/system/symbols.py \
	tests/workloads/symbols/inlined.c tests/workloads/symbols/inlined.h \
	tests/workloads/symbols/json.cpp tests/workloads/symbols/names.f90 \
	tests/workloads/symbols/names.rs tests/workloads/symbols/stubs.c
