#!/bin/sh
# Usage: build-tarball.sh NAME TOOLCHAIN SOURCE-ARCHIVE, in a build folder. Use `make binary-dist`.
# Builds binary-dist/source with glibc-2.28.sh's TOOLCHAIN, and packs it as NAME.tar.gz.
#
# A profiled program may use other versions of the libraries that Hotline carries. If both were
# shared, the loader would give one version to both, by its soname or by its symbols. So what is
# loaded into programs has its libraries linked in and hidden, and needs only glibc. The commands
# find theirs by DT_RPATH, which comes before a cluster's LD_LIBRARY_PATH and is not inherited.
#
# The LGPL asks that a library comes with its source, and that a program which holds it can be
# linked anew. So the tarball has the source of those libraries, and Hotline's.
set -eu

name=$1
toolchain=$(realpath "$2")
source_archive=$3
conda=$toolchain/current
static=$toolchain/static
work=$PWD/binary-dist
prefix=/opt/$name
root=$work/staged$prefix
licences=$root/share/doc/hotline/licenses
sources=$root/share/doc/hotline/sources

CARRIED=lib/hotline/carried
HIDDEN=libpfm.a:libZydis.a:libdeflate.a:libelf.a:libz.a:libzstd.a
HIDDEN=$HIDDEN:libunwind.a:libunwind-generic.a:libunwind-x86_64.a

fail() {
    echo "make binary-dist: $*" >&2
    exit 1
}

quietly() {
    "$@" >"$work/log" 2>&1 || fail "$(tail -n 30 "$work/log")"
}

build() (
    # shellcheck disable=SC1091 # glibc-2.28.sh writes it
    . "$toolchain/current.env"
    unset MAKEFLAGS LIBS
    mkdir -p "$work/build"
    cd "$work/build"
    [ -f Makefile ] || quietly ../source/configure --prefix="$prefix" CFLAGS=-O2 \
        --with-zydis --with-protobuf-c --with-ncurses \
        LDFLAGS="$LDFLAGS -Wl,--exclude-libs,$HIDDEN" \
        ZSTD_LIBS=-l:libzstd.a ELF_LIBS='-lelf -l:libz.a'
    quietly make -j "$(nproc)"
    rm -rf "$work/staged"
    quietly make install DESTDIR="$work/staged"
    find "$root" -name '*.la' -delete
)

patchelf() {
    "$conda/bin/patchelf" "$@"
}

is_loadable() {
    [ "$(head -c 4 "$1" | tail -c 3)" = ELF ]
}

# What the file needs that is neither glibc's nor Hotline's own.
foreign_libraries() {
    patchelf --print-needed "$1" |
        sed -E '/^(ld-linux-x86-64|lib(c|m|anl|dl|rt|pthread|hotline|papi))\.so/d'
}

# keep_licence NAME VERSION ORIGIN FOLDER
keep_licence() {
    [ ! -d "$licences/$1" ] || return 0
    [ -d "$4" ] || fail "the licence of $1 is not in $4: remove $toolchain and try again"
    cp -R "$4" "$licences/$1"
    printf '%-16s %-16s %s\n' "$1" "$2" "$3" >>"$work/libraries"
}

conda_field() {
    sed -n "s/^ *\"$2\": \"\(.*\)\",\{0,1\}\$/\1/p" "$1" | tail -n 1
}

keep_licence_of_library() {
    record=$(grep -lF "\"lib/$1\"" "$conda"/conda-meta/*.json) || fail "no package provides $1"
    package=$(conda_field "$record" name)
    case $(conda_field "$record" license) in
    *GPL*) fail "$package must come with its source: let glibc-2.28.sh build it" ;;
    esac
    keep_licence "$package" "$(conda_field "$record" version)" conda-forge \
        "$(conda_field "$record" extracted_package_dir)/info/licenses"
    # PCRE2's licence file only points to this one.
    for text in "$conda/share/doc/$package"/LICEN*; do
        [ ! -f "$text" ] || cp "$text" "$licences/$package"
    done
}

carry_libraries_of() (
    for library in $(foreign_libraries "$1"); do
        [ ! -f "$root/$CARRIED/$library" ] || continue
        install -D "$conda/lib/$library" "$root/$CARRIED/$library"
        keep_licence_of_library "$library"
        carry_libraries_of "$root/$CARRIED/$library"
    done
)

# Search paths into this machine's folders are dropped. Those relative to the file stay.
make_relocatable() {
    search=$(patchelf --print-rpath "$1" | tr : '\n' | sed -n '/^[$]ORIGIN/p' | paste -sd :)
    foreign=$(foreign_libraries "$1" | xargs)
    if [ -n "$foreign" ]; then
        [ "${1%/*}" = "$root/bin" ] || fail "${1##*/} would load $foreign into profiled programs"
        carry_libraries_of "$1"
        search=\$ORIGIN/../$CARRIED
    fi
    if [ -n "$search" ]; then
        patchelf --force-rpath --set-rpath "$search" "$1"
    else
        patchelf --remove-rpath "$1"
    fi
}

keep_static_licences() {
    for folder in "$static"/share/licenses/*; do
        version=$(cat "$static/built/${folder##*/}" 2>/dev/null || echo -)
        keep_licence "${folder##*/}" "$version" Debian "$folder"
    done
    keep_licence_of_library libz.a
    keep_licence_of_library libzstd.a
}

keep_sources() {
    cp -R "$static/share/sources" "$sources"
    cp "$source_archive" "$sources"
}

umask 022
echo "Building for glibc 2.28 in $work"
build
mkdir -p "$licences"
: >"$work/libraries"
find "$root" -type f >"$work/files"
while read -r file; do
    if is_loadable "$file"; then
        "$conda/bin/x86_64-conda-linux-gnu-strip" --strip-debug "$file"
        make_relocatable "$file"
    fi
done <"$work/files"
keep_static_licences
keep_sources
cp "$work/source/LICENSE" "$root"
cp "$work/source/src/package/tarball.txt" "$root/README"
sort "$work/libraries" | cat "$work/source/src/package/licenses.txt" - >"$licences/README"

tar -czf "$name.tar.gz.tmp" -C "$work/staged/opt" --sort=name --owner=0 --group=0 --numeric-owner \
    --mode=u+w,go-w,a+rX "$name"
mv "$name.tar.gz.tmp" "$name.tar.gz"
echo "Wrote $PWD/$name.tar.gz"
