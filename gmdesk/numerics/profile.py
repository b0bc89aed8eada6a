"""Profile intervals: how far a parameter can be moved, with the others refitted, before the fit is too bad."""

import math
from collections.abc import Callable

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import optimize

_MOST_STEPS, _MOST_JUMPS = 12, 1
_FAR = 1000  # Wald margins

# Takes the parameter's value and where the others start. Gives the loss of fit in units of z or t, and the others.
Refit = Callable[[float, Floats], tuple[float, Floats]]


def profile_limit(refit: Refit, estimate: float, margin: float, others: Floats, cutoff: float) -> float:
    """The limit on the side of `margin`, which is the signed Wald margin.

    It is infinite where no value fits badly enough, and NaN where the profile breaks off.
    """
    known = {0.0: (-cutoff, others)}

    def excess(distance: float) -> float:
        if distance not in known:
            # Only a refit inside the interval is a safe place for the next one to start from.
            loss, refitted = refit(estimate + distance * margin, known[inside()][1])
            known[distance] = (min(loss, 10 * cutoff) - cutoff if math.isfinite(loss) else 9 * cutoff), refitted
        return known[distance][0]

    def inside() -> float:
        return max(distance for distance, (over, _) in known.items() if over < 0)

    jumps = 0
    while (start := inside()) < _FAR:
        reach = start + 0.55 if start < 2 else 2 * start
        if excess(reach) >= 0:
            distance = float(optimize.brentq(excess, start, reach, xtol=1e-10, maxiter=_MOST_STEPS, disp=False))
            # A refit that has not reached its minimum makes a false limit, which a second refit exposes.
            if (
                abs(excess(distance)) < 1e-5
                and refit(estimate + distance * margin, known[distance][1])[0] > cutoff - 1e-4
            ):
                return estimate + distance * margin
            if (jumps := jumps + 1) > _MOST_JUMPS:
                return math.nan
            known = {inside(): known[inside()]}
    return math.copysign(math.inf, margin)
