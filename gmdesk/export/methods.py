"""The methods paragraph: what the analysis says of itself, and what its result knows about the run."""

import re
from typing import Any

from gmdesk.core import options as kinds
from gmdesk.core.configurable import Declared
from gmdesk.core.references import cited
from gmdesk.core.rounding import sentence
from gmdesk.core.spelling import DecimalMark, spell
from gmdesk.core.words import count, listing
from gmdesk.export.text import left_out_briefly, row_noun
from gmdesk.project.result import Result

_MOST_NAMES = 30
_SAID_ELSEWHERE = ("where", "rows", "permutations", "seed")
_MOST_GROUPS = 8
# How the reasons for leaving rows out begin, and how they go on after "left out".
_REASONS = {
    "excluded": "by the analyst's choice",
    "failing the filter ": "for not meeting the condition ",
    "failing ": "for not meeting the condition ",
    "not among the chosen rows": "for not being among the chosen rows",
    "no number in ": "for lack of a value of ",
    "no value in ": "for lack of a value of ",
    "no group in ": "for lack of a value of ",
    "text instead of a number in ": "for having text instead of a number in ",
    "missing landmarks": "for missing landmarks",
    "no ": "for having no ",
    "not in ": "for not being in ",
    "in ": "for being in ",
}


def methods_paragraph(result: Result, decimal: DecimalMark = ".") -> str:
    analysis = result.analysis
    chosen = [
        (option, value)
        for name, option in analysis.declared().items()
        if analysis.applies(name) and (value := getattr(analysis, name)) not in (None, "", ())
    ]
    sentences = (
        _data(result, [pair for pair in chosen if _names_columns(pair[0])]),
        _codes(result, decimal),
        _left_out(result),
        _unknowns(result),
        _gaps(result),
        _method(result, decimal),
        _confidence(result, decimal),
        _randomness(result, decimal),
        _program(result, [pair for pair in chosen if not _names_columns(pair[0])], decimal),
    )
    return " ".join(filter(None, sentences))


def references(result: Result) -> list[str]:
    """The works that its method, findings and notes cite."""
    report = result.report
    texts = [report.method, *map(sentence, report.findings), *report.notes, *(table.note for table in report.tables)]
    return cited(" ".join(texts))


def methods_text(result: Result, decimal: DecimalMark = ".") -> str:
    """The paragraph with its references below it."""
    return "\n\n".join(filter(None, [methods_paragraph(result, decimal), "\n".join(references(result))]))


def _names_columns(option: Declared) -> bool:
    return isinstance(option.kind, kinds.OneColumn | kinds.Variables | kinds.Terms)


def _data(result: Result, chosen: list[tuple[Declared, Any]]) -> str:
    if not result.rows_used:
        return ""
    if result.analysis.columns_are_samples and result.counts.sizes:
        samples = (f"{name} (n = {size})" for name, size in zip(result.counts.groups, result.counts.sizes, strict=True))
        return f"The analysis used the independent samples {listing(samples, _MOST_NAMES)}."
    variables, groups = [], ""
    for option, value in chosen:
        kind, names = option.kind, listing(map(_spoken, [value] if isinstance(value, str) else value), _MOST_NAMES)
        if isinstance(kind, kinds.Group) and option.name == "group":
            groups = f", grouped by {names}{_sizes(result)}" * (kind.label != "Colour by")
        elif isinstance(kind, kinds.Group | kinds.Key) and names.casefold() == kind.label.casefold():
            continue  # 'observer (observer)' says nothing that the method does not
        elif isinstance(kind, kinds.Terms):
            variables.append(f"the model {'terms' if value[1:] else 'term'} {names}")
        elif option.name in ("columns", "column") and kind.label in ("Columns", "Column", "Landmarks"):
            variables.append(names)
        else:
            role = re.sub(r"^[xy] \((.*)\)$", r"\1", _in_a_sentence(kind.label))
            variables.append(f"{names} ({role})")
    specimens = count(result.rows_used, row_noun(result))
    joined = (", and " if any(" and " in each for each in variables) else " and ").join(
        filter(None, [", ".join(variables[:-1]), *variables[-1:]])
    )
    return f"The analysis used {joined}{' in ' * bool(joined)}{specimens}{groups}."


def _sizes(result: Result) -> str:
    names, sizes = result.counts.groups, result.counts.sizes
    if not sizes or row_noun(result) != "specimen":
        return ""
    if len(sizes) <= _MOST_GROUPS:
        return " (" + "; ".join(f"{name}, n = {size}" for name, size in zip(names, sizes, strict=True)) + ")"
    low, high = min(sizes), max(sizes)
    return f" ({len(sizes)} groups of {low}{f' to {high}' * (low < high)})"


def _codes(result: Result, decimal: DecimalMark) -> str:
    columns: dict[tuple[float, ...], list[str]] = {}
    for name, codes in result.counts.codes:
        columns.setdefault(codes, []).append(name)
    said = [
        listing((spell(float(code), decimal) for code in codes), _MOST_NAMES, "or")
        + f" in {listing(names, _MOST_GROUPS)}" * (len(columns) > 1)
        for codes, names in columns.items()
        if codes
    ]
    return f"Values of {', and of '.join(said)} were treated as missing." * bool(said)


