"""Writes the samples of a folder's truth.json that are ReportLab's or fpdf2's, and turns the pages of every writer."""

import json
import sys
from pathlib import Path

import write_fpdf2
import write_reportlab
from pypdf import PdfWriter

WRITERS = {"reportlab": write_reportlab.write, "fpdf2": write_fpdf2.write}


def turn_pages(path, shown_upright):
    """Lays landscape pages on their side on portrait paper. A viewer may be told to turn them back."""
    pdf = PdfWriter(clone_from=path)
    for page in pdf.pages:
        page.rotate(270).transfer_rotation_to_content()
        page.rotate(90 if shown_upright else 0)
    pdf.write(path)


folder = Path(sys.argv[1])
for sample in json.loads((folder / "truth.json").read_text(encoding="utf-8")):
    path = str(folder / f"{sample['name']}.pdf")
    if sample["writer"] in WRITERS:
        WRITERS[sample["writer"]](sample, path)
    if sample["page"] in ("rotated", "sideways"):
        turn_pages(path, shown_upright=sample["page"] == "rotated")
