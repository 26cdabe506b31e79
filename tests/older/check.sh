#!/bin/sh
# check.sh TOOLCHAINS SYSTEM [TEST...]: builds Hotline on an older system and runs its tests there.
# SYSTEM is glibc-2.28, or the name of a release of Debian or Ubuntu, which comes from $MIRROR or
# else from the host's Debian repository. Its root is made once, in TOOLCHAINS, and the build is in
# older/SYSTEM. The kernel is the host's.
set -eu

# The fewest that build Hotline and its tests, so the optional libraries are missing.
PACKAGES='gcc g++ gfortran make mawk libc6-dev pkg-config check libpfm4-dev libunwind-dev libelf-dev
    libdwarf-dev libiberty-dev libzstd-dev libglib2.0-dev libjansson-dev libdeflate-dev liblzma-dev
    python3'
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

make_release_root() {
    settings=/dev/null
    [ "$(cat "$root/packages" 2>/dev/null)" != "$PACKAGES" ] || return 0
    command -v mmdebstrap >/dev/null || fail "mmdebstrap is needed: ./bootstrap packages older"
    # shellcheck disable=SC2016 # apt expands it
    mirror=${MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
    case $mirror in
    *ubuntu*) components=main,universe ;;
    *) components=main ;;
    esac
    echo "Installing $system in $root"
    rm -rf "$root"
    mmdebstrap --quiet --variant=essential --components=$components --include="$PACKAGES" \
        "$system" "$root" "$mirror"
    echo "$PACKAGES" >"$root/packages"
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
if [ "$system" = glibc-2.28 ]; then make_conda_root; else make_release_root; fi

# shellcheck disable=SC2016 # for the inner shell
in_root sh -euc '
    . "$1" && cd "$2"
    [ -f Makefile ] || "$3/configure" --quiet CFLAGS="$4"
    make -s -k -j "$(nproc)" check ${5:+TESTS="$5"} VERBOSE=1 LIBTOOLFLAGS=--silent
' sh "$settings" "$build" "$source" "${OLDER_CFLAGS--O2 -g}" "$*"
