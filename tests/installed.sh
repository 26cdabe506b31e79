#!/bin/sh
# Usage: installed.sh HOTLINE primes.c PKGCONFIG-FOLDER
# Profiles the example with an installed copy, which must find its libraries and its two tools.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME="$scratch/cache" DEBUGINFOD_URLS=

cc -O2 -g "$2" -o primes
for source in kernel agent; do
    if "$1" record --source "$source" -- ./primes 2>said; then
        "$1" report --by line --top 1 --format csv | grep 'primes\.c'
    else
        cat said
        [ "$source" = kernel ] && grep -q perf_event said || exit 1
        echo "Skipped the kernel source, which this user may not use."
    fi
done
if [ "$(uname -m)" = x86_64 ]; then
    "$1" record --fdo=lookahead --overhead 20 -o fdo.data -- ./primes
    "$1" fdo fdo.data --binary primes --format llvm -o - | grep ' is_prime:\|^is_prime:'
fi
"$1" stat -- ./primes 2>&1 | grep task-clock
"$1" events | grep task-clock
"$1" doctor primes | grep 'will sample CPU time'
"$1" bundle
rm -r primes cache
"$1" report hotline.bundle --by line --top 1 --format csv | grep 'primes\.c'

# Programs built with the installed pkg-config files must find their libraries when they run.
export PKG_CONFIG_PATH="$3"
# shellcheck disable=SC2046 # one word for each flag
cc -g "$(dirname "$2")/regions.c" $(pkg-config --cflags --libs hotline) -o regions
./regions
"$1" report regions.data --top 1 --format csv | grep '^solve,'

# shellcheck disable=SC2046 # one word for each flag
cc -g "$(dirname "$2")/papi_profil.c" $(pkg-config --cflags --libs hotline-papi) -o papi_profil
ldd papi_profil | grep "$(pkg-config --variable=libdir hotline-papi)/libpapi\.so\.7\.0"
./papi_profil | "$1" symbolize papi_profil | grep -q 'work at'

# The PAPI prefix alone must be enough for a build, shared or static.
papi=$(pkg-config --variable=papi_prefix hotline-papi)
export PKG_CONFIG_PATH="$papi/lib/pkgconfig"
# shellcheck disable=SC2046 # one word for each flag
cc "$(dirname "$2")/papi_profil.c" $(pkg-config --cflags --libs papi) -o shared
ldd shared | grep '/hotline/papi/.*libpapi\.so\.7\.0'
# shellcheck disable=SC2046 # one word for each flag
cc -g "$(dirname "$2")/papi_profil.c" -I"$papi/include" "$papi/lib/libpapi.a" \
    $(pkg-config --static --libs-only-l papi | sed 's/-lpapi//') -o static
./static | "$papi/bin/hotline" symbolize static | grep -q 'work at'
"$papi/bin/papi_component_avail" | grep Hotline

share=$(dirname "$1")/../share
ls "$share"/man/man3/hotline_counters_create.3* "$share"/doc/hotline/examples/count.c
ls "$papi"/share/man/man3/PAPI_overflow.3*
