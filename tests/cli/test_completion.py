import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("shell", "line", "offered"),
    [
        ("bash", "heapglass s", {"summary", "save", "sql", "shop.jfr"}),
        ("bash", "heapglass summary s", {"shop.jfr"}),
        ("bash", "heapglass export shop.jfr --view fl", {"flat", "flame"}),
        ("powershell", r"heapglass summary runs\b", {r"runs\before.jfr"}),
        ("powershell", r"heapglass summary 'runs\b", {r"runs\before.jfr"}),
    ],
)
def test_a_shell_is_offered_commands_choices_and_files(write, tmp_path, shell, line, offered):
    write("shop.jfr", "")
    write(r"runs\before.jfr", "")
    asking = {
        "_ARGCOMPLETE": "1",
        "_ARGCOMPLETE_SHELL": shell,
        "COMP_LINE": line,
        "COMP_POINT": str(len(line)),
        "_ARGCOMPLETE_STDOUT_FILENAME": "out",
    }
    subprocess.run([sys.executable, "-m", "viewer"], cwd=tmp_path, env=os.environ | asking, check=True)
    assert set((tmp_path / "out").read_text().split()) == offered


def test_the_script_registers_the_command(heapglass):
    status, script, _ = heapglass("--completion", "bash")
    assert (status, "-F _python_argcomplete heapglass" in script) == (0, True)
