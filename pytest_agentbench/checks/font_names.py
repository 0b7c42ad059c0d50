"""Fonts that go by two names, and the characters that each kind of font sets."""

from __future__ import annotations

import unicodedata

_ENGLISH = {
    "宋体": "simsun",
    "新宋体": "nsimsun",
    "黑体": "simhei",
    "楷体": "kaiti",
    "仿宋": "fangsong",
    "楷体_gb2312": "kaiti_gb2312",
    "仿宋_gb2312": "fangsong_gb2312",
    "微软雅黑": "microsoftyahei",
    "微软雅黑light": "microsoftyaheilight",
    "等线": "dengxian",
    "等线light": "dengxianlight",
    "隶书": "lisu",
    "幼圆": "youyuan",
    "华文宋体": "stsong",
    "华文中宋": "stzhongsong",
    "华文仿宋": "stfangsong",
    "华文楷体": "stkaiti",
    "华文细黑": "stxihei",
    "华文行楷": "stxingkai",
    "方正小标宋简体": "fzxiaobiaosong-b05s",
    "苹方-简": "pingfangsc",
    "思源黑体": "sourcehansanssc",
    "思源宋体": "sourcehanserifsc",
    "微軟正黑體": "microsoftjhenghei",
    "新細明體": "pmingliu",
    "標楷體": "dfkai-sb",
    "ms明朝": "msmincho",
    "msゴシック": "msgothic",
    "メイリオ": "meiryo",
    "맑은고딕": "malgungothic",
}


def font_key(name: str) -> str:
    """The same for each spelling of one font."""
    key = "".join(unicodedata.normalize("NFKC", name).casefold().split())
    return _ENGLISH.get(key, key)


def is_east_asian_font(name: str) -> bool:
    key = font_key(name)
    return key in _ENGLISH.values() or "cjk" in key or any(map(is_east_asian, key))


def is_east_asian(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F", "H") and (
        unicodedata.category(character) != "So"
    )
