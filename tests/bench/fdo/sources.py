"""Fetches the upstream source of a Debian package, without changing the system's own lists."""

import re
from dataclasses import dataclass
from pathlib import Path

from fdo.store import Store
from measure import Bench, CannotMeasure, Command, find_program


@dataclass(frozen=True)
class Package:
    name: str  # of the source package
    sources: tuple[str, ...]  # patterns of the files to compile
    include_dirs: tuple[str, ...]
    configure: str = ""  # a shell command that writes the headers which are not shipped
    is_shared: bool = False  # is built as a shared library


@dataclass(frozen=True)
class Sources:
    files: tuple[Path, ...] = ()
    include_flags: tuple[str, ...] = ()


def source_list(bench: Bench) -> str:
    """A deb-src line for each of the system's Debian repositories."""
    listed = bench.run([
        find_program("apt-get"), "indextargets", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)",
        "Identifier: Packages", "Origin: Debian",
    ])  # fmt: skip
    if not listed.strip():
        raise CannotMeasure("apt knows no Debian repository to fetch from: run apt-get update")
    return "".join(f"deb-src {line}\n" for line in sorted(set(listed.splitlines())))


def apt_get(folder: Path) -> Command:
    settings = (
        f"Dir::Etc::SourceList={folder}/sources.list", "Dir::Etc::SourceParts=-",
        f"Dir::State::Lists={folder}/lists", f"Dir::Cache={folder}/cache",
    )  # fmt: skip
    return ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]


def fetch(bench: Bench, package: Package) -> Path:
    """The folder of its configured source."""
    store = Store(bench.scratch / "sources")

    def update(folder: Path) -> None:
        (folder / "lists" / "partial").mkdir(parents=True)
        (folder / "cache").mkdir()
        (folder / "sources.list").write_text(source_list(bench))
        bench.run([*apt_get(folder), "update"])

    def unpack(folder: Path) -> None:
        downloads = folder.parent
        download: Command = [*apt_get(store.get("apt", [], update)), "source", "--download-only"]
        bench.run(["env", "-C", downloads, *download, package.name])
        (archive,) = (f for f in downloads.iterdir() if re.search(r"\.orig\.tar\.\w+$", f.name))
        folder.mkdir()
        bench.run(["tar", "-xf", archive, "-C", folder, "--strip-components=1"])
        bench.run(["env", "-C", folder, "sh", "-ec", package.configure])

    return store.get(package.name, [package.configure], unpack)


def package_sources(bench: Bench, package: Package | None) -> Sources:
    if not package:
        return Sources()
    root = fetch(bench, package)
    files = tuple(file for pattern in package.sources for file in sorted(root.glob(pattern)))
    return Sources(files, tuple(f"-I{root / folder}" for folder in package.include_dirs))
