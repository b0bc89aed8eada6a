"""The whole permutation-test analysis against SciPy's bare test, as ratios of CPU time.

Run from the repository's root: OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.permutation_speed
"""

import time
import timeit
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import gmdesk

STATISTICS = {"mean": np.mean, "median": np.median, "variance": np.var}


def seconds(work):
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


def contrast(name, paired, a, b, axis):
    of = partial(STATISTICS[name], axis=axis)
    return of(a) / of(b) if name == "variance" else of(a - b) if paired else of(a) - of(b)


def main():
    print("values  permutations  design       statistic   gmdesk   SciPy  ratio")
    for n, permutations in ((30, 9999), (100, 9999), (100, 99_999), (1000, 9999)):
        a, b = np.random.default_rng(1).normal(size=(2, n))
        data = pd.DataFrame({"a": a, "b": b})
        for design, kind in (("independent", "independent"), ("paired", "samples")):
            for name in STATISTICS:
                paired = design == "paired"
                options = {"columns": ["a", "b"], "statistic": name, "paired": paired, "permutations": permutations}
                ours = seconds(partial(gmdesk.run, "permutation-test", data, **options))
                settings = {"permutation_type": kind, "vectorized": True, "n_resamples": permutations, "rng": 1}
                theirs = seconds(partial(stats.permutation_test, (a, b), partial(contrast, name, paired), **settings))
                times = f"{ours:7.3f} {theirs:7.3f} {theirs / ours:6.1f}"
                print(f"{2 * n:6}  {permutations:12}  {design:11}  {name:9}  {times}")


if __name__ == "__main__":
    main()
