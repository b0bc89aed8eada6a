"""Gaussian mixtures by the EM algorithm, with all starts advancing together as one array."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.chance import seeded
from gmdesk.numerics.describe import is_definite
from gmdesk.numerics.kmeans import nearest_centres, spread_centres

COVARIANCES = {
    "equal-round": "Round, equal",
    "round": "Round",
    "diagonal": "Uncorrelated",
    "shared": "Shared",
    "full": "Each its own",
}
_UNCORRELATED = ("equal-round", "round", "diagonal")
_MOST_ROWS_SEARCHED = 1000  # beyond this the starts are tried on a sample
_CELLS_AT_ONCE = 2_000_000
_TRIAL_ROUNDS = 15
_FINALISTS = 3
_COLLAPSED = 1e-10  # of the sample's variance


class Sample:
    """Centred points, with what every round of every start needs of them."""

    def __init__(self, points: Floats) -> None:
        (self.n, self.d), self.points = points.shape, points
        # A log density is a weighted sum of these rows, and a cluster's moments are their weighted means.
        self.terms = np.ascontiguousarray(np.vstack([np.ones(self.n), points.T, points.T**2]))
        self.linear, self.scatter = self.terms[: self.d + 1], points.T @ points
        self.round = np.vstack([self.linear, np.vecdot(points, points)])
        self.variances = self.scatter.diagonal() / self.n

    def terms_of(self, form: str) -> Floats:
        return self.terms if form == "diagonal" else self.round if form in _UNCORRELATED else self.linear


@dataclass(frozen=True, eq=False)
class Mixture:
    """Maximum-likelihood estimates. While several starts are fitted, each array has a first axis for them."""

    weights: Floats
    means: Floats
    covariances: Floats  # one matrix for each cluster, or one for all
    form: str  # a key of COVARIANCES

    def expect(self, sample: Sample) -> tuple[Floats, Floats]:
        """The log-likelihood, and clusters x rows of probabilities."""
        logs, common = self._logs(sample)
        top = logs.max(axis=-2, keepdims=True)
        logs -= top
        densities = np.exp(logs, out=logs)
        totals = densities.sum(axis=-2, keepdims=True)
        densities /= totals
        top += np.log(totals)
        return top.sum(axis=(-2, -1)) + (common - sample.n * sample.d * math.log(2 * math.pi) / 2), densities

    def _logs(self, sample: Sample) -> tuple[Floats, Floats | float]:
        """Clusters x rows of weighted log densities, less a part that all clusters share; and that part's sum."""
        common: Floats | float = 0
        if self.form in _UNCORRELATED:
            variances = self.covariances.diagonal(0, -2, -1)
            pulls, log_sds = self.means / variances, np.log(variances).sum(axis=-1) / 2
            bends = np.full(pulls.shape, -0.5) / variances
            bends = bends if self.form == "diagonal" else bends[..., :1]
        else:
            factors = np.linalg.cholesky(self.covariances)
            inverses, log_sds = np.linalg.inv(factors), np.log(factors.diagonal(0, -2, -1)).sum(axis=-1)
            if self.form == "full":
                z = _times(np.concatenate([-inverses @ self.means[..., None], inverses], axis=-1), sample.linear)
                return (np.log(self.weights) - log_sds)[..., None] - np.einsum("...ij,...ij->...j", z, z) / 2, common
            precisions = (inverses.mT @ inverses)[..., 0, :, :]
            pulls, bends = self.means @ precisions, self.means[..., :0]
            common = (precisions * sample.scatter).sum(axis=(-2, -1)) / -2
        constants = np.log(self.weights) - log_sds - np.vecdot(pulls, self.means) / 2
        weights = np.concatenate([constants[..., None], pulls, bends], axis=-1)
        return _times(weights, sample.terms_of(self.form)), common

    def take(self, starts: Bools | int) -> "Mixture":
        return Mixture(self.weights[starts], self.means[starts], self.covariances[starts], self.form)


@dataclass(frozen=True, eq=False)
class MixtureFit:
    mixture: Mixture
    log_likelihood: float
    memberships: Floats  # clusters x rows
    converged: bool

    @property
    def form(self) -> str:
        return self.mixture.form

    @property
    def parameters(self) -> int:
        k, d = self.mixture.means.shape
        whole = d * (d + 1) // 2
        spreads = {"equal-round": 1, "round": k, "diagonal": k * d, "shared": whole, "full": k * whole}
        return int(k - 1 + k * d + spreads[self.form])

    @property
    def bic(self) -> float:
        """Lower is better."""
        return self.parameters * math.log(self.memberships.shape[1]) - 2 * self.log_likelihood


