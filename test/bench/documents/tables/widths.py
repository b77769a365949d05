"""Chooses the widths of columns, for the writers that leave this to their user."""

from reportlab.pdfbase.pdfmetrics import stringWidth

FONTS = {"Helvetica": ("Helvetica", "Helvetica-Bold"), "Times": ("Times-Roman", "Times-Bold")}


def choose_widths(sample, table):
    regular, bold = FONTS[sample["font"]]
    size = sample["fontSize"]
    widths = []
    for index, column in enumerate(table["columns"]):
        lines = column["heading"].split() if sample["wrappedHeadings"] else [column["heading"]]
        heading = max(stringWidth(line, bold, size) for line in lines)
        body = column["wrapAt"] or max(stringWidth(row[index], regular, size) for row in table["rows"])
        widths.append(max(heading, body) + 2 * sample["paddingPoints"][0] + 0.5)
    room = sample["pageSize"][0] - 2 * sample["margin"] - 0.01
    if sum(widths) > room:
        # Only a column that wraps can give way. Without one, the table runs a little into the margins.
        wrapping = [index for index, column in enumerate(table["columns"]) if column["wrapAt"]]
        for index in wrapping[:1]:
            widths[index] -= sum(widths) - room
    elif sample["fullWidth"]:
        widths = [width * room / sum(widths) for width in widths]
    return widths
