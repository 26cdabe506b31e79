"""Processor families for tests/workloads/pmu/mock_pmu.c: their sysfs, and the events that they
accept. The codes, counters and refusals are those of Linux 6.12's drivers and event lists.

A rule's traits say what the event counts in the mock's loop (steps, operations, stores, or
nothing), what its records hold (pebs, timed, ibs, no-snoop, arm-spe, lbr, wrong-paths, withheld),
what the driver demands (pdist, needs-leader, fixed-period, system-wide), and what is broken (dead,
miscounts)."""

from dataclasses import dataclass, replace

HARDWARE, HW_CACHE, RAW, ATOM, IBS, ARM, SPE = 0, 3, 4, 10, 11, 8, 9
CYCLES, INSTRUCTIONS, CACHE_MISSES, BRANCHES, BRANCH_MISSES = 0, 1, 3, 4, 5
L1_LOADS, L1_LOAD_MISSES, LLC_LOADS, LLC_LOAD_MISSES = 0, 0x10000, 2, 0x10002
CODE, WHOLE = 0xFFFF, 2**64 - 1
EVERY_CPU = 0, 1023
STORES = "stores,pebs"


@dataclass(frozen=True)
class Rule:
    type: int
    config: int
    traits: str = "steps"
    counters: int = 0xF
    precision: int = 0
    mask: int = WHOLE
    cpus: tuple = EVERY_CPU


@dataclass(frozen=True)
class Family:
    files: dict
    rules: list
    cpuinfo: str = ""
    libpfm: str = "perf"  # the one PMU that libpfm4 finds

    def with_trait(self, trait):
        rules = [replace(rule, traits=f"{rule.traits},{trait}") for rule in self.rules]
        return replace(self, rules=rules)

    def write(self, folder):
        """Returns the variables that make the mock this family."""
        for name, text in {"software/type": 1, **self.files}.items():
            path = folder / "devices" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")
        (folder / "cpuinfo").write_text(self.cpuinfo)
        lines = [
            f"{r.type} {r.config:x} {r.mask:x} {r.cpus[0]} {r.cpus[1]} {r.counters:x} "
            f"{r.precision} {r.traits}\n"
            for r in self.rules
        ]
        (folder / "rules").write_text("".join(lines))
        return {"MOCK_PMU": str(folder), "LIBPFM_FORCE_PMU": self.libpfm}


def x86_files(pmu, number, **events):
    formats = {"event": "config:0-7", "umask": "config:8-15", "ldlat": "config1:0-15"}
    return {
        f"{pmu}/type": number,
        **{f"{pmu}/format/{name}": bits for name, bits in formats.items()},
        **{f"{pmu}/events/{name.replace('_', '-')}": terms for name, terms in events.items()},
    }


def intel_files(pmu, name, is_golden_cove):
    stores = "event=0xcd,umask=0x2" if is_golden_cove else "event=0xd0,umask=0x82"
    auxiliary = {"mem_loads_aux": "event=0x03,umask=0x82"} if is_golden_cove else {}
    loads = "event=0xcd,umask=0x1,ldlat=3"
    files = x86_files(pmu, RAW, mem_loads=loads, mem_stores=stores, **auxiliary)
    return {**files, f"{pmu}/caps/pmu_name": name}


def intel_rules(is_golden_cove, precision=3):
    """The driver grants precision to any event, whether or not it has PEBS."""
    timed = "steps,pebs,timed" + (",needs-leader" if is_golden_cove else "")
    raw = [
        *(Rule(RAW, code, "steps,pebs") for code in (0x08D1, 0x10D1, 0x20D1, 0x81D0)),
        Rule(RAW, 0x01CD, timed, 0xFE if is_golden_cove else 0xF),
        Rule(RAW, 0x02CD, STORES, 0x1) if is_golden_cove else Rule(RAW, 0x82D0, STORES),
        Rule(RAW, 0x8203, "auxiliary"),
        Rule(RAW, 0x20C4, "steps,pebs,lbr"),
    ]
    rules = [
        *(replace(rule, mask=CODE) for rule in raw),
        *(Rule(HARDWARE, code, "operations,pebs") for code in (CYCLES, INSTRUCTIONS)),
        *(Rule(HARDWARE, code, "steps,lbr") for code in (CACHE_MISSES, BRANCHES)),
        *(Rule(HW_CACHE, code) for code in (L1_LOADS, L1_LOAD_MISSES, LLC_LOADS, LLC_LOAD_MISSES)),
    ]
    pdist = ",pdist" if is_golden_cove else ""
    return [replace(rule, precision=precision, traits=rule.traits + pdist) for rule in rules]


def intel(name, libpfm="perf", is_golden_cove=False):
    files = intel_files("cpu", name, is_golden_cove)
    return Family(files, intel_rules(is_golden_cove), libpfm=libpfm)


