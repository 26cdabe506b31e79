"""Writes profiles from docs/file-format.md alone, so tests get exact counts and check that page."""

import struct
import zlib

RUN, EVENT, MODULE, THREAD, SYMBOL = range(1, 6)
TOTALS, NOTE, END, FRAME, BRANCHES, INPUT, SAMPLES = 7, 8, 9, 11, 13, 14, 15
LABEL, SHARING = 16, 20
HISTOGRAM, DATA, STACKS = 6, 10, 12  # only in version 1
COLUMNS = """offset samples value caller module state data_address has_stack cut has_data data_kind
    data_module latency latency_samples system_call wait_object kernel_frame pattern
    allocation allocation_bytes modelled steady region""".split()
OTHER, CPU_TIME, TIME_LOST, CYCLES, EXECUTIONS, MISSES, ACCESSES, MISPREDICTIONS = range(8)
WALL_TIME = 8
QUANTITIES = {
    "wall-clock": WALL_TIME,
    "task-clock": CPU_TIME,
    "cpu-clock": CPU_TIME,
    "time-lost": TIME_LOST,
    "cycles": CYCLES,
    "instructions": EXECUTIONS,
    "loads": ACCESSES,
    "branch-misses": MISPREDICTIONS,
}
COUNT, NS = range(2)
HARDWARE, SOFTWARE, TIMER, PROBE, SIMULATED = range(5)
EXACT, SKIDS, CONSTANT_SKID, REQUESTED, GUARANTEED = range(5)
NO_CULPRIT, PREVIOUS, LOAD, MEMORY, BRANCH = range(5)
GLOBAL, HEAP, ANONYMOUS_DATA, STACK, MAPPED_FILE = range(1, 6)
USER, KERNEL, USER_AND_KERNEL = range(3)
NO_STATE, IN_USER, IN_KERNEL, RUNNABLE, BLOCKED = range(5)
STRIDED, SCATTERED, DEPENDENT = range(1, 4)
UNKNOWN, FILE, VDSO, ANONYMOUS = range(4)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(value):
    if isinstance(value, int):
        return varint(value)
    if isinstance(value, str):
        value = value.encode(errors="surrogateescape") + b"\0"
    return varint(len(value)) + value


def buckets(counts, weight):
    """`counts` maps a bucket's index to its samples."""
    numbers, previous = [len(counts), weight], 0
    for index, count in sorted(counts.items()):
        numbers += [index - previous, count, count]
        previous = index
    return numbers


