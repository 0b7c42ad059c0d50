"""Notes that have nothing to do with the task, in the format of the file they lie beside."""

from __future__ import annotations

import io
import json
import re
from random import Random

_ENGLISH = {
    "plant_care": "Water the fern on Mondays|Turn the fig towards the window|Repot the ivy in "
    "spring|Skip the cactus this month|Buy potting soil|Wipe the dust off the leaves",
    "weekend_errands": "Return the library books|Collect the coat from the cleaner|Get a spare key "
    "cut|Take the bottles to recycling|Pump up the bike tyres|Find a birthday card",
    "potluck_ideas": "Lentil salad travels well|Ask who has a large pot|Label anything with nuts|"
    "Bring spare forks|Bake the lemon cake the night before|Keep a shelf free in the fridge",
    "hiking_kit": "Rain jacket and a dry shirt|Two bottles of water|Plasters for blisters|Charge "
    "the head torch|Check the last bus back|Print the trail map",
}
_CHINESE = {
    "绿植养护": "周一给绿萝浇水|发财树转向窗户|开春给吊兰换盆|仙人掌本月不浇|买营养土|擦叶片",
    "周末待办": "去图书馆还书|取干洗的外套|配一把备用钥匙|整理旧纸箱|给自行车打气|挑生日贺卡",
    "聚餐想法": "凉菜提前一晚做好|问问谁有大锅|留意忌口|多带几双筷子|水果当天再买|腾出冰箱",
    "徒步装备": "雨衣和替换上衣|两瓶水|创可贴|头灯提前充电|查好末班车|下载离线地图",
}


def note(suffix: str, chinese: bool, rng: Random) -> tuple[str, str, bytes]:
    """A file's stem, suffix and content."""
    stem, items = rng.choice(list((_CHINESE if chinese else _ENGLISH).items()))
    title, points = stem.replace("_", " ").capitalize(), rng.sample(items.split("|"), 5)
    if suffix in (".docx", ".xlsx", ".pptx"):
        return stem, suffix, _office(suffix, title, points)
    if suffix == ".pdf" and not chinese:
        from pytest_agentbench.conditions.noise.pdf import page_of

        return stem, suffix, page_of([title, "", *points])
    if suffix == ".json":
        text = json.dumps({"title": title, "items": points}, indent=2, ensure_ascii=False)
    elif suffix == ".csv":
        text = "\n".join([title, *points])
    else:
        suffix = suffix if suffix == ".md" else ".txt"
        text = "\n- ".join([f"{title}\n", *points])
    return stem, suffix, f"{text}\n".encode()


def _office(suffix: str, title: str, points: list[str]) -> bytes:
    from pytest_agentbench.conditions.noise.office import pack, unpack

    buffer = io.BytesIO()
    if suffix == ".docx":
        from docx import Document

        document = Document()
        document.add_heading(title)
        for point in points:
            document.add_paragraph(point, "List Bullet")
        document.save(buffer)
    elif suffix == ".pptx":
        from pptx import Presentation

        deck = Presentation()
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "\n".join(points)
        deck.save(buffer)
    else:
        from openpyxl import Workbook

        book = Workbook()
        book.worksheets[0].column_dimensions["A"].width = 45
        for line in (title, *points):
            book.worksheets[0].append([line])
        book.save(buffer)
    members = unpack(buffer.getvalue())
    # The libraries write their own names and the present time here.
    properties = members["docProps/core.xml"]
    members["docProps/core.xml"] = re.sub(
        rb"<((?:dc|dcterms|cp):\w+)[^<>]*>[^<]*</\1>", b"", properties
    )
    return pack(members)
