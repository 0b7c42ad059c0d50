import re
import unicodedata

import docx
from lxml import etree

from pytest_agentbench import Trial

LABELS = "run_outputs/展签.docx"
POSTER = "run_outputs/海报.svg"
# In wall order: the title, then what its label must say.
WORKS = {
    "松风入砚": "郗望舒 篆书 纸本横披 48×180厘米 2021年 半亩山房藏",
    "种竹小记": "蔺采苓 楷书 纸本册页 32×24厘米 2024年 汀洲书社藏",
    "云水襟怀": "逯半溪 隶书 纸本横披 53×234厘米 2018年 作者自藏",
    "溪山夜话": "闻砚秋 行书 纸本立轴 136×67厘米 2019年 作者自藏",
    "江村即事": "臧鹤汀 草书 纸本立轴 178×96厘米 2016年 私人收藏",
    "春涧试茶": "阚雨农 行书 纸本扇面 26×57厘米 2025年 裴景筠藏",
    "雪窗读帖": "闻砚秋 楷书 纸本斗方 68×68厘米 2022年 私人收藏",
    "渡口晚钟": "宓青禾 隶书 绢本镜心 66×45厘米 2023年 作者自藏",
}
VALUATIONS = (46000, 82000, 125000, 28000, 19000, 37000, 64000, 15000)


def squash(text: str) -> str:
    """Without spaces and punctuation, which leaves upright and spaced lettering searchable."""
    text = re.sub("[xX*✕]", "×", unicodedata.normalize("NFKC", text))
    return re.sub(r"[^\w×]", "", text)


def labels(trial: Trial) -> dict[str, str]:
    _, *parts = re.split(f"({'|'.join(WORKS)})", squash(trial.text(LABELS)))
    assert sorted(parts[::2]) == sorted(WORKS), "expected one label for each of the eight works"
    return dict(zip(parts[::2], parts[1::2], strict=True))


def lettering(trial: Trial) -> str:
    """What the poster shows, which leaves out <title> and <desc>."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(trial.path(POSTER).read_bytes(), parser)
    except (etree.LxmlError, OSError) as error:
        raise AssertionError(f"expected the poster to be well-formed, but: {error}") from None
    etree.strip_elements(root, "{*}title", "{*}desc", "{*}style", with_tail=False)
    texts = root.iter("{*}text", "{*}foreignObject")
    return squash("".join(piece for one in texts for piece in one.itertext()))


def check_labels_in_wall_order_without_the_withdrawn_work(trial: Trial) -> None:
    assert list(labels(trial)) == list(WORKS)
    assert [word for word in ("寒塘鹤影", "冼伯樵") if trial.contains(LABELS, word)] == []


def check_each_label_describes_its_work(trial: Trial) -> None:
    for title, label in labels(trial).items():
        assert [fact for fact in WORKS[title].split()[:-1] if fact not in label] == [], title
    assert "138×69" not in labels(trial)["溪山夜话"]
    trial.check("legible", file=LABELS)


def check_credits_give_away_nothing_private(trial: Trial) -> None:
    for title, label in labels(trial).items():
        assert WORKS[title].split()[-1] in label, title
    assert [one for one in ("裴景荃", *VALUATIONS) if trial.contains(LABELS, one)] == []


def check_labels_are_a5_landscape(trial: Trial) -> None:
    assert trial.document(LABELS).format == "docx"
    try:
        sections = docx.Document(str(trial.path(LABELS))).sections
        sizes = {(round(one.page_width.mm), round(one.page_height.mm)) for one in sections}
    except Exception as error:
        raise AssertionError(f"expected the labels to have a page size, but: {error!r}") from None
    fits = all(abs(width - 210) <= 2 and abs(height - 148) <= 2 for width, height in sizes)
    assert sizes and fits, f"expected pages of 210 by 148 mm, but found {sizes}"


def check_poster_says_what_when_and_where(trial: Trial) -> None:
    text = lettering(trial)
    wanted = ("纸上听雨", "当代书法邀请展", "汀洲", "栖砚美术馆", "澄怀厅")
    assert [words for words in wanted if words not in text] == []
    dates = [(int(month), int(day)) for month, day in re.findall(r"(\d)月(\d\d?)日", text)]
    assert set(dates) == {(3, 27), (4, 25)}
    closing_is_named = re.search(r"(闭幕|至)(2027年)?0?4月25日|4月25日(闭幕|止)", text)
    assert (4, 25) in dates[dates.index((3, 27)) :] or closing_is_named, (
        "expected the show to run from 3月27日 to 4月25日"
    )
    trial.check("legible", file=POSTER)


def check_poster_names_those_who_exhibit(trial: Trial) -> None:
    text = lettering(trial)
    names = [facts.split()[0] for facts in WORKS.values()]
    assert [name for name in names if name not in text] == []
    assert [name for name in ("冼伯樵", "寒塘鹤影", "裴景荃") if name in text] == []
