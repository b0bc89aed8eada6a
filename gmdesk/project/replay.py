"""Running a project's analyses again, on its own sheets or on new data."""

from dataclasses import replace

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.core.arrays import Bools
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import LandmarkSet
from gmdesk.core.progress import Progress, silent, stage
from gmdesk.core.sheet import Derivation, Sheet
from gmdesk.core.words import listing, quoted
from gmdesk.project.fixes import fixed
from gmdesk.project.project import Project, with_filter_applied
from gmdesk.project.recheck import Rerun
from gmdesk.project.result import Result, compute
from gmdesk.project.transforms import maker_of
from gmdesk.project.transforms.base import Transform, with_made_columns


def replay(project: Project, data: Sheet | None = None, progress: Progress = silent) -> tuple[list[Result], list[str]]:
    """The new results, and notices about how the data were prepared."""
    again, notices = replayed_project(project, data, progress)
    return list(again.results), notices


def replayed_project(
    project: Project, data: Sheet | None = None, progress: Progress = silent
) -> tuple[Project, list[str]]:
    """The new results with the sheets that they were computed from, and the notices."""
    if not project.results:
        raise InputError("The project has no results to run again.")
    sheets = {sheet.id: sheet for sheet in project.sheets}
    used = [sheet for sheet in project.sheets if any(result.sheet_id == sheet.id for result in project.results)]
    notices: list[str] = []
    if data is not None and used:
        if len(used) > 1:
            names = listing(quoted(sheet.name) for sheet in used)
            raise InputError(f"New data can stand in for one sheet, but the results come from {names}.")
        sheets[used[0].id] = _prepared_like(used[0], data, notices)
    results = []
    for number, old in enumerate(project.results, 1):
        try:
            if old.sheet_id not in sheets:
                raise InputError("Its sheet was deleted.")
            if data is not None and old.analysis.rows:
                raise InputError("It uses rows that were selected by hand, which new data do not have.")
            other = project.other_sheet(old.analysis)
            if other and data is not None:
                notices.append(f"In result {number}, the new data are the reference for {quoted(other.name)}.")
            part = stage(progress, (number - 1) / len(project.results), number / len(project.results))
            new = compute(old.analysis, sheets[old.sheet_id], part, other)
            if data is None and (problem := Rerun(new).against(old)):
                notices.append(f"Result {number} ({old.title}) {problem}")
            if data is None and (outdated := project.outdated_behind(old)):
                notices.append(f"Result {number} ({old.title}) is out of date. {outdated}")
            results.append(new.succeeding(old).following(sheets[old.sheet_id]))
        except InputError as error:
            raise InputError(f"Result {number} ({old.title}) cannot run again: {error}") from None
    return replace(project, sheets=tuple(sheets.values()), results=tuple(results)), notices


def _prepared_like(old: Sheet, data: Sheet, notices: list[str]) -> Sheet:
    """With the old sheet's types, missing codes, groups, wireframes, exclusions, filter and derived columns."""
    columns = [
        replace(new, kind=was.kind, missing_codes=(*was.missing_codes, *new.missing_codes), levels=was.levels)
        if (was := old.by_name.get(new.name)) is not None
        else new
        for new in data.columns
    ]
    sheet = data.with_columns(columns)
    settings = {each.name: each for each in old.landmark_sets}
    sets = (_set_like(settings[each.name], each) if each.name in settings else each for each in sheet.landmark_sets)
    sheet = replace(sheet, id=old.id, landmark_sets=tuple(sets))
    if old.made_by:
        notices.append(
            f"The project's sheet was made by the transform {old.made_by}; the new data are used as they are."
        )
    as_read = sheet.excluded

    def excluding(names: tuple[str, ...]) -> Bools:
        if not names:
            return as_read
        if old.row_names is None or sheet.row_names is None or np.isin(old.row_names.cells(), names).sum() > len(names):
            raise InputError("Rows were excluded by hand, and have no names of their own to find them by in new data.")
        return as_read | np.isin(sheet.row_names.cells(), names)

    def as_it_was(derivation: Derivation) -> Sheet:
        return with_filter_applied(replace(sheet, filter=derivation.filter, excluded=excluding(derivation.excluded)))

    for derivation in old.derivations:
        names = tuple(old.by_id[each].name if each in old.by_id else "" for each in derivation.column_ids)
        maker = maker_of(derivation)
        if reused := set(names).intersection(maker.mentions()):
            raise InputError(
                f"{quoted(reused.pop())} was made of a column of the same name, so new data could be either."
            )
        if derivation.fix == "estimates":
            sheet = _estimated_again(as_it_was(derivation), maker, notices)
        elif derivation.fix:
            notices.append(f"Not repeated, as it mended one specimen of the old data: {derivation.output}.")
        elif any(name and name not in sheet.by_name for name in names):
            sheet = as_it_was(derivation)
            if isinstance(maker, Transform):
                made = maker.make(sheet).columns
            else:
                offered = compute(maker, sheet).report.new_columns
                made = next((each for each in offered if each.title == derivation.output), None)
            if made is not None and len(made.columns) == len(names):
                kept = [replace(column, name=name) for column, name in zip(made.columns, names, strict=True) if name]
                sheet = with_made_columns(sheet, maker, replace(made, columns=kept))
                notices.append(f"Made again by {derivation.maker}: {listing(filter(None, names))}.")
    by_hand = old.names_of(np.flatnonzero(old.excluded))
    notices += [f"As in the project, these are excluded: {listing(by_hand)}."] * bool(by_hand)
    return with_filter_applied(replace(sheet, filter=old.filter, excluded=excluding(by_hand)))


def _set_like(old: LandmarkSet, new: LandmarkSet) -> LandmarkSet:
    """The new points with the old settings. Where both have names, those say which point is which."""
    if old.role != "landmarks":
        return new  # a traced curve has as many points as the hand gave it
    if len(new.column_ids) != len(old.column_ids):
        raise InputError(f"The project has {old.count} points in {old.name}, and the new data have {new.count}.")
    order = list(range(new.count))
    if len(set(new.names)) == new.count and set(new.names) == set(old.names):
        order = [new.names.index(name) for name in old.names]
    elif moved := [name for at, name in enumerate(new.names) if name in old.names and old.names[at] != name]:
        raise InputError(
            f"The new data have other landmarks than the project, and {quoted(moved[0])} in another place."
        )
    ids = tuple(each for point in order for each in new.column_ids[point * new.dimension :][: new.dimension])
    return replace(old, column_ids=ids, has_scale=new.has_scale)


def _estimated_again(sheet: Sheet, maker: Analysis, notices: list[str]) -> Sheet:
    if maker.rows:
        raise InputError("Landmarks were estimated in rows that were selected by hand, which new data do not have.")
    try:
        result = compute(maker, sheet)
    except InputError as error:
        raise InputError(f"The project's missing landmarks were estimated, but these cannot be. {error}") from None
    notices += [f"As in the project: {fix.done}." for fix in result.report.fixes]
    return fixed(sheet, result, result.report.fixes)
