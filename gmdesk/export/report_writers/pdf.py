"""A report as a PDF with real text."""

import re
from functools import cache, lru_cache
from html import escape
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any

import matplotlib
from reportlab import platypus, rl_config
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont

from gmdesk.core.progress import Progress
from gmdesk.export.document import BOLD, COLOURS, PAGE_MM, Document, Layout, Paragraph, Picture, Role
from gmdesk.export.lettering import needs_shaping
from gmdesk.export.table_layout import PADDING, Part, parts

# PDF's own fonts lack most accents. These come with matplotlib.
_PLAIN, _BOLD, _MONO = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"
# For what those lack, fonts that the reader's viewer supplies, with the encodings that tell what they hold.
_EAST_ASIAN = {"HeiseiKakuGo-W5": "shift_jis", "STSong-Light": "gbk", "HYGothic-Medium": "euc_kr"}
_NUMBER = re.compile(r"-?[0-9.,]{1,14}%?")
_SCALE = 0.92  # DejaVu is large for its size
_MOST_ROWS_KEPT_TOGETHER = 25

rl_config.useA85 = 0  # spelling pictures in ASCII takes longer than all the rest, and makes the file larger


def render(document: Document, progress: Progress) -> bytes:
    layout, story = document.layout, list[platypus.Flowable]()
    for block in document.blocks:
        if isinstance(block, Paragraph):
            if block.role in ("heading", "subheading"):
                story.append(platypus.CondPageBreak(7 * layout.size_of(block.role)))
            story.append(_text(block.text, _style(block.role, layout)))
        elif isinstance(block, Picture):
            width, height = block.size_mm(layout)
            image = platypus.Image(BytesIO(block.png), width * mm, height * mm, hAlign="LEFT")
            note = [_text(block.note, _style("small", layout))] * bool(block.note)
            story.append(platypus.KeepTogether([image, _caption(block.caption, layout, before=0), *note]))
        else:
            for part in parts(block, layout.table_width / _SCALE, _measure):
                story += _table(part, layout)

    def number_page(canvas: Any, template: Any) -> None:
        canvas.setFont(_PLAIN, layout.size_of("small") * _SCALE)
        canvas.drawRightString((PAGE_MM[0] - layout.margin_mm) * mm, layout.margin_mm / 2 * mm, str(template.page))

    stream, size, blocks = BytesIO(), (PAGE_MM[0] * mm, PAGE_MM[1] * mm), len(story)
    margin = layout.margin_mm * mm
    frame = platypus.Frame(margin, margin, size[0] - 2 * margin, size[1] - 2 * margin, 0, 0, 0, 0)
    pages = [platypus.PageTemplate(frames=[frame], onPage=number_page, pagesize=size)]
    file = platypus.BaseDocTemplate(
        stream, pagesize=size, pageTemplates=pages, title=document.title, author="", subject="", creator="gmdesk"
    )
    file.setProgressCallBack(lambda kind, done: progress(max(done, 0) / blocks) if kind == "PROGRESS" else None)
    file.build(story)
    return stream.getvalue()


def wrong_letters(document: Document) -> set[str]:
    """Those that no font here has, and those that cannot be set one by one from the left."""
    texts = []
    for block in document.blocks:
        if isinstance(block, Paragraph):
            texts.append(block.text)
        elif isinstance(block, Picture):
            texts += [block.caption, block.note]
        else:
            for part in parts(block, document.layout.table_width / _SCALE, _measure):
                texts += [part.caption, part.note, *(text for c in part.columns for text in (c.heading, *c.cells))]
    letters = filter(str.isprintable, set("".join(texts)))
    return {each for each in letters if needs_shaping(each) or not (ord(each) in _letters() or _other_font(each))}


class _Number(platypus.Flowable):
    """One line at the right of its cell. A paragraph takes several times as long to set."""

    def __init__(self, text: str, style: ParagraphStyle) -> None:
        super().__init__()
        self._text, self._style, self.height = text, style, style.leading

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width = width
        return width, self.height

    def drawOn(self, canvas: Any, x: float, y: float, _sW: float = 0) -> None:
        style = self._style
        canvas.setFont(style.fontName, style.fontSize)
        canvas.drawRightString(x + self.width - style.rightIndent, y + self.height - style.fontSize, self._text)


