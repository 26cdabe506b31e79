# The drop-in PAPI library. It stays out of the loader's path, so that it shadows nothing unasked.
pkglib_LTLIBRARIES += libpapi.la
libpapi_la_SOURCES = \
	src/papi/component.c src/papi/component.h \
	src/papi/component_info.c src/papi/component_info.h \
	src/papi/counting_sigsafe.c \
	src/papi/dispatch_sigsafe.c src/papi/dispatch.h \
	src/papi/error_text.c \
	src/papi/event_codes.c src/papi/event_codes.h \
	src/papi/event_info.c src/papi/event_info.h \
	src/papi/fortran/counting_sigsafe.c \
	src/papi/fortran/high_level.c \
	src/papi/fortran/information.c \
	src/papi/fortran/options.c \
	src/papi/fortran/routine.c src/papi/fortran/routine.h \
	src/papi/fortran/sampling.c \
	src/papi/fortran/sets.c \
	src/papi/high/counters.c \
	src/papi/high/rates.c \
	src/papi/high/region_events.c src/papi/high/region_events.h \
	src/papi/high/region_json.c src/papi/high/region_json.h \
	src/papi/high/region_log.h \
	src/papi/high/region_report.c src/papi/high/region_report.h \
	src/papi/high/regions.c \
	src/papi/high/thread_set.c src/papi/high/thread_set.h \
	src/papi/library.c src/papi/library_sigsafe.c src/papi/library.h \
	src/papi/lifecycle.c src/papi/lifecycle.h \
	src/papi/members.c \
	src/papi/options.c \
	src/papi/output.c src/papi/output_sigsafe.c src/papi/output.h \
	src/papi/overflow.c \
	src/papi/reconfigure.c src/papi/reconfigure.h \
	src/papi/set_options.c src/papi/set_options.h \
	src/papi/sets.c src/papi/sets_sigsafe.c src/papi/sets.h \
	src/papi/system/devices.c src/papi/system/devices.h \
	src/papi/system/hardware.c \
	src/papi/system/kernel_text.c src/papi/system/kernel_text.h \
	src/papi/system/numa.c src/papi/system/numa.h \
	src/papi/system/process.c \
	src/papi/system/timers_sigsafe.c src/papi/system/timers.h \
	src/papi/threads.c src/papi/threads.h \
	src/papi/versions.c src/papi/versions.h
libpapi_la_LIBADD = libcounters.la
EXTRA_libpapi_la_DEPENDENCIES = src/papi/exports.map
# libtool's own numbering cannot spell PAPI's soname. Binding at load time keeps the loader out of
# the handler, and the code must stay mapped for signals that are already on their way.
libpapi_la_LDFLAGS = -avoid-version -shrext .so.7.0 -Wl,-z,now -Wl,-z,nodelete \
	-Wl,--gc-sections -Wl,--version-script=$(srcdir)/src/papi/exports.map

pkgconfig_DATA += hotline-papi.pc
CLEANFILES += hotline-papi.pc
EXTRA_DIST += \
	src/papi/constants.awk \
	src/papi/constants.txt \
	src/papi/exports.map \
	src/papi/hotline-papi.pc.in

hotline-papi.pc: src/papi/hotline-papi.pc.in Makefile
	$(AM_V_GEN)$(FILL_PKGCONFIG) $(srcdir)/src/papi/hotline-papi.pc.in >$@

# The PAPI interface's headers, high-level calls, system information and Fortran routines.
PAPI_HEADER_DIR = src/include/hotline/papi
PAPI_GENERATED = \
	$(PAPI_HEADER_DIR)/papiConstants.h $(PAPI_HEADER_DIR)/papiStdEventDefs.h \
	$(PAPI_HEADER_DIR)/fpapi.h $(PAPI_HEADER_DIR)/f77papi.h $(PAPI_HEADER_DIR)/f90papi.h
PAPI_CONSTANT_TABLES = $(srcdir)/src/papi/constants.txt $(srcdir)/src/event/presets.def

papiheaderdir = $(pkgincludedir)/papi
papiheader_HEADERS = src/include/hotline/papi/papi.h src/include/hotline/papi/papiTypes.h
nodist_papiheader_HEADERS = $(PAPI_GENERATED)
BUILT_SOURCES += $(PAPI_GENERATED)
CLEANFILES += $(PAPI_GENERATED)

# For every target, so that none can pick up a system PAPI's headers.
AM_CPPFLAGS += -I$(srcdir)/$(PAPI_HEADER_DIR) -I$(PAPI_HEADER_DIR)

$(PAPI_GENERATED): $(srcdir)/src/papi/constants.awk $(PAPI_CONSTANT_TABLES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && LC_ALL=C $(AWK) -v header=$(@F) \
		-f $(srcdir)/src/papi/constants.awk $(PAPI_CONSTANT_TABLES) >$@.tmp && mv $@.tmp $@

include src/papi/prefix/local.mk
