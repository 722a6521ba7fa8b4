"""A long run of the fuzzer, with each input capped at 10 s and the process at 2 GB.

python tests/benchmarks/fuzz.py [INPUTS]
"""

import resource
import signal
import sys
import traceback
import warnings
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from fuzzing import attempt


def too_slow(*_):
    raise TimeoutError


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    signal.signal(signal.SIGALRM, too_slow)
    outcomes = Counter()
    for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000):
        signal.alarm(10)
        try:
            outcomes["result" if attempt(seed) else "refusal"] += 1
        except Exception as error:
            frame = [
                f for f in traceback.extract_tb(error.__traceback__) if "site-packages" not in f.filename
            ][-1]
            fault = f"FAULT {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            if not outcomes[fault]:
                print(f"seed {seed}: {fault}: {error}", flush=True)
            outcomes[fault] += 1
    print(dict(outcomes))
