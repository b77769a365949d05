"""Writes a sample with ReportLab's own table layout."""

from reportlab.lib.enums import TA_CENTER, TA_LEFT, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table
from widths import FONTS, choose_widths

ALIGNMENTS = {"left": TA_LEFT, "center": TA_CENTER, "right": TA_RIGHT}
ALL = ((0, 0), (-1, -1))
HEADINGS = ((0, 0), (-1, 0))
RULES = {
    "grid": [("GRID", *ALL, 0.5, "black")],
    "horizontal": [("LINEBELOW", *ALL, 0.25, "grey")],
    "heading only": [("LINEABOVE", *HEADINGS, 1, "black"), ("LINEBELOW", *HEADINGS, 0.5, "black")],
    "shaded": [("ROWBACKGROUNDS", (0, 1), (-1, -1), [None, "whitesmoke"]), ("BACKGROUND", *HEADINGS, "lightblue")],
    "none": [],
}


class TableByColumn(Table):
    """Draws each page's cells one column after the other, as some report generators do."""

    def draw(self):
        self.held_cells = []
        super().draw()
        for cell in sorted(self.held_cells, key=lambda cell: cell[2][0]):
            super()._drawCell(*cell)

    def _drawCell(self, value, style, position, size):
        self.held_cells.append((value, style, position, size))


def make_table(sample, table):
    regular, bold = FONTS[sample["font"]]
    size = sample["fontSize"]
    beside, above = sample["paddingPoints"]

    def make_row(texts, font):
        style = {"fontName": font, "fontSize": size, "leading": size * 1.2}
        return [
            Paragraph(text, ParagraphStyle("cell", alignment=ALIGNMENTS[column["align"]], **style))
            for text, column in zip(texts, table["columns"], strict=True)
        ]

    headings = make_row([column["heading"] for column in table["columns"]], bold if sample["boldHeadings"] else regular)
    paddings = {"LEFT": beside, "RIGHT": beside, "TOP": above, "BOTTOM": above}
    return (TableByColumn if sample["byColumn"] else Table)(
        [headings, *(make_row(row, regular) for row in table["rows"])],
        colWidths=choose_widths(sample, table),
        repeatRows=int(sample["repeatHeadings"]),
        spaceAfter=12,
        style=[
            ("VALIGN", *ALL, sample["verticalAlign"].upper()),
            *((f"{side}PADDING", *ALL, points) for side, points in paddings.items()),
            *RULES[sample["rules"]],
        ],
    )


def write(sample, path):
    regular, bold = FONTS[sample["font"]]
    (width, height), margin = sample["pageSize"], sample["margin"]
    prose = ParagraphStyle("prose", fontName=regular, spaceAfter=8)

    def draw_running_lines(canvas, document):
        if sample["runningLines"]:
            canvas.setFont(regular, 8)
            canvas.drawString(margin, height - 30, sample["header"][0])
            canvas.drawRightString(width - margin, height - 30, sample["header"][1])
            canvas.drawRightString(width - margin, 25, str(document.page))

    story = [Paragraph(sample["title"], ParagraphStyle("title", fontName=bold, fontSize=16, leading=28))]
    story += [Paragraph(text, prose) for text in sample["before"]]
    for table in sample["tables"]:
        story += [Paragraph(table["caption"], prose), make_table(sample, table)]
    story += [Paragraph(text, prose) for text in sample["after"]]
    # The frame adds 6 points of its own on each side.
    margins = {f"{side}Margin": margin - 6 for side in ("left", "right", "top", "bottom")}
    document = SimpleDocTemplate(path, pagesize=(width, height), **margins)
    document.build(story, onFirstPage=draw_running_lines, onLaterPages=draw_running_lines)
