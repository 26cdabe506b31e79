#!/bin/sh
# sysroot.sh FOLDER: unpacks Debian's arm64 libraries and kernel there, from the host's package
# sources. apt works on lists of its own, so the host's are untouched and root is not needed.
set -eu

libraries=$(sed '/^#/d' "$(dirname "$0")/packages.txt" | xargs)
# Only names the current kernel's package, whose own dependencies a guest can do without.
kernel=linux-image-cloud-arm64

sysroot=$(realpath -m "$1")
[ "$(cat "$sysroot/packages" 2>/dev/null)" != "$libraries $kernel" ] || exit 0
echo "Downloading for arm64: $libraries $kernel"

apt=$sysroot.apt
rm -rf "$sysroot" "$apt"
mkdir -p "$sysroot" "$apt/lists/partial" "$apt/archives/partial"
: >"$apt/status"
cat >"$apt/conf" <<END
#clear APT::Architectures;
#clear APT::Update;
#clear Acquire::IndexTargets::deb::DEP-11;
APT::Architecture "arm64";
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "3";
Debug::NoLocking "true";
Dir::Cache "$apt";
Dir::Cache::archives "$apt/archives";
Dir::Log "$apt";
Dir::State "$apt";
Dir::State::lists "$apt/lists";
Dir::State::status "$apt/status";
END

cd "$apt/archives"
apt-get -c ../conf -qq update || echo "Going on with the package lists that arrived."
# shellcheck disable=SC2086 # one word for each package
apt-get -c ../conf -qq install --download-only --no-install-recommends $libraries
apt-get -c ../conf -qq download \
    "$(LC_ALL=C apt-cache -c ../conf depends $kernel | sed -n 's/.*Depends: \(linux-image-\)/\1/p')"

dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xO --wildcards '*/vmlinuz*' >"$sysroot/kernel"
rm linux-image-*.deb
# Packages differ in whether they use /lib or /usr/lib.
mkdir -p "$sysroot/usr/lib" "$sysroot/usr/bin"
ln -s usr/lib usr/bin "$sysroot"
for package in *.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$sysroot"
done
# An absolute link would lead to the host's files.
find "$sysroot" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$sysroot$(readlink "$link")" "$link"
done

rm -rf "$apt"
echo "$libraries $kernel" >"$sysroot/packages"
