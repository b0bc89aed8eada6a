"""Identifying many incomplete specimens, and the tables of their verdicts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from gmdesk.analyses.shared.casework.incomplete_cases import NO_REFERENCE, NO_VARIABLE, shape_warnings, variables_used
from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.chance import seeded
from gmdesk.core.lazy import special
from gmdesk.core.parallel import in_parallel
from gmdesk.core.progress import Progress, silent, stage
from gmdesk.core.report import Field, Table, counts, numbers, shares, texts
from gmdesk.core.words import count, listing
from gmdesk.figures.casework import Casework
from gmdesk.numerics.identification import (
    INDETERMINATE,
    UNLIKE,
    Comparison,
    compare,
    posteriors,
    rank_typicality,
    too_small,
    validate,
    verdicts,
)

SIMILARITY = "A verdict means similarity among the groups compared. A specimen may come from a group that is not here."
TOO_SMALL = "reference too small for a verdict"
WORDS = {INDETERMINATE: "indeterminate", UNLIKE: "unlike any reference group"}
_BY_GROUP = (
    "Posterior", "Classical posterior", "Typicality (F)", "Typicality (χ²)", "Typicality (rank)", "Group's accuracy",
)  # fmt: skip
_MOST_DRAWN_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Rule:
    posterior: float
    typicality: float


@dataclass(frozen=True, eq=False)
class Remeasuring:
    tems: Floats  # for each raw column
    times: int
    seed: int


@dataclass(frozen=True, eq=False)
class Answer:
    """For one specimen. The groups come in order of similarity."""

    verdict: str
    variables: int
    used: str
    warnings: Sequence[str] = ()
    is_group: bool = False
    groups: tuple[str, ...] = ()
    by_group: Floats = field(default_factory=lambda: np.empty((0, 2 + len(_BY_GROUP))))  # n, D², then `_BY_GROUP`
    dimensions: float = math.nan
    reference: float = math.nan
    accuracy: float = math.nan
    tempering: float = math.nan
    changes: float = math.nan
    too_small: bool = False
    costly: tuple[str, ...] = ()  # the columns that cost most of the reference

    def nearest(self, name: str) -> float:
        return float(self.by_group[0, 2 + _BY_GROUP.index(name)]) if self.groups else math.nan


def identify_all(work: Casework, rule: Rule, remeasuring: Remeasuring | None, progress: Progress) -> list[Answer]:
    """Specimens with the same variables share a model."""
    patterns, answers = list(work.reference.patterns(work.unknown)), dict[int, Answer]()
    # Of several models, each is one step; a single one tells its own progress.
    within = progress if len(patterns) == 1 else silent

    def answer(pattern: tuple[Bools, Ints]) -> None:
        has, members = pattern
        found = _identify_alike(work, has, work.unknown[members], rule, remeasuring, within)
        answers.update(zip(members.tolist(), found, strict=True))

    in_parallel(answer, patterns, len(patterns), progress)
    return [answers[row] for row in range(len(answers))]


def _identify_alike(
    work: Casework, has: Bools, raw: Floats, rule: Rule, remeasuring: Remeasuring | None, progress: Progress
) -> list[Answer]:
    groups = work.specimens.groups
    assert groups is not None
    names, (variables, used) = groups.names, variables_used(work, has)
    comparison = compare(work.reference, groups.codes, has) if variables else None
    kept = len(comparison.codes) if comparison else 0
    costly = _costly(work, has) if variables and 2 * kept < len(work.raw) else ()
    lacking = [f"much of the reference lacks {listing(costly, 3, 'or')}"] * bool(costly)
    if comparison is None:
        return [Answer(NO_REFERENCE if variables else NO_VARIABLE, variables, used, lacking)] * len(raw)
    validated = 0.2 if remeasuring else 1
    checked, sizes = validate(comparison, stage(progress, 0, validated)), comparison.model.sizes
    squared, factor = comparison.squared_distances(raw), checked.tempering
    found = verdicts(comparison, squared, factor, rule.posterior, rule.typicality).tolist()
    columns = np.broadcast_arrays(
        sizes, squared, posteriors(squared, factor), posteriors(squared), comparison.f_typicality(squared),
        special.chdtrc(comparison.dimensions, squared),
        rank_typicality(squared, checked.own_squared, comparison.codes), checked.right / sizes,
    )  # fmt: skip
    by_group, of_model = np.stack(columns, axis=-1), _model_warnings(comparison, names)
    small, answers = too_small(comparison, squared, rule.posterior).tolist(), []
    for at, warnings in enumerate(shape_warnings(comparison.shared, raw)):
        order, changes = np.argsort(squared[at]), math.nan
        if small[at]:
            warnings.append(f"{TOO_SMALL} ({listing(f'{sizes[c]} {names[comparison.groups[c]]}' for c in order[:2])})")
        if remeasuring and remeasuring.tems[has].any():
            stage(progress, validated, 1)(at / len(raw))
            changes = _changes(comparison, raw[at], factor, rule, remeasuring, found[at])
        answer = Answer(
            WORDS.get(found[at]) or names[found[at]], variables, used, [*warnings, *lacking, *of_model],
            found[at] >= 0, tuple(names[code] for code in comparison.groups[order].tolist()), by_group[at, order],
            comparison.dimensions, sizes.sum(), checked.right.sum() / sizes.sum(), factor, changes, small[at], costly,
        )  # fmt: skip
        answers.append(answer)
    return answers


def _costly(work: Casework, has: Bools) -> tuple[str, ...]:
    """The columns that over half of the reference lacks, or without which twice as many rows would count."""
    absent = np.logical_or.reduceat(np.isnan(work.raw) & has, work.blocks[:, 1], axis=1)
    gaps = absent.sum(axis=1)
    costly = (2 * absent.sum(axis=0) > len(absent)) | (absent[gaps == 1].sum(axis=0) > (gaps == 0).sum())
    return tuple(name for name, own in zip(work.block_names, costly, strict=True) if own)


def _changes(comparison: Comparison, raw: Floats, factor: float, rule: Rule, plan: Remeasuring, verdict: int) -> float:
    """Both the present and a new measurement have an error, so they differ with an SD of √2 TEM."""
    random, block, changed = seeded(plan.seed), max(1, _MOST_DRAWN_AT_ONCE // len(raw)), 0
    for done in range(0, plan.times, block):
        errors = random.standard_normal((min(block, plan.times - done), len(raw)))
        squared = comparison.squared_distances(raw + math.sqrt(2) * plan.tems * errors)
        changed += int((verdicts(comparison, squared, factor, rule.posterior, rule.typicality) != verdict).sum())
    return changed / plan.times


def _model_warnings(comparison: Comparison, names: Sequence[str]) -> list[str]:
    warnings = []
    if len(comparison.groups) < len(names):
        lost = (name for code, name in enumerate(names) if code not in comparison.groups)
        warnings.append(f"not compared with {listing(lost, 3, 'or')}: too few have these variables")
    if components := comparison.model.components:
        warnings.append(f"{count(components, 'principal component')} stood in for too many variables")
    elif comparison.df < 2 * comparison.dimensions:
        warnings.append("few reference specimens for so many variables")
    return warnings


def verdict_tables(
    names: Sequence[str], ids: Ints, answers: Sequence[Answer], warnings: Sequence[Sequence[str]], elsewhere: bool
) -> list[Table]:
    def each(attribute: str) -> list[float]:
        return [getattr(answer, attribute) for answer in answers]

    who, changes = texts("Specimen", names), np.array(each("changes"))
    fields: list[Field] = [
        who,
        texts("Verdict", [answer.verdict for answer in answers]),
        texts("Most similar", ["".join(answer.groups[:1]) for answer in answers]),
        *(shares(name, [answer.nearest(name) for answer in answers]) for name in _BY_GROUP[:3]),
        counts("Variables", each("variables")),
        counts("Reference n", each("reference")),
        shares("Accuracy", each("accuracy")),
        *([shares("Changes on remeasuring", changes)] if np.isfinite(changes).any() else []),
        texts("Warnings", ["; ".join(own) for own in warnings]),
    ]
    table = partial(Table, row_ids=ids, of_other_sheet=elsewhere)
    note = "Posterior is tempered, and decides. Accuracy is that of the specimen's own model, by leave-one-out."
    tables = [table("verdicts", "Verdicts", fields, note=note)]
    rows = np.repeat(np.arange(len(answers)), [len(answer.groups) for answer in answers])
    if not len(rows):
        return tables
    sizes, squared, *rest = np.vstack([answer.by_group for answer in answers]).T
    fields = [
        texts("Specimen", [names[row] for row in rows.tolist()]),
        texts("Group", [name for answer in answers for name in answer.groups]),
        counts("n", sizes),
        numbers("D²", squared),
        *map(shares, _BY_GROUP, rest),
    ]
    note = "Typicality is the share of a group expected to lie further from its mean than the specimen does."
    tables.append(table("groups", "Each specimen against each group", fields, note=note, row_ids=ids[rows]))
    fields = [
        who,
        counts("Reference specimens", each("reference")),
        counts("Dimensions", each("dimensions")),
        shares("Accuracy", each("accuracy")),
        shares("Chance", [1 / len(answer.groups) if answer.groups else math.nan for answer in answers]),
        numbers("Tempering", each("tempering")),
        texts("Variables used", [answer.used for answer in answers]),
    ]
    note = "Tempering multiplies the classical log odds: 1 leaves them as they are, and 0 finds no evidence in them."
    return [*tables, table("models", "Each specimen's model", fields, note=note)]
