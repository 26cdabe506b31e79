# Spack supplies every name through its star import, which the linters cannot follow.
# flake8: noqa: F403,F405
# mypy: ignore-errors
from spack.package import *


class Hotline(AutotoolsPackage):
    """A sampling profiler for Linux that needs no hardware counters, with a PAPI interface.

    This package has not been tested with Spack. Build it in Hotline's source folder:
    spack repo add src/package/spack && spack dev-build hotline@develop
    """

    license("BSD-3-Clause")

    version("develop")

    variant("report", default=True, description="Build the commands that read profiles")
    variant("zydis", default=True, description="Decode x86-64, for cache misses and annotate")
    variant("pprof", default=True, when="+report", description="Export to pprof")
    variant("browse", default=True, when="+report", description="Build browse and top")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("autoconf@2.69:", type="build")
    depends_on("automake@1.16:", type="build")
    depends_on("libtool", type="build")
    depends_on("m4", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("elfutils")
    depends_on("jansson@2.13:")
    depends_on("libdeflate")
    depends_on("libpfm4")
    depends_on("libunwind")
    depends_on("zstd")
    depends_on("zydis@4:", when="+zydis")
    depends_on("protobuf-c", when="+pprof")
    depends_on("ncurses", when="+browse")
    with when("+report"):
        depends_on("glib@2.56:")
        depends_on("libdwarf")
        depends_on("libiberty@2.35:+pic")
        depends_on("xz")

    build_directory = "spack-build"

    def configure_args(self) -> list:
        return [
            *self.enable_or_disable("report"),
            *self.with_or_without("zydis"),
            *self.with_or_without("protobuf-c", variant="pprof"),
            *self.with_or_without("ncurses", variant="browse"),
        ]
