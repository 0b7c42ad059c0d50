"""Writes the pupils' transcriptions, the county's edition and the half-made slides."""

from datetime import datetime
from pathlib import Path

from docx import Document
from docx.oxml.ns import qn
from docx.shared import Pt as WordPt
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import PP_ALIGN
from pptx.util import Inches, Pt
from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

SEED = Path(__file__).parent / "workspace_seed"
PASSAGES = [
    "洪武二十四年，知县陆惟清率民垒土截溪，始筑鹭鸣堰，灌田八百亩。",
    "成化八年夏，大水，堰决。县丞麦守谦发仓粟募工，三月而复。",
    "嘉靖三十一年，知县沈廷璧以堰屡坏，易土以石，灌田五千亩。",
    "万历丙午，上下二乡争水。主簿岑可久立碑堰首，定上乡四日、下乡六日。",
    "崇祯五年，教谕蒲应麟重修学宫，植桂二株于庭。",
    "康熙壬寅，知县祁允中于堰东增置二闸，令曰：旱岁不得私启。",
    "乾隆二十三年，邑人孀妇卓秀贞捐田四十亩，以其租为堰之岁修。",
    "道光己酉，溪涨沙淤，堰几废。贡生闵学澜集众浚之，水复通。",
]
TYPING_SLIPS = {
    "成化八年": "成化十八年",
    "沈廷璧": "沈廷壁",
    "五千亩": "三千亩",
    "不得私启": "得私启",
    "己酉": "已酉",
}
MISPRINT = {"乾隆二十三年": "乾隆十三年"}
OFFICIALS = [
    ("姓名", "职任", "到任", "去任"),
    ("陆惟清", "知县", "洪武二十二年", "洪武二十七年"),
    ("麦守谦", "县丞", "成化六年", "成化十一年"),
    ("沈廷璧", "知县", "嘉靖二十九年", "嘉靖三十三年"),
    ("岑可久", "主簿", "万历三十二年", "万历三十七年"),
    ("蒲应麟", "教谕", "崇祯三年", "崇祯八年"),
    ("祁允恭", "知县", "顺治十七年", "康熙三年"),
    ("祁允中", "知县", "康熙五十八年", "雍正二年"),
]
ERAS = {
    "洪武": (1368, "戊申"),
    "成化": (1465, "乙酉"),
    "嘉靖": (1522, "壬午"),
    "万历": (1573, "癸酉"),
    "崇祯": (1628, "戊辰"),
    "顺治": (1644, "甲申"),
    "康熙": (1662, "壬寅"),
    "雍正": (1723, "癸卯"),
    "乾隆": (1736, "丙辰"),
    "道光": (1821, "辛巳"),
}
SLIDES = [
    ("一座堰的四百多年", ["从《栖沅县志》看家乡的鹭鸣堰", "八年级乡土史 · 第六课"]),
    (
        "学习目标",
        ["读懂县志里的几条短记载", "会把年号纪年换算成公元纪年", "说出修堰、管堰靠的是哪些人"],
    ),
    ("大事年表", ["（待补：时间轴）"]),
    ("算一算", ["从始筑土堰到改砌石堰，相隔多少年？", "从立碑分水到增置水闸，相隔多少年？"]),
    (
        "课后寻访",
        ["问问家里的老人：从前天旱时，村里怎样分水？", "把听到的记下来，写明讲述人和日期。"],
    ),
]


def altered(passages: list[str], changes: dict[str, str]) -> list[str]:
    for old, new in changes.items():
        passages = [passage.replace(old, new) for passage in passages]
    return passages


def transcription(name: str, note: str, passages: list[str]) -> None:
    paper = Document()
    for style, size in (("Normal", 13), ("Title", 22)):
        paper.styles[style].font.name, paper.styles[style].font.size = "楷体", WordPt(size)
        paper.styles[style].element.rPr.rFonts.set(qn("w:eastAsia"), "楷体")
    paper.add_heading("《栖沅县志》摘录", 0)
    paper.add_paragraph(note, "Subtitle")
    for passage in passages:
        paper.add_paragraph(passage).paragraph_format.first_line_indent = WordPt(26)
    about = paper.core_properties
    about.author = about.comments = ""
    about.created = about.modified = datetime(2026, 3, 20)
    paper.save(str(SEED / "史料" / name))


