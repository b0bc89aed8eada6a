"""How well a classifier does, reported the same way for all of them."""

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.score_plots import specimen_table
from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Groups, Specimens
from gmdesk.core.report import Field, NewColumns, Report, Table, counts, finding, matrix, shares, texts
from gmdesk.core.words import listing, quoted
from gmdesk.numerics.discriminant import confusion_matrix
from gmdesk.numerics.inference import proportion_interval


def require_members(groups: Groups, fewest: int) -> None:
    if small := [quoted(name) for name, size in zip(groups.names, groups.sizes, strict=True) if size < fewest]:
        raise InputError(
            f"Each group of {quoted(groups.name)} needs at least {fewest} specimens, but {listing(small)} "
            f"{'has' if len(small) == 1 else 'have'} fewer; exclude those rows, or empty their group to classify them."
        )


def classification_report(
    cases: Cases, specimens: Specimens, validated: Floats, resubstituted: Ints, of_unknown: Floats | None
) -> Report:
    """From the leave-one-out posteriors, the fitted model's own classes, and the posteriors of unknown rows."""
    groups = specimens.groups
    assert groups is not None
    predicted = validated.argmax(axis=1)
    confusion = confusion_matrix(groups.codes, predicted, len(groups.levels))
    right = np.append(confusion.diagonal(), confusion.trace())
    sizes = np.append(groups.sizes, len(cases))
    lower, upper = proportion_interval(right, sizes)
    apparent = confusion_matrix(groups.codes, resubstituted, len(groups.levels)).diagonal()
    apparent = np.append(apparent, apparent.sum()) / sizes
    findings = [
        finding(
            "{accuracy:share} classified correctly (leave-one-out); chance would give {chance:share}.",
            accuracy=right[-1] / len(cases),
            chance=1 / len(groups.levels),
        ),
        finding("Resubstitution, which flatters, gives {resubstitution:share}.", resubstitution=apparent[-1]),
    ]
    tables = [
        Table(
            "confusion",
            "Confusion matrix (leave-one-out)",
            [texts("Group", groups.names), *matrix(groups.names, confusion, "count")],
            note="Rows are the given groups and columns the predicted ones, with equal priors.",
        ),
        Table(
            "accuracy",
            "Accuracy",
            [
                texts("Group", [*groups.names, "All"]),
                counts("n", sizes),
                shares("Leave-one-out", right / sizes),
                shares("CI lower", lower),
                shares("CI upper", upper),
                shares("Resubstitution", apparent),
            ],
            note="With exact 95% binomial intervals.",
        ),
        specimen_table(
            "posteriors", "Posterior probabilities (leave-one-out)", specimens, _verdicts(groups, validated)
        ),
    ]
    ids = cases.ids
    if cases.unknown and of_unknown is not None:
        unknown = specimen_table(
            "unknown", "Rows without a group", cases.unknown.specimens(), _verdicts(groups, of_unknown)
        )
        tables.append(unknown)
        ids, predicted = np.append(ids, cases.unknown.ids), np.append(predicted, of_unknown.argmax(axis=1))
    column = Column.of_texts(f"predicted {groups.name}", "group", [groups.names[code] for code in predicted])
    return Report(findings, tables=tables, new_columns=[NewColumns("Predicted groups", ids, [column])])


def _verdicts(groups: Groups, posteriors: Floats) -> list[Field]:
    names = groups.names
    predicted = texts("Predicted", [names[code] for code in posteriors.argmax(axis=1).tolist()])
    return [predicted, *matrix(names, posteriors, "share")]
