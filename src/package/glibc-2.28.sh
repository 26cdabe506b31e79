#!/bin/sh
# glibc-2.28.sh FOLDER [current|oldest]: makes a compiler and libraries for glibc 2.28, once.
# Sourcing FOLDER/current.env or FOLDER/oldest.env then points configure at them.
#   current  a recent GCC and recent libraries, for programs that are to run anywhere
#   oldest   the oldest that Hotline supports, as RHEL 8 has them, and in FOLDER/tools a shell,
#            make and Python that run on glibc 2.28
# They come from conda-forge. What it lacks, or has only as a shared library, is built from
# Debian's sources into FOLDER/static, with the licences in FOLDER/static/share/licenses. So is all
# that is under the LGPL, whose source must go wherever it goes: that is in share/sources there.
set -eu

COMMON='sysroot_linux-64=2.28 pkg-config zlib xz'
CURRENT='gcc_impl_linux-64=12 jansson zstd zstd-static protobuf-c patchelf
    meson ninja libffi pcre2'
OLDEST='gcc_impl_linux-64=8 gxx_impl_linux-64=8 gfortran_impl_linux-64=8 glib=2.56 jansson=2.14
    libunwind=1.3 zstd=1.4 elfutils=0.176 libdeflate=1.7 ncurses check'
TOOLS='python=3.10.*=*_cpython bash coreutils diffutils findutils gawk grep make sed'
COPYLEFT='libiberty elfutils dwarfutils glib2.0'
FROM_SOURCE="libpfm4 zydis libdeflate libunwind ncurses $COPYLEFT"
TRIPLET=x86_64-conda-linux-gnu
TERMINFO_DIR=/usr/share/terminfo

fail() {
    echo "glibc-2.28.sh: $*" >&2
    exit 1
}

conda_forge() {
    CONDA_OVERRIDE_GLIBC=2.28 micromamba "$@" -qy --override-channels -c conda-forge
}

# install_environment NAME PACKAGES
install_environment() {
    [ "$(cat "$folder/$1/packages" 2>/dev/null)" != "$2" ] || return 0
    command -v micromamba >/dev/null || fail "micromamba is needed to install the compiler"
    echo "Installing $folder/$1"
    rm -rf "${folder:?}/$1"
    set -f
    # shellcheck disable=SC2086 # one word for each package
    conda_forge create -p "$folder/$1" $2
    set +f
    echo "$2" >"$folder/$1/packages"
}

# write_settings NAME FIRST SECOND: the two prefixes in the order in which they are searched
write_settings() {
    cat >"$folder/$1.env" <<END
export CC='$folder/$1/bin/$TRIPLET-gcc'
export CPPFLAGS='-isystem $2/include -isystem $3/include'
export LDFLAGS='-L$2/lib -L$3/lib -Wl,--build-id -Wl,-rpath,$folder/$1/lib'
export PKG_CONFIG='$folder/$1/bin/pkg-config'
export PKG_CONFIG_LIBDIR='$2/lib/pkgconfig:$3/lib/pkgconfig'
export PATH="\$PATH:$folder/$1/bin"
END
}

# apt works on lists of its own, so the host's are untouched and root is not needed.
apt_get() {
    apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- \
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" \
        -o "APT::Sandbox::User=$(id -un)" "$@"
}

# Unpacks the upstream source of a Debian package into a folder of that name.
fetch() {
    if [ ! -d "$work/lists" ]; then
        mkdir -p "$work/lists/partial"
        # shellcheck disable=SC2016 # apt expands these
        apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
            'Identifier: Packages' 'Origin: Debian' | sort -u >"$work/sources.list"
        [ -s "$work/sources.list" ] || fail "apt knows no Debian repository: run apt-get update"
        apt_get update
    fi
    apt_get source --download-only "$1" >/dev/null
    mkdir "$1"
    for archive in "$1"_*.orig.tar.*; do
        case $archive in
        *.asc) ;;
        *) tar -xf "$archive" -C "$1" --strip-components=1 ;;
        esac
    done
}

keep_licence() {
    name=$1
    shift
    install -D -m 644 -t "$static/share/licenses/$name" "$@"
}

lacks_source() {
    echo "$COPYLEFT" | grep -qwF "$1" && [ ! -d "$static/share/sources/$1" ]
}

