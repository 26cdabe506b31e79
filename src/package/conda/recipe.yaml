# For rattler-build. `make conda` sets the variables and builds it.
package:
  name: hotline
  version: ${{ env.get("HOTLINE_VERSION") }}

source:
  - path: ${{ env.get("HOTLINE_SOURCE") }}
  - path: ${{ env.get("HOTLINE_SOURCE") }}
    file_name: hotline.tar.gz
  # conda-forge has no libpfm4, Zydis or libiberty. glibc-2.28.sh builds them, to be linked in.
  - path: ${{ env.get("HOTLINE_STATIC_LIBRARIES") }}
    use_gitignore: false
    target_directory: static

build:
  number: 0
  script:
    # Copying has changed the files' times, which would make the autotools run again.
    - touch aclocal.m4 configure Makefile.in
    - export CPPFLAGS="$CPPFLAGS -isystem $PWD/static/include"
    - export LDFLAGS="$LDFLAGS -L$PWD/static/lib -Wl,--exclude-libs,libpfm.a:libZydis.a"
    - ./configure --prefix="$PREFIX" --disable-dependency-tracking
      --with-zydis --with-protobuf-c --with-ncurses
    - make -j "$CPU_COUNT"
    - make install
    - find "$PREFIX/lib" -name 'libhotline*.la' -delete -o -name libpapi.la -delete
    # libiberty's licence asks for its source, and for that of the program which holds it.
    - install -D -m 644 -t "$PREFIX/share/doc/hotline/sources" hotline.tar.gz
      static/share/sources/libiberty/*

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - make
    - pkg-config
    - protobuf-c
  host:
    - elfutils
    - glib
    - jansson
    - libdeflate
    - libdwarf-dev
    - liblzma-devel
    - libunwind
    - ncurses
    - protobuf-c
    - zlib
    - zstd
  run:
    - protobuf-c

tests:
  - script:
      - hotline record -- sh -c 'i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done'
      - hotline report --by module | grep libc
      - $PREFIX/lib/hotline/papi/bin/papi_native_avail | grep -i task-clock

about:
  summary: Sampling profiler for Linux that needs no hardware counters
  license: BSD-3-Clause AND MIT AND LGPL-2.1-or-later
  license_file:
    - LICENSE
    - static/share/licenses/
