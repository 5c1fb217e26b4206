"""Times a default `assert_obeys` on the correct optimisers of the tests. Give another checkout to compare with it."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import report

ROOT = Path(__file__).parent.parent
REPEATS, ROUNDS, MOST = 3, 3, 2


def seconds_here():
    sys.path[:0] = [str(Path.cwd()), str(Path.cwd() / "tests" / "support")]
    import planted

    import ratecert

    def once(optimiser, certificate):
        start = time.perf_counter()
        ratecert.assert_obeys(optimiser, certificate)
        return time.perf_counter() - start

    cases = {name: (optimiser, planted.certificate(name)) for name, optimiser in planted.CORRECT.items()}
    return {name: min(once(*case) for _ in range(REPEATS)) for name, case in cases.items()}


def seconds_in(checkout):
    command = [sys.executable, __file__, "--here"]
    return json.loads(subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=True).stdout)


def main(other=None):
    """The checkouts take turns, so that a busy moment slows both."""
    rounds = [[seconds_in(checkout) for checkout in (ROOT, other) if checkout] for _ in range(ROUNDS)]
    met = []
    for name in rounds[0][-1]:
        ours, *theirs = (statistics.median(each[name] for each in side) for side in zip(*rounds, strict=True))
        report(f"assert_obeys, {name}", ours, "s")
        met += [report("  over the other checkout's time", ours / x, "x", most=MOST) for x in theirs]
    return all(met)


if __name__ == "__main__":
    if sys.argv[1:] == ["--here"]:
        print(json.dumps(seconds_here()))
    else:
        sys.exit(not main(*sys.argv[1:]))
