"""HTML: the text that a visitor sees. Scripts are not run."""

from __future__ import annotations

import re
from pathlib import Path

from lxml import etree

from pytest_agentbench.artifacts.reader import Document, parsing
from pytest_agentbench.artifacts.text import raised
from pytest_agentbench.artifacts.text.encoding import decode
from pytest_agentbench.artifacts.text.markup import (
    Element,
    TextAround,
    flatten,
    name_of,
    with_source,
)

_UNSEEN = {"", "script", "style", "template", "metadata", "datalist"}
_INLINE = re.compile(
    "a|abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|nobr|q|ruby|s|samp|small"
    "|span|strike|strong|sub|sup|time|tspan|tt|u|var|wbr"
)
_HIDDEN = re.compile(r"(?<![\w-])display\s*:\s*none", re.I)
_RAW_TEXT = re.compile(r"<!--.*?(-->|\Z)|<(script|style)[\s>].*?(</\2|\Z)", re.I | re.S)


def read(path: Path) -> Document:
    source = decode(path.read_bytes())
    text = visible_text(source)
    # Style sheets often set neighbouring spans apart, as in <span>Q1</span><span>40</span>.
    apart = visible_text(re.sub(r"(</(?:span|a)>)(?=<(?:span|a)[\s>])", r"\1 ", source))
    return Document("html", text, with_source(text, source), (apart,), defect=_defect(source))


def visible_text(source: str) -> str:
    # Browsers show what follows a closing </body> or </html>, which the parser would drop.
    source = re.sub(r"</(?:body|html)\s*>", "", source, flags=re.I)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    with parsing("HTML file"):
        root = etree.fromstring(source.encode(errors="replace"), parser) if source.strip() else None
    if root is None:
        return ""
    # A script can reveal what starts out hidden, such as the other tabs of a page.
    if root.xpath("//script | //@*[starts-with(name(), 'on')]"):
        return flatten(root, render_html)
    return flatten(root, lambda one: None if is_hidden(one) else render_html(one))


def is_hidden(element: Element) -> bool:
    return "hidden" in element.attrib or bool(_HIDDEN.search(element.get("style") or ""))


def render_html(element: Element) -> TextAround:
    name = name_of(element)
    if name in _UNSEEN:
        return None
    if name == "img":
        return f" {element.get('alt', '')} ", ""
    if name == "input":
        unseen = element.get("type", "").lower() in ("hidden", "password", "checkbox", "radio")
        return (
            None if unseen else (f" {element.get('value') or element.get('placeholder', '')} ", "")
        )
    if name in ("sup", "sub"):
        return raised.WAYS[name], raised.END
    if name in ("td", "th"):
        return "", "\t"
    return ("", "") if _INLINE.fullmatch(name) else ("\n", "\n")


def _defect(source: str) -> str | None:
    """Browsers forgive nearly everything, so only what is no page at all, or half of one."""
    if not re.search(r"<[A-Za-z][\w-]*[\s/>]", source):
        return "it is not valid HTML (it holds no tag)"
    left_open = any("" in (one[1], one[3]) for one in _RAW_TEXT.finditer(source))
    if left_open or re.match(r"</?[A-Za-z][^>]*\Z", source[source.rfind("<") :]):
        return "it is not valid HTML (it is cut off inside a tag, a script or a comment)"
    return None
