EXTRA_DIST += tests/bench

# BENCH names the areas to run, and is all of them by default: make bench BENCH=sampling
# It also takes options: BENCH='--beside /usr/bin/hotline --turns 3'
.PHONY: bench
bench: all
	DEBUGINFOD_URLS= python3 -B $(srcdir)/tests/bench/bench.py '$(abs_builddir)/hotline' $(BENCH)

# FDO narrows the run: make bench-fdo FDO='clang duktape hotline'. FDO=--help lists the choices.
.PHONY: bench-fdo
bench-fdo: all
	DEBUGINFOD_URLS= TOOLCHAINS='$(TOOLCHAINS)' PYTHONPATH='$(abs_srcdir)/tests/bench' \
		python3 -B -m fdo '$(abs_builddir)/hotline' '$(abs_builddir)/bench-fdo' $(FDO)
