"""The least that a script could do, and jobs that any release can run: python yardsticks.py JOB [FILE]"""

import sys
import time
from collections import defaultdict
from itertools import count

import numpy as np


def load(path, columns):
    names = defaultdict(count().__next__)
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=columns, converters={0: names.__getitem__})


if (job := sys.argv[1]) == "parse":
    load(sys.argv[2], (0, 1))
elif job == "fit":
    from partialpool.core import pool

    _, means, se = load(sys.argv[2], (0, 1, 2)).T
    print((fit := pool(means, se=se)).plugin, fit.integrated)
else:
    from partialpool.core import coverage, pool, read

    fit = pool(read(sys.argv[2]))
    # A few datasets first, so that imports are not timed.
    coverage(fit, tau=1, datasets=10)
    start = time.perf_counter()
    coverage(fit, tau=1)
    print(time.perf_counter() - start)
