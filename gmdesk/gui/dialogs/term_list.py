"""A model built by clicking: columns to tick and, below them, the interactions that the ticked ones allow."""

from collections.abc import Container, Sequence
from itertools import combinations

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from gmdesk.core.terms import Part, Term, parse_terms, spell_term
from gmdesk.gui.dialogs.column_list import ColumnList

_MOST_FOR_THREE_WAY, _MOST_FOR_TWO_WAY = 6, 40


class TermList(QWidget):
    changed = Signal()

    def __init__(self, parts: Sequence[Part]) -> None:
        super().__init__()
        self._parts = self._offered = list(parts)
        self._terms: list[Term] = []  # in the order of clicking, which type I sums of squares follow
        self.main = ColumnList([spell_term([part]) for part in parts], rows_shown=6)
        self.interactions = ColumnList([])
        self._heading = QLabel("Interactions")
        self._heading.setToolTip("Tick one where the effect of one column may depend on the other.")
        self.interactions.view.setAccessibleName("Interactions")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        for widget in (self.main, self._heading, self.interactions):
            layout.addWidget(widget)
        self.setFocusProxy(self.main)
        self.main.changed.connect(lambda: self._clicked(self.main))
        self.interactions.changed.connect(lambda: self._clicked(self.interactions))

    def terms(self) -> tuple[str, ...]:
        return tuple(map(spell_term, self._terms))

    def set_terms(self, terms: Sequence[str]) -> None:
        self._terms = parse_terms(terms)
        self._show()
        self.changed.emit()

    def withhold(self, columns: Container[str | None]) -> None:
        """Takes these columns out of the list and out of the model, and brings back all others."""
        offered = [part for part in self._parts if part.column not in columns]
        if offered != self._offered:
            self._offered = offered
            self._terms = [term for term in self._terms if not any(part.column in columns for part in term)]
            self._show()

    def _clicked(self, clicked: ColumnList) -> None:
        """An interaction brings the smaller ones that it contains, and goes when one of its parts goes."""
        ticked = parse_terms([*self.main.ticked(), *self.interactions.ticked()])
        gone = [set(term) for term in self._terms if term not in ticked]
        new = ["*".join(spell_term([part]) for part in term) for term in ticked if term not in self._terms]
        kept = [spell_term(term) for term in self._terms if not any(each <= set(term) for each in gone)]
        self._terms = parse_terms([*kept, *new])
        self._show(clicked)
        self.changed.emit()

    def _show(self, clicked: ColumnList | None = None) -> None:
        singles = [term[0] for term in self._terms if len(term) == 1]
        crossed = {frozenset(term): term for term in self._terms if len(term) > 1}
        sizes = (2, 3) if len(singles) <= _MOST_FOR_THREE_WAY else (2,) * (len(singles) <= _MOST_FOR_TWO_WAY)
        possible = {frozenset(term): term for size in sizes for term in combinations(singles, size)} | crossed
        lists = (
            (self.main, [(part,) for part in self._offered], [(part,) for part in singles]),
            (self.interactions, list(possible.values()), list(crossed.values())),
        )
        for shown, offered, ticked in lists:
            bar = shown.view.verticalScrollBar()
            place = bar.value()
            with QSignalBlocker(shown):
                names, wanted = list(map(spell_term, offered)), list(map(spell_term, ticked))
                # Refilling the list that was clicked would lose the keyboard's place in it.
                if shown is not clicked or set(wanted) != set(shown.ticked()):
                    shown.offer(names)
                    shown.tick(wanted)
            if clicked:
                bar.setValue(place)
        self._heading.setVisible(bool(possible))
        self.interactions.setVisible(bool(possible))