def rows(table, columns=COLUMNS):
    """`table` lists rows as dictionaries, in which a missing column is 0."""
    weight = next((row["value"] // row["samples"] for row in table if row.get("samples")), 0)
    numbers, previous = [len(table), weight], {}
    for row in table:
        row = {**row, "value": row.get("value", 0) - row.get("samples", 0) * weight}
        steps = [row.get(name, 0) - previous.get(name, 0) for name in columns]
        steps = [(step + 2**63) % 2**64 - 2**63 for step in steps]
        numbers.append(sum(1 << bit for bit, step in enumerate(steps) if step))
        numbers += [2 * step if step > 0 else -2 * step - 1 for step in steps if step]
        previous = row
    return numbers


def pattern(kind, chain=0, used_bytes=0, stride_bytes=0):
    return kind | chain << 4 | used_bytes << 8 | stride_bytes << 16


def whole_event(fields):
    """With the precision and quantity that a recorder would give it, if the fields end early."""
    fields = [*fields, *[0, "", 0, 0, 0, 0, 0, 0, 0, "", "", 0][len(fields) :]]  # noqa: E203
    _, name, unit, method, _, _, _, precision, _, title, accesses, *_ = fields
    if method == HARDWARE or (unit == NS and method <= TIMER):
        fields[7] = precision or SKIDS
    is_misses = accesses or "misses" in title
    return [*fields, MISSES if is_misses else QUANTITIES.get(name.split(":")[0], OTHER)][:13]


def zstd_frame(plain):
    """One uncompressed block (RFC 8878), which holds up to 128 KiB."""
    block = (len(plain) << 3 | 1).to_bytes(3, "little")
    return struct.pack("<IBI", 0xFD2FB528, 0xA0, len(plain)) + block + plain


def chunk(kind, stored, plain_bytes):
    header = b"\xffHLC" + struct.pack("<III", kind, len(stored), plain_bytes)
    return header + struct.pack("<I", zlib.crc32(header + stored)) + stored


def places(stack):
    return [place if isinstance(place, tuple) else (1, place) for place in stack]


def record(kind, *fields):
    plain = field(b"".join(map(field, fields)))
    return chunk(kind, zstd_frame(plain), len(plain))


class Profile:
    """Each record gets a chunk of its own. `part` is a recording's ID, a part's number and its
    offset."""

    version = 2

    def __init__(self, command="./demo", rank=None, start_ns=0, host="", job="", part=()):
        self.chunks = [b"HOTLINE\0" + struct.pack("<II", self.version, 0)]
        self.frames = {}
        self.tables = {}  # by their place among the chunks
        stored_rank = 0 if rank is None else rank + 1
        self.put(RUN, command, "kernel", host, "", "", "", start_ns, stored_rank, job, *part)

    def put(self, kind, *fields):
        is_completed = kind == EVENT and self.version > 1
        self.chunks.append(record(kind, *(whole_event(fields) if is_completed else fields)))

    def rows(self, table, thread=1, event=1, times=(0, 0)):
        self.tables[len(self.chunks)] = ((thread, event, *times), table)
        self.put(SAMPLES, thread, event, *times, *rows(table))

    def samples(self, counts, weight=1, thread=1, event=1, module=1, times=(0, 0), state=NO_STATE):
        table = [
            dict(module=module, offset=offset, state=state, samples=count, value=count * weight)
            for offset, count in sorted(counts.items())
            if count
        ]
        self.rows(table, thread, event, times)

    def unplaced(self, value, state, thread=1, event=1, times=(0, 0)):
        self.rows([dict(value=value, state=state)], thread, event, times)

    def frame(self, stack, cut=False):
        """The ID of the innermost frame. Defines the frames that are new."""
        caller = 0
        for place in stack:
            key = (caller, *place, int(cut and not caller))
            if key not in self.frames:
                self.frames[key] = len(self.frames) + 1
                self.put(FRAME, self.frames[key], *key)
            caller = self.frames[key]
        return caller

    def stack(self, stack, count, weight=1, thread=1, event=1, cut=False, times=(0, 0), state=0):
        """`stack` lists frames from the outermost, each as an offset in module 1 or as (module,
        offset). `times` are the slice's start and end."""
        *callers, (module, offset) = places(stack)
        row = dict(module=module, offset=offset, state=state, samples=count, value=count * weight)
        row.update(has_stack=1, caller=self.frame(callers, cut), cut=int(cut and not callers))
        self.rows([row], thread, event, times)

    def data(self, offset, kind, counts, weight=1, latency=(0, 0), data_module=0, event=1):
        """Says what some of the event's earlier samples at this offset touched. `counts` are by
        address. `latency` is the cycles and the samples that had one, at the first address."""
        at, head, table, row = next(
            (at, head, table, row)
            for at, (head, table) in reversed(self.tables.items())
            for row in table
            if (head[1], row.get("offset")) == (event, offset) and not row.get("has_data")
        )
        for address, count in counts.items():
            datum = dict(has_data=1, data_kind=kind, data_module=data_module, data_address=address)
            tally = dict(samples=count, value=count * weight)
            datum.update(latency=latency[0], latency_samples=latency[1])
            table.append(dict(row, **datum, **tally))
            row.update({name: row[name] - tally[name] for name in tally})
            latency = (0, 0)
        if not row["samples"]:
            table.remove(row)
        self.chunks[at] = record(SAMPLES, *head, *rows(table))

    def branches(self, first, last, targets, weight=1, tracer=0, module=1, target_module=1):
        """A stretch of event 1. `targets` maps where its last instruction went to how often."""
        self.put(
            BRANCHES, 1, tracer, module, first, last, target_module, 0, 0, *buckets(targets, weight)
        )

    def save(self, path, ended=True, exit_status=0):
        if ended:
            self.put(END, 10**9, exit_status)
        path.write_bytes(b"".join(self.chunks))
        return path


class Version1(Profile):
    version = 1

    def samples(self, counts, weight=1, thread=1, event=1, module=1, times=(0, 0)):
        self.put(HISTOGRAM, thread, event, module, *times, *buckets(counts, weight))

    def stack(self, stack, count, weight=1, thread=1, event=1, cut=False, times=(0, 0)):
        module, offset = places(stack)[-1]
        self.samples({offset: count}, weight, thread, event, module, times)
        innermost = self.frame(places(stack), cut)
        self.put(STACKS, thread, event, *times, *buckets({innermost: count}, weight))

    def data(self, offset, kind, counts, weight=1, latency=(0, 0), data_module=0, event=1):
        """For thread and module 1."""
        fields = (1, event, 1, offset, 0, 0, kind, data_module, *latency)
        self.put(DATA, *fields, *buckets(counts, weight))
