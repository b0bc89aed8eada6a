"""Named curves and typed formulas, and the search for their starting values."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.formula import Formula
from gmdesk.core.spelling import parse_number
from gmdesk.core.words import listing, natural_order, quoted
from gmdesk.numerics.nonlinear import Model, NonlinearFit, Problem, settle

_ROWS_SEARCHED = 300
_RANDOM_STARTS = 3000
_MOST_PARAMETERS = 15
_MOST_STEPS = 5000  # for a typed formula; a narrow, curved valley takes thousands

Grid = Callable[[Floats], tuple[Floats, ...]]  # from x, values to try for each parameter


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    formula: str
    parameters: Mapping[str, str]  # name -> meaning
    grid: Grid | None = None
    positive: str = ""  # a parameter that must be above zero for the curve to level off
    given: Mapping[str, float] = field(default_factory=dict)  # the user's starting values

    def is_inverted(self, fit: NonlinearFit) -> bool:
        """Whether it fits only by bending the wrong way, so that its parameters lose their meaning."""
        return bool(self.positive and fit.parameters[list(self.parameters).index(self.positive)] < 0)

    @property
    def model(self) -> Model:
        formula, names = Formula(self.formula), list(self.parameters)

        def model(x: Floats, sets: Floats) -> Floats:
            known = {"x": x, "pi": np.array(np.pi), **dict(zip(names, sets.T[:, :, None], strict=True))}
            values = formula.evaluate(known.__getitem__)
            return values if values.shape == (len(sets), len(x)) else np.broadcast_to(values, (len(sets), len(x)))

        return model


def _signed(values: Floats) -> Floats:
    return np.append(values, -values)


def _rates(x: Floats) -> Floats:
    return _signed(np.geomspace(0.1, 100, 16)) / np.ptp(x)


def _growth_grid(x: Floats) -> tuple[Floats, ...]:
    return np.ones(1), _rates(x), x.min() + np.ptp(x) * np.r_[-8, -4, -2, np.linspace(-1, 2, 25), 3, 5, 9]


_SIGMOID = {"A": "asymptote", "k": "growth rate", "x0": "x at the inflection"}
CURVES = {
    "power": Curve(
        "Power", "a * x^b", {"a": "y at x = 1", "b": "exponent"},
        lambda x: (np.ones(1), _signed(np.geomspace(0.02, 20, 30))),
    ),
    "exponential": Curve(
        "Exponential", "a * exp(b * x)", {"a": "y at x = 0", "b": "rate"}, lambda x: (np.ones(1), _rates(x))
    ),
    "logistic": Curve("Logistic", "A / (1 + exp(-k * (x - x0)))", _SIGMOID, _growth_grid),
    "gompertz": Curve("Gompertz", "A * exp(-exp(-k * (x - x0)))", _SIGMOID, _growth_grid),
    "von-bertalanffy": Curve(
        "Von Bertalanffy", "A * (1 - exp(-k * (x - x0)))", {**_SIGMOID, "x0": "x at which y is 0"}, _growth_grid, "k"
    ),
    "michaelis-menten": Curve(
        "Michaelis-Menten", "Vmax * x / (K + x)", {"Vmax": "asymptote", "K": "x at half the asymptote"},
        lambda x: (np.ones(1), np.abs(x).max() * _signed(np.geomspace(1e-4, 100, 30))), "K",
    ),
}  # fmt: skip


def typed_curve(text: str, start: str, predictor: str) -> Curve:
    """The predictor is written as x or by its name, and a leading 'y =' is allowed."""
    formula = Formula(re.sub(r"^\s*(?:`[^`]+`|[\w.]+)\s*[=~](?!=)", "", text).strip())
    if "x" not in formula.names:
        formula = Formula(formula.renamed({predictor: "x"}))
    if "x" not in formula.names:
        raise InputError(f"The formula {quoted(text, 60)} lacks x, which stands for {quoted(predictor)}.")
    names = sorted((name for name in formula.names if name not in ("x", "pi")), key=natural_order)
    if not 0 < len(names) <= _MOST_PARAMETERS:
        raise InputError(f"A formula needs 1 to {_MOST_PARAMETERS} parameters to fit, such as a and b in a * x^b.")
    given = {}
    for pair in re.sub(r"\s*=\s*", "=", re.sub(r";|,(?=\s|[^\W\d]|$)", " ", start)).split():
        name, _, value = pair.partition("=")
        given[name] = parse_number(value, "," if "," in value else ".")
        if name not in names or not math.isfinite(given[name]):
            raise InputError(
                f"The starting value {quoted(pair)} must be like {names[0]}=1.5, for {listing(names, last='or')}."
            )
    curve = Curve("Typed formula", formula.text, dict.fromkeys(names, ""), given=given)
    curve.model(np.ones(1), np.ones((1, len(names))))  # refuses what is not arithmetic
    return curve


def fit_curve(curve: Curve, x: Floats, y: Floats) -> NonlinearFit | None:
    """From the given starting values or, without them, the best of several. None where it does not converge."""
    problem = Problem(curve.model, x, y)
    if len(curve.given) == len(curve.parameters):
        return settle(problem, problem.descend(np.array([curve.given[name] for name in curve.parameters]), _MOST_STEPS))
    # Sorted, so that the order of the rows cannot change which minimum is found.
    rows = np.lexsort((y, x))[np.linspace(0, len(x) - 1, min(len(x), _ROWS_SEARCHED)).round().astype(int)]
    sample = Problem(problem.model, x[rows], y[rows])
    starts = _best_starts(sample, _candidates(curve, sample), 3 if curve.grid else 25)
    if not len(starts):
        return None
    ends = [sample.descend(start, 40, 1e-8) for start in starts]
    # Of minima that are equally good, such as a width and its negative, the one with fewer minus signs.
    least = min(map(sample.loss, ends))
    ends.sort(key=lambda end: (max(sample.loss(end), least * (1 + 1e-6)), int((end < 0).sum())))
    # The leader may be running off to infinity. Another start counts only if it ends lower than that got.
    lowest = math.inf
    for end in ends[: 1 if curve.grid else 3]:
        end = sample.descend(end, 200 if curve.grid else _MOST_STEPS)
        if sample.loss(end) <= lowest and (fit := settle(problem, problem.descend(end, 60))):
            return fit
        lowest = min(lowest, sample.loss(end))
    return None


def _candidates(curve: Curve, problem: Problem) -> Floats:
    if curve.grid:
        return np.stack(np.meshgrid(*curve.grid(problem.x)), axis=-1).reshape(-1, len(curve.parameters))
    # A parameter of an unknown formula is likely to be of the order of 1, of x, of y, or of a ratio of those.
    random, shape = np.random.default_rng(1), (_RANDOM_STARTS, len(curve.parameters))
    reach, width, height = np.abs(problem.x).max(), np.ptp(problem.x), np.abs(problem.y).max()
    orders = random.choice([1, 1, 1, width / 3, 3 / width, 1 / reach, reach**-2, height, height / reach], shape)
    values = orders * 10 ** random.normal(0, 0.6, shape) * random.choice([1, 1, -1], shape)
    values = np.where(random.random(shape) < 0.15, random.choice(problem.x, shape), values)
    for index, name in enumerate(curve.parameters):
        if name in curve.given:
            values[:, index] = curve.given[name]
    return np.asarray(values)


def _best_starts(problem: Problem, candidates: Floats, count: int) -> Floats:
    """Parameters that enter linearly need no guess: least squares gives them for each candidate."""
    model, x, y = problem.model, problem.x, problem.y
    with np.errstate(all="ignore"):
        if linear := _linear_parameters(problem, candidates):
            candidates[:, linear] = 0
            rest = model(x, candidates)
            units = np.eye(candidates.shape[1])[linear]
            columns = np.stack([model(x, candidates + unit) - rest for unit in units], axis=-1)
            lengths = np.linalg.norm(columns, axis=1)
            usable = (np.isfinite(lengths) & (lengths > 0)).all(axis=1)
            candidates, inverse = candidates[usable], np.linalg.pinv(columns[usable] / lengths[usable, None])
            candidates[:, linear] = np.einsum("spn,sn->sp", inverse, y - rest[usable]) / lengths[usable]
        losses = ((y - model(x, candidates)) ** 2).sum(axis=1)
    order = np.argsort(losses, kind="stable")[:count]
    return np.asarray(candidates[order[np.isfinite(losses[order])]])


def _linear_parameters(problem: Problem, candidates: Floats) -> list[int]:
    """A set of parameters in which, together, the model is a straight line."""
    trials = candidates[:: max(1, len(candidates) // 40)]
    linear: list[int] = []
    for index in range(candidates.shape[1]):
        step = trials * np.isin(np.arange(trials.shape[1]), [*linear, index])
        first, middle, last = (problem.model(problem.x, trials + share * step) for share in (-1, -0.4, 0.2))
        bend, size = np.abs(first - 2 * middle + last), np.abs(first) + np.abs(middle) + np.abs(last)
        if np.isfinite(bend).any() and not (bend > 1e-9 * size + 1e-300).any():  # underflow is no bend
            linear.append(index)
    return linear
