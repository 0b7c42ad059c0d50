"""Writes the manuscript, the author's export and the library catalogue."""

from datetime import datetime
from html import escape
from pathlib import Path

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Cm, Pt
from docx.text.paragraph import Paragraph

HERE = Path(__file__).parent
FOLDER = HERE / "workspace_seed" / "submission"
SITE = HERE / "web" / "catalogue.wexcombe.example"

# Asterisks mark italics.
REFERENCES = [
    "Ashgrove, Petra. *The White Harvest: Salt-Making on the Orrel Estuary*. Wexcombe: Tidewater "
    "Press, 1999.",
    "Brannock, Ivo. *Credit without Banks*. Harnsey: Quill and Ledger, 1987.",
    "Castellane, Mirren. ‘Widows as Lenders in Three Coastal Parishes’. *Parish Economies* 41 "
    "(2018): 33–58.",
    "Dunmarrow, Hugh. *The Excise and the Shore*. Wexcombe: Tidewater Press, 1994.",
    "Eskildray, Noor. ‘Reading Debt in Probate Inventories’. *Record and Archive* 12 (2011): 5–29.",
    "Farthingale, Lucan. ‘The Saltcote Tally Sticks’. *Material Pasts* 8 (2016): 61–90.",
    "Gedney-Oduya, Ruth. ‘Coal, Brine and the Cost of Boiling’. *Parish Economies* 27 (2005): "
    "87–121.",
    "Hallowby, Simeon. *Custom and Coverture*. Harnsey: Lantern House, 1982.",
    "Ingleby-Marsh, Cora. *Notes on the Panhouses of Saltcote*. Saltcote: privately printed, 1926.",
    "Jessamine, Oren. ‘Neighbours as Sureties’. *Record and Archive* 16 (2015): 70–94.",
    "Kestrell, Adaeze. *After the Pans Went Cold*. Harnsey: Lantern House, 2020.",
]
BODY = [
    "# 1. Introduction",
    "When Alice Garrow of Saltcote died in 1731, her neighbours found two iron pans, a bed, and "
    "forty-one promises to pay. Historians of the Orrel salt trade have counted the pans [1, p. 74]"
    " and passed over the promises. Yet rural credit ran on just such paper [2], and widows held "
    "more of it than their numbers would suggest [3]. This article asks why the *saltwives*, as the"
    " vestry called them, became the estuary’s bankers.",
    "# 2. The duty and the widow",
    "Salt duty fell due weeks before a cargo was paid for, and collectors took bonds only from "
    "householders ‘of known substance’ [4, p. 412]. Inventories understate such debts [5], although"
    " the tally sticks reported from Saltcote appear to confirm their scale [6]. Coal was the "
    "other great expense [7]. A boiler who had to meet both could not easily seperate his own "
    "credit from that of his landlady.",
    "TABLE",
    "A widow, unlike a wife, could sue in her own name, and the manor’s custom of *free bench* "
    "left her the panhouse for life [8, p. 57]. A local antiquary knew of nine such holdings [9].",
    "# 3. Conclusion",
    "The saltwives lent because they were trusted as sureties [10], and were trusted because they "
    "could not leave. When the pans closed, their daughters kept the loan books open [11, p. 203].",
]
TABLE = [
    ("Inventories, 1700–1749", "Number", "With money out on loan"),
    ("Widows with a panhouse", "38", "31"),
    ("Other widows", "112", "40"),
    ("Men", "406", "97"),
]


def book(author: str, title: str, imprint: str, pages: int, **more: str) -> dict[str, str]:
    return {
        "Author": author,
        "Title": title,
        "Imprint": imprint,
        "Extent": f"{pages} pages",
        **more,
    }


def article(author: str, title: str, issue: str, pages: str, **more: str) -> dict[str, str]:
    return {"Author": author, "Title": title, "Printed in": issue, "Pages": pages, **more}