def _gaps(result: Result) -> str:
    if not (missing := result.counts.missing):
        return ""
    lacking = f"{count(missing, 'value')} {'was' if missing == 1 else 'were'} missing"
    return f"In the rows used, {lacking}; each statistic rests on the rows that had the values it needed."


def _unknowns(result: Result) -> str:
    unknown = result.counts.unknown
    return f"The {count(unknown, 'unknown specimen').removeprefix('1 ')} had no part in the fit." * bool(unknown)


def _method(result: Result, decimal: DecimalMark) -> str:
    method = result.report.method or f"The method was {_in_a_sentence(result.analysis.title)}."
    if decimal == ",":
        names = "|".join(map(re.escape, (*result.analysis.mentions(), *result.counts.groups))) or "$^"
        marks = str.maketrans({".": ",", ",": "\u00a0"})
        numbers = r"(?<![\w.])(\d+\.\d+|\d{1,3}(?:,\d{3})+)(?!\w|\.\d)"
        spelled = rf"(?<![\w.])(?:{names})(?!\w|[.,]\d)|{numbers}"  # users' names stay as typed
        method = re.sub(spelled, lambda found: found[1].translate(marks) if found[1] else found[0], method)
    return re.sub(r"\blandmarks\.(log_)?size\b", lambda found: _spoken(found[0]), method)


def _spoken(name: str) -> str:
    sizes = {"landmarks.size": "centroid size", "landmarks.log_size": "log centroid size"}
    return "the landmarks" if name == "landmarks" else ":".join(sizes.get(part, part) for part in name.split(":"))


def _left_out(result: Result) -> str:
    if not (left_out := left_out_briefly(result)):
        return ""
    total = sum(len(each.ids) for each in left_out)
    start = "One more was left out" if total == 1 else f"Another {total} were left out"
    if result.analysis.columns_are_samples:
        start = "One row was left out" if total == 1 else f"{total} rows were left out"
    if len(left_out) == 1:
        return f"{start} {_because(left_out[0].reason)}."
    reasons = [f"{len(each.ids)} {_because(each.reason)}" for each in left_out]
    if len(reasons) > 8:
        reasons[7:] = [f"{sum(len(each.ids) for each in left_out[7:])} for other reasons"]
    return f"{start}: {listing(reasons, 8)}."


def _because(reason: str) -> str:
    start = next((each for each in _REASONS if reason.startswith(each)), None)
    return _REASONS[start] + reason.removeprefix(start) if start else f"({reason})"


def _confidence(result: Result, decimal: DecimalMark) -> str:
    report, level = result.report, result.analysis.options().get("confidence")
    intervals = (re.search(r"\bCI\b", field.name) for table in report.tables for field in table.fields)
    if not (level and any(intervals)) or f"{100 * level:g}%" in report.method:
        return ""
    return f"Confidence intervals were at the {100 * level:g}% level".replace(".", decimal) + "."


def _program(result: Result, chosen: list[tuple[Declared, Any]], decimal: DecimalMark) -> str:
    """The version and the changed options together settle every option."""
    changed = [
        f"{_in_a_sentence(option.kind.label)} ({_value(option.kind, value, decimal)})"
        for option, value in chosen
        if option.name not in _SAID_ELSEWHERE
        and value != option.default
        and not isinstance(option.kind, kinds.OtherSheet)
    ]
    but = f", except for {listing(changed, _MOST_NAMES)}" * bool(changed)
    return f"Calculations were done in gmdesk {result.version} with its default settings{but}."


def _value(kind: kinds.Option, value: Any, decimal: DecimalMark) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(kind, kinds.Choice):
        return kind.choices[value].replace(" (", ", ").replace(")", "")
    if isinstance(value, tuple):
        return listing((_value(kind, each, decimal) for each in value), _MOST_NAMES)
    return spell(float(value), decimal) if isinstance(value, int | float) else str(value)


def _randomness(result: Result, decimal: DecimalMark) -> str:
    """Many analyses have these options, but draw random numbers only for some data."""
    analysis = result.analysis
    used = {name: value for name, value in analysis.options().items() if name in result.drew_on}
    permutations, seed = used.get("permutations"), used.get("seed")
    if not permutations:
        return "" if seed is None else f"The random seed was {seed}."
    label = _in_a_sentence(analysis.declared()["permutations"].kind.label)
    seeded = f" and the random seed {seed}" * (seed is not None)
    return f"The number of {label} was {_number(permutations, decimal)}{seeded}."


def _number(whole: int, decimal: DecimalMark) -> str:
    return f"{whole:,}".replace(",", "\u00a0" if decimal == "," else ",")


def _in_a_sentence(label: str) -> str:
    """Without its capital, unless that belongs to an abbreviation or a name."""
    first = label.split(" ")[0]
    return (
        label
        if (len(first) == 1 and first not in "XYZ") or first[1:] != first[1:].lower() or "'" in first
        else label[:1].lower() + label[1:]
    )
