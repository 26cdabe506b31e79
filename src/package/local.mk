completiondir = $(datadir)/bash-completion/completions
completion_DATA = src/package/hotline.bash
src/package/hotline.bash: src/package/completion.bash $(DOCUMENT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { cat $< && $(DOCUMENT) bash; } >$@.tmp && mv $@.tmp $@

EXTRA_DIST += src/package/glibc-2.28.sh
EXTRA_DIST += src/package/build-deb.sh src/package/completion.bash src/package/debian \
	tests/package.sh
CLEANFILES += $(completion_DATA) hotline*.deb hotline*.ddeb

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
