#!/bin/sh
# Usage: package.sh PACKAGE.deb
# Checks what the package declares, then unpacks it and uses it as an ordinary user.
set -eu

here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
dpkg-deb --raw-extract "$1" "$scratch/root"

fail() {
    echo "$0: $*" >&2
    exit 1
}

depends=$(dpkg-deb --field "$1" Depends)
for library in $(find "$scratch/root/usr/bin" "$scratch/root/usr/lib" -type f \
    \( -name '*.so*' -o -perm -u+x \) -exec objdump -p {} + |
    awk '$1 == "NEEDED" && $2 !~ /^libpapi/ && !seen[$2]++ { print $2 }'); do
    # shellcheck disable=SC2046 # one word for each package
    dpkg-query -L $(echo "$depends" | sed 's/([^)]*)//g; s/,//g; s/|[^,]*//g') |
        grep -q "/$library\$" || fail "no dependency provides $library: $depends"
done
! echo "$depends" | grep papi || fail "it depends on the system's PAPI"
! grep papi "$scratch/root/DEBIAN/shlibs" || fail "it claims to provide the system's PAPI"
! dpkg-deb --contents "$1" | grep -v ' root/root .* \./\(usr/.*\)\?$' ||
    fail "those files are not root's, or not under /usr"
for file in man/man1/hotline.1.gz bash-completion/completions/hotline.bash doc/hotline/copyright; do
    [ -s "$scratch/root/usr/share/$file" ] || fail "$file is missing"
done

cp -R "$here/installed.sh" "$here/../docs/examples" "$scratch"
chmod -R u+w,a+rX "$scratch"
cd "$scratch"
set -- sh installed.sh "$scratch/root/usr/bin/hotline" "$scratch/examples/primes.c" \
    "$scratch/root/usr/lib/pkgconfig"
[ "$(id -u)" -ne 0 ] || set -- setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"
"$@"
