"""make check-recipes: each of the README's ways to install and remove, as it is written.

Each starts in a fresh clone, with a fresh home. Those with sudo need root, and run in a mount
namespace where changes to the system's folders go to the scratch folder.
"""

import os
import re
import shutil
import subprocess

import harness

README = (harness.SOURCE_DIR / "README.md").read_text()
TABLE = re.search(r"(?s)\n## Installing\n(.*?)\n## ", README)[1]
RECIPES = {row[0]: row[1:] for row in re.findall(r"(?m)^\| ([^|]*) \| `(.*)` \| `(.*)` \|$", TABLE)}
FIRST_STEPS = re.search(r"(?s)```sh\n(.*?)\n\n", README)[1]
# Where each recipe puts the command.
COMMANDS = {
    "Everyone": "/usr/local/bin/hotline",
    "Yourself": "~/.local/bin/hotline",
    "Yourself, from the tarball": "~/opt/hotline/bin/hotline",
    "Debian's package manager": "/usr/bin/hotline",
    "conda": "~/mamba/envs/hotline/bin/hotline",
}
OVERLAYS = """
for folder in usr etc var; do
    mkdir -p ~/changes/$folder ~/work/$folder
    mount -t overlay overlay -o lowerdir=/$folder,upperdir=$HOME/changes/$folder,workdir=$HOME/work/$folder /$folder
done
sudo() { "$@"; }
"""  # noqa: E501
USE = """
cc -O2 -g docs/examples/primes.c -o primes
{command} record -- ./primes
{command} report --by line --top 1 | grep 'primes[.]c:'
"""


class Recipes(harness.Case):
    def setUp(self):
        super().setUp()
        self.clone = self.dir / "clone"
        listed = self.run_command("git", "ls-files", "-z", cwd=harness.SOURCE_DIR).stdout
        for name in listed.split("\0")[:-1]:
            (self.clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(harness.SOURCE_DIR / name, self.clone / name)
        self.env = {name: text for name, text in self.env.items() if not name.startswith("MAKE")}
        # Optimizing would only make the builds three times as long.
        self.env.update(HOME=str(self.dir), MAMBA_ROOT_PREFIX=str(self.dir / "mamba"), CFLAGS="-O0")

    def follow(self, install, remove, command):
        # `set -e` overlooks a failure before the last command of an && list.
        steps = [f"{step}\ntest $? = 0" for step in (*install.splitlines(), remove)]
        steps.insert(-1, USE.format(command=command))
        script = "\n".join([*steps, f"test ! -e {command}"])
        shell = ["bash", "-exc"]
        if "sudo" in script:
            if os.geteuid() != 0:
                self.skipTest("only root can stand in for sudo")
            shell, script = ["unshare", "--mount", *shell], OVERLAYS + script
        # Not run_command: a build may take longer than a test may.
        result = subprocess.run(
            [*shell, script], cwd=self.clone, env=self.env, input="y\n" * 100, encoding="utf-8",
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False,
        )  # fmt: skip
        self.assertEqual(result.returncode, 0, result.stdout[-4000:])

    def follow_row(self, name):
        self.follow(*RECIPES[name], COMMANDS[name])

    def test_every_row_is_known(self):
        self.assertCountEqual(RECIPES, COMMANDS)
        self.assertEqual(len(re.findall(r"(?m)^\| .*`", TABLE)), len(RECIPES))

    def test_first_steps(self):
        self.follow(FIRST_STEPS, RECIPES["Everyone"][1], COMMANDS["Everyone"])

    def test_everyone(self):
        self.follow_row("Everyone")

    def test_yourself(self):
        self.follow_row("Yourself")

    def test_debian(self):
        self.follow_row("Debian's package manager")

    def test_tarball(self):
        shutil.copy(os.environ["HOTLINE_TARBALL"], self.clone)
        self.follow_row("Yourself, from the tarball")

    def test_conda(self):
        (self.clone / "build").mkdir()
        (self.clone / "build" / "conda").symlink_to(harness.BUILD_DIR / "conda")
        self.follow_row("conda")


if __name__ == "__main__":
    harness.main()
