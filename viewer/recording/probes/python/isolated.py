"""Run a script, `-m MODULE` or `-c CODE` with the probe, in a Python that ignores PYTHONPATH, as under -I or -E."""

import os
import sys


def _run(variables: "dict[str, object]") -> None:
    """Run the program in this module, which is `__main__`, once all that this file has put there is gone."""
    path, arguments, folder = sys.path, sys.argv, os.path.dirname(os.path.realpath(__file__))
    path.insert(0, folder)
    __import__("heapglass_probe").start()
    del path[0], arguments[0]
    way = arguments[0]
    is_a_package = way not in ("-m", "-c") and (os.path.isdir(way) or way.endswith((".pyz", ".zip")))
    if path[:1] == [folder]:  # Python has put this file's folder where it would have put the program's.
        path[0] = {"-m": os.getcwd(), "-c": ""}.get(way, os.path.dirname(os.path.realpath(way)))
    script = os.path.abspath(way)
    for name in ("os", "sys", "_run", "__file__"):
        del variables[name]
    variables["__doc__"] = None
    if way == "-c":
        exec(compile(arguments.pop(1), "<string>", "exec"), variables)
    elif way == "-m":
        __import__("runpy")._run_module_as_main(arguments.pop(1))
    elif is_a_package:
        path.insert(0, script)
        __import__("runpy")._run_module_as_main("__main__", alter_argv=False)
    else:
        variables["__file__"] = vars(variables["__loader__"])["path"] = script
        with open(script, "rb") as file:
            code = compile(file.read(), script, "exec")
        exec(code, variables)


if __name__ == "__main__":
    _run(globals())
