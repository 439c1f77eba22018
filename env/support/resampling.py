"""Drawing from weighted things with little noise."""

import numpy as np


def systematic_sample(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` indices, ascending, each as often as its share of the weight, give or take one."""
    edges = np.cumsum(weights, dtype=np.float64)
    marks = (np.arange(count) + rng.random()) * edges[-1] / count
    return np.minimum(edges.searchsorted(marks), len(weights) - 1)
