man1_MANS = docs/man/hotline.1 $(COMMAND_TABLES:src/cmdline/syntax/%.c=docs/man/hotline-%.1)
CLEANFILES += $(man1_MANS)
docs/man/%.1: $(DOCUMENT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(DOCUMENT) $* >$@.tmp && mv $@.tmp $@

docimagesdir = $(docdir)/images
docguidesdir = $(docdir)/guides
docreferencedir = $(docdir)/reference
docinternalsdir = $(docdir)/internals
docexamplesdir = $(docdir)/examples
DOC_FOLDERS = '$(docimagesdir)' '$(docguidesdir)' '$(docreferencedir)' '$(docinternalsdir)' \
	'$(docexamplesdir)' '$(docdir)'

dist_docimages_DATA = docs/images/browse.png docs/images/html.png
dist_doc_DATA = \
	CHANGELOG.md \
	docs/CONTRIBUTING.md \
	docs/architecture.md \
	docs/file-format.md \
	docs/getting-started.md \
	docs/performance.md
dist_docguides_DATA = \
	docs/guides/browse.md \
	docs/guides/cache-misses.md \
	docs/guides/clusters.md \
	docs/guides/compare.md \
	docs/guides/cpu-time.md \
	docs/guides/library.md \
	docs/guides/optimize.md \
	docs/guides/papi.md \
	docs/guides/perf-data.md \
	docs/guides/regions.md \
	docs/guides/runtimes.md \
	docs/guides/servers.md \
	docs/guides/share.md \
	docs/guides/troubleshooting.md \
	docs/guides/waiting.md
dist_docreference_DATA = \
	docs/reference/events.md \
	docs/reference/files.md \
	docs/reference/papi.md \
	docs/reference/recording.md \
	docs/reference/reports.md \
	docs/reference/symbols.md \
	docs/reference/systems.md
dist_docinternals_DATA = \
	docs/internals/inference.md \
	docs/internals/lookahead.md
dist_docexamples_DATA = \
	docs/examples/bins.c \
	docs/examples/count.c \
	docs/examples/heat.f90 \
	docs/examples/logger.c \
	docs/examples/markov.c \
	docs/examples/papi_overflow.f90 \
	docs/examples/papi_profil.c \
	docs/examples/papi_regions.c \
	docs/examples/phases.c \
	docs/examples/primes.c \
	docs/examples/regions.c

# Section 3, from the public headers. PAPI's pages go in its prefix, so that they neither replace
# nor hide those of a system PAPI.
papiman3dir = $(papidir)/share/man/man3
LIBRARY_PAGES = docs/man/hotline/man3/libhotline.3 docs/man/papi/man3/PAPI.3
noinst_DATA = $(LIBRARY_PAGES)
EXTRA_DIST += docs/man3.awk
WRITE_PAGES = rm -rf $(@D) && $(MKDIR_P) $(@D) && \
	LC_ALL=C $(AWK) -v folder=$(@D) -v library=$(basename $(@F))

docs/man/hotline/man3/libhotline.3: docs/man3.awk src/include/hotline/hotline.h \
		src/include/hotline/error.h $(dist_docexamples_DATA)
	$(AM_V_GEN)$(WRITE_PAGES) -v package=hotline -v header=hotline/hotline.h -f $^

docs/man/papi/man3/PAPI.3: docs/man3.awk $(papiheader_HEADERS) src/papi/library_sigsafe.c \
		$(filter src/papi/fortran/%.c,$(libpapi_la_SOURCES)) $(dist_docexamples_DATA)
	$(AM_V_GEN)$(WRITE_PAGES) -v package=hotline-papi -v header=papi.h -f $^

.PHONY: install-library-pages uninstall-library-pages
install-data-local: install-library-pages
install-library-pages: $(LIBRARY_PAGES)
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man3' '$(DESTDIR)$(papiman3dir)'
	$(INSTALL_DATA) docs/man/hotline/man3/*.3 '$(DESTDIR)$(mandir)/man3'
	$(INSTALL_DATA) docs/man/papi/man3/*.3 '$(DESTDIR)$(papiman3dir)'

uninstall-local: uninstall-library-pages
uninstall-library-pages: $(LIBRARY_PAGES)
	for page in docs/man/hotline/man3/*.3; do rm -f '$(DESTDIR)$(mandir)/man3/'$${page##*/}; done
	rm -rf '$(DESTDIR)$(papidir)/share/man'
CLEANFILES += docs/man/*/man3/*.3
