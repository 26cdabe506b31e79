pkginclude_HEADERS = src/include/hotline/error.h src/include/hotline/hotline.h
