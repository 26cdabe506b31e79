EXTRA_DIST += \
	tests/bench/fdo/__init__.py tests/bench/fdo/__main__.py tests/bench/fdo/compilers.py \
	tests/bench/fdo/gain.py tests/bench/fdo/inference.py tests/bench/fdo/paired.py \
	tests/bench/fdo/programs.py tests/bench/fdo/store.py tests/bench/fdo/subject.py \
	tests/bench/fdo/variants.py tests/bench/fdo/bursts.py \
	tests/bench/fdo/programs/driver.h tests/bench/fdo/programs/duktape.c \
	tests/bench/fdo/programs/rapidjson.cc tests/bench/fdo/programs/rapidxml.cc \
	tests/bench/fdo/programs/stb.c tests/bench/fdo/programs/tinyobj.cc \
	tests/bench/fdo/programs/toml.cc

# FDO narrows the run: make bench-fdo FDO='clang duktape hotline'. FDO=--help lists the choices.
.PHONY: bench-fdo
bench-fdo: all
	DEBUGINFOD_URLS= PYTHONPATH='$(abs_srcdir)/tests/bench' python3 -B -m fdo '$(abs_builddir)/hotline' \
		'$(abs_builddir)/bench-fdo' $(FDO)
