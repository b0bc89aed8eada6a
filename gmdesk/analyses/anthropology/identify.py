import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Columns, Seed
from gmdesk.analyses.shared.casework.incomplete_cases import (
    NO_REFERENCE,
    Ranges,
    Unknowns,
    casework_of,
    data_notes,
    landmark_method,
    reference_sizes,
    require_unknowns,
    specimens_named,
    value_warnings,
)
from gmdesk.analyses.shared.casework.verdicts import (
    SIMILARITY,
    WORDS,
    Answer,
    Remeasuring,
    Rule,
    identify_all,
    verdict_tables,
)
from gmdesk.analyses.shared.casework.wrong_units import with_unit_warning
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.options import Group, NamedNumbers, Number
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, NewColumns, Report, finding
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing, quoted
from gmdesk.figures.casework import AmongGroups, AmongTwoGroups, Casework
from gmdesk.numerics.identification import size_needed

_SHAKY = 0.05
_NO_GROUP = re.compile(
    r"(?i)\W*(ind|(in|un)det\w*|unk|unknown|unid\w*|unsexed|unassigned|uncertain|unclear|ambig\w*|n[./]d|"
    r"not (known|determined)|neurč\w*|unbestimmt|unbekannt|indét\w*|desconocido|\?)\W*"
)