# archive NAME COMPILER-ARGUMENT...
archive() {
    name=$1
    shift
    # shellcheck disable=SC2086 # one word for each flag
    "$CC" $CFLAGS -c "$@"
    ar rcs "$static/lib/lib$name.a" ./*.o
    rm ./*.o
}

# write_pkgconfig NAME VERSION LIBS [CFLAGS]
write_pkgconfig() {
    printf 'Name: %s\nDescription: %s\nVersion: %s\nLibs: %s\nCflags: %s\n' \
        "$1" "$1" "$2" "$3" "${4-}" >"$static/lib/pkgconfig/$1.pc"
}

version_of() {
    basename "$1"_*.dsc .dsc | sed 's/.*_//; s/-.*//'
}

build_libpfm4() {
    make -s -C libpfm4/lib CC="$CC" OPTIM="$CFLAGS" DBG= CONFIG_PFMLIB_SHARED=n libpfm.a
    cp libpfm4/lib/libpfm.a "$static/lib"
    cp -r libpfm4/include/perfmon "$static/include"
    keep_licence libpfm4 libpfm4/COPYING
}

# Of Zycore, the decoder and the formatter need only the headers.
build_zydis() {
    apt-get -qq -o "APT::Sandbox::User=$(id -un)" download libzycore-dev
    dpkg-deb -x libzycore-dev_*.deb zycore
    cp -r zydis/include/Zydis zycore/usr/include/Zycore "$static/include"
    archive Zydis -DNDEBUG -DZYDIS_STATIC_BUILD -DZYCORE_STATIC_BUILD -I"$static/include" \
        -Izydis/src zydis/src/*.c
    keep_licence zydis zydis/LICENSE
    keep_licence zycore zycore/usr/share/doc/libzycore-dev/copyright
}

# Only the demanglers, with the headers where RHEL has them.
build_libiberty() {
    for header in ansidecl demangle libiberty; do
        cp "libiberty/include/$header.h" "$static/include"
    done
    set --
    for file in cp-demangle cplus-dem d-demangle rust-demangle safe-ctype xexit xmalloc xstrdup; do
        set -- "$@" "libiberty/libiberty/$file.c"
    done
    archive iberty -DHAVE_ALLOCA_H -DHAVE_LIMITS_H -DHAVE_STDLIB_H -DHAVE_STRING_H \
        -DHAVE_DECL_BASENAME -Ilibiberty/include "$@"
    keep_licence libiberty libiberty/libiberty/COPYING.LIB
}

build_libdeflate() {
    cp libdeflate/libdeflate.h "$static/include"
    archive deflate -Ilibdeflate libdeflate/lib/*.c libdeflate/lib/x86/*.c
    write_pkgconfig libdeflate "$(version_of libdeflate)" -ldeflate
    keep_licence libdeflate libdeflate/COPYING
}

build_elfutils() {
    (cd elfutils && ./configure -q --disable-debuginfod --disable-libdebuginfod --disable-nls \
        --disable-dependency-tracking CFLAGS="$CFLAGS -Wno-error")
    make -s -j 2 -C elfutils/libelf libelf.a >/dev/null
    cp elfutils/libelf/libelf.a "$static/lib"
    cp elfutils/libelf/libelf.h elfutils/libelf/gelf.h "$static/include"
    write_pkgconfig libelf "$(version_of elfutils)" '-lelf -lz'
    keep_licence elfutils elfutils/COPYING-LGPLV3 elfutils/COPYING
}

build_dwarfutils() {
    (cd dwarfutils && ./configure -q --disable-libelf --disable-shared \
        --disable-dependency-tracking CFLAGS="$CFLAGS") >/dev/null
    make -s -j 2 -C dwarfutils/libdwarf libdwarf.la >/dev/null
    cp dwarfutils/libdwarf/.libs/libdwarf.a "$static/lib"
    install -D -m 644 -t "$static/include/libdwarf" dwarfutils/libdwarf/dwarf.h \
        dwarfutils/libdwarf/libdwarf.h
    write_pkgconfig libdwarf "$(version_of dwarfutils)" '-ldwarf -lz' "-I$static/include/libdwarf"
    keep_licence dwarfutils dwarfutils/libdwarf/LIBDWARFCOPYRIGHT dwarfutils/libdwarf/LGPL.txt
}

# Only libglib itself, with Debian's security fixes.
build_glib2() {
    tar -xf glib2.0_*.debian.tar.* -C glib2.0
    sed 's/#.*//' glib2.0/debian/patches/series | xargs -I NAME patch -s -d glib2.0 -p1 \
        -i debian/patches/NAME
    CFLAGS=$CFLAGS "$folder/current/bin/meson" setup built glib2.0 --buildtype=plain \
        --default-library=static --wrap-mode=nodownload --auto-features=disabled --prefix=/usr \
        -Dtests=false -Dglib_debug=disabled >/dev/null
    ninja --quiet -j 2 -C built glib/libglib-2.0.a
    cp built/glib/libglib-2.0.a "$static/lib"
    headers=$static/include/glib-2.0
    install -D -m 644 -t "$headers" glib2.0/glib/glib.h built/glib/glibconfig.h
    install -D -m 644 -t "$headers/glib" glib2.0/glib/*.h
    install -D -m 644 -t "$headers/glib/deprecated" glib2.0/glib/deprecated/*.h
    write_pkgconfig glib-2.0 "$(version_of glib2.0)" '-lglib-2.0 -lpcre2-8 -lm' "-I$headers"
    keep_licence glib2.0 glib2.0/COPYING
}

build_libunwind() {
    (cd libunwind && ./configure -q --prefix="$static" --disable-shared --disable-minidebuginfo \
        --disable-zlibdebuginfo --disable-tests --disable-coredump --disable-ptrace \
        --disable-setjmp --disable-cxx-exceptions --disable-documentation \
        --disable-dependency-tracking CFLAGS="$CFLAGS")
    make -s -j 2 -C libunwind install >/dev/null
    rm "$static"/lib/libunwind*.la
    keep_licence libunwind libunwind/COPYING
}

# conda-forge's looks for terminals only under its own prefix.
build_ncurses() {
    (cd ncurses && ./configure -q --prefix="$static" --enable-widec --without-shared \
        --without-progs --without-cxx --without-cxx-binding --without-ada --without-tests \
        --without-debug --without-manpages --without-gpm --with-default-terminfo-dir=$TERMINFO_DIR \
        --with-terminfo-dirs=/etc/terminfo:/lib/terminfo:$TERMINFO_DIR CFLAGS="$CFLAGS") >/dev/null
    make -s -C ncurses/include >/dev/null
    make -s -j 2 -C ncurses/ncurses libs >/dev/null
    cp ncurses/lib/libncursesw.a "$static/lib"
    for header in curses ncurses_dll term unctrl; do
        cp "ncurses/include/$header.h" "$static/include"
    done
    ln -sf curses.h "$static/include/ncurses.h"
    write_pkgconfig ncursesw "$(version_of ncurses)" -lncursesw
    keep_licence ncurses ncurses/COPYING
}

build_static_libraries() (
    # shellcheck disable=SC1091 # written above
    . "$folder/current.env"
    CFLAGS='-O2 -fPIC'
    work=$folder/sources
    rm -rf "$work"
    mkdir -p "$work" "$static/include" "$static/lib/pkgconfig" "$static/built"
    cd "$work"
    for package in $FROM_SOURCE; do
        ! lacks_source "$package" || rm -f "$static/built/$package"
        [ ! -f "$static/built/$package" ] || continue
        echo "Building $package for glibc 2.28"
        mkdir "$package"
        (
            cd "$package"
            fetch "$package"
        )
        (
            cd "$package"
            "build_${package%.*}"
            ! lacks_source "$package" ||
                install -D -m 644 -t "$static/share/sources/$package" "$package"_*
            version_of "$package" >"$static/built/$package"
        ) &
    done
    wait
    for package in $FROM_SOURCE; do
        [ -f "$static/built/$package" ] || fail "$package did not build in $work/$package"
    done
    rm -rf "$work"
)

kind=${2-current}
case $#:$kind in
[12]:current | 2:oldest) ;;
*) fail "usage: glibc-2.28.sh FOLDER [current|oldest]" ;;
esac
[ "$(uname -m)" = x86_64 ] || fail "this needs an x86-64 machine"
folder=$(realpath -m "$1")
static=$folder/static
case $folder in
*[!A-Za-z0-9/._+-]*) fail "compiler flags cannot hold the path '$folder': choose a plainer one" ;;
esac
mkdir -p "$folder"
exec 9>"$folder/lock"
flock 9

install_environment current "$COMMON $CURRENT"
write_settings current "$static" "$folder/current"
build_static_libraries
if [ "$kind" = oldest ]; then
    install_environment oldest "$COMMON $OLDEST"
    # It asks for a newer zlib than GLib 2.56 allows, and does not need it.
    [ -f "$folder/oldest/lib/pkgconfig/libdwarf.pc" ] ||
        conda_forge install -p "$folder/oldest" --no-deps libdwarf libdwarf-dev
    write_settings oldest "$folder/oldest" "$static"
    install_environment tools "$TOOLS"
fi
