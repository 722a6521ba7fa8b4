"""The least that a script could do: python yardsticks.py JOB FILE"""

import sys
from collections import defaultdict
from itertools import count

import numpy as np


def load(path, columns):
    names = defaultdict(count().__next__)
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=columns, converters={0: names.__getitem__})


if sys.argv[1] == "parse":
    load(sys.argv[2], (0, 1))
else:
    from partialpool.core import pool

    _, means, se = load(sys.argv[2], (0, 1, 2)).T
    print((fit := pool(means, se=se)).plugin, fit.integrated)
