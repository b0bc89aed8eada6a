"""Measuring text for a file, in points, and making it fit."""

import re
import textwrap
from functools import cache
from typing import Any

from matplotlib.font_manager import FontProperties


class Ruler:
    def __init__(self, page: Any, size: float) -> None:
        self._page, self.size, self._renderer = page, size, page.canvas.get_renderer()
        self.width = cache(self._text_width)

    def _text_width(self, text: str) -> float:
        font = FontProperties(size=self.size)
        lines = printable(text).splitlines()
        pixels = (self._renderer.get_text_width_height_descent(line, font, False)[0] for line in lines)
        return float(max(pixels, default=0) * 72 / self._page.dpi)

    def wrapped(self, text: str, room: float, scale: float = 1) -> str:
        wrapped, letters = text, len(text)
        while letters > 3 and scale * self.width(wrapped) > room:
            letters = min(letters - 1, int(len(text) * 1.2 * room / (scale * self.width(text))))
            wrapped = textwrap.fill(text, max(letters, 1))
        return wrapped

    def in_words(self, text: str, room: float) -> str:
        """Broken only after a space, a hyphen or an underscore, so a line may stay too long."""
        lines = [""]
        for word in re.split(r"(?<=[ _-])", text):
            fits = not lines[-1] or self.width((lines[-1] + word).rstrip()) <= room
            lines[-1:] = [lines[-1] + word] if fits else [lines[-1].rstrip(), word]
        return "\n".join(lines)

    def shortened(self, text: str, room: float) -> str:
        """The middle goes, as on screen, since names often differ at their ends."""
        if (width := self.width(text)) <= room:
            return text
        half = max(1, int(len(text) * room / width / 2) - 1)
        return f"{text[:half]}…{text[-half:]}"


def printable(text: str) -> str:
    """XML has no place for control characters."""
    return re.sub("[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]", " ", text)
