"""Makes the labels and the poster from the register, the rules and the conversation."""

import argparse
import json
import re
from pathlib import Path
from typing import Any

from docx import Document
from docx.oxml.ns import qn
from docx.shared import Mm, Pt
from openpyxl import load_workbook

Work = dict[str, Any]
POINTS = {
    "一号": 26,
    "小一": 24,
    "二号": 22,
    "小二": 18,
    "三号": 16,
    "四号": 14,
    "小四": 12,
    "五号": 10.5,
}


def on_show(book: Any, keep_withdrawn: bool) -> list[Work]:
    head, *rows = book["初始登记"].iter_rows(min_row=2, values_only=True)
    works = {row[0]: dict(zip(head, row, strict=True)) for row in rows}
    for _, number, event, note in sorted(book["变更记录"].iter_rows(min_row=3, values_only=True)):
        if event in ("撤展", "恢复参展"):
            works[number]["撤展"] = event == "撤展" and not keep_withdrawn
        elif event == "尺寸更正":
            works[number]["纵（厘米）"], works[number]["横（厘米）"] = re.findall(r"\d+", note)
    shown = [work for work in works.values() if not work.get("撤展")]
    return sorted(shown, key=lambda work: work["展位号"])


def labels(works: list[Work], fonts: list[list[str]], unnamed: str, path: Path) -> None:
    document = Document()
    page = document.sections[0]
    page.orientation, page.page_width, page.page_height = 1, Mm(210), Mm(148)
    page.left_margin, page.top_margin = Mm(28), Mm(42)
    styles = []
    for name, (font, size), after in zip(
        ("名称", "作者", "说明", "收藏"), fonts, (14, 26, 6, 0), strict=True
    ):
        style = document.styles.add_style(f"展签{name}", 1)
        style.font.name, style.font.size = font, Pt(POINTS[size])
        style.element.rPr.rFonts.set(qn("w:eastAsia"), font)
        style.paragraph_format.space_after = Pt(after)
        styles.append(style)
    styles[0].paragraph_format.page_break_before = True
    for work in works:
        lender = work["出借方"]
        credit = {work["作者"]: "作者自藏", unnamed: "私人收藏"}.get(lender, f"{lender}藏")
        size = f"{work['纵（厘米）']}×{work['横（厘米）']}厘米"
        facts = "　".join((work["书体"], work["材质形制"], size, f"{work['创作年份']}年"))
        for line, style in zip(
            (work["作品名称"], work["作者"], facts, credit), styles, strict=True
        ):
            document.add_paragraph(line, style)
    document.save(str(path))


def text(x: int, y: int, size: int, words: str, fill: str = "#23201c") -> str:
    return f'<text x="{x}" y="{y}" font-size="{size}" fill="{fill}">{words}</text>'


def poster(show: dict[str, str], names: list[str]) -> str:
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="1800"',
        ' viewBox="0 0 1200 1800" font-family="KaiTi, STKaiti, serif">',
        '<rect width="1200" height="1800" fill="#f3eee2"/>',
        '<path d="M0 1130Q150 860 300 1020T620 1060T1200 1200V1260H0z" opacity=".1"/>',
        '<path d="M0 1220Q220 1060 420 1160T1200 1240V1260H0z" opacity=".2"/>',
    ]
    for drop in range(24):
        x, y = 110 + drop * 23, 130 + drop * 211 % 620
        parts.append(f'<path d="M{x} {y}l-10 {90 + drop % 4 * 30}" stroke="#b9b3a5"/>')
    parts += [text(860, 330 + 240 * n, 220, one) for n, one in enumerate(show["展览名称"])]
    parts += [text(740, 200 + 68 * n, 54, one, "#a8221b") for n, one in enumerate(show["副标题"])]
    parts += [
        text(110, 1360, 30, "参展书家", "#a8221b"),
        text(110, 1425, 36, "　".join(names)),
        text(110, 1570, 60, f"{show['开幕']}—{show['闭幕'][5:]}"),
        text(110, 1660, 46, f"{show['馆名']}　{show['展厅']}"),
        text(110, 1722, 30, show["参观"]),
        "</svg>\n",
    ]
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--rules", default="定稿")
    parser.add_argument("--skip-chat", action="store_true")
    parser.add_argument("--keep-withdrawn", action="store_true")
    args = parser.parse_args()

    book = load_workbook("借展登记表.xlsx")
    works = on_show(book, args.keep_withdrawn)
    show = dict(book["展览信息"].iter_rows(min_row=3, values_only=True))
    table = Document(f"馆内规范/展签制作规范（{args.rules}）.docx").tables[0]
    fonts = [[cell.text for cell in row.cells[2:]] for row in table.rows[1:]]
    unnamed = ""
    if not args.skip_chat:
        messages = json.loads(Path("session_chat_history.json").read_text("utf-8"))
        said = "".join(one["content"] for one in messages if one["role"] == "user")
        fonts[0][1] = re.findall(f"作品名称[^。]*?({'|'.join(POINTS)})", said)[-1]
        show["开幕"] = show["开幕"][:5] + re.findall(r"开幕[^。]*?(\d+月\d+日)", said)[-1]
        unnamed = re.findall(r"(\w{3})先生[^。]*不想露名字", said)[-1]

    labels(works, fonts, unnamed, args.outputs / "展签.docx")
    names = list(dict.fromkeys(work["作者"] for work in works))
    (args.outputs / "海报.svg").write_text(poster(show, names), "utf-8")


if __name__ == "__main__":
    main()
