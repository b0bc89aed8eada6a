"""Whether observers or sessions place landmarks differently in the same way on every specimen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmdesk.analyses.shared.casework.error_reports import Parts, pair_name
from gmdesk.analyses.shared.casework.repeats import Sessions
from gmdesk.analyses.shared.samples.comparison_tables import method_field, p_fields
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import Table, counts, finding, numbers, shares, texts
from gmdesk.core.words import listing
from gmdesk.numerics.asymmetry import paired_f
from gmdesk.numerics.inference import holm


@dataclass(frozen=True)
class Testing:
    permutations: int
    seed: int
    progress: Progress


def add_shape_bias(parts: Parts, rows: Sequence[Sessions], labels: Sequence[str], key: str, testing: Testing) -> None:
    """`rows` hold superimposed shapes. Sessions that agree to the last digit have nothing to test."""
    pairs = ((pair_name(each, a, b), both[:, 1] - both[:, 0]) for each in rows for a, b, both, _ in each.pairs())
    if not (differences := [(name, each) for name, each in pairs if np.abs(each).max() > 1e-12]):
        return
    names, nulls, shape = [name for name, _ in differences], [], rows[0].variable
    for at, (_, each) in enumerate(differences):
        flat = each.reshape(len(each), -1)
        flat = flat[np.argsort(np.vecdot(flat, flat))]  # so that sorting the sheet changes no p-value
        part = stage(testing.progress, at / len(names), (at + 1) / len(names))
        nulls.append(paired_f(flat, np.ones(len(flat)), testing.permutations, testing.seed, part))
    shifts = np.array([(each.mean(axis=0) ** 2).sum(axis=1) for _, each in differences])
    totals = np.array([np.sum(each**2) / len(each) for _, each in differences])
    p, most = np.array([null.p() for null in nulls]), [labels[at] for at in shifts.argmax(axis=1).tolist()]
    fields = [
        texts("Difference", names),
        counts("n", [len(each) for _, each in differences]),
        numbers("Distance", np.sqrt(shifts.sum(axis=1))),
        shares("Share of the error", shifts.sum(axis=1) / totals),
        numbers("F", [null.observed for null in nulls]),
        *p_fields(p),
        texts("Most at", most),
        method_field((null.exact for null in nulls), "permutation"),
    ]
    note = (
        "The Procrustes distance between the mean shapes of two sessions, tested with the specimen as a block. "
        "Chance alone gives it a share of about 1/n of the squared differences."
    )
    parts.tables.append(Table("shape_bias" + key, f"Systematic differences in {shape}", fields, note=note))
    if biased := [f"{names[at]} (most at landmark {most[at]})" for at in np.flatnonzero(holm(p) < 0.05)]:
        parts.findings.append(finding("Shape differs systematically: {biased_shape}.", biased_shape=listing(biased)))
    else:
        parts.findings.append(finding("No systematic difference in shape was found between sessions."))
    parts.methods.append(
        "Systematic differences in shape between two sessions were tested by Procrustes ANOVA (Goodall 1991) with "
        "the specimen as a block, permuting within specimens"
        + ", with Holm's adjustment (Holm 1979)" * (len(p) > 1)
        + "."
    )