class Identify(Analysis):
    """Which reference group is each unknown specimen most like? Each is judged on just the variables that it has.

    The unknowns are the rows whose group is empty or ?, or those of another sheet.
    """

    title = "Identify specimens (sex, affinity)"
    synonyms = ("sex estimation", "population affinity", "Fordisc", "DSP2", "typicality", "casework", "forensic")
    gaps = "kept"
    fewest_rows = 4
    example = (
        "simulated-cemetery",
        {"columns": ["femur_length", "femur_head", "tibia_length", "humerus_length", "humerus_head"], "group": "sex"},
    )

    columns: Columns
    group: Annotated[
        str, Group("Group", unknown="predicted", at_least=2, help="Rows where this is empty or ? are identified.")
    ]
    unknowns: Unknowns = None
    threshold: Annotated[
        float,
        Number("Posterior needed", 0, 1, help="Below this tempered posterior, the verdict is 'indeterminate'."),
    ] = 0.95
    typicality: Annotated[
        float,
        Number("Typicality needed", 0, 0.5, rare=True, help="Below this F typicality, a specimen is unlike a group."),
    ] = 0.01
    tem: Annotated[
        tuple[str, ...],
        NamedNumbers(
            "Errors (TEM)", "GOL=0.8; XCB=1.1", rare=True,
            help="Each variable's technical error, to find how often a verdict would change on remeasuring. "
            "Observer error can fill this in.",
        ),
    ] = ()  # fmt: skip
    remeasurements: Annotated[int, Number("Remeasurements", 10, 1_000_000, whole=True, rare=True)] = 1000
    seed: Seed = 1

    @classmethod
    def prefilled(cls, sheet: Sheet, values: dict[str, Any], selected: Sequence[Column]) -> dict[str, Any]:
        """The group to be found is one that some rows lack."""
        lacking = [
            column.name for column in sheet.columns if column.kind == "group" and (column.groups.codes < 0).any()
        ]
        settled = not lacking or values["group"] in (*lacking, *(column.name for column in selected))
        return values if settled or values["unknowns"] else {**values, "group": lacking[0]}

    def applies(self, name: str) -> bool:
        return bool(self.tem) if name in ("remeasurements", "seed") else super().applies(name)

    def check(self, cases: Cases) -> None:
        if self.group in self.columns:
            raise InputError(f"{quoted(self.group)} is the group, so it cannot also be one of the columns.")
        require_unknowns(cases, self.group, self.unknowns, "identified")
        if self.tem and not any(self._tem_of(name) is not None for name in self.columns):
            given = listing(map(quoted, NamedNumbers.mapping(self.tem)), 3)
            raise InputError(f"--tem names {given}, but none of the chosen columns; spell them alike.")

    def report(self, cases: Cases, progress: Progress) -> Report:
        work, unknown = casework_of(cases, self.columns, self.group), cases.unknown
        assert unknown is not None
        answers = identify_all(work, Rule(self.threshold, self.typicality), self._remeasuring(work), progress)
        ranges = Ranges.of(work)
        warnings = [[*own, *answer.warnings] for own, answer in zip(value_warnings(work, ranges), answers, strict=True)]
        answered = np.flatnonzero([bool(answer.groups) for answer in answers])
        notes = [SIMILARITY, *data_notes(work, ranges, warnings), *self._notes(unknown.names, answers)]
        notes += _doubtful_groups(cases.groups(self.group).names)
        columns = [
            Column.of_texts(f"{self.group} verdict", "group", [answer.verdict for answer in answers]),
            Column.of_texts("most similar", "group", ["".join(answer.groups[:1]) for answer in answers]),
            Column.of_numbers("posterior", [answer.nearest("Posterior") for answer in answers]),
            Column.of_numbers("typicality", [answer.nearest("Typicality (F)") for answer in answers]),
        ]
        kind = AmongGroups if any(len(answer.groups) > 2 for answer in answers) else AmongTwoGroups
        plot = kind(key="specimen", title="Among the groups", casework=work, answered=answered)
        report = Report(
            self._findings(unknown.names, answers),
            [plot] if len(answered) else [],
            verdict_tables(unknown.names, unknown.ids, answers, warnings, bool(self.unknowns)),
            notes,
            [NewColumns("Verdicts", unknown.ids, columns, of_other_sheet=bool(self.unknowns))],
            method=self._method(work, answers),
        )
        return with_unit_warning(report, cases, self.columns, self.group)

    def _tem_of(self, name: str) -> float | None:
        """That of a landmark set is the error of one coordinate, and serves for its size too."""
        given = NamedNumbers.mapping(self.tem)
        return given.get(name, given.get(name.removesuffix(".size").removesuffix(".log_size")))

    def _remeasuring(self, work: Casework) -> Remeasuring | None:
        tems = np.repeat([self._tem_of(name) or 0.0 for name in self.columns], work.blocks[:, 2] * work.blocks[:, 3])
        return Remeasuring(tems, self.remeasurements, self.seed) if self.tem else None

    def _findings(self, names: Sequence[str], answers: Sequence[Answer]) -> list[Finding]:
        findings = [_lead(names, answers)]
        if small := [name for name, answer in zip(names, answers, strict=True) if answer.too_small]:
            said = "The reference is too small to bear a verdict on {unsupported}, whatever the posterior."
            costly = dict.fromkeys(name for answer in answers if answer.too_small for name in answer.costly)
            said += " Leaving out {costly} would keep more of it." * bool(costly)
            findings.append(finding(said, unsupported=specimens_named(small), costly=listing(costly, 3)))
        if accuracies := [answer.accuracy for answer in answers if answer.groups and not answer.too_small]:
            low, high = min(accuracies), max(accuracies)
            said = "{lowest_accuracy:share}" + " to {highest_accuracy:share}" * int(low < high)
            chance = 1 / max(len(answer.groups) for answer in answers)
            findings.append(
                finding(
                    f"The models are right for {said} of the reference (leave-one-out; chance {{chance:share}}).",
                    lowest_accuracy=low, highest_accuracy=high, chance=chance,
                )
            )  # fmt: skip
        if any(np.isfinite(answer.changes) for answer in answers):
            shaky = [name for name, answer in zip(names, answers, strict=True) if answer.changes > _SHAKY]
            said = "the verdict would change more than {often:level} of the time for {shaky}."
            if not shaky:
                said = "no verdict would change more than {often:level} of the time."
            findings.append(finding("On remeasuring, " + said, often=_SHAKY, shaky=specimens_named(shaky)))
        return findings

    def _notes(self, names: Sequence[str], answers: Sequence[Answer]) -> list[str]:
        notes = []
        if lost := [name for name, answer in zip(names, answers, strict=True) if answer.verdict == NO_REFERENCE]:
            notes.append(
                f"Too few reference specimens have all the variables of {specimens_named(lost)}, or vary in them. "
                "Leave out the columns that the reference often lacks."
            )
        if weak := [name for name, answer in zip(names, answers, strict=True) if answer.warnings]:
            notes.append(f"Read the warnings in the table for {specimens_named(weak)}.")
        if self.tem and (exact := [name for name in self.columns if self._tem_of(name) is None]):
            notes.append(f"No TEM was given for these, so they were taken as free of error: {listing(exact)}.")
        return notes

    def _method(self, work: Casework, answers: Sequence[Answer]) -> str:
        reduced = any("principal component" in warning for answer in answers for warning in answer.warnings)
        remeasured = (
            f" Remeasuring was simulated {self.remeasurements:,} times, with independent normal differences whose "
            "SD was √2 times the technical error of measurement."
        )
        return (
            "For each unknown, a linear discriminant model with equal priors (Venables and Ripley 2002) was fitted to "
            f"the reference specimens that had all its variables{reference_sizes([each.reference for each in answers])}"
            + ", on principal components where the variables were too many"
            * reduced
            + ", and validated by leave-one-out; nothing was imputed. Posterior probabilities were tempered by "
            "multiplying the log odds by a factor of at most 1, fitted by likelihood to the leave-one-out scores (Guo "
            "et al. 2017). An unknown was assigned to the most similar group if that posterior was at least "
            f"{self.threshold:g} and its typicality probability (Wilson 1981), from the F distribution, at least "
            f"{self.typicality:g}; below that typicality for every group, it was called unlike any."
            + (
                " No group was assigned where the harmonic mean size of the two most similar groups was under "
                f"{size_needed(self.threshold):.3g}."
            )
            * any(answer.too_small for answer in answers)
            + landmark_method(work)
            + remeasured * bool(self.tem)
        )


