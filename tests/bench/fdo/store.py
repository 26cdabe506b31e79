"""Keeps files that are slow to make, each under a hash of all that it was made from."""

import hashlib
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Ingredient = str | Path  # a path stands for the content of the file or folder


def digest(ingredients: Sequence[Ingredient]) -> str:
    whole = hashlib.sha256()
    for part in ingredients:
        if isinstance(part, Path) and part.is_dir():
            part = digest(sorted(part.iterdir()))
        content = part.read_bytes() if isinstance(part, Path) else part.encode()
        whole.update(hashlib.sha256(content).digest())
    return whole.hexdigest()[:16]


class Store:
    """May be shared by threads. A link with a file's plain name points to its latest use."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.seconds_spent: dict[str, float] = {}
        self._locks: dict[str, threading.Lock] = {}
        (directory / "kept").mkdir(parents=True, exist_ok=True)

    def get(
        self,
        name: str,
        ingredients: Sequence[Ingredient],
        make: Callable[[Path], object],
        afresh: bool = False,
    ) -> Path:
        """Calls `make` unless the file is kept. With `afresh`, only this run's files count."""
        with self._locks.setdefault(name, threading.Lock()):
            kept = self.directory / "kept" / f"{digest(ingredients)}-{name}"
            if not kept.exists() or (afresh and name not in self.seconds_spent):
                started = time.perf_counter()
                # So that an interrupted run leaves no half-written file to be reused.
                with tempfile.TemporaryDirectory(dir=self.directory) as temporary:
                    make(Path(temporary) / name)
                    if afresh and kept.is_dir():
                        shutil.rmtree(kept)
                    if not kept.is_dir():  # or another run has made it meanwhile
                        (Path(temporary) / name).rename(kept)
                self.seconds_spent[name] = time.perf_counter() - started
            link = self.directory / f"{name}.{os.getpid()}"  # other runs may share the directory
            link.symlink_to(kept.relative_to(self.directory))
            link.rename(self.directory / name)
            return kept
