"""Write this task's documents. Needs python-docx and reportlab. Everything is invented."""

from pathlib import Path

from docx import Document
from reportlab.lib import colors
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

SEED = Path(__file__).parent / "workspace_seed"


def quotation(name, supplier, reference, model, prices, specification, terms):
    styles = getSampleStyleSheet()
    look = [
        ("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold"),
        ("BACKGROUND", (0, 0), (-1, 0), colors.HexColor("#DDE6F0")),
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, colors.grey),
        ("ALIGN", (1, 0), (1, -1), "RIGHT"),
    ]
    items = ("Freezer, with racks", "Delivery and installation", "Service plan, per year")
    facts = ("Capacity (2-inch boxes)", "Width on delivery (mm)", "Energy at -80 °C (kWh/day)")
    tables = (
        [("Item", "Price before VAT"), *zip(items, (f"£{one:,}" for one in prices), strict=True)],
        [("Specification", ""), *zip(facts, specification, strict=True), ("Remote alarm", "Yes")],
    )
    story = [
        Paragraph(supplier, styles["Title"]),
        Paragraph(f"Quotation {reference}", styles["Normal"]),
        Paragraph("For: Ines Marlow, Soil Microbiome Group, Harrowfield Institute"),
        Paragraph(f"Model: {model}", styles["Heading2"]),
    ]
    for rows in tables:
        story += [Table(rows, colWidths=(300, 135), style=look), Spacer(0, 16)]
    story += [Paragraph("Terms", styles["Heading3"]), Paragraph(f"{terms} Valid for 90 days.")]
    SimpleDocTemplate(str(SEED / "quotes" / name), title=supplier, invariant=True).build(story)


def requirements():
    document = Document()
    document.core_properties.author = "Ines Marlow"
    document.add_heading("Replacement -80 °C freezer", 0)
    document.add_paragraph("Ines Marlow, 19 January 2026")
    document.add_paragraph(
        "Freezer 2 has alarmed three times since October and its compressor is out of "
        "production. It holds the long-term field trial's soil cores, which cannot be taken again."
    )
    document.add_heading("Requirements", 1)
    for line in (
        "Holds at least 480 two-inch boxes.",
        "Is no wider on delivery than 950 mm, the clear width of the door to room G07.",
        "Has a remote alarm.",
    ):
        document.add_paragraph(line, "List Bullet")
    document.add_heading("Five-year cost, as Finance wants it", 1)
    document.add_paragraph("Add up the following, before VAT, with no inflation or discounting:")
    for line in (
        "The freezer, its delivery and its installation.",
        "The service plan, for each year after the warranty ends, up to and including year five.",
        "Electricity for five years of 365 days, at £0.24 per kWh.",
    ):
        document.add_paragraph(line, "List Number")
    document.save(SEED / "freezer_requirements.docx")


if __name__ == "__main__":
    (SEED / "quotes").mkdir(parents=True, exist_ok=True)
    requirements()
    quotation(
        "northmere_Q7731.pdf",
        "Northmere Scientific",
        "Q7731, 10 February 2026",
        "Tundra 700",
        (9150, 250, 310),
        (576, 915, 7.5),
        "The warranty covers servicing for 3 years. The width is with door and handle removed.",
    )
    quotation(
        "calder_quote.pdf",
        "Calder Cold Storage",
        "CC-2204, 6 February 2026",
        "Glacia 550",
        (7900, 380, 340),
        (500, 820, 11.25),
        "The warranty covers servicing for 2 years. Lead time is three weeks.",
    )
    quotation(
        "ashby_quote_v2.pdf",
        "Ashby Laboratory Supply",
        "A-1186, 4 February 2026",
        "Boreal 600",
        (11480, 420, 365),
        (528, 845, 7.25),
        "The warranty covers servicing for 2 years. Lead time is five weeks.",
    )
    quotation(
        "ashby_quote_final.pdf",
        "Ashby Laboratory Supply",
        "A-1186-R, 17 February 2026",
        "Boreal 600",
        (10240, 420, 365),
        (528, 845, 7.25),
        "This replaces quotation A-1186, and adds our academic discount. "
        "The warranty covers servicing for 4 years. Lead time is five weeks.",
    )