def _lead(names: Sequence[str], answers: Sequence[Answer]) -> Finding:
    placed = Counter(answer.verdict for answer in answers if answer.is_group)
    others = Counter(answer.verdict for answer in answers if not answer.is_group)
    similar = listing((f"{n} to {name}" for name, n in sorted(placed.items(), key=lambda e: (-e[1], e[0]))), 4)
    rest = [
        f"{n} {'is' if n == 1 else 'are'} {verdict}"
        if verdict in WORDS.values()
        else f"{n} {'has' if n == 1 else 'have'} {verdict}"
        for verdict, n in sorted(others.items())
    ]
    values = {"placed": placed.total(), "specimens": count(len(answers), "specimen"), "similar": similar}
    if len(answers) == 1:
        (verdict,) = (*placed, *others)
        said = "is most similar to {verdict}, among the groups compared" if placed else rest[0][2:]
        return finding(
            f"{{name}} {said}.",
            name="Specimen " * names[0].isdigit() + names[0],
            verdict=verdict,
            others=listing(rest),
            **values,
        )
    said = "None of {specimens} is clearly most similar to one of the groups compared: {others}."
    if placed:
        said = f"{{placed}} of {{specimens}} {'is' if placed.total() == 1 else 'are'} clearly most similar to one of "
        said += "the groups compared ({similar})" + "; {others}" * bool(rest) + "."
    return finding(said, others=listing(rest), **values)


def _doubtful_groups(groups: Sequence[str]) -> list[str]:
    """Osteologists write M? for 'probably male', which is neither a group nor an unknown."""
    doubtful = [quoted(name) for name in groups if name.strip("?() ") != name and name.strip("?() ") in groups]
    said = "The reference has groups of their own for {}; merge them, or clear those cells to have them identified."
    unknown = [quoted(name) for name in groups if _NO_GROUP.fullmatch(name)]
    unsure = (
        f"{listing(unknown)} was taken for a reference group like any other. If it means 'not known', clear those "
        "cells to have them identified, or exclude their rows."
    )
    return [said.format(listing(doubtful))] * bool(doubtful) + [unsure] * bool(unknown)
