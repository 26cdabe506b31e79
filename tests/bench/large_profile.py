"""Writes profiles of millions of samples."""

import random
import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from measure import Bench, CannotMeasure

TASKS = 1000
SLICES = 100
SLICE_SAMPLES = 100  # each at another address, which is the worst case
ADDRESSES = 50_000
RUN, EVENT, MODULE, THREAD, HISTOGRAM, END = 1, 2, 3, 4, 6, 9
SLICE_NS = 100_000_000
RECORDS_A_CHUNK = 200  # which fit one Zstandard block


def encode(*fields: int | str | bytes) -> bytes:
    out = bytearray()
    for value in fields:
        content = value.encode() + b"\0" if isinstance(value, str) else value
        number = content if isinstance(content, int) else len(content)
        while number >= 128:
            out.append(number & 127 | 128)
            number >>= 7
        out.append(number)
        out += b"" if isinstance(content, int) else content
    return bytes(out)


def chunks(kind: int, records: Sequence[bytes]) -> Iterator[bytes]:
    """Not compressed: see docs/file-format.md and RFC 8878."""
    for first in range(0, len(records), RECORDS_A_CHUNK):
        plain = encode(*records[first:first + RECORDS_A_CHUNK])  # fmt: skip
        frame = struct.pack("<IBI", 0xFD2FB528, 0xA0, len(plain))
        stored = frame + (len(plain) << 3 | 1).to_bytes(3, "little") + plain
        header = struct.pack("<4sIII", b"\xffHLC", kind, len(stored), len(plain))
        yield header + struct.pack("<I", zlib.crc32(header + stored)) + stored


class Generator:
    """Samples fall evenly in the code of hotline-report itself, which has line tables."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        binary = bench.build / "hotline-report"
        text = re.search(r"\.text +\w+ +\w+ (\w+) (\w+)", bench.run(["readelf", "-SW", binary]))
        if not text:
            raise CannotMeasure(f"{binary} has no .text section")
        start, size = (int(number, 16) for number in text.groups())
        note = re.search(r"Build ID: (\w+)", bench.run(["readelf", "-n", binary]))
        build_id, status = bytes.fromhex(note[1] if note else ""), binary.stat()
        self.module = encode(1, 1, str(binary), build_id, status.st_size, status.st_mtime_ns)
        self.dice = random.Random(1)
        addresses = self.dice.sample(range(start, start + size), ADDRESSES)
        self.buckets = []
        for _ in range(10 * TASKS):
            hit = sorted(self.dice.sample(addresses, SLICE_SAMPLES))
            numbers = [n for a, b in zip([0, *hit], hit) for n in (b - a, 1, 1)]
            self.buckets.append(encode(SLICE_SAMPLES, SLICE_NS // SLICE_SAMPLES, *numbers))

    def write(self, name: str, threads: int, slices: int, stored_rank: int = 0) -> None:
        """Hotline writes it anew, compressed and in its own version of the format."""
        self.write_version_1(self.bench.scratch / "plain", threads, slices, stored_rank)
        self.bench.run([self.bench.hotline, "merge", "plain", "-o", name])

    def write_version_1(self, path: Path, threads: int, slices: int, stored_rank: int) -> None:
        run = encode("./app", "kernel", "node", "", "", "", 10**18, stored_rank)
        names = [encode(n, 1, 1, n + 1, "app", f"worker {n}") for n in range(threads)]
        owners = [encode(n, 1, 1) for n in range(threads)]
        with path.open("wb") as file:
            file.write(b"HOTLINE\0" + struct.pack("<II", 1, 0))
            file.writelines(chunks(RUN, [run]))
            file.writelines(chunks(EVENT, [encode(1, "task-clock", 1, 1, 0, 0, 1000)]))
            file.writelines([*chunks(MODULE, [self.module]), *chunks(THREAD, names)])
            times = (encode(n * SLICE_NS, (n + 1) * SLICE_NS) for n in range(slices))
            records = [o + t + self.dice.choice(self.buckets) for t in times for o in owners]
            file.writelines(chunks(HISTOGRAM, records))
            file.writelines(chunks(END, [encode(slices * SLICE_NS, 0)]))
