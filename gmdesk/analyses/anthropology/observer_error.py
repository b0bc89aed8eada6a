from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Annotated, Any

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, LeftOut
from gmdesk.analyses.common_options import Confidence, Permutations, Seed
from gmdesk.analyses.selection import select_cases
from gmdesk.analyses.shared.casework.error_reports import Parts, add_measurements, add_scores
from gmdesk.analyses.shared.casework.landmark_error import add_landmarks
from gmdesk.analyses.shared.casework.repeat_columns import Keys, guess_keys, looks_scored, with_names_carried_down
from gmdesk.analyses.shared.casework.repeat_layout import side_by_side
from gmdesk.analyses.shared.casework.repeats import Repeats, Scoring, Sessions, repeats_of
from gmdesk.analyses.shared.casework.shape_bias import Testing
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.options import Categories, Choice, Factors, Group, Key, Option, Texts, Variables
from gmdesk.core.progress import Progress
from gmdesk.core.report import NextStep, Report
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing, quoted

_MOST_SCORES = 50
_TREATMENTS = {"auto": "Decide for each column", "measurements": "Measurements", "scores": "Scores"}
_SIDE_BY_SIDE = {
    "auto": "Decide from the names",
    "replicates": "Replicates (GOL_1, GOL_2)",
    "observers": "Observers (GOL_A, GOL_B)",
    "both": "Both (GOL_A_1, GOL_A_2, GOL_B_1)",
    "none": "None: each column is a variable",
}


