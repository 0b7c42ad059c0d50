"""Write this task's workspace files. Needs python-docx. Firms and batches are invented."""

import csv
from pathlib import Path

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Pt

SEED = Path(__file__).parent / "workspace_seed"
# Name, specification, maker, batch, expiry, price, boxes in the store, boxes at the counter.
STOCK = [
    ("阿莫西林胶囊", "0.25g×24粒", "澄岭制药", "A240702", "2026-07-01", 8.60, 40, 13),
    ("阿莫西林胶囊", "0.25g×24粒", "澄岭制药", "A251108", "2027-11-07", 8.90, 260, 48),
    ("盐酸氨溴索口服溶液", "100ml", "禾川药业", "H250311", "2027-03-10", 14.20, 72, 19),
    ("盐酸氨溴索口服溶液", "100ml", "禾川药业", "H250318", "2027-03-17", 14.20, 96, 0),
    ("盐酸氨溴索口服溶液", "100ml", "禾川药业", "H250813", "2027-08-12", 14.50, 120, 22),
    ("盐酸氨溴索口服溶液", "100ml", "禾川药业", "H240619", "2026-06-18", 13.80, 0, 7),
    ("硝苯地平缓释片", "20mg×30片", "望溪药厂", "W240531", "2026-05-30", 11.35, 18, 6),
    ("硝苯地平缓释片", "20mg×30片", "望溪药厂", "W250922", "2027-09-21", 11.35, 310, 64),
    ("盐酸二甲双胍片", "0.5g×48片", "澄岭制药", "A241001", "2026-09-30", 6.75, 85, 27),
    ("盐酸二甲双胍片", "0.5g×48片", "澄岭制药", "A241002", "2026-10-01", 6.75, 140, 30),
    ("布洛芬混悬液", "100ml", "禾川药业", "H240701", "2026-06-30", 17.40, 12, 9),
    ("布洛芬混悬液", "100ml", "禾川药业", "H260114", "2028-01-13", 17.90, 88, 25),
    ("蒙脱石散", "3g×10袋", "青屿医药", "Q240816", "2026-08-15", 9.25, 0, 0),
    ("蒙脱石散", "3g×10袋", "青屿医药", "Q251203", "2027-12-02", 9.25, 150, 36),
    ("氯雷他定片", "10mg×12片", "望溪药厂", "W240827", "2026-08-26", 7.10, 0, 34),
    ("阿托伐他汀钙片", "20mg×14片", "青屿医药", "Q240612", "2026-06-11", 21.60, 15, 4),
    ("阿托伐他汀钙片", "20mg×14片", "青屿医药", "Q260209", "2028-02-08", 19.80, 220, 57),
    ("奥美拉唑肠溶胶囊", "20mg×14粒", "澄岭制药", "A250425", "2027-04-24", 5.45, 175, 41),
    ("复方甘草口服溶液", "100ml", "禾川药业", "H250312", "2027-03-11", 6.30, 60, 14),
]


def export(name, day, since_used):
    # The stock system writes GBK, as many in China do.
    with (SEED / "库存导出" / name).open("w", newline="", encoding="gbk") as file:
        writer = csv.writer(file)
        writer.writerow(["柳汀社区卫生服务中心 药品库存明细", f"导出日期：{day}"])
        writer.writerow(
            ["库位", "药品名称", "规格", "生产厂家", "批号", "有效期至", "进价", "数量"]
        )
        for index, place in enumerate(("药库", "门诊药房")):
            for number, (*facts, price, store, counter) in enumerate(STOCK):
                count = (store, counter)[index] + since_used * (number % 4 + 1)
                if count or not store + counter:
                    writer.writerow([place, *facts, f"{price:.2f}", count])


def letter(name, title, paragraphs, signature):
    document = Document()
    document.core_properties.author = signature[0]
    style = document.styles["Normal"]
    style.font.size = Pt(12)
    style.element.get_or_add_rPr().get_or_add_rFonts().set(qn("w:eastAsia"), "宋体")
    heading = document.add_paragraph()
    heading.alignment = WD_ALIGN_PARAGRAPH.CENTER
    run = heading.add_run(title)
    run.bold, run.font.size = True, Pt(16)
    for text in paragraphs:
        document.add_paragraph(text)
    document.add_paragraph("\n".join(signature)).alignment = WD_ALIGN_PARAGRAPH.RIGHT
    document.save(SEED / name)


if __name__ == "__main__":
    for folder in ("库存导出", "来函"):
        (SEED / folder).mkdir(parents=True, exist_ok=True)
    export("库存明细.csv", "2026-05-29", 3)
    export("库存明细(1).csv", "2026-06-30", 0)
    letter(
        "药品效期与召回管理规定.docx",
        "药品效期与召回管理规定",
        [
            "第一条　药库和门诊药房每月最后一天按批号清点。库存为零的批号不列入下架清单。",
            "第二条　厂家通知召回的批号一律按“召回”处理，已过期的也一样，不计入报损。",
            "第三条　有效期至清点当日或更早的，按“报损”处理。",
            "第四条　有效期在清点日之后、其后第三个月的月末（含当日）之前的，按“退换”处理。"
            "例如1月31日清点，有效期至2月1日到4月30日的药品应当退换。",
            "第五条　其余药品继续使用，近效期的先发。",
            "第六条　各科室应立即停用召回药品，单独存放，并比厂家上门取货日提前两天交回药库"
            "（按自然日计）。",
        ],
        ("柳汀社区卫生服务中心药剂科", "2025年12月8日"),
    )
    letter(
        "来函/禾川药业召回函.docx",
        "关于召回部分批次盐酸氨溴索口服溶液的函",
        [
            "各使用单位：",
            "我公司在留样检查中发现，部分盐酸氨溴索口服溶液（100ml）瓶盖密封不严，现决定主动召回。",
            "召回批号：H250311、H250813。",
            "我公司将于7月10日上门取货，按进价全额退款。给贵单位带来不便，深表歉意。",
        ],
        ("禾川药业质量部", "2026年6月22日"),
    )
    letter(
        "来函/禾川药业来函_0626.docx",
        "关于更正召回批号及取货日期的函",
        [
            "各使用单位：",
            "我公司6月22日函中的H250813系笔误，该批次检验合格，可继续使用。"
            "经复查，盐酸氨溴索口服溶液（100ml）另有一批使用了同种瓶盖，一并召回。现更正如下，原函作废。",
            "召回批号：H250311、H250318、H240619。",
            "我公司将于7月8日上门取货，按进价全额退款。其他品种不受影响。",
        ],
        ("禾川药业质量部", "2026年6月26日"),
    )
