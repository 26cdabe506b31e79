SYSTEM_TESTS += tests/system/test_html.py
EXTRA_DIST += tests/bench/areas/html.py tests/bench/browser.py tests/bench/many_stacks.c