def _table(part: Part, layout: Layout) -> list[platypus.Flowable]:
    size = layout.table_points * _SCALE
    commands: list[tuple[Any, ...]] = [
        ("FONT", (0, 0), (-1, -1), _PLAIN, size, 1.2 * size),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
        *((f"{side}PADDING", (0, 0), (-1, -1), PADDING * size) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", (0, 0), (-1, -1), 1.2) for side in ("TOP", "BOTTOM")),
        ("LINEABOVE", (0, 0), (-1, 0), 0.5, "black"),
        *(("LINEBELOW", (0, row), (-1, row), 0.5, "black") for row in (0, -1)),
    ]
    columns = []
    for column in part.columns:
        plain = ParagraphStyle("cell", fontName=_PLAIN, fontSize=size, leading=1.2 * size)
        if not column.is_text:
            plain.alignment = TA_RIGHT
        styles = {each: plain.clone("cell", rightIndent=each * size) for each in set(column.indents)}
        cells = (
            (_Number if _NUMBER.fullmatch(cell) and not column.is_text else _text)(cell, styles[indent])
            for cell, indent in zip(column.cells, column.indents, strict=True)
        )
        columns.append([_text(column.heading, plain.clone("heading", fontName=_BOLD)), *cells])
    rows = [list(row) for row in zip(*columns, strict=True)]
    widths = [column.width * size for column in part.columns]
    table = platypus.LongTable(
        rows, widths, style=commands, repeatRows=1, splitInRow=1, hAlign="LEFT", spaceAfter=layout.gap / 2
    )
    whole: list[platypus.Flowable] = [_caption(part.caption, layout, 2 * layout.gap), table]
    whole += [_text(part.note, _style("small", layout))] * bool(part.note)
    if len(rows) <= _MOST_ROWS_KEPT_TOGETHER:
        return [platypus.KeepTogether(whole)]
    return [platypus.CondPageBreak(12 * size), *whole]


def _caption(text: str, layout: Layout, before: float) -> platypus.Paragraph:
    plain = _style("reference", layout)
    return _text(text, plain.clone("caption", fontName=_BOLD, spaceBefore=before, leftIndent=0, firstLineIndent=0))


def _style(role: Role, layout: Layout) -> ParagraphStyle:
    size, hanging = layout.size_of(role) * _SCALE, 6 * mm * (role == "reference")
    return ParagraphStyle(
        role,
        fontName=_BOLD if role in BOLD else _MONO if role == "code" else _PLAIN,
        fontSize=size,
        leading=1.32 * size,
        textColor=HexColor("#" + COLOURS.get(role, "000000")),
        spaceBefore={"heading": 4, "subheading": 2}.get(role, 0) * layout.gap,
        spaceAfter=layout.gap,
        leftIndent=hanging,
        firstLineIndent=-hanging,
    )


def _text(text: str, style: ParagraphStyle) -> platypus.Paragraph:
    """ReportLab reads a paragraph as markup, so every text passes through here."""
    runs = ((font, escape("".join(run), quote=False)) for font, run in groupby(text, _other_font))
    markup = "".join(f'<font name="{font}">{run}</font>' if font else run for font, run in runs)
    _letters()
    return platypus.Paragraph(markup.replace("\n", "<br/>"), style)


@lru_cache(50_000)
def _measure(text: str, bold: bool) -> float:
    own = _BOLD if bold else _PLAIN
    return sum(pdfmetrics.stringWidth("".join(run), font or own, 1) for font, run in groupby(text, _other_font))


@cache
def _other_font(letter: str) -> str:
    if ord(letter) in _letters() or letter.isspace():
        return ""
    font = next((font for font, encoding in _EAST_ASIAN.items() if letter.encode(encoding, "ignore")), "")
    if font:
        pdfmetrics.registerFont(UnicodeCIDFont(font))
    return font


@cache
def _letters() -> frozenset[int]:
    """Loads the fonts, and tells which letters they have."""
    folder = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    fonts: list[Any] = [TTFont(name, str(folder / f"{name}.ttf")) for name in (_PLAIN, _BOLD, _MONO)]
    for font in fonts:
        pdfmetrics.registerFont(font)
    return frozenset(fonts[0].face.charToGlyph)
