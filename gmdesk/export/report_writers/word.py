"""A report as a Word document, with real styles and tables so that it can be edited."""

import datetime
from html import escape
from io import BytesIO
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from gmdesk.core.progress import Progress
from gmdesk.export.document import BOLD, COLOURS, PAGE_MM, Document, Layout, Paragraph, Picture, Role
from gmdesk.export.table_layout import PADDING, Part, parts

_STYLES: dict[Role, str] = {
    "title": "Title",
    "heading": "Heading 1",
    "subheading": "Heading 2",
    "lead": "Finding",
    "body": "Normal",
    "warning": "Warning",
    "small": "Remark",
    "reference": "Reference",
    "code": "Command",
}
_COLOURS = {_STYLES[role]: colour for role, colour in COLOURS.items()}
_MOST_ROWS_KEPT_TOGETHER = 25
_W = nsdecls("w")
_TEXT = '<w:t xml:space="preserve">'


def render(document: Document, progress: Progress) -> bytes:
    file, layout = docx.Document(), document.layout
    _set_up(file, document)
    for at, block in enumerate(document.blocks):
        progress(at / len(document.blocks))
        if isinstance(block, Paragraph):
            file.add_paragraph(block.text, _STYLES[block.role])
        elif isinstance(block, Picture):
            holder = file.add_paragraph()
            holder.paragraph_format.keep_with_next = True
            picture = holder.add_run().add_picture(BytesIO(block.png), Mm(block.size_mm(layout)[0]))
            picture._inline.docPr.set("descr", block.caption)
            caption = file.add_paragraph(block.caption, "Caption")
            caption.paragraph_format.space_before = Pt(0)
            caption.add_run(block.note and f". {block.note}").bold = False
        else:
            for part in parts(block, layout.table_width):
                _add_table(file, part, layout)
    stream = BytesIO()
    file.save(stream)
    return stream.getvalue()


def _set_up(file: Any, document: Document) -> None:
    layout, about, page = document.layout, file.core_properties, file.sections[0]
    about.title, about.author, about.comments = document.title[:255], "", ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    page.page_width, page.page_height = map(Mm, PAGE_MM)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(layout.margin_mm)
    page.footer_distance = Mm(layout.margin_mm / 2 - 2)

    def style(name: str, points: float, bold: bool = False, before: float = 0, after: float = layout.gap) -> Any:
        made = file.styles[name] if name in file.styles else file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for inherited in made.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            inherited.getparent().remove(inherited)  # the template's theme fonts would win over ours
        made.font.name, made.font.size, made.font.bold = (
            "Courier New" if name == "Command" else "Arial",
            Pt(points),
            bold,
        )
        made.font.color.rgb = RGBColor.from_string(_COLOURS.get(name, "000000"))
        spacing = made.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.08
        return spacing

    for role, name in _STYLES.items():
        before = {"heading": 4, "subheading": 2, "small": 0.5}.get(role, 0) * layout.gap
        spacing = style(name, layout.size_of(role), role in BOLD, before)
        if role == "reference":
            spacing.left_indent, spacing.first_line_indent = Mm(6), Mm(-6)
    style("Caption", layout.size_of("reference"), True, 2 * layout.gap)
    style("Cell", layout.table_points, before=1, after=1)
    style("Footer", layout.size_of("small"), after=0).alignment = WD_ALIGN_PARAGRAPH.RIGHT
    number = f'<w:fldSimple {_W} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    page.footer.paragraphs[0]._p.append(parse_xml(number))


def _add_table(file: Any, part: Part, layout: Layout) -> None:
    file.add_paragraph(part.caption, "Caption").paragraph_format.keep_with_next = True
    size, rows = layout.table_points, len(part.columns[0].cells)
    table = file.add_table(0, len(part.columns))
    table.autofit = False
    margins = "".join(f'<w:{side} w:w="{round(20 * PADDING * size)}" w:type="dxa"/>' for side in ("left", "right"))
    (fixed,) = table._tbl.xpath("w:tblPr/w:tblLayout")  # Word insists on the order of these elements
    fixed.addprevious(parse_xml(f"<w:tblBorders {_W}>{_rule('top')}{_rule('bottom')}</w:tblBorders>"))
    fixed.addnext(parse_xml(f"<w:tblCellMar {_W}>{margins}</w:tblCellMar>"))
    for made, column in zip(table.columns, part.columns, strict=True):
        made.width = Pt(column.width * size)
    cell_style = file.styles["Cell"].style_id  # python-docx takes a millisecond to look one up by name
    lines = "".join(_row(part, at, size, cell_style) for at in range(-1, rows))
    table._tbl.extend(list(parse_xml(f"<w:tbl {_W}>{lines}</w:tbl>")))
    if part.note:
        file.add_paragraph(part.note, _STYLES["small"])


def _row(part: Part, at: int, size: float, style: str) -> str:
    """Row -1 is the header. As XML, since building each cell through python-docx takes twenty times as long."""
    rows, is_header = len(part.columns[0].cells), at < 0
    is_low = is_header or all(len(column.cells[at]) < 200 for column in part.columns)  # a taller row may need two pages
    keeps = is_header or (rows <= _MOST_ROWS_KEPT_TOGETHER if at < rows - 1 else bool(part.note))
    ruled = f'<w:tcBorders>{_rule("bottom")}</w:tcBorders><w:vAlign w:val="bottom"/>' * is_header
    cells = []
    for column in part.columns:
        indent = 0 if is_header else Pt(column.indents[at] * size).twips
        look = f'<w:pStyle w:val="{style}"/>' + "<w:keepNext/>" * keeps + f'<w:ind w:right="{indent}"/>' * bool(indent)
        look += '<w:jc w:val="right"/>' * (not column.is_text)
        text = escape(column.heading if is_header else column.cells[at])
        for letter, tag in (("\n", "br"), ("\t", "tab")):
            text = text.replace(letter, f"</w:t><w:{tag}/>{_TEXT}")
        bold = "<w:rPr><w:b/></w:rPr>" * is_header
        cells.append(
            f'<w:tc><w:tcPr><w:tcW w:type="dxa" w:w="{Pt(column.width * size).twips}"/>{ruled}</w:tcPr>'
            f"<w:p><w:pPr>{look}</w:pPr><w:r>{bold}{_TEXT}{text}</w:t></w:r></w:p></w:tc>"
        )
    return f"<w:tr><w:trPr>{'<w:cantSplit/>' * is_low}{'<w:tblHeader/>' * is_header}</w:trPr>{''.join(cells)}</w:tr>"


def _rule(side: str) -> str:
    return f'<w:{side} w:val="single" w:sz="4" w:color="000000"/>'
