# Read after a build folder's Makefile: runs clang-tidy on each C and C++ file, as parallel jobs.
# The symbol workloads are left out: their odd code is what makes the compilers emit odd DWARF.
TIDY_FILES := $(shell git -C $(srcdir) ls-files --cached --others --exclude-standard \
	'*.c' '*.cc' ':!tests/workloads/symbols')
# One set of flags serves every file: those of all targets together.
TIDY_FLAGS := $(DEFS) -I. $(foreach name,$(filter %_CPPFLAGS,$(.VARIABLES)),$($(name)))
TIDY_FLAGS += $(patsubst -I%,-isystem %,$(shell mpicc --showme:compile))
TIDY_FLAGS += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I \
	lua5.4 libxml-2.0 jsoncpp freetype2))
# The analyzer's time goes into the few functions whose paths it can never exhaust.
TIDY_FLAGS += -Xclang -analyzer-config -Xclang max-nodes=25000
# src/ and report/ both have a cli/ folder.
tidy/report/%: TIDY_FLAGS := -I$(srcdir)/report $(TIDY_FLAGS)
tidy/src/%: TIDY_FLAGS := -I$(srcdir)/src $(TIDY_FLAGS)
tidy/%.c: TIDY_LANGUAGE := -std=gnu11
tidy/%.cc: TIDY_LANGUAGE := -std=gnu++17
TIDY_JOBS := $(TIDY_FILES:%=tidy/%)

.PHONY: tidy $(TIDY_JOBS)
tidy: $(TIDY_JOBS)
$(TIDY_JOBS): tidy/%: | $(BUILT_SOURCES)
	clang-tidy --quiet $(realpath $(srcdir)/$*) -- $(TIDY_LANGUAGE) $(TIDY_FLAGS) -fno-caret-diagnostics