class ObserverError(Analysis):
    """How well do repeated measurements, scores or landmarks agree, within an observer and between observers?

    Repeats may be rows with the same specimen, or columns side by side.
    """

    title = "Observer error"
    synonyms = (
        "technical error of measurement", "TEM", "intraclass correlation", "ICC", "kappa", "Bland-Altman",
        "repeatability", "reliability", "intraobserver", "interobserver", "measurement error",
        "Procrustes ANOVA of replicates", "gm.measurement.error",
    )  # fmt: skip
    gaps = "kept"
    fewest_rows = 2
    row_noun = "row"
    example = (
        "simulated-remeasuring",
        {
            "columns": ["femur_length", "femur_head", "tibia_length", "nasal_breadth"],
            "specimen": "specimen", "observer": "observer", "replicate": "replicate",
        },
    )  # fmt: skip

    columns: Annotated[tuple[str, ...], Categories("Columns", numbers_when=("treat_as", *_TREATMENTS))]
    specimen: Annotated[
        str | None, Key("Specimen", help="The same in the rows of one specimen. Not needed for repeats side by side.")
    ] = None
    observer: Annotated[str | None, Group("Observer", offered="never", help="Who measured.")] = None
    replicate: Annotated[
        str | None, Group("Replicate", offered="never", help="Which time it was; without it, the order of the rows.")
    ] = None
    within: Annotated[
        tuple[str, ...] | None,
        Factors(
            "Specimens also differ by", rare=True,
            help="Such as the side or the site, where rows with one name are not all the same bone.",
        ),
    ] = None  # fmt: skip
    side_by_side: Annotated[str, Choice("Repeats side by side are", _SIDE_BY_SIDE, rare=True)] = "auto"
    treat_as: Annotated[
        str,
        Choice("Treat as", _TREATMENTS, rare=True, help="Words, and whole numbers from 0 to 9, are taken for scores."),
    ] = "auto"
    score_order: Annotated[
        tuple[str, ...],
        Texts("Order of scores", "low; medium; high", rare=True, help="For weighted kappa of scores that are words."),
    ] = ()
    confidence: Confidence = 0.95
    permutations: Permutations = 9999
    seed: Seed = 1

    @classmethod
    def prefilled(cls, sheet: Sheet, values: dict[str, Any], selected: Sequence[Column]) -> dict[str, Any]:
        keys = Keys(values["specimen"], values["observer"], values["replicate"], values["within"] or ())
        if not keys.specimen:
            keys = guess_keys(sheet)
        worded = [column.name for column in selected if column.kind == "group"]
        chosen = worded if selected and len(worded) == len(selected) else [*(values["columns"] or ()), *worded]
        columns = tuple(name for name in chosen if name not in keys.names) or values["columns"]
        if columns and not (selected or keys.specimen):
            columns = tuple(side_by_side(sheet, columns)) or columns
        return {**values, **asdict(keys), "within": keys.within or None, "columns": columns}

    @property
    def _keys(self) -> Keys:
        return Keys(self.specimen, self.observer, self.replicate, self.within or ())

    @property
    def _measured(self) -> list[str]:
        return [name for name in self.columns if name not in self._keys.names]

    def _scored(self, sheet: Sheet) -> list[str]:
        columns = [sheet.by_name[name] for name in self._measured if name in sheet.by_name]
        wanted = self.treat_as
        return [column.name for column in columns if wanted == "scores" or (wanted == "auto" and looks_scored(column))]

    def cases(self, sheet: Sheet) -> Cases:
        if not self._measured:
            raise InputError(
                "Choose the columns that were measured, besides those of specimen, observer and replicate."
            )
        worded = [name for name in self._scored(sheet) if sheet.column(name).kind != "number"]
        chosen: list[tuple[Option, Any]] = [
            (Variables("Columns"), [name for name in self._measured if name not in worded]),
            (Categories("Columns"), worded),
            *((Group("Key"), name) for name in (self.specimen, self.observer, self.replicate)),
        ]
        sheet, filled = with_names_carried_down(sheet, self.specimen)
        cases = select_cases(sheet, chosen, self.options(), self.gaps, self.fewest_rows, self.title)
        cases = replace(cases, notes=(*cases.notes, *filled))
        repeats = self._repeats(cases)
        for each in repeats.variables:
            if len(each.scores) > _MOST_SCORES:
                raise InputError(f"{quoted(each.name)} has {len(each.scores)} different values, too many for a score.")
        self._check_order(repeats)
        single = ~repeats.repeated[repeats.owners]
        if not single.any() or repeats.repeated.sum() < 2:
            return cases
        names = tuple(repeats.specimens.names[at] for at in repeats.owners[single].tolist())
        left_out = (*cases.left_out, LeftOut("no repeat", cases.ids[single], names))
        return replace(cases, rows=cases.rows[~single], candidate_rows=cases.rows, left_out=left_out)

    def _check_order(self, repeats: Repeats) -> None:
        order = self.score_order
        if len(set(order)) < len(order):
            raise InputError("--score-order names a score twice.")
        traits = [each for each in repeats.variables if each.scores]
        if order and traits and not any(set(each.scores) <= set(order) for each in traits):
            nearest = max(traits, key=lambda each: len(set(each.scores) & set(order)))
            lacking = listing(quoted(score) for score in nearest.scores if score not in order)
            raise InputError(f"--score-order lacks {lacking}, which {quoted(nearest.name)} has.")

    def _repeats(self, cases: Cases) -> Repeats:
        """Rows without a repeat are among them, since they help to tell the layout."""
        every = replace(cases, rows=cases.candidate_rows)
        scoring = Scoring(self._scored(cases.sheet), self.score_order)
        return repeats_of(every, self._measured, scoring, self._keys, self.side_by_side)

    def report(self, cases: Cases, progress: Progress) -> Report:
        repeats, parts = self._repeats(cases).without_singles(), Parts()
        measured: list[Sessions] = []
        scored: list[Sessions] = []
        lacking, testing = [], Testing(self.permutations, self.seed, progress)
        for each in repeats.variables:
            if each.landmarks:
                scaled = not cases.sheet.unscaled[cases.rows].any()
                measured += add_landmarks(parts, repeats, each, scaled, self.confidence, testing)
            elif sessions := repeats.sessions(each.name, each.values):
                (scored if each.scores else measured).extend(sessions)
            else:
                lacking.append(each.name)
        if measured:
            add_measurements(parts, measured, repeats.specimens, self.confidence)
        traits = [each for each in repeats.variables if each.scores]
        add_scores(parts, scored, traits, self.confidence)
        if not parts.findings:
            raise InputError("No variable was measured twice in at least two specimens; check the column of specimens.")
        notes = [repeats.reading] * bool(repeats.reading) + parts.notes
        if lacking:
            notes.append(f"Left out, as fewer than two specimens were measured twice: {listing(lacking, 10)}.")
        if traits and self.treat_as == "auto":
            notes.append(f"Treated as scores, not measurements: {listing(each.name for each in traits)}.")
        if len(repeats.observers) > 1 and len(repeats.replicates) > 1:
            notes.append("Observers are compared on the first measurement that each made.")
        method = " ".join([_design(repeats), *dict.fromkeys(parts.methods)])
        steps = [*self._averaging(cases, repeats), *_steps(parts)]
        return Report(parts.findings, parts.plots, parts.tables, notes, next_steps=steps, method=method)

    def _averaging(self, cases: Cases, repeats: Repeats) -> list[NextStep]:
        sheet = cases.sheet
        specimen = self.specimen or (sheet.row_names.name if sheet.row_names else None)
        in_rows = len(repeats.owners) > len(repeats.specimens.names)
        numbers = [name for name in self._measured if name in sheet.by_name and sheet.column(name).kind == "number"]
        factors = (specimen, *self._keys.within) if specimen and in_rows else None
        repeated = numbers if repeats.in_columns and numbers else None
        options = {"factors": factors, "repeats": repeated, "where": self.where, "rows": self.rows}
        options["scores"] = "alike" if self.treat_as == "measurements" else "median"
        return [NextStep("Average the repeats", "average", options)] if factors or repeated else []

    def outlook(self, cases: Cases) -> str:
        repeats = self._repeats(cases).without_singles()
        return _design(repeats, "are")


def _design(repeats: Repeats, were: str = "were") -> str:
    observers, times = len(repeats.observers), int(repeats.times.max())
    who = "one observer" if observers == 1 else f"each of {observers} observers"
    how_often = "once" if times == 1 else f"up to {times} times"
    return f"There {were} {count(len(repeats.specimens.names), 'specimen')}, recorded {how_often} by {who}."


def _steps(parts: Parts) -> list[NextStep]:
    steps = []
    for between, errors in parts.errors.items():
        tems = [f"{name}={(squares / df) ** 0.5:.4g}" for name, (squares, df) in errors.items()]
        which = "these TEMs" if len(parts.errors) == 1 else f"the TEMs {'between' if between else 'within'} observers"
        steps.append(NextStep(f"Identify with {which}", "identify", {"tem": tems}, for_columns=tuple(errors)))
    return steps