def hybrid(name, efficiency_cpu, efficiency_codes):
    """That CPU and all above it are efficiency cores. They lack the generic L1 miss event."""
    big, small = (0, efficiency_cpu - 1), (efficiency_cpu, EVERY_CPU[1])
    events = {"mem_loads": "event=0xd0,umask=0x5,ldlat=3", "mem_stores": "event=0xd0,umask=0x6"}
    atom = x86_files("cpu_atom", ATOM, **events)
    files = {**intel_files("cpu_core", name, True), **atom}
    files |= {"cpu_core/cpus": "%d-%d" % big, "cpu_atom/cpus": "%d-%d" % small}
    rules = [replace(rule, cpus=big) for rule in intel_rules(True)]
    generic = [rule for rule in rules if rule.type != RAW]
    rules += [replace(rule, config=rule.config | RAW << 32) for rule in generic]
    rules += [
        replace(rule, config=rule.config | ATOM << 32, cpus=small)
        for rule in generic
        if (rule.type, rule.config) != (HW_CACHE, L1_LOAD_MISSES)
    ]
    codes = {0x05D0: "steps,pebs,timed", 0x06D0: STORES, 0x81D0: "steps,pebs", **efficiency_codes}
    rules += [Rule(ATOM, code, traits, 0x3F, 3, CODE, small) for code, traits in codes.items()]
    return Family(files, rules)


def alder_lake(efficiency_cpu):
    codes = {0x80D1: "steps,pebs", 0x84D1: "steps,pebs", 0xC0C4: "steps,lbr"}
    return hybrid("alderlake_hybrid", efficiency_cpu, codes)


def meteor_lake(efficiency_cpu):
    codes = dict.fromkeys((0x40D1, 0x80D1, 0x02D4), "steps,pebs")
    return hybrid("meteorlake_hybrid", efficiency_cpu, codes)


def amd(number, libpfm="perf", branches="", ibs=None, can_filter=True):
    """Its generic cache events end at the first level."""
    files = x86_files("cpu", RAW)
    rules = [
        Rule(RAW, 0xC4, f"steps,{branches}", mask=CODE),
        *(Rule(RAW, code, mask=0xFF) for code in (0x43, 0x29)),
        *(Rule(HARDWARE, code, "operations") for code in (CYCLES, INSTRUCTIONS)),
        *(Rule(HW_CACHE, code) for code in (L1_LOADS, L1_LOAD_MISSES)),
    ]
    rules = [replace(rule, counters=0x3F) for rule in rules]
    if ibs:
        files |= {"ibs_op/type": IBS, "ibs_op/format/cnt_ctl": "config:19"}
        files |= {"ibs_op/format/swfilt": "config2:0"} if can_filter else {}
        rules.append(Rule(IBS, 1 << 19, f"operations,{ibs}", counters=1 << 32))
    cpuinfo = f"processor\t: 0\nvendor_id\t: AuthenticAMD\ncpu family\t: {number}\n"
    return Family(files, rules, cpuinfo, libpfm)


def neoverse(has_spe):
    codes = {
        "l1d_cache_refill": 0x03, "l1d_cache": 0x04, "l2d_cache": 0x16, "l2d_cache_refill": 0x17,
        "ll_cache_rd": 0x36, "ll_cache_miss_rd": 0x37,
    }  # fmt: skip
    files = {"type": ARM, "cpus": "%d-%d" % EVERY_CPU, "format/event": "config:0-15"}
    files |= {f"events/{name}": f"event={code:#06x}" for name, code in codes.items()}
    files = {f"armv8_pmuv3_0/{name}": text for name, text in files.items()}
    rules = [Rule(ARM, code, counters=0x3F) for code in codes.values()]
    if has_spe:
        bits = {"jitter": 16, "load_filter": 33, "store_filter": 34}
        files |= {f"arm_spe_0/format/{name}": f"config:{bit}" for name, bit in bits.items()}
        files |= {"arm_spe_0/type": SPE, "arm_spe_0/caps/min_interval": 1024}
        rules.append(Rule(SPE, 0, "operations,arm-spe,fixed-period", counters=1 << 32, mask=0))
    return Family(files, rules, "processor\t: 0\nCPU implementer\t: 0x41\n")


HASWELL = intel("haswell", "hsw")
SKYLAKE = intel("skylake", "skl")
SAPPHIRE_RAPIDS = intel("sapphire_rapids", "spr", is_golden_cove=True)
EMERALD_RAPIDS = intel("sapphire_rapids", is_golden_cove=True)
GRANITE_RAPIDS = intel("granite_rapids", is_golden_cove=True)
ZEN1 = amd(23, "amd64_fam17h_zen1")
ZEN3_ON_LINUX_6_1 = amd(25, "amd64_fam19h_zen3", "lbr,fixed-period", "ibs,system-wide", False)
ZEN3 = amd(25, "amd64_fam19h_zen3", "lbr,fixed-period", "ibs,no-snoop")
DESKTOP_ZEN4 = amd(25, branches="lbr,wrong-paths", ibs="ibs", can_filter=False)
ZEN5 = amd(26, branches="lbr,wrong-paths", ibs="ibs")
ZEN5_IN_A_VM = amd(26)
UNKNOWN_AMD = amd(27)
NEOVERSE = neoverse(has_spe=True)
AMPERE_ONE = replace(NEOVERSE, cpuinfo="processor\t: 0\nCPU implementer\t: 0xc0\n")
NEOVERSE_IN_A_VM = neoverse(has_spe=False)
