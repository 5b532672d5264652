"""The long fuzzing run behind `scripts/fuzz`. Inputs that fail are kept in build/fuzz."""

import faulthandler
import random
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

from tests.damage import EVERY_SAMPLE, damaged, opens_or_is_refused

_HANG_SECONDS = 30


def main(seconds=600, seed=None):
    seed = random.randrange(10**6) if seed is None else seed
    chance, outcomes, seen, until = random.Random(seed), Counter(), set(), time.monotonic() + seconds
    (kept := Path("build/fuzz")).mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as folder:
        while time.monotonic() < until:
            sample = chance.choice(EVERY_SAMPLE)
            data = damaged(sample.read_bytes(), chance)
            (path := Path(folder, "input")).write_bytes(
                data[: chance.randrange(len(data) + 1)] if chance.random() < 0.2 else data
            )
            faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
            try:
                outcomes["opened" if opens_or_is_refused(path) else "refused"] += 1
            except Exception as error:
                outcomes["failed"] += 1
                if (place := tuple(traceback.extract_tb(error.__traceback__)[-1])[:2]) not in seen:
                    seen.add(place)
                    (copy := kept / f"{seed}-{len(seen)}-{sample.name}").write_bytes(path.read_bytes())
                    print(copy, *traceback.format_exception(error)[-3:], sep="\n", flush=True)
    faulthandler.cancel_dump_traceback_later()
    print(f"seed {seed}: {dict(outcomes)}")
    return bool(seen)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
