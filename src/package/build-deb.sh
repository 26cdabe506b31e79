#!/bin/sh
# Usage: build-deb.sh VERSION PREFIX, in a build folder. Use `make deb`.
# An installation finds its parts by relative paths, so the build at hand is packed as it is,
# moved from PREFIX to /usr.
set -eu

version=$1
prefix=$2
here=$(dirname "$0")

fail() {
    echo "make deb: $*" >&2
    exit 1
}

command -v dh >/dev/null || fail "debhelper is missing: run ./bootstrap packages deb"
umask 022
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
work=$scratch/hotline
mkdir -p "$work/debian"

"${MAKE:-make}" -s install DESTDIR="$scratch/staged" >"$scratch/log" 2>&1 ||
    fail "$(cat "$scratch/log")"
for part in bin/hotline lib/hotline include/hotline share/man share/doc/hotline; do
    [ -e "$scratch/staged$prefix/$part" ] ||
        fail "this build does not install $prefix/$part: configure it with no folder but --prefix"
done
mv "$scratch/staged$prefix" "$work/root"

cp "$here/debian/control" "$here/debian/lintian-overrides" "$work/debian"
install "$here/debian/rules" "$work/debian"
cat "$here/../../LICENSE" "$here/debian/copyright.tail" >"$work/debian/copyright"
cat >"$work/debian/changelog" <<END
hotline ($version) unstable; urgency=medium

  * Build Hotline $version.

 -- $(sed -n 's/^Maintainer: //p' "$here/debian/control")  $(date -Rd "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END

(cd "$work" && MAKEFLAGS='' DEB_RULES_REQUIRES_ROOT=no debian/rules binary) >"$scratch/log" 2>&1 ||
    fail "$(cat "$scratch/log")"
for package in "$scratch"/*deb; do
    mv "$package" .
    echo "Wrote $PWD/${package##*/}"
done
