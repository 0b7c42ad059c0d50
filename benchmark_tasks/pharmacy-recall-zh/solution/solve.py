"""Sort the stock by the pharmacy's rules. The options make the mistakes in wrong/."""

import argparse
import csv
import re
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from docx import Document

TODAY, EXCHANGE_UNTIL = "2026-06-30", "2026-09-30"

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--exported", default=TODAY)
parser.add_argument("--first-letter", action="store_true")
options = parser.parse_args()


def signed(text):
    return date(*map(int, re.findall(r"(\d{4})年(\d+)月(\d+)日", text)[-1]))


letters = [
    "\n".join(one.text for one in Document(f"来函/{name}.docx").paragraphs)
    for name in ("禾川药业召回函", "禾川药业来函_0626")
]
letter = (min if options.first_letter else max)(letters, key=signed)
recalled = re.search("召回批号：(.+)。", letter)[1].split("、")
pickup = date(2026, *map(int, re.search(r"(\d+)月(\d+)日上门", letter).groups()))
deadline = pickup - timedelta(days=2)

exports = [Path(f"库存导出/库存明细{n}.csv").read_text("gbk").splitlines() for n in ("", "(1)")]
export = next(lines for lines in exports if options.exported in lines[0])
batches, counts = {}, Counter()
for row in csv.DictReader(export[1:]):
    batches[row["批号"]] = row
    counts[row["批号"]] += int(row["数量"])


def action(row):
    if row["批号"] in recalled:
        return "召回"
    if row["有效期至"] <= TODAY:
        return "报损"
    return "退换" if row["有效期至"] <= EXCHANGE_UNTIL else None


rows = [
    (batch, row["药品名称"], action(row), counts[batch], counts[batch] * Decimal(row["进价"]))
    for batch, row in batches.items()
    if counts[batch] and action(row)
]
rows.sort(key=lambda row: (row[2], row[0]))
with (options.outputs / "下架清单.csv").open("w", newline="", encoding="utf-8-sig") as file:
    csv.writer(file).writerows([("批号", "药品名称", "处理方式", "数量", "金额"), *rows])

drug = batches[recalled[0]]
written_off = sum(row[4] for row in rows if row[2] == "报损")
listing = "\n".join(f"- **{batch}**" for batch in recalled)
notice = f"""# 关于召回{drug["药品名称"]}的通知

各科室：

{drug["生产厂家"]}生产的{drug["药品名称"]}（{drug["规格"]}）因瓶盖密封不严，厂家召回以下批号：

{listing}

请立即停用上述批号，单独存放，并于**{deadline.month}月{deadline.day}日**前交回药库。其他批号不在召回之列。

另：本月过期药品报损总金额为 {written_off} 元。

药剂科

2026年6月30日
"""
(options.outputs / "科室通知.md").write_text(notice, "utf-8")
