"""95% intervals."""

import math

import numpy as np

Z95 = 1.959964


def rate_interval(counts: np.ndarray) -> tuple[float, float]:
    """For a win rate, where `counts[k]` deals were won from k of their seats.

    The games of one deal are not independent, so each deal is one observation. As in the
    Agresti-Coull interval, about two imaginary deals are added at each extreme, which keeps it
    honest for short or one-sided matches.
    """
    weights = counts.astype(np.float64)
    weights[[0, -1]] += Z95**2 / 2
    shares = np.linspace(0, 1, len(weights))
    centre = float(np.average(shares, weights=weights))
    variance = float(np.average((shares - centre) ** 2, weights=weights))
    return around(centre, math.sqrt(variance / weights.sum()))


def around(chance: float, standard_error: float) -> tuple[float, float]:
    return max(chance - Z95 * standard_error, 0.0), min(chance + Z95 * standard_error, 1.0)


def t95(degrees: int) -> float:
    """Student's t in place of `Z95`, for a spread measured with so many degrees of freedom."""
    if degrees <= 4:
        return (12.7062, 4.3027, 3.1824, 2.7764)[degrees - 1]
    return Z95 + 2.3723 / degrees + 2.8225 / degrees**2 + 2.5558 / degrees**3 + 1.59 / degrees**4
