EXTRA_DIST += tests/workloads/cache