def edition() -> None:
    font = "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc"
    pdfmetrics.registerFont(TTFont("Hei", font, subfontIndex=0))
    body = ParagraphStyle(
        "body",
        fontName="Hei",
        fontSize=11,
        leading=20,
        firstLineIndent=22,
        spaceAfter=5,
        wordWrap="CJK",
    )
    head = ParagraphStyle(
        "head", fontName="Hei", fontSize=14, leading=22, alignment=1, spaceAfter=12
    )
    look = [
        ("FONT", (0, 0), (-1, -1), "Hei", 10, 16),
        ("LINEABOVE", (0, 0), (-1, 1), 0.6, "black"),
        ("LINEBELOW", (0, -1), (-1, -1), 0.6, "black"),
    ]

    def margins(canvas: Canvas, _: SimpleDocTemplate) -> None:
        canvas.setFont("Hei", 8)
        canvas.drawString(50, A5[1] - 34, "光绪《栖沅县志》点校本（节印）  栖沅县志办公室  2016年")
        canvas.line(50, A5[1] - 39, A5[0] - 50, A5[1] - 39)
        canvas.drawCentredString(A5[0] / 2, 28, f"— {canvas.getPageNumber()} —")

    eras = [
        ("年号", "元年干支", "元年公元"),
        *((era, one[1], str(one[0])) for era, one in ERAS.items()),
    ]
    story = [
        Paragraph("卷三  建置纪事", head),
        *(Paragraph(passage, body) for passage in altered(PASSAGES, MISPRINT)),
        PageBreak(),
        Paragraph("卷六  职官表（节录）", head),
        Table(OFFICIALS, [65, 55, 95, 95], style=look),
        PageBreak(),
        Paragraph("附录  本书所见年号", head),
        Table(eras, [100] * 3, style=look),
        PageBreak(),
        Paragraph("勘误（2018年重印时补入）", head),
        Paragraph(
            "承读者指出，复核光绪原刻本，本书有排印错误二处。正文未及改版，请以此页为准。", body
        ),
        Paragraph("一、卷三捐田条，“乾隆十三年”当作“乾隆二十三年”。", body),
        Paragraph("二、卷九物产，“冬笋”当作“冬葵”。", body),
    ]
    SimpleDocTemplate(
        str(SEED / "史料" / "栖沅县志_点校本.pdf"),
        pagesize=A5,
        leftMargin=44,
        rightMargin=44,
        topMargin=56,
        title="栖沅县志",
        author="",
        invariant=True,
    ).build(story, onFirstPage=margins, onLaterPages=margins)


def slides() -> None:
    deck = Presentation()
    deck.slide_width, deck.slide_height = Inches(13.333), Inches(7.5)
    layout = deck.slide_layouts[1]
    for other in list(deck.slide_layouts):
        if other.name != layout.name:
            deck.slide_layouts.remove(other)
    deck.slide_master.background.fill.solid()
    deck.slide_master.background.fill.fore_color.rgb = RGBColor(0xF7, 0xF1, 0xE3)
    for number, (title, lines) in enumerate(SLIDES):
        slide = deck.slides.add_slide(layout)
        band = slide.shapes.add_shape(1, 0, 0, Inches(0.3 if number else 0.6), deck.slide_height)
        band.fill.solid()
        band.fill.fore_color.rgb = RGBColor(0x8C, 0x2F, 0x24)
        band.line.fill.background()
        band.shadow.inherit = False
        top = 0.35 if number else 2.1
        for shape, text, box, size, colour in (
            (slide.shapes.title, title, (top, 1), 36 if number else 54, "8C2F24"),
            (slide.placeholders[1], "\n".join(lines), (top + 1.4, 3.4), 28, "33302B"),
        ):
            shape.left, shape.top, shape.width, shape.height = map(
                Inches, (0.9, box[0], 11.6, box[1])
            )
            shape.text = text
            for paragraph in shape.text_frame.paragraphs:
                paragraph.alignment, paragraph.space_after = PP_ALIGN.LEFT, Pt(12)
                if number == 0:
                    look = paragraph._p.get_or_add_pPr()
                    look.attrib.update({"marL": "0", "indent": "0"})
                    look.append(look.makeelement(qn("a:buNone")))
                font = paragraph.runs[0].font
                font.size, font.color.rgb = Pt(size), RGBColor.from_string(colour)
    about = deck.core_properties
    about.author = about.last_modified_by = about.comments = ""
    about.title = SLIDES[0][0]
    about.created = about.modified = datetime(2026, 3, 22)
    deck.save(str(SEED / "课件" / "鹭鸣堰_待补.pptx"))


def main() -> None:
    for folder in ("史料", "课件"):
        (SEED / folder).mkdir(parents=True, exist_ok=True)
    transcription(
        "县志摘录_社团录入.docx",
        "历史社团录入，共八条，3月20日汇总，未校",
        altered(PASSAGES, TYPING_SLIPS),
    )
    edition()
    slides()
    (SEED / "史料" / "景区解说词.txt").write_text(
        "鹭鸣堰景区解说词（2009年稿，据民间传说整理，未核县志）\n\n"
        "各位游客，眼前就是鹭鸣堰。相传1368年，一群白鹭落在溪中，知县陆惟清便在那里筑起了堰。\n"
        "到了1662年，一位姓祁的知县又添了两座水闸，从此三千亩良田旱涝保收。请大家留意脚下，随我到对岸看分水碑。\n",
        "utf-8",
    )


if __name__ == "__main__":
    main()
