"""The size and layout of a file of figures."""

from dataclasses import dataclass
from string import ascii_uppercase

from gmdesk.core.errors import InputError
from gmdesk.core.spelling import DecimalMark

WIDTH_MM = 170.0
DPI = 600.0
MOST_PANELS = len(ascii_uppercase)
LEAST_PANEL_MM = 30
_MOST_PIXELS_ACROSS = 20_000
_MOST_PIXELS = 300_000_000


@dataclass(frozen=True)
class Page:
    width_mm: float = WIDTH_MM
    dpi: float = DPI
    decimal: DecimalMark = "."
    height_mm: float | None = None  # by default, what suits the figures
    columns: int = 1
    letters: str = ""  # the first panel's, such as 'A' or '(a)'
    notes: bool = True  # whether what a reader must know is written under the figures

    def check(self, panels: int = 1) -> None:
        width = self.width_mm
        if not (40 <= width <= 1000 and self.dpi >= 36 and width / 25.4 * self.dpi <= _MOST_PIXELS_ACROSS):
            raise InputError(
                f"A figure must be 40 to 1000 mm wide, at 36 dpi or more, "
                f"and at most {_MOST_PIXELS_ACROSS:,} pixels across."
            )
        if not 1 <= panels <= MOST_PANELS:
            raise InputError(f"A plate holds 1 to {MOST_PANELS} figures; tick those that belong in it.")
        columns = min(self.columns, panels)
        if width / columns < LEAST_PANEL_MM:
            raise InputError(f"Each figure needs {LEAST_PANEL_MM} mm of width; use fewer columns or a wider page.")
        least = LEAST_PANEL_MM * -(-panels // columns)
        if self.height_mm is not None and not least <= self.height_mm <= 2000:
            raise InputError(f"The height must be {least} to 2000 mm, or left empty.")

    def pixels(self, height_mm: float) -> tuple[int, int]:
        across, up = (round(mm / 25.4 * self.dpi) for mm in (self.width_mm, height_mm))
        if across * up > _MOST_PIXELS or up > 60_000:
            raise InputError(f"The image would be {across:,} by {up:,} pixels, which is too many; lower the dpi.")
        return across, up

    def letter(self, index: int) -> str:
        letter = ascii_uppercase[index]
        return self.letters.replace("A", letter).replace("a", letter.lower())