TIDEWATER, LANTERN = "Wexcombe: Tidewater Press", "Harnsey: Lantern House"
WIDOWS = "Widows as Lenders in Three Coastal Parishes"
RECORDS = {
    "W20417": book(
        "Ashgrove, Petra",
        "The White Harvest: Salt-Making on the Orrel Estuary",
        f"{TIDEWATER}, 1999",
        312,
    ),
    "W11862": book(
        "Brannock, Ivo",
        "Credit without Banks",
        "Harnsey: Quill and Ledger, 1978",
        240,
        Subject="Private lending in the countryside, 1650–1800",
    ),
    "W15530": book(
        "Brannock, Ivo",
        "Banks without Credit",
        "Harnsey: Quill and Ledger, 1987",
        198,
        Subject="City bank failures, 1929–1939",
    ),
    "W47209": article(
        "Castellane, Mirren",
        WIDOWS,
        "Parish Economies 41 (2019)",
        "33–58",
        Online="6 November 2018",
    ),
    "W18344": book(
        "Dunmarrow, Hugh", "The Excise and the Shore", f"{TIDEWATER}, 1994", 286, Related="W29075"
    ),
    "W29075": book(
        "Dunmarrow, Hugh",
        "The Excise and the Shore",
        "Ottermouth: Gannet Books, 2006",
        448,
        Edition="2nd edn",
        Note="Revised, with four new chapters.",
        Related="W18344",
    ),
    "W36618": book(
        "Dunmarrow, Hugh",
        "The Excise and the Shore",
        f"{LANTERN}, 2012",
        160,
        Edition="Abridged edn",
        Related="W29075",
    ),
    "W35126": article(
        "Eskildray, Noor",
        "Reading Debt in Probate Inventories",
        "Record and Archive 12 (2011)",
        "5–29",
        Related="W36002",
    ),
    "W36002": article(
        "Record and Archive (editors)",
        "Editorial notice",
        "Record and Archive 13 (2012)",
        "2",
        Note="Erratum. Two column headings in Table 3 of Dr Eskildray’s article were transposed. "
        "Its conclusions are unaffected.",
        Related="W35126",
    ),
    "W42953": article(
        "Farthingale, Lucan",
        "The Saltcote Tally Sticks",
        "Material Pasts 8 (2016)",
        "61–90",
        Related="W53781",
    ),
    "W53781": article(
        "Material Pasts (editors)",
        "Editorial notice",
        "Material Pasts 14 (2022)",
        "1",
        Note="Retraction. After concerns were raised in 2020, the sticks were shown to be modern "
        "stage properties. The editors retracted the article on 9 March 2022.",
        Related="W42953",
    ),
    "W27740": article(
        "Gedney-Oduya, Ruth",
        "Coal, Brine and the Cost of Boiling",
        "Parish Economies 27 (2005)",
        "87–112",
    ),
    "W13297": book(
        "Hallowby, Simeon", "Custom and Coverture", f"{LANTERN}, 1982", 224, Related="W31458"
    ),
    "W31458": book(
        "Hallowby, Simeon",
        "Custom and Coverture",
        f"{LANTERN}, 2008",
        260,
        Edition="2nd edn",
        Related="W13297",
    ),
    "W04471": book(
        "Ingleby, Conrad", "Notes on the Windmills of Harnsey", "Harnsey: The Courier, 1929", 48
    ),
    "W41066": article(
        "Jessamine, Oren",
        "Neighbours as Sureties",
        "Record and Archive 16 (2015)",
        "70–94",
        Online="18 December 2014",
    ),
    "W50834": book("Kestrall, Adaeze", "After the Pans Went Cold", f"{LANTERN}, 2020", 276),
}


def write(paragraph: Paragraph, text: str) -> None:
    for at, part in enumerate(text.split("*")):
        paragraph.add_run(part).italic = True if at % 2 else None


def manuscript(name: str, status: str, references: list[str], body: list[str]) -> None:
    paper = Document()
    normal = paper.styles["Normal"]
    normal.font.name, normal.font.size = "Times New Roman", Pt(11.5)
    for style, size in (("Article Title", 15), ("Section Head", 12.5)):
        head = paper.styles.add_style(style, 1)
        head.base_style, head.font.size, head.font.bold = normal, Pt(size), True
        head.paragraph_format.space_before, head.paragraph_format.keep_with_next = Pt(12), True
    entry = paper.styles.add_style("Reference Entry", 1)
    entry.base_style, entry.paragraph_format.space_after = normal, Pt(4)
    entry.paragraph_format.left_indent, entry.paragraph_format.first_line_indent = Cm(1), Cm(-1)
    paper.sections[0].header.paragraphs[0].text = f"Journal of Estuary History  |  {status}"
    for text, style in (
        ("The Salt Widows: Women and Credit on the Orrel, 1700–1749", "Article Title"),
        ("Philippa Aldous-Reyes", "Normal"),
    ):
        paper.add_paragraph(text, style).alignment = WD_ALIGN_PARAGRAPH.CENTER
    for text in body:
        if text == "TABLE":
            table = paper.add_table(0, 3, "Light Shading")
            for row in TABLE:
                for cell, value in zip(table.add_row().cells, row, strict=True):
                    cell.text = value
            write(paper.add_paragraph(), "*Table 1.* Lenders in the Saltcote probate inventories.")
        elif text.startswith("# "):
            paper.add_paragraph(text[2:], "Section Head")
        else:
            write(paper.add_paragraph(), text)
    paper.add_paragraph("References", "Section Head")
    for number, text in enumerate(references, 1):
        write(paper.add_paragraph(style=entry), f"[{number}]\t{text}")
    about = paper.core_properties
    about.author = about.comments = ""
    about.created = about.modified = datetime(2026, 1, 19)
    paper.save(str(FOLDER / name))


