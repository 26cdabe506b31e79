#!/bin/sh
# check.sh TOOLCHAINS SYSTEM [TEST...]: builds Hotline on an older system and runs its tests there.
# SYSTEM is glibc-2.28, like-jammy, or the name of a release of Debian or Ubuntu, which comes from
# $MIRROR or else from the host's Debian repository. Its root is made once, in TOOLCHAINS, and the
# build is in older/SYSTEM. The kernel is the host's.
set -eu

# The fewest that build Hotline and its tests, so the optional libraries are missing.
PACKAGES='make mawk libc6-dev pkg-config check libelf-dev libdwarf-dev libiberty-dev
    libzstd-dev libglib2.0-dev libjansson-dev libdeflate-dev liblzma-dev python3'
TRIPLET=x86_64-conda-linux-gnu

fail() {
    echo "check.sh: $*" >&2
    exit 1
}

# conda-forge's sysroot is the C library of a RHEL 8 clone, and its programs run on that.
make_conda_root() {
    folder=$toolchains/glibc-2.28
    sh "$source/src/package/glibc-2.28.sh" "$folder" oldest
    settings=$folder/oldest.env
    sysroot=$folder/oldest/$TRIPLET/sysroot
    rm -rf "$root"
    mkdir -p "$root/usr/bin" "$root/usr/lib" "$root/usr/lib64" "$root/etc"
    cp -a "$sysroot/lib64/." "$root/usr/lib64"
    ln -s usr/bin usr/lib64 "$root"
    ln -s "$sysroot/usr/lib64/locale" "$root/usr/lib"
    ln -s "$folder"/tools/bin/* "$root/usr/bin"
    ln -sf "$sysroot"/usr/bin/* "$root/usr/bin"
    for tool in "$folder/oldest/bin/$TRIPLET"-*; do
        ln -sf "$tool" "$root/usr/bin/${tool##*/"$TRIPLET"-}"
    done
    # A distribution's compiler adds a build ID unasked, and finds what libraries need.
    for driver in cc c++ gcc g++ gfortran; do
        rm -f "$root/usr/bin/$driver"
        printf '#!/bin/sh\nexec %s -Wl,--build-id,-rpath-link,%s -L%s -idirafter %s "$@"\n' \
            "$folder/oldest/bin/$TRIPLET-$driver" "$folder/oldest/lib" "$folder/static/lib" \
            "$folder/static/include" >"$root/usr/bin/$driver"
        chmod 755 "$root/usr/bin/$driver"
    done
    ln -sf bash "$root/usr/bin/sh"
    for library in gcc_s.so.1 stdc++.so.6 gfortran.so.5 quadmath.so.0 gomp.so.1; do
        ln -sf "$folder/oldest/lib/lib$library" "$root/usr/lib64"
    done
    cp /etc/passwd /etc/group "$root/etc"
}

# install_root PACKAGES RELEASE...: the first release is installed, and the others can be named
install_root() {
    settings=/dev/null
    packages="$PACKAGES $1"
    release=$2
    shift
    [ "$(cat "$root/packages" 2>/dev/null)" != "$packages" ] || return 0
    command -v mmdebstrap >/dev/null || fail "mmdebstrap is needed: ./bootstrap packages older"
    # shellcheck disable=SC2016 # apt expands it
    mirror=${MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
    case $mirror in
    *ubuntu*) components='main universe' ;;
    *) components=main ;;
    esac
    echo "Installing $system in $root"
    rm -rf "$root"
    for suite; do echo "deb $mirror $suite $components"; done |
        mmdebstrap --quiet --variant=essential --include="$packages" "$release" "$root" -
    echo "$packages" >"$root/packages"
}

# Ubuntu 22.04 as nearly as Debian has it: its GCC, libunwind, libpfm4 and libdwarf, and no Zydis 4.
make_jammy_like_root() {
    install_root 'gcc-11 g++-11 gfortran-11 libunwind-dev/bullseye libunwind8/bullseye
        libpfm4-dev/bullseye libpfm4/bullseye libncurses-dev libprotobuf-c-dev protobuf-c-compiler
        tmux' bookworm bullseye
    for names in cc:gcc gcc:gcc c++:g++ g++:g++ gfortran:gfortran; do
        driver=$root/usr/bin/${names%:*}
        rm -f "$driver"
        printf '#!/bin/sh\nexec %s-11 -specs=/etc/ubuntu.specs "$@"\n' "${names#*:}" >"$driver"
        chmod 755 "$driver"
    done
    cp "$source/tests/older/ubuntu.specs" "$root/etc"
    ln -sf gcov-11 "$root/usr/bin/gcov"
}

# The mounts are in a namespace that ends with the command.
in_root() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --mount sh -euc '
        root=$1
        mkdir -p "$root/tmp" && chmod 1777 "$root/tmp"
        for path in "$2" "$3" "$4" /dev /proc /sys; do
            mkdir -p "$root$path" && mount --rbind "$path" "$root$path"
        done
        shift 4
        exec chroot "$root" /usr/bin/env -i PATH=/usr/bin:/bin HOME=/tmp "$@"
    ' sh "$root" "$toolchains" "$source" "$build" "$@"
}

[ $# -ge 2 ] || fail "usage: check.sh TOOLCHAINS SYSTEM [TEST...]"
[ "$(id -u)" -eq 0 ] || fail "only root can enter the older system"
source=$(realpath "$(dirname "$0")/../..")
toolchains=$(realpath -m "$1")
system=$2
shift 2
root=$toolchains/$system-root
build=$PWD/older/$system
mkdir -p "$toolchains" "$build"
case $system in
glibc-2.28) make_conda_root ;;
like-jammy) make_jammy_like_root ;;
*) install_root 'gcc g++ gfortran libunwind-dev libpfm4-dev' "$system" ;;
esac

# shellcheck disable=SC2016 # for the inner shell
in_root sh -euc '
    . "$1" && cd "$2"
    [ -f Makefile ] || "$3/configure" --quiet CFLAGS="$4"
    make -s -k -j "$(nproc)" check ${5:+TESTS="$5"} VERBOSE=1 LIBTOOLFLAGS=--silent
' sh "$settings" "$build" "$source" "${OLDER_CFLAGS--O2 -g}" "$*"
