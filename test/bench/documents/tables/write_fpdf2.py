"""Writes a sample with fpdf2's own table layout."""

from fpdf import FPDF, FontFace
from widths import choose_widths

RULES = {
    "grid": {"borders_layout": "ALL"},
    "horizontal": {"borders_layout": "HORIZONTAL_LINES"},
    "heading only": {"borders_layout": "SINGLE_TOP_LINE"},
    "shaded": {"borders_layout": "NONE", "cell_fill_color": 235, "cell_fill_mode": "ROWS"},
    "none": {"borders_layout": "NONE"},
}


class Document(FPDF):
    def __init__(self, sample):
        super().__init__(unit="pt", format=tuple(sample["pageSize"]))
        self.sample = sample
        self.core_fonts_encoding = "cp1252"
        self.c_margin = 0
        self.set_margin(sample["margin"])

    def footer(self):
        if self.sample["runningLines"]:
            self.set_font(self.sample["font"], size=8)
            self.text(self.l_margin, 28, self.sample["header"][0])
            self.text(self.l_margin, self.h - 25, self.sample["header"][1])
            self.text(self.w - self.r_margin - 30, self.h - 25, f"Page {self.page_no()}")

    def add_paragraphs(self, texts, style="", size=10):
        self.set_font(self.sample["font"], style, size)
        for text in filter(None, texts):
            self.multi_cell(0, size * 1.25, text)
            self.ln(8)

    def add_table(self, table):
        sample = self.sample
        widths = choose_widths(sample, table)
        beside, above = sample["paddingPoints"]
        self.set_font(sample["font"], size=sample["fontSize"])
        with self.table(
            [[column["heading"] for column in table["columns"]], *table["rows"]],
            align="LEFT",
            col_widths=widths,
            width=min(sum(widths), self.epw),
            text_align=[column["align"].upper() for column in table["columns"]],
            v_align=sample["verticalAlign"].upper(),
            line_height=sample["fontSize"] * 1.2,
            padding=(above, beside),
            headings_style=FontFace(emphasis="BOLD" if sample["boldHeadings"] else ""),
            repeat_headings=int(sample["repeatHeadings"]),
            **RULES[sample["rules"]],
        ):
            pass  # The table is drawn when the block ends.
        self.ln(12)


def write(sample, path):
    document = Document(sample)
    document.add_page()
    document.add_paragraphs([sample["title"]], "B", 16)
    document.add_paragraphs(sample["before"])
    for table in sample["tables"]:
        document.add_paragraphs([table["caption"]])
        document.add_table(table)
    document.add_paragraphs(sample["after"])
    document.output(path)