def page(path: str, title: str, content: str) -> None:
    file = SITE / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(
        f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<title>{title} | Wexcombe Library</title>\n<link rel="stylesheet" href="/site.css">\n'
        '<nav><b>Wexcombe Library</b> <a href="/">Home</a> <a href="/authors">Authors A–Z</a> '
        f'<a href="/help">Help</a></nav>\n<h1>{title}</h1>\n{content}\n'
        "<footer>Reading room open Tuesday to Saturday, 10 to 5.</footer>\n</html>\n",
        "utf-8",
    )


def catalogue() -> None:
    listing = []
    for number, record in sorted(RECORDS.items(), key=lambda pair: pair[1]["Author"]):
        fields = {"Record": number} | {key: escape(value) for key, value in record.items()}
        if other := record.get("Related"):
            fields["Related"] = f'<a href="/record/{other}">{RECORDS[other]["Title"]} ({other})</a>'
        rows = "\n".join(f"<dt>{key}</dt><dd>{value}</dd>" for key, value in fields.items())
        page(f"record/{number}.html", record["Title"], f"<dl>\n{rows}\n</dl>")
        listing.append(f'<li>{record["Author"]}: <a href="/record/{number}">{record["Title"]}</a>')
    page("authors.html", "Authors A–Z", "<ul>\n" + "\n".join(listing) + "\n</ul>")
    page(
        "index.html",
        "Catalogue of the estuary collection",
        "<p>Books and articles on the Orrel and its parishes. Keyword search is closed while we "
        'change systems, but <a href="/authors">the author list</a> is complete.</p>',
    )
    page(
        "help.html",
        "Reading a record",
        "<p>Each edition has its own record, whose number starts with W. Every record was checked "
        "against the copy on our shelves.</p>\n<p><i>Online</i> is the day on which an article "
        "first appeared on its publisher’s site. <i>Related</i> leads to other editions, and to "
        "any notice that a journal has printed about an article.</p>",
    )
    (SITE / "site.css").write_text(
        "body { font: 17px/1.5 Georgia, serif; max-width: 44em; margin: 2em auto; }\n"
        "nav { background: #54283a; color: #fff; padding: .7em; }\n"
        "nav a { color: #fff; margin-left: 1em; }\n"
        "dt { float: left; width: 7em; font-weight: bold; }\ndd { margin-left: 8em; }\n"
        "footer { border-top: 1px solid #bbb; margin-top: 2em; color: #666; }\n"
    )


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    manuscript("salt_widows_accepted.docx", "Accepted 19 January 2026", REFERENCES, BODY)
    manuscript("salt_widows_FINAL.docx", "Submitted 2 June 2025", REFERENCES[:9], BODY[:-2])
    catalogue()
    (FOLDER / "author_export.bib").write_text(
        "% Exported 14 August 2021\n"
        "@book{ashgrove, author={Ashgrove, Petra}, title={The White Harvest}, year={1998}}\n"
        "@book{brannock, author={Brannock, Ivo}, title={Credit without Banks}, year={1987}}\n"
        "@article{castellane, author={Castellane, Mirren}, title={" + WIDOWS + "}, year={2018}}\n"
        "@book{dunmarrow, author={Dunmarrow, Hugh}, title={Excise and Shore}, year={1994}}\n"
        "@article{jessamine, author={Jessamine, Oren}, title={Sureties}, year={2014}}\n"
    )


if __name__ == "__main__":
    main()
