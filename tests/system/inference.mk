SYSTEM_TESTS += tests/system/test_inference.py
EXTRA_DIST += tests/workloads/inference tests/bench/areas/inference.py

UNIT_TESTS += tests/unit/test_inference
tests_unit_test_inference_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_inference_LDADD = libreport.la $(UNIT_LIBS)
