"""Usage: record.py HOTLINE FOLDER

Records each training program twice, as FOLDER/NAME.clock and FOLDER/NAME.exact, and prints these
paths for fit_bias. Recordings that are already there are kept. None of these programs may be one
that inference is judged on.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

SAMPLED_SECONDS = 1.5

PYTHON = """
import collections, difflib, textwrap
text = open('text').read()[:60000]
counts = collections.Counter(word.lower().strip('.,') for word in text.split())
lines = textwrap.wrap(text, 50)
print(sorted(counts, key=counts.get)[-1], len(list(difflib.unified_diff(lines, lines[::2]))))
"""
PERL = r"""
for my $word (split /\W+/) { $count{lc $word}++; push @{$by_length{length $word}}, ucfirst $word }
s/(\w+) (\w+)/$2 $1/g; $all .= sprintf '%5d %s', $., $_;
END { print join ',', sort { $count{$b} <=> $count{$a} or $a cmp $b } keys %count }
"""
SQL = """
create table t as with recursive n(i) as (select 1 union all select i + 1 from n where i < 9000)
  select i, i * 7919 % 1009 as k, printf('row %x', i * i) as s from n;
create index by_k on t(k, s);
select count(*), max(b.s) from t a join t b on a.i = b.k where a.s like '%1%' group by a.k % 7;
update t set s = upper(s) where k % 3 = 0;
"""
BASH = """
declare -A seen
while read -r -a words && ((n++ < 500)); do
    for word in "${words[@]}"; do [[ $word == *[a-z]* ]] && seen[x${word,,}]=$((n * 3 % 7)); done
done <text
"""
AWK = """
{ for (i = 1; i <= NF; i++) { n[tolower($i)]++; sum += length($i) * 1.5 }
  gsub(/[aeiou]+/, "<&>"); print substr($0, 3) }
"""
TCL = """
proc score {word} { set s 0; foreach c [split $word {}] { incr s [scan $c %c] }; return $s }
foreach word [split [read [open text] 60000]] { dict lappend d [expr {[score $word] % 97}] $word }
dict for {key words} $d { puts [lsort -unique $words] }
"""
PROGRAMS = {
    "python": ["/usr/bin/python3", "-S", "-c", PYTHON],
    "perl": ["perl", "-ne", PERL, "text"],
    "sqlite": ["sqlite3", ":memory:", SQL],
    "bash": ["bash", "-c", BASH],
    "mawk": ["mawk", AWK, "text", "text", "text"],
    "tcl": ["tclsh", "script.tcl"],
    "xz": ["xz", "-T1", "-2", "-c", "text"],
    "zstd": ["zstd", "--single-thread", "-9", "-c", "text", "tree.xml"],
    "bzip2": ["bzip2", "-c", "text"],
    "gzip": ["gzip", "-c", "text", "tree.xml"],
    "xmllint": ["xmllint", "--xpath", "//item[@size > 4]/word[contains(., 'e')]", "tree.xml"],
    "objdump": ["objdump", "-d", "/usr/bin/gzip"],
}


def write_inputs(folder: Path) -> None:
    licences = sorted(Path("/usr/share/common-licenses").iterdir())
    text = "".join(path.read_text(errors="replace") for path in licences)
    words = [word for word in text.split() if word.isalpha()]
    chance = random.Random(0)
    items = (
        f'<item size="{size}"><word>{" ".join(chance.sample(words, size))}</word></item>\n'
        for size in chance.choices(range(1, 9), k=8000)
    )
    (folder / "text").write_text(text)
    (folder / "tree.xml").write_text(f"<all>{''.join(items)}</all>")
    (folder / "script.tcl").write_text(TCL)


def run(command: list[str], folder: Path) -> None:
    """With fixed seeds, so that every run does the same work."""
    environment = dict(os.environ, PYTHONHASHSEED="0", PERL_HASH_SEED="0", LC_ALL="C")
    subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)


def record(hotline: str, name: str, folder: Path) -> None:
    command = PROGRAMS[name]
    started = os.times().children_user
    run(command, folder)
    seconds = max(os.times().children_user - started, 0.01)
    repeat = f'for i in $(seq {round(SAMPLED_SECONDS / seconds)}); do "$@"; done'
    recorder = [hotline, "record", "-q", "--no-binary-cache", "-o"]
    clock = ["-e", "task-clock", "-F", "10k", "--", "sh", "-c", repeat, "sh"]
    run([*recorder, f"{name}.clock", *clock, *command], folder)
    run([*recorder, f"{name}.exact", "--cache=sim", "--", *command], folder)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    hotline, folder = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2])
    if missing := [command[0] for command in PROGRAMS.values() if not shutil.which(command[0])]:
        sys.exit(f"missing {', '.join(missing)}: ./bootstrap packages training installs them")
    folder.mkdir(parents=True, exist_ok=True)
    write_inputs(folder)
    for name in PROGRAMS:
        if not (folder / f"{name}.exact").exists():
            print(time.strftime("%T"), "recording", name, file=sys.stderr)
            record(hotline, name, folder)
        print(folder / f"{name}.clock", folder / f"{name}.exact")


if __name__ == "__main__":
    main()
