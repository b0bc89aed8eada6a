"""The parts of a report on observer error: for measurements, for scored traits and for landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gmdesk.analyses.shared.casework.repeats import BETWEEN, Repeated, Sessions
from gmdesk.analyses.shared.samples.comparison_tables import p_fields
from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Specimens
from gmdesk.core.report import Field, Finding, Plot, Table, counts, finding, matrix, numbers, shares, texts
from gmdesk.core.words import listing
from gmdesk.figures.agreement import BlandAltman, ByComparison
from gmdesk.figures.estimates import Estimates
from gmdesk.numerics import agreement
from gmdesk.numerics.inference import holm, sd_interval

_LIMITS = ("CI lower", "CI upper")
_GOOD_RELIABILITY = 0.95
_SLIP_P = 0.001


@dataclass(eq=False)
class Parts:
    findings: list[Finding] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    # A variable's squared errors and their degrees of freedom, within observers (False) and between them (True).
    errors: dict[bool, dict[str, Floats]] = field(default_factory=dict)

    def add_error(self, sessions: Sessions, squares: float, df: float) -> None:
        own = self.errors.setdefault(sessions.comparison == BETWEEN, {})
        own[sessions.variable] = own.get(sessions.variable, np.zeros(2)) + np.array([squares, df])


def _named(rows: Sequence[Sessions]) -> list[Field]:
    several = len({each.comparison for each in rows}) > 1 or rows[0].comparison == BETWEEN
    comparisons = [texts("Comparison", [each.comparison for each in rows])] * several
    return [texts("Variable", [each.variable for each in rows]), *comparisons]


def by_comparison(comparisons: Sequence[str], labels: Sequence[str], values: Floats) -> tuple[Estimates, ...]:
    """The largest first."""
    order = [row for row in np.argsort(-values[:, 0], kind="stable").tolist() if np.isfinite(values[row, 0])]
    rows = {name: [row for row in order if comparisons[row] == name] for name in dict.fromkeys(comparisons)}
    return tuple(Estimates(name, tuple(labels[row] for row in own), values[own]) for name, own in rows.items() if own)


def place_of(comparison: str, sets: Sequence[Estimates]) -> int:
    return next((at for at, each in enumerate(sets) if each.name == comparison), 0)


def add_measurements(parts: Parts, rows: Sequence[Sessions], specimens: Specimens, confidence: float) -> None:
    scatters = [agreement.scatter(each.table) for each in rows]
    tem = np.array([sd_interval(each.within, each.df, confidence) for each in scatters])
    for each, own in zip(rows, scatters, strict=True):
        parts.add_error(each, float(own.within), own.df)
    # A relative error needs a true zero.
    means = np.array([np.nanmean(each.table) if np.nanmin(each.table) > 0 else np.nan for each in rows])
    variances = np.array(
        [np.nanvar(e.table, ddof=1) if np.nanmax(e.table) > np.nanmin(e.table) else np.nan for e in rows]
    )
    relative, reliability = tem / means[:, None], 1 - tem[:, 0] ** 2 / variances
    complete = [agreement.complete_part(each.table) for each in rows]
    icc = np.array([agreement.intraclass_correlations(each, confidence) for each in complete])
    ranges = [np.nanmax(each.table, axis=1) - np.nanmin(each.table, axis=1) for each in rows]
    worst = [specimens.names[e.specimens[r.argmax()]] if r.any() else "" for e, r in zip(rows, ranges, strict=True)]
    fields = [
        *_named(rows),
        counts("n", [len(each.table) for each in rows]),
        numbers("TEM", tem[:, 0]),
        shares("Relative TEM", relative[:, 0]),
        numbers("Reliability", reliability),
        *matrix(("ICC(2,1)", *_LIMITS), icc[:, 1]),
        numbers("Largest difference", [each.max() for each in ranges]),
        texts("In specimen", worst),
    ]
    note = (
        "TEM is the technical error of measurement, in the variable's unit. Reliability is 1 − TEM² / SD². "
        "ICC(2,1) is the intraclass correlation for absolute agreement of single measurements."
    )
    parts.tables.append(Table("error", "Measurement error", fields, note=note))
    parts.findings += _error_findings(rows, tem[:, 0], relative[:, 0], reliability)
    parts.notes += _slip_notes(rows, specimens)
    within = [at for at, each in enumerate(rows) if each.comparison != BETWEEN]
    lead = rows[_worst(within or range(len(rows)), tem[:, 0], relative[:, 0])]
    _add_bias(parts, rows, lead, specimens, confidence)
    if sets := by_comparison([each.comparison for each in rows], [each.variable for each in rows], 100 * relative):
        parts.plots.append(
            ByComparison(
                key="error",
                title="Relative TEM",
                sets=sets,
                quantity="TEM, % of the mean",
                confidence=confidence,
                variable=place_of(lead.comparison, sets),
            )
        )
    fields = [
        *_named([each for each in rows for _ in agreement.ICC_FORMS]),
        texts("Form", list(agreement.ICC_FORMS) * len(rows)),
        *matrix(("ICC", *_LIMITS), icc.reshape(-1, 3)),
        *matrix(("n", "k"), np.repeat([each.shape for each in complete], 6, axis=0), "count"),
        texts("Meaning", list(agreement.ICC_FORMS.values()) * len(rows)),
    ]
    parts.tables.append(
        Table("icc", "Intraclass correlations", fields, note="Of the n specimens that have all k sessions.")
    )
    parts.methods.append(
        "Measurement error was expressed as the technical error of measurement and the coefficient of reliability "
        "(Ulijaszek and Kerr 1999), intraclass correlations (Shrout and Fleiss 1979), and bias with limits of "
        "agreement (Bland and Altman 1986). Bias was tested by paired t tests with Holm's adjustment (Holm 1979)."
    )


def _worst(own: Sequence[int], tem: Floats, relative: Floats) -> int:
    return max(own, key=(tem if np.isnan(relative[list(own)]).any() else relative).__getitem__)


def _error_findings(rows: Sequence[Sessions], tem: Floats, relative: Floats, reliability: Floats) -> list[Finding]:
    findings = []
    for key, said in (("within", "Within an observer"), ("between", "Between observers")):
        own = [at for at, each in enumerate(rows) if (each.comparison == BETWEEN) == (key == "between")]
        if not own:
            continue
        sizes, form, unit = (tem, "", "") if np.isnan(relative[own]).any() else (relative, ":share", " of the mean")
        worst = _worst(own, tem, relative)
        values = {key: np.median(sizes[own]), f"{key}_most": sizes[worst], f"{key}_worst": rows[worst].variable}
        size = f"{{{key}{form}}}{unit}"
        most = f"typically {size}, and at most {{{key}_most{form}}} ({{{key}_worst}})"
        only = f"of {{{key}_worst}} is {size}"
        findings.append(finding(f"{said}, the technical error {only if len(own) == 1 else 'is ' + most}.", **values))
    poor = dict.fromkeys(rows[at].variable for at in np.argsort(reliability) if reliability[at] < _GOOD_RELIABILITY)
    if np.isfinite(reliability).any():
        said = "Reliability is below {good} for {poor}." if poor else "Reliability is at least {good} throughout."
        findings.append(finding(said.replace("{good}", "{good:level}"), good=_GOOD_RELIABILITY, poor=listing(poor, 8)))
    return findings


def _slip_notes(rows: Sequence[Sessions], specimens: Specimens) -> list[str]:
    slips = []
    for each in rows:
        worst, share, p = agreement.worst_specimen(each.table)
        # Where the others all agree to the last digit, a single step of the scale would have the whole share.
        step = np.diff(np.unique(each.table[~np.isnan(each.table)])).min(initial=np.inf)
        if share > 0.5 and p < _SLIP_P and np.nanmax(each.table[worst]) - np.nanmin(each.table[worst]) > 3 * step:
            slips.append((-share, f"{each.variable} ({specimens.names[each.specimens[worst]]})"))
    named = listing(dict.fromkeys(name for _, name in sorted(slips)), 6)
    return [f"Look for slips where one specimen (in brackets) makes most of the error: {named}."] * bool(slips)


def pair_name(sessions: Sessions, first: str, second: str) -> str:
    whose = sessions.comparison.removeprefix("Within ")
    return f"{second} − {first}" + f" of {whose}" * (sessions.comparison not in (BETWEEN, "Within observer"))


def _add_bias(parts: Parts, rows: Sequence[Sessions], lead: Sessions, specimens: Specimens, confidence: float) -> None:
    paired = [(each, pair_name(each, a, b), values, who) for each in rows for a, b, values, who in each.pairs()]
    if not paired:
        return
    names, pairs = [each.variable for each, *_ in paired], [pair for _, pair, *_ in paired]
    found = np.array([agreement.bias(values[:, 1] - values[:, 0], confidence) for _, _, values, _ in paired])
    fields = [
        texts("Variable", names),
        texts("Difference", pairs),
        counts("n", [len(who) for *_, who in paired]),
        *matrix(("Bias", *_LIMITS), found[:, :3]),
        *p_fields(found[:, 3]),
        *matrix(("Lower limit", "Upper limit"), found[:, 4:]),
    ]
    note = "Bias is the mean difference, with a paired t-test. About 95% of single differences lie between the limits."
    parts.tables.append(Table("bias", "Bias and limits of agreement", fields, note=note))
    constant = np.isnan(found[:, 3]) & (found[:, 0] != 0)
    if biased := [f"{names[at]} ({pairs[at]})" for at in np.flatnonzero((holm(found[:, 3]) < 0.05) | constant)]:
        parts.findings.append(finding("Sessions differ systematically in {biased}.", biased=listing(biased)))
    variables, sessions = tuple(dict.fromkeys(names)), tuple(dict.fromkeys(pairs))
    owners = [
        np.column_stack(np.broadcast_arrays(variables.index(each.variable), sessions.index(pair), who))
        for each, pair, _, who in paired
    ]
    first = max(range(len(paired)), key=lambda at: (paired[at][0] is lead, np.mean(np.diff(paired[at][2]) ** 2)))
    parts.plots.append(
        BlandAltman(
            key="bland_altman", title="Bland–Altman", variables=variables, pairs=sessions, specimens=specimens,
            values=np.vstack([values for _, _, values, _ in paired]), owners=np.vstack(owners),
            variable=variables.index(names[first]), pair=sessions.index(pairs[first]),
        )
    )  # fmt: skip


def add_scores(parts: Parts, rows: Sequence[Sessions], traits: Sequence[Repeated], confidence: float) -> None:
    paired = [(each, f"{a} and {b}", values) for each in rows for a, b, values, _ in each.pairs()]
    if not paired:
        return
    kappas = np.array([[agreement.kappa(values, power, confidence) for power in range(3)] for *_, values in paired])
    in_order = {each.name: each for each in traits if each.in_order}
    weighted = np.array([each.variable in in_order for each, *_ in paired])
    kappas[~weighted, 1:] = np.nan
    same = [np.mean(values[:, 0] == values[:, 1]) for *_, values in paired]
    fields = [
        *_named([each for each, *_ in paired]),
        texts("Sessions", [pair for _, pair, _ in paired]),
        counts("n", [len(values) for *_, values in paired]),
        shares("Agreement", same),
    ]
    for at, name in enumerate(("Kappa", "Linear", "Quadratic") if weighted.any() else ("Kappa",)):
        fields += matrix((f"{name} kappa" if at else name, f"{name} lower", f"{name} upper"), kappas[:, at])
    orders = "; ".join(f"{each.name}: {', '.join(each.scores[:10])}" for each in list(in_order.values())[:3])
    note = "Cohen's kappa, with its interval."
    if weighted.any():
        note = (
            "Cohen's kappa, then weighted kappas with their intervals. These give credit for near misses, and mean "
            f"something only if the scores are in order ({orders})."
        )
    if unordered := listing(each.name for each in traits if not each.in_order):
        parts.notes.append(
            f"Weighted kappa needs the order of the scores, which is not known for {unordered}. If they have one, "
            "give it as Order of scores (--score-order), from lowest to highest."
        )
    parts.tables.append(Table("kappa", "Scored traits", fields, note=note))
    said, known = "Scores agree {agreement:share} of the time", kappas[np.isfinite(kappas[:, 0, 0]), 0, 0]
    values = {"agreement": np.average(same, weights=[len(values) for *_, values in paired])}
    if len(known):
        said += " (Cohen's kappa {lowest_kappa}" + " to {highest_kappa}" * (len(known) > 1) + ")"
        values |= {"lowest_kappa": known.min(), "highest_kappa": known.max()}
        labels = [f"{each.variable} ({pair})" for each, pair, _ in paired]
        sets = by_comparison([each.comparison for each, *_ in paired], labels, kappas[:, 0])
        lowest = place_of(paired[int(np.nanargmin(kappas[:, 0, 0]))][0].comparison, sets)
        parts.plots.append(
            ByComparison(
                key="kappa", title="Kappa", sets=sets, quantity="Kappa", confidence=confidence, variable=lowest
            )
        )
    parts.findings.append(finding(said + ".", **values))
    where = "" if weighted.all() else " where the scores had an order"
    weights = f", also with linear and quadratic weights{where} (Cohen 1968)" if weighted.any() else ""
    parts.methods.append(f"Agreement on scored traits was measured by kappa (Cohen 1960){weights}.")