def fit_mixture(whole: Sample, clusters: int, form: str, starts: int, seed: int) -> MixtureFit | None:
    """The likeliest fit that was found, or None if every start collapsed."""
    points = whole.points
    if clusters > 1 and clusters * _fewest_members(form, points.shape[1]) > len(points):
        return None
    random = seeded(seed, clusters)
    many = len(points) > _MOST_ROWS_SEARCHED
    sample = points[random.choice(len(points), _MOST_ROWS_SEARCHED, replace=False)] if many else points
    starts, step = 1 if clusters == 1 else starts, max(1, _CELLS_AT_ONCE // (sample.size * clusters))
    searched, trials = Sample(sample) if many else whole, list[tuple[float, Mixture]]()
    for done in range(0, starts, step):
        # Half of the starts see standardised variables, so that the one with the largest unit does not shape them all.
        count, standard = min(step, starts - done), sample / points.std(axis=0)
        views = [(standard, (count + 1) // 2), (sample, count // 2)]
        labels = np.vstack([nearest_centres(x, spread_centres(x, clusters, each, random)) for x, each in views if each])
        memberships = (labels[:, None] == np.arange(clusters)[:, None]).astype(float)
        for _ in range(_TRIAL_ROUNDS if clusters > 1 else 1):
            mixtures, _ = _maximise(searched, memberships, form, strict=False)
            likelihoods, memberships = mixtures.expect(searched)
        trials += [(value, mixtures.take(index)) for index, value in enumerate(likelihoods.tolist())]
    trials.sort(key=lambda trial: -trial[0])
    wanted, found = 1 if many else _FINALISTS, list[MixtureFit]()
    waiting = [mixture for _, mixture in trials[: 3 * _FINALISTS]]
    while waiting and (lacking := wanted - len(found)):
        found += filter(None, converge(whole, waiting[:lacking], 1e-6))
        del waiting[:lacking]
    return max(found, key=lambda fit: fit.log_likelihood, default=None)


def converge(sample: Sample, starts: Sequence[Mixture], tolerance: float, rounds: int = 300) -> list[MixtureFit | None]:
    """Each until a round gains less than `tolerance` in log-likelihood for each row. None for one that collapses."""
    fits: list[MixtureFit | None] = [None] * len(starts)
    before, memberships = map(np.array, zip(*(each.expect(sample) for each in starts), strict=True))
    going = np.arange(len(starts))
    for left in reversed(range(rounds)):
        mixtures, kept = _maximise(sample, memberships, starts[0].form, strict=True)
        likelihoods, memberships = mixtures.expect(sample)
        going, converged = going[kept], likelihoods - before[kept] < tolerance * sample.n
        before, ended = likelihoods, converged | (not left)
        if ended.any():
            for at in np.flatnonzero(ended).tolist():
                fits[going[at]] = MixtureFit(mixtures.take(at), float(before[at]), memberships[at], bool(converged[at]))
            going, before, memberships = going[~ended], before[~ended], memberships[~ended]
        if not len(going):
            break
    return fits


def _maximise(sample: Sample, memberships: Floats, form: str, strict: bool) -> tuple[Mixture, Bools]:
    """Without the starts in which a cluster has collapsed: on a few rows its likelihood grows without bound."""
    n, d = sample.n, sample.d
    sums = _times(memberships, sample.terms_of(form).T)
    own = _fewest_members(form, d) if sums.shape[1] > 1 else 0
    kept = sums[..., 0].min(axis=1) >= (own if strict else min(own, 0.5))
    if not kept.all():
        memberships, sums = memberships[kept], sums[kept]
    sizes = sums[..., :1]
    means = sums[..., 1 : d + 1] / sizes
    if form in _UNCORRELATED:
        if form == "diagonal":
            spreads = sums[..., d + 1 :] / sizes - means * means
        else:
            spreads = (sums[..., d + 1 :] / sizes - np.vecdot(means, means)[..., None]) / d
        if form == "equal-round":
            spreads = sizes.mT @ spreads / n
        covariances, sound = spreads[..., None] * np.eye(d), (spreads > _COLLAPSED * sample.variances).all(axis=(1, 2))
    else:
        if form == "shared":
            covariances = (sample.scatter - (means * sizes).mT @ means)[:, None] / n
        else:
            deviations = sample.linear[1:] - means[..., None]
            deviations *= np.sqrt(memberships / sizes)[:, :, None]
            covariances = deviations @ deviations.mT
        sound = _are_definite(covariances - np.diag(_COLLAPSED * sample.variances), sample.variances)
    mixtures = Mixture(sizes[..., 0] / n, means, covariances, form)
    if sound.all():
        return mixtures, kept
    kept[kept.copy()] = sound
    return mixtures.take(sound), kept


def _are_definite(matrices: Floats, variances: Floats) -> Bools:
    """For each start. Nearly always all are."""
    if is_definite(matrices):
        return np.ones(len(matrices), bool)
    return np.asarray(np.linalg.eigvalsh(matrices / np.sqrt(np.outer(variances, variances))).min(axis=(1, 2)) > 0)


def _times(stack: Floats, matrix: Floats) -> Floats:
    """As one product, where NumPy would make one for each matrix of the stack."""
    return (stack.reshape(-1, len(matrix)) @ matrix).reshape(*stack.shape[:-1], matrix.shape[1])


def _fewest_members(form: str, variables: int) -> float:
    return {"round": 4, "diagonal": 5, "full": 2 * variables + 3}.get(form, 0.5)
