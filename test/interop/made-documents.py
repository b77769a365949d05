"""Opens the files that made-documents.ts has put in the working directory, and checks what they hold."""

import csv
import datetime
import warnings

import docx
import openpyxl

# A reader warns of what it has to repair or guess.
warnings.simplefilter("error")

report = docx.Document("report.docx")
styles = {paragraph.text: paragraph.style.name for paragraph in report.paragraphs}
assert styles["Quarterly report"] == "Heading 1"
assert styles["Close the books"] == "List Number"
assert styles["Check the stock"] == "List Bullet"
assert [cell.text for cell in report.tables[0].rows[1].cells][:3] == ["North", "1,200", "$48,000.50"]
assert report.inline_shapes[0].width <= report.sections[0].page_width
assert "https://example.com/a?b=1&c=2" in [link.url for it in report.paragraphs for link in it.hyperlinks]

typed = openpyxl.load_workbook("typed.xlsx")
sheet = typed["Sales Q1-Q2"]
assert typed.sheetnames == ["Sales Q1-Q2", "Costs"]
assert [cell.value for cell in sheet[2]] == [
    "North",
    "00123",
    datetime.datetime(2026, 3, 4),
    1200,
    48000.5,
    0.125,
    True,
    "=SUM(A1:A9)",
]
assert (sheet["H2"].data_type, sheet.freeze_panes, sheet["A1"].font.bold) == ("s", "A2", True)

rows = list(openpyxl.load_workbook("sales.xlsx").active.values)
assert len(rows) == 1501
assert rows[2] == (2, "Customer 1", "North", 1.25, datetime.datetime(2026, 3, 11), False)
with open("sales.csv", encoding="utf-8-sig", newline="") as file:
    assert list(csv.reader(file))[2] == ["2", "Customer 1", "North", "1.25", "2026-03-11", "false"]
