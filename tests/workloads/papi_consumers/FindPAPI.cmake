# What the modules of this name commonly do: take a prefix, and read the version from papi.h.
find_path(PAPI_INCLUDE_DIR papi.h HINTS ${PAPI_PREFIX} ENV PAPI_DIR PATH_SUFFIXES include)
find_library(PAPI_LIBRARY NAMES ${PAPI_FIRST_CHOICE} papi
  HINTS ${PAPI_PREFIX} ENV PAPI_DIR PATH_SUFFIXES lib)

file(STRINGS "${PAPI_INCLUDE_DIR}/papi.h" line REGEX "^#define[ \t]+PAPI_VERSION[ \t]")
if(line MATCHES "PAPI_VERSION_NUMBER\\(([0-9,]+)\\)")
  string(REPLACE "," "." PAPI_VERSION "${CMAKE_MATCH_1}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(PAPI
  REQUIRED_VARS PAPI_LIBRARY PAPI_INCLUDE_DIR PAPI_VERSION VERSION_VAR PAPI_VERSION)
