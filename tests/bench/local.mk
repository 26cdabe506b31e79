EXTRA_DIST += \
	tests/bench/bench.py tests/bench/measure.py \
	tests/bench/areas/report.py tests/bench/areas/sampling.py \
	tests/bench/areas/startup.py tests/bench/areas/symbolize.py \
	tests/bench/areas/probe.py tests/bench/areas/simulation.py \
	tests/bench/areas/stacks.py tests/bench/duktape.py tests/bench/run_script.c \
	tests/bench/areas/load.py tests/bench/busy_threads.c \
	tests/bench/areas/scale.py tests/bench/areas/papi.py tests/bench/papi_costs.c \
	tests/bench/json_round_trip.cc tests/bench/word_count.cc tests/bench/sample_gap.c

# BENCH names the areas to run, and is all of them by default: make bench BENCH=sampling
.PHONY: bench
bench: all
	DEBUGINFOD_URLS= python3 -B $(srcdir)/tests/bench/bench.py '$(abs_builddir)/hotline' $(BENCH)
