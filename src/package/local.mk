completiondir = $(datadir)/bash-completion/completions
completion_DATA = src/package/hotline.bash
src/package/hotline.bash: src/package/completion.bash $(DOCUMENT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { cat $< && $(DOCUMENT) bash; } >$@.tmp && mv $@.tmp $@

EXTRA_DIST += src/package/glibc-2.28.sh
EXTRA_DIST += src/package/build-deb.sh src/package/completion.bash src/package/debian \
	src/package/build-tarball.sh src/package/licenses.txt src/package/tarball.txt \
	src/package/conda src/package/spack \
	tests/package.sh tests/system/recipe_suite.py tests/system/tarball_suite.py \
	tests/system/walkthrough.py
CLEANFILES += $(completion_DATA) hotline*.deb hotline*.ddeb $(TARBALL).tar.gz

# libtool splits its paths at spaces, and would install or remove the wrong files.
INSTALL_FOLDERS = DESTDIR prefix bindir libdir includedir datadir mandir docdir
refuse_space = $(if $(word 2,x$($1)x),$(error $1 '$($1)' has a space, which libtool cannot \
	install to. Install elsewhere and move the files: they work from any folder))
REFUSE_SPACES = $(if $(filter install% uninstall% deb,$(MAKECMDGOALS)),\
	$(foreach name,$(INSTALL_FOLDERS),$(call refuse_space,$(name))))
.PHONY: deb check-deb $(REFUSE_SPACES)

# Only the folders that are Hotline's own, and only if they are empty.
uninstall-hook:
	[ ! -d '$(DESTDIR)$(papidir)' ] || find '$(DESTDIR)$(papidir)' -type d -empty -delete
	for folder in '$(pkglibdir)' '$(papiheaderdir)' '$(pkgincludedir)' '$(cmakedir)' \
		$(DOC_FOLDERS); do rmdir "$(DESTDIR)$$folder" 2>/dev/null || true; done

deb: all
	MAKE='$(MAKE)' $(SHELL) $(srcdir)/src/package/build-deb.sh $(VERSION) '$(prefix)'

check-deb: deb
	$(SHELL) $(srcdir)/tests/package.sh hotline_$(VERSION)_$$(dpkg --print-architecture).deb

# These build a copy of the source, with a compiler and libraries for glibc 2.28.
TARBALL = hotline-$(VERSION)-linux-x86_64
PORTABLE = $(abspath $(TOOLCHAINS))/glibc-2.28
SOURCE_ARCHIVE = $(abs_builddir)/binary-dist/$(PACKAGE)-$(VERSION).tar.gz
RATTLER_BUILD = $(abspath $(TOOLCHAINS))/rattler-build
PACKAGE_TEST = $(AM_TESTS_ENVIRONMENT) HOTLINE_TARBALL='$(abs_builddir)/$(TARBALL).tar.gz' \
	HOTLINE_TOOLCHAIN='$(PORTABLE)' python3 -B
.PHONY: portable-source binary-dist conda check-binary-dist check-recipes

portable-source:
	$(SHELL) $(srcdir)/src/package/glibc-2.28.sh '$(PORTABLE)'
	$(MKDIR_P) binary-dist
	$(MAKE) $(AM_MAKEFLAGS) distdir distdir=binary-dist/source
	tar -czf '$(SOURCE_ARCHIVE)' -C binary-dist --transform='s/^source/$(PACKAGE)-$(VERSION)/' \
		--owner=0 --group=0 source

binary-dist: portable-source
	$(SHELL) $(srcdir)/src/package/build-tarball.sh $(TARBALL) '$(PORTABLE)' '$(SOURCE_ARCHIVE)'

conda: portable-source
	test -x '$(RATTLER_BUILD)/bin/rattler-build' || \
		micromamba create -qy -p '$(RATTLER_BUILD)' --override-channels -c conda-forge rattler-build
	PATH='$(RATTLER_BUILD)/bin':"$$PATH" MAKEFLAGS= HOTLINE_VERSION=$(VERSION) \
		HOTLINE_SOURCE='$(SOURCE_ARCHIVE)' \
		HOTLINE_STATIC_LIBRARIES='$(PORTABLE)/static' \
		rattler-build build -c conda-forge --recipe $(srcdir)/src/package/conda --output-dir conda

check-binary-dist: binary-dist
	$(PACKAGE_TEST) $(srcdir)/tests/system/tarball_suite.py

# All of them, or some: make check-recipes RECIPES=Recipes.test_conda
check-recipes: binary-dist conda
	$(PACKAGE_TEST) $(srcdir)/tests/system/recipe_suite.py $(RECIPES)
