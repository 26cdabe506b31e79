# A folder laid out as PAPI installs itself, for builds that take a PAPI prefix. Its links and
# paths are relative, so the installation can be moved.
papidir = $(pkglibdir)/papi
papibindir = $(papidir)/bin
papilibdir = $(papidir)/lib
papipkgconfigdir = $(papilibdir)/pkgconfig
papimoduledir = $(papidir)/share/modulefiles/papi

papilib_DATA = libpapi.a
papipkgconfig_DATA = papi.pc
dist_papimodule_DATA = src/papi/prefix/module/hotline
CLEANFILES += libpapi.a papi.pc
EXTRA_DIST += src/papi/prefix/papi.pc.in

# Builds name libpapi.a alone, because PAPI's holds libpfm4. So does ours, where there is a static
# one. The archive is one object, in which only the interface is global, so that no other name can
# clash with the program's.
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
PARTIAL_LINK = $(CC) $(CFLAGS) $(filter -L%,$(LDFLAGS) $(PFM_LIBS)) -r -nostdlib
STATIC_PFM = $(shell $(PARTIAL_LINK) -l:libpfm.a -o /dev/null 2>/dev/null && echo -l:libpfm.a)
libpapi.a: libpapi.la
	$(AM_V_AR)$(PARTIAL_LINK) -o libpapi.o \
		$(foreach object,$(libpapi_la_OBJECTS:.lo=.o),$(dir $(object)).libs/$(notdir $(object))) \
		$(patsubst %.la,.libs/%.a,$(filter %.la,$(libpapi_la_LIBADD))) $(STATIC_PFM)
	$(AM_V_at)$(OBJCOPY) --wildcard -G 'PAPI_*' -G 'PAPIF_*' -G 'papif_*' libpapi.o
	$(AM_V_at)rm -f $@ && $(AR) crs $@ libpapi.o && rm libpapi.o

papi.pc: src/papi/prefix/papi.pc.in Makefile
	$(AM_V_GEN)$(FILL_PKGCONFIG) -e 's|@PFM[@]|$(if $(STATIC_PFM),,$(PFM_LIBS))|' $< >$@

# One program, which does what its name says. It names the library's file, because libtool would
# give it an absolute path to search.
PAPI_TOOL_LINKS = papi_component_avail papi_hardware_avail papi_native_avail papi_version
papibin_PROGRAMS = papi_avail
papi_avail_SOURCES = \
	src/papi/tools/events.c \
	src/papi/tools/machine.c \
	src/papi/tools/main.c \
	src/papi/tools/tools.h
papi_avail_LDADD = .libs/libpapi.so.7.0
papi_avail_DEPENDENCIES = libpapi.la
papi_avail_LDFLAGS = -Wl,-rpath,'$$ORIGIN/../lib' -Wl,--allow-shlib-undefined

# The loader takes a library by the name of its file, so one library serves all three sonames.
PAPI_LIBRARY_LINKS = libpapi.so libpapi.so.7.1 libpapi.so.7.2
# The static library looks for hotline-measure in PATH.
PAPI_COMMAND_LINKS = hotline hotline-measure
PAPI_HEADER_NAMES = $(notdir $(papiheader_HEADERS) $(PAPI_GENERATED))
# $(call link_into,FOLDER,NAMES,TARGET), where TARGET may use $$name
link_into = $(MKDIR_P) '$(DESTDIR)$1' && for name in $2; do \
	ln -sfn "$$(realpath -ms --relative-to='$1' "$3")" "$(DESTDIR)$1/$$name" || exit; done

install-exec-hook:
	$(call link_into,$(pkglibdir),$(PAPI_LIBRARY_LINKS),$(pkglibdir)/libpapi.so.7.0)
	$(call link_into,$(papilibdir),$(PAPI_LIBRARY_LINKS) libpapi.so.7.0,$(pkglibdir)/libpapi.so.7.0)
	$(call link_into,$(papibindir),$(PAPI_TOOL_LINKS),$(papibindir)/papi_avail)
	$(call link_into,$(papibindir),$(PAPI_COMMAND_LINKS),$(bindir)/$$name)
	$(call link_into,$(papidir)/include,$(PAPI_HEADER_NAMES),$(papiheaderdir)/$$name)

uninstall-local:
	rm -f $(foreach link,$(PAPI_LIBRARY_LINKS),'$(DESTDIR)$(pkglibdir)/$(link)') \
		$(foreach link,$(PAPI_LIBRARY_LINKS) libpapi.so.7.0,'$(DESTDIR)$(papilibdir)/$(link)') \
		$(foreach link,$(PAPI_TOOL_LINKS) $(PAPI_COMMAND_LINKS),'$(DESTDIR)$(papibindir)/$(link)') \
		$(foreach link,$(PAPI_HEADER_NAMES),'$(DESTDIR)$(papidir)/include/$(link)')
