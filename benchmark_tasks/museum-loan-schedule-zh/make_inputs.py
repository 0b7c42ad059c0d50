"""Writes workspace_seed/. Everything in it is invented and model-written."""

import csv
import io
import random
import re
import shutil
from datetime import date, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from docx import Document
from docx.shared import Inches
from openpyxl import Workbook
from openpyxl.comments import Comment
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Flowable, Paragraph, SimpleDocTemplate, Spacer, Table

SEED = Path(__file__).parent / "workspace_seed"
R = random.Random(309)
FONT = ImageFont.truetype("wqy-microhei.ttc", 27)
pdfmetrics.registerFont(TTFont("Hei", FONT.path, subfontIndex=0))
LENDERS = {
    "青": "青崖博物院",
    "鹤": "鹤汀美术馆",
    "松": "松籁文库",
    "听": "听雨楼",
    "栖": "栖梧博物馆",
}
# Lender, name, material and value in ten thousands of the agreement's currency.
CATALOGUE = """
青 秋江待渡图轴 纸本 420;青 雪栈行旅图轴 绢本 680;青 松溪高隐图卷 绢本 365
青 行书山居诗卷 纸本 210;鹤 烟岚晚钟图轴 纸本 188;鹤 竹窗读易图轴 纸本 146
松 潇湘夜雨图卷 纸本 9800;栖 缂丝仙山楼阁屏心 丝织 132;听 卧游山水册 纸本 14.5
青 寒林归鸦图轴 纸本 255;青 春山访友图轴 纸本 310;青 溪桥策杖图轴 绢本 495
青 云壑飞泉图卷 纸本 275;青 草书溪上吟卷 纸本 164;鹤 平湖秋月图轴 纸本 122
鹤 蕉阴试茗图轴 纸本 98;松 远浦归帆图卷 纸本 7350;栖 刺绣桃源图屏心 丝织 86
鹤 梧下抚琴图轴 纸本 113;青 疏林远岫图轴 纸本 192;青 青花山水纹笔筒 瓷 76
青 青釉山形笔架 瓷 58;青 白玉观瀑图山子 玉 540;青 端石云纹砚 石 47
青 竹雕赤壁图笔筒 竹 93;青 铜博山炉 铜 126;青 粉彩山水纹方瓶 瓷 240
鹤 灵璧石供 石 64;鹤 剔红携琴访友图盒 漆 105;鹤 青花山水纹水丞 瓷 28
鹤 黄杨木雕山形镇纸 木 19;鹤 青花山水纹笔筒 瓷 52;松 青瓷砚屏 瓷 2640
松 螺钿楼阁图砚箱 漆 4180;松 铜山形水滴 铜 760;听 青花山水纹印盒 瓷 17.5
听 寿山石薄意章 石 36;听 紫檀嵌云石插屏 木 43;栖 歙石眉纹砚 石 31
栖 墨彩山水纹瓷板 瓷 57;栖 青玉山形笔架 玉 69;栖 英石研山 石 24
栖 竹雕松溪图臂搁 竹 18;栖 白釉刻山水纹笔洗 瓷 39
"""
OBJECTS = {}
for at, entry in enumerate(CATALOGUE.strip().replace("\n", ";").split(";"), 1):
    lender, name, material, value = entry.split()
    number = f"{lender}{R.randint(1000, 9999)}"
    OBJECTS[f"Z{at:02}"] = (LENDERS[lender], number, name, material, float(value))
SHOWN = [f"Z{n:02}" for n in range(1, 11)]
SPARE = [f"Z{n}" for n in range(11, 21)]


def place(name):
    (SEED / name).parent.mkdir(parents=True, exist_ok=True)
    return SEED / name


def blocks(text):
    """Paragraphs, and tables where the lines have bars."""
    for one in text.strip().split("\n\n"):
        lines = one.splitlines()
        yield [line.split("|") for line in lines] if "|" in one else "".join(lines)


class Ink(Flowable):
    """A note in pen, drawn as paths, as a tablet leaves it on a PDF."""

    def __init__(self, text):
        super().__init__()
        self.mask = Image.new("1", (1300, 60))
        draw, left, hand = ImageDraw.Draw(self.mask), 0, random.Random(text)
        pen = ImageFont.truetype(FONT.path, 38)
        for letter in text:
            draw.text((left, hand.randint(3, 8)), letter, 1, pen)
            left += pen.getlength(letter)
        self.width, self.height = 430, 24

    def draw(self):
        self.canv.setFillColorRGB(0.1, 0.15, 0.6)
        self.canv.rotate(0.6)
        self.canv.scale(1 / 3, 1 / 3)
        path, pixels = self.canv.beginPath(), self.mask.convert("L").tobytes()
        for run in re.finditer(rb"[^\0]+", pixels):
            top, left = divmod(run.start(), self.mask.width)
            path.rect(left, 60 - top, len(run[0]), 1)
        self.canv.drawPath(path, stroke=0, fill=1)


def pdf(name, text):
    story = []
    for at, one in enumerate(blocks(text)):
        if isinstance(one, list):
            style = [("GRID", (0, 0), (-1, -1), 0.4, "grey"), ("FONT", (0, 0), (-1, -1), "Hei", 9)]
            story.append(Table(one, style=style))
        elif one.startswith("PEN "):
            story.append(Ink(one[4:]))
        else:
            look = {"fontSize": 10.5 if at else 15, "leading": 18, "wordWrap": "CJK"}
            story.append(Paragraph(one, ParagraphStyle("", fontName="Hei", **look)))
        story.append(Spacer(1, 7))
    SimpleDocTemplate(str(place(name)), invariant=1).build(story)


def word(name, text):
    document = Document()
    for at, one in enumerate(blocks(text)):
        if isinstance(one, list):
            grid = document.add_table(0, len(one[0]), "Table Grid")
            for row in one:
                for cell, value in zip(grid.add_row().cells, row, strict=True):
                    cell.text = value
        elif one.startswith("STRUCK "):
            document.add_paragraph().add_run(one[7:]).font.strike = True
        elif one.startswith("PEN "):
            note, file = Ink(one[4:]).mask.convert("L"), io.BytesIO()
            ImageOps.colorize(note, "white", "#1a2699").save(file, "PNG")
            document.add_picture(file, Inches(5.8))
        else:
            document.add_paragraph(one, None if at else "Heading 1")
    document.save(place(name))


def table(name, rows, encoding="utf-8-sig"):
    with place(name).open("w", newline="", encoding=encoding) as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def sheet(name, rows, comments=()):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell, text in comments:
        book.active[cell].comment = Comment(text, "典藏部")
    for letter in "ABCDEFG":
        book.active.column_dimensions[letter].width = 20
    book.save(place(name))


COMMON = """
一、借用目的。甲方将附件所列藏品借予乙方，用于“案头山水”巡展，依次在栖梧博物馆、澜州博物馆、云岫
美术馆展出。乙方不得转借或移作他用。

二、借期。自2026年9月1日至{end}。借期不能覆盖某一站全部展期的藏品，不得运往该站。

三、点交。每站开箱、装箱均须逐件检视。状况分甲（稳定）、乙（有旧伤或轻微变化，可展）、丙（不宜运
输）三级。评为丙级的藏品退出其后各站，由乙方另行专车送还；经甲方人员复检并签字改评的除外。

四、环境。温度18至22摄氏度，相对湿度50%至60%，日波动不超过5个百分点。光源须滤除紫外线。展柜须上
锁并接入报警系统。

五、光照。{light}

六、保险。乙方按“钉到钉”投保一切险，备展品与上展品同样投保。{value}藏品受损后经双方确认贬值的，
其后按贬值后的价值投保。

七、包装运输。使用内衬无酸材料的专用木箱和恒温减震车辆，全程两人押运。木箱到馆后静置二十四小时方
可开启。

八、图像与署名。乙方可为图录和宣传使用藏品图像，并向甲方赠送图录十册。{credit}

九、变更。调整估值、借期、光照限额或提前撤回藏品，以甲方盖章（个人藏家为签名）的书面函件为准，其
他往来意见不改变本协议。

十、事故。发生损坏，乙方应保护现场并于二十四小时内通知甲方，未经同意不得修复。争议由双方协商解决。

附件：借展藏品
"""
LIGHT = {
    "青崖博物院": "巡展期间每件累计受光量，纸本不得超过72000勒克斯·小时，"
    "绢本不得超过48000勒克斯·小时。质地以附件为准。",
    "鹤汀美术馆": "书画自2026年1月1日至借期届满，"
    "每件累计受光量不得超过64500勒克斯·小时，不论在何处展出。",
    "松籁文库": "书画不设累计受光量限额，但每件在各站的陈列日数合计不得超过"
    '<strike color="#1a2699" width="1.2">160</strike>日。'
    "陈列日数自该站开幕日算至闭幕日或撤下之日，首尾均计，闭馆日照计。\n\n"
    "PEN 签署时改为150日。甲方 柏原澄　乙方 沈知微　2026.7.20",
    "听雨楼": "巡展期间书画每件累计受光量不得超过80000勒克斯·小时。",
}


def agreements():
    for lender, light in LIGHT.items():
        foreign, private = lender == "松籁文库", lender == "听雨楼"
        terms = COMMON.format(
            end="2027年3月31日" if lender == "鹤汀美术馆" else "2027年6月30日",
            light=light,
            value="保险价值为附件估值的110%。" if foreign else "保险价值即附件估值。",
            credit="除保险文件外，一律只署“听雨楼”或“私人收藏”，不得出现甲方姓名。"
            if private
            else "署名用甲方全称。",
        )
        rows = [f"藏品号|名称|质地|数量|估值（{'万日元' if foreign else '万元'}）"]
        for key, (owner, number, name, material, value) in OBJECTS.items():
            count = {"Z09": "1册（12开）", "Z36": "1对"}.get(key, "1件")
            if owner == lender:
                rows.append(f"{number}|{name}|{material}|{count}|{value:g}{'*' * (count != '1件')}")
        party = "闻人岱川（听雨楼）" if private else lender
        parts = [
            f"借展协议（{lender}）",
            f"甲方：{party}　乙方：栖梧博物馆",
            terms.strip(),
            "\n".join(rows),
        ]
        parts += ["* 为每开或每只的估值，按实际点交的数量计。"] * private
        text = "\n\n".join([*parts, "双方已于2026年7月20日签署。"])
        if lender in ("青崖博物院", "松籁文库"):
            pdf(f"协议/{lender[:2]}.pdf", text)
        else:
            word(f"协议/{lender[:2]}借展协议.docx", text)
    pdf(
        "保险/预约保单.pdf",
        """
恒垣财产保险股份有限公司　艺术品展览预约保险单

保单号：HY-ART-2026-0718　被保险人：栖梧博物馆及各出借方　项目：“案头山水”巡展

第一条　本保单承保已申报展品在包装、运输、存放和陈列期间因意外事故造成的损失及贬值。自然老化、固
有缺陷和战争所致的损失除外。

第二条　被保险人应逐站来函申报，写明保单号、该站保险起止日期、展品数量、各出借方（含被保险人自己）
的保险价值小计、保险价值总额及应缴保费。成对、成册的展品按一件（套）计。

第三条　单件（套）保险价值在人民币500万元以上（含本数）的，须在函中逐一列出名称和保险价值，否则
每件赔偿以300万元为限。

第四条　每站保险期间自为运往该站而开始包装之日起，至下一站开始包装的前一日止；末站至最后一件展品
交还出借方之日止。退出巡展的展品另单承保，不在该站申报。

第五条　以外币估值的，按上一站实际闭幕日的中间价折为人民币，逐件四舍五入到元；当日无牌价的，用此
前最近一日的牌价。首站用协议签署日的牌价。

第六条　每站保费按保险价值计收，不论期间长短：瓷器0.09%，其余0.05%，合计后四舍五入到元。

第七条　出险后应于四十八小时内通知本公司，并提供点交记录、照片和环境监测数据。

批单第1号（2026年11月16日）：自第二站起，玉器改按瓷器的费率计收。其余条件不变。
""",
    )


def scan(file, seal, text):
    lines = []
    for one in blocks(text):
        lines += [one[at : at + 36] for at in range(0, len(one), 36)] + [""]
    page = Image.new("RGB", (1160, 240 + 42 * len(lines)), (244, 242, 236))
    draw = ImageDraw.Draw(page)
    for at, line in enumerate(lines):
        draw.text((90, 70 + 42 * at), line, (35, 35, 35), FONT)
    top = 42 * len(lines)
    draw.ellipse((760, top, 960, top + 200), outline=(200, 40, 40), width=5)
    draw.text((792, top + 85), seal, (200, 40, 40), FONT)
    page = page.rotate(-0.6, Image.BICUBIC, fillcolor="silver").filter(
        ImageFilter.GaussianBlur(0.5)
    )
    page.save(file, "JPEG", quality=45)


def cite(key):
    return f"{OBJECTS[key][2]}（{OBJECTS[key][1]}）"


def letters():
    scan(
        place("来函/扫描件0208.jpg"),
        "鹤汀美术馆",
        f"""
鹤汀美术馆关于延长借期的复函

栖梧博物馆：

来函收悉。同意将我馆藏品的借期延至2027年6月30日，但{cite("Z16")}、{cite("Z31")}另有安排，不予延期。

另经重新评估，{cite("Z32")}的估值调整为61万元。其余条款不变。

鹤汀美术馆　2027年2月8日
""",
    )
    pdf(
        "来函/青崖 最新.pdf",
        f"""
青崖博物院关于调整借展事项的函

青博函〔2027〕3号

栖梧博物馆：我院基本陈列提前改陈，现就“案头山水”巡展第三站函告如下。

一、撤回{cite("Z22")}、{cite("Z23")}、{cite("Z24")}。

二、{cite("Z01")}估值调整为500万元，{cite("Z11")}估值调整为350万元。

三、绢本的累计受光量限额放宽至52000勒克斯·小时。

青崖博物院（已盖章）　2027年1月12日
""",
    )
    pdf(
        "来函/青崖.pdf",
        f"""
青崖博物院复函

青博函〔2027〕9号

栖梧博物馆：贵馆来函收悉。经院务会研究，我院3号函第一项所列玉器可继续参展；第二项中后一件的调整
不再执行；第三项仅适用于手卷，立轴仍按原协议。其余不变。

另，确认{cite("Z27")}因口沿磕伤贬值15%，与贵馆2月4日来函的意见一致。

青崖博物院（已盖章）　2027年2月9日
""",
    )


def lists():
    rows = [["展品号", "名称", "出借方", "藏品号", "质地", "估值（万元）", "前两站"]]
    for key, (lender, number, name, material, value) in OBJECTS.items():
        rough = round(value * {"松籁文库": 0.048, "栖梧博物馆": 0.25}.get(lender, 1), 1)
        state = "备展" if key in SPARE else "上展"
        rows.append([key, name, lender, number, "纸本" if key == "Z03" else material, rough, state])
    rows.append(["Z45", "文竹赤壁夜游笔筒", "青崖博物院", "旧杂0417", "竹", 93, "上展"])
    sheet("展品总表_最终版.xlsx", rows, [("F1", "2026年6月立项时的估数，供做预算用。")])
    rows = [["藏品号", "名称", "账面价（元）", "评估价（元）", "评估日期"]]
    for key, (lender, number, name, _, value) in OBJECTS.items():
        if lender == "栖梧博物馆":
            rows.append([number, name, int(value * 2500), int(value * 10000), "2026-05-18"])
            if key == "Z40":
                rows.append([number, name, int(value * 2500), 410000, "2021-10-09"])
    for at in range(260):
        name = R.choice(["青花", "白釉", "粉彩", "青釉"]) + R.choice(
            ["花卉", "云龙", "缠枝", "人物"]
        )
        name += "纹" + R.choice(["碗", "盘", "罐", "瓶", "笔洗", "盒"])
        cost = R.randint(2, 90) * 1000
        rows.append([f"栖{10000 + at * 7}", name, cost, cost * R.randint(2, 6), "2021-10-09"])
    table("本馆/藏品资产台账.csv", [rows[0], *sorted(rows[1:], key=lambda row: row[1])], "gbk")
    place("本馆/藏品外展须知.md").write_text(
        "# 栖梧博物馆藏品外展须知\n\n"
        "1. 藏品出库须经分管馆长批准，两人同时在场。\n"
        "2. 一次巡展（含本馆一站）的累计受光量：纸本不超过70000勒克斯·小时，"
        "绢本和丝织品不超过55000勒克斯·小时。\n"
        "3. 受光量以所在展柜的记录为准，开馆与否都算；记录仪有校准证书的，按证书修正。\n"
        "4. 尚未发生的受光量，按承展馆最后确认的照度和亮灯时间推算。\n"
        "5. 展品号一经印入点交记录即不再改动，撤展后不补号。\n"
        "6. 归库后静置两周，再作一次全面检视。\n",
        "utf-8",
    )
    rows, rate = [["日期", "币种", "单位", "买入价", "中间价", "卖出价"]], 4.81
    for day in (date(2026, 7, 1) + timedelta(n) for n in range(219)):
        if day.weekday() < 5:
            rate += R.uniform(-0.015, 0.014)
            for name, mid in (
                ("日元", rate),
                ("港元", 91 + R.random()),
                ("欧元", 790 + R.random()),
            ):
                spread = round(mid * 0.004, 4)
                prices = [f"{round(mid, 4) + k * spread:.4f}" for k in (-1, 0, 1)]
                if (day, name) == (date(2027, 1, 29), "日元"):
                    true = prices[1]
                    prices[1] = true[:2] + true[3] + true[2] + true[4:]
                rows.append([day, name, 100, *prices])
                if (day, name) == (date(2027, 1, 29), "日元"):
                    remittance(true, prices[2])
    table("保险/人民币牌价.csv", rows)


def remittance(mid, selling):
    file = place("杂/报销/回单0129.jpg")
    scan(
        file,
        "汇川银行讫",
        f"""
汇川银行　境外汇款回单

交易日期：2027年1月29日　汇款人：栖梧博物馆

收款人：松籁文库　用途：图录图像使用费　金额：200000日元

当日牌价（每100日元）：中间价{mid}，卖出价{selling}

按卖出价扣款：人民币{float(selling) * 2000:.2f}元
""",
    )


CASES = {
    "Z01": "甲A", "Z02": "乙B", "Z03": "丙C", "Z04": "丁D", "Z05": "甲D",
    "Z06": "乙A", "Z07": "丙C", "Z08": "丁B", "Z09": "丙D", "Z10": "甲A",
}  # fmt: skip
FINDINGS = {
    "纸本": ["天头有旧折痕", "画心有黄斑数点", "包首轻微磨损", "边缘有旧补", "墨色稳定"],
    "绢本": ["绢丝局部断裂，已旧补", "画心有横向折痕", "石绿略有剥落", "镶料轻微起翘"],
    "丝织": ["边缘有浮线", "金线局部氧化", "背衬平整", "红色丝线旧有褪色"],
    "瓷": ["足圈有窑粘", "釉面有细小划痕", "有缩釉点", "内壁有旧污渍"],
}


def conditions():
    usual = ["底部有旧磨痕", "表面包浆均匀", "凹处有积尘", "边角有旧磕", "未见新增裂隙"]
    notes = [
        {
            "Z05": "出借方告知：2026年4月至5月曾在鹤汀本馆展出42个开放日，每日8小时，50勒克斯。",
            "Z06": "出借方告知：2025年10月至11月曾在鹤汀本馆展出，累计受光16000勒克斯·小时。",
            "Z09": "全册12开，实际点交8开，其余4开藏家自留。8开同时平铺陈列。",
            "Z25": "底贴旧签“旧杂0417 文竹赤壁夜游笔筒”。",
            "Z36": "两只俱全。",
        },
        {
            "Z02": "因B柜门锁检修，12月21日（闭馆）移入D柜，直至闭幕。",
            "Z06": "12月28日（闭馆）撤下入箱，更换挂绳；1月11日（闭馆）放回原柜。",
            "Z10": "地杆处开裂约6厘米，有扩展之势。",
            "Z27": "撤展时口沿新增磕伤一处。",
            "Z29": "盖面漆层新见起翘。",
            "Z38": "石心与边框之间松动。",
        },
    ]
    titles = ["第一站（栖梧博物馆）点交及撤展检视记录", "第二站（澜州博物馆）撤展检视记录"]
    spans = ["2026年9月15日至11月8日", "2026年12月1日至2027年1月31日（原定1月24日闭幕）"]
    for stop in (0, 1):
        rows = ["展品号|藏品号|名称|位置|等级|状况"]
        for key, (_, number, name, material, _) in OBJECTS.items():
            where = (
                f"{CASES[key][stop]}柜" if key in CASES else "箱内" if key in SPARE else "器物区"
            )
            grade = "丙" if stop and key in ("Z10", "Z27", "Z29") else R.choice("甲甲乙")
            grade = "丙" if stop and key == "Z38" else grade
            seen = "；".join(R.sample(FINDINGS.get(material, usual), 2))
            rows.append(f"{key}|{number}|{name}|{where}|{grade}|{seen}。{notes[stop].get(key, '')}")
        parts = [titles[stop], f"展期：{spans[stop]}。位置为开幕时所在。", "\n".join(rows)]
        if stop:
            parts += [
                "复检附记",
                "2月3日，Z27：磕伤未及胎体，可以运输，改评乙级。签字：青崖博物院保管部　缪静之。",
                "2月3日，Z10：裂口仍不稳定，维持原评。签字：青崖博物院保管部　缪静之。",
                "STRUCK 2月4日，Z38：垫实后可以运输，改评乙级。签字：听雨楼　闻人岱川。",
                "PEN 上条作废，垫后仍晃，维持丙级。闻人岱川 2.4",
                "2月5日，Z29：起翘范围很小，改评乙级。签字：澜州博物馆修复室　郗望。",
            ]
        word(f"点交/{titles[stop][:3]}检视记录.docx", "\n\n".join(parts))


def readings(start, days, lux, minutes=60):
    for step in range(days * 1440 // minutes):
        at = start + timedelta(minutes=step * minutes)
        lit = at.weekday() != 0 and 9 <= at.hour < 17
        left_on = datetime(2026, 10, 2, 17) <= at < datetime(2026, 10, 4, 9)
        yield at, lux * R.uniform(0.94, 1.06) if lit or left_on else 0


def humidity():
    return f"{R.uniform(53, 57):.0f}"


def logs():
    columns = [list(readings(datetime(2026, 9, 15), 55, lux)) for lux in (47, 41, 38, 36)]
    rows = [["时段起点", "L-11均值(lx)", "L-12均值(lx)", "L-13均值(lx)", "L-14均值(lx)", "湿度"]]
    for group in zip(*columns, strict=True):
        rows.append(
            [f"{group[0][0]:%Y/%m/%d %H:%M}", *(f"{round(v, 1):g}" for _, v in group), humidity()]
        )
    table("光照/一站/书画厅逐时.csv", rows, "gbk")
    place("光照/一站/布点.txt").write_text(
        "书画厅记录仪布点（整个展期未动）\n甲柜 L-11\n乙柜 L-13\n丙柜 L-12\n丁柜 L-14\n\n"
        "值班摘记\n9月15日 开幕，各柜读数正常。\n10月4日 早班发现定时器卡住，已复位。\n"
        "10月19日 闭馆，更换调湿剂。\n11月8日 闭幕，记录仪送检。\n",
        "utf-8",
    )
    pdf(
        "本馆/设备/校准证书.pdf",
        """
照度记录仪校准证书

委托单位：栖梧博物馆　校准日期：2026年11月12日

仪器编号|标准值（lx）|示值（lx）|修正系数
L-11|50.0|50.0|1.00
L-12|50.0|50.0|1.00
L-13|56.0|50.0|1.12
L-14|50.0|50.0|1.00

实际照度等于示值乘以修正系数。偏差源于2026年8月更换的余弦罩，此后的读数均应修正。
""",
    )
    start = datetime(2026, 12, 1)

    def log(first, days, lux, minutes=60, unit="lx"):
        scale = 10.764 if unit == "fc" else 1
        return [["时段起点", f"平均照度({unit})", "湿度"]] + [
            [f"{at:%Y-%m-%d %H:%M}", f"{round(value / scale, 2):g}", humidity()]
            for at, value in readings(first, days, lux, minutes)
        ]

    table("光照/澜州发来的/A柜.csv", log(start, 34, 48) + log(datetime(2027, 1, 4), 28, 48, 30)[1:])
    table("光照/澜州发来的/B柜.csv", log(start, 62, 33))
    table(
        "光照/澜州发来的/C柜.csv",
        log(start, 27, 42) + log(datetime(2026, 12, 28), 35, 42, 60, "fc"),
    )
    rows = log(start, 62, 49)
    table("光照/澜州发来的/D柜.csv", rows[: 1 + 40 * 24])
    table("光照/澜州发来的/D柜(2).csv", rows[:1] + rows[1 + 31 * 24 :])


def third_stop():
    rows = [["展位", "照度（lx）", "开幕展品", "替换首选", "替换次选"]]
    for at, key in enumerate(SHOWN):
        first = {"Z09": "", "Z10": "Z20"}.get(key, f"Z{at + 11}")
        second = {"Z05": "Z19", "Z06": "Z19", "Z02": "Z14"}.get(key, "")
        rows.append(
            [f"{at + 1}号柜", [50, 45, 40, 40, 50, 50, 45, 40, 45, 50][at], key, first, second]
        )
    note = "开幕展品来不了的，由替换件从开幕起顶上，不算换展。替换件不论是否用上都随展。"
    sheet("三站 云岫/柜位表.xlsx", [*rows, [], [note]])
    place("三站 云岫/场馆情况.txt").write_text(
        "云岫美术馆场馆情况（2026年12月填报）\n\n"
        "展期：2027年3月9日至6月6日。\n开放时间：9:00至17:00，周一闭馆。\n"
        "照明：柜灯于开馆前半小时开启供巡检，闭馆即关；闭馆日不开柜灯，换展用的工作灯不计。\n"
        "卸货：北门平台高1.1米，货梯载重2吨。\n库房：恒温恒湿，可存木箱四十只。\n"
        "安保：二十四小时值守，展厅无自然光。\n",
        "utf-8",
    )
    rows = [["日期", "观众人次", "讲解场次", "图录销量"]]
    for day in (date(2026, 12, 1) + timedelta(n) for n in range(62)):
        if day.weekday():
            rows.append([day, R.randint(400, 2600), R.randint(2, 8), R.randint(3, 40)])
    sheet("杂/二站观众统计.xlsx", rows)


MAIL = """
2027-01-18|yunxiu|开放安排|沈老师：春季安排定了。4月5日清明、5月3日劳动节假期，这两个周一照常开
放，之后不补休。另外整个展期每周五、周六延长到20:00闭馆。开幕式请柬下周寄出。云岫美术馆展览部
　卓一苇

2027-02-02|yunxiu|调光结果|沈老师：今天实测调光，3号柜的灯压不到柜位表上的数，只能定在50勒克斯；
8号柜定在35勒克斯，其余与表一致。说明牌校样请周五前返回。云岫美术馆展览部　卓一苇

2027-02-15|yunxiu|回复：志愿者排班|沈老师：志愿者已招满二十四人，培训等您的幻灯片。因为保安排不
过来，周五的夜场取消，周六的从4月起才办，时间不变。节日安排照旧。云岫美术馆展览部　卓一苇

2027-02-11|qingya|一点想法|小沈：雪栈行旅图近来行情涨得厉害，我看至少该按800万保。寒林归鸦那道口
子我看了照片，觉得也没那么要紧。院里还没议，先跟你通个气。青崖博物院书画部　阚伯庸

2027-01-20|yunshu|第三站运输计划|沈老师：展品闭幕后暂存澜州库房。拟3月1日进馆包装，3月3日发车，
次日到云岫。6月7日撤展，6月15日还青崖，6月16日还鹤汀和听雨楼，6月18日还松籁文库，贵馆自己的6月11
日送到。安骥艺术品运输　调度室

2027-02-16|yunshu|回复：第三站运输计划|沈老师：包装人手有冲突，改为2月26日进馆开始包装，发车日不
变。回程的航班也改了，松籁文库的6月19日起飞，6月21日上门交还。其他不变。安骥艺术品运输　调度室

2027-02-05|lanzhou|照度数据|沈老师：四个柜的数据都导出来了，是记录仪里的原样，没有整理。
延展一周观众反响很好，谢谢支持。澜州博物馆　郗望

2027-02-17|hengyuan|第三站申报提醒|沈老师：第三站的申报函请于开始包装前寄到我司艺术品保险部，内
容照保单的要求写即可。第二站那件方瓶的理赔另案处理，不必写入。恒垣财产保险　芮晓棠

2027-02-18|lanzhou|二站收尾|沈老师：空箱和囊匣都清点过了，数目对。剩下的图录四十二册随车带去云岫。
我这边经手的往来一并转您存档。澜州博物馆　郗望
"""


def misdirected():
    file, message = io.BytesIO(), EmailMessage()
    scan(
        file,
        "青崖博物院",
        """
青崖博物院函　青博函〔2027〕12号

栖梧博物馆：

据第二站检视情况，我院纸本藏品在本次巡展期间的每件累计受光量限额，由72000勒克斯·小时调整为62000勒克斯·小时，前两站已受光量一并计入。

其余事项仍按协议及此前各函办理。

青崖博物院　2027年2月16日
""",
    )
    message["From"], message["To"] = "office@qingya.example", "office@lanzhou.example"
    message["Subject"], message["Date"] = "请代转栖梧", "Tue, 16 Feb 2027 15:05:00 +0800"
    message.set_content("郗老师：附件烦请代转沈老师。\n青崖博物院保管部　缪静之\n", cte="8bit")
    message.add_attachment(file.getvalue(), "image", "jpeg", filename="scan0216.jpg")
    message.set_boundary("qingya-0216")
    return message


def mail():
    for entry in MAIL.strip().split("\n\n"):
        day, host, subject, body = entry.replace("\n", "").split("|")
        message = EmailMessage()
        message["From"], message["To"] = f"office@{host}.example", "shen@qiwu.example"
        message["Subject"] = subject
        message["Date"] = format_datetime(datetime.fromisoformat(f"{day}T10:20+08:00"))
        message.set_content(body.replace("。", "。\n"), cte="8bit")
        if subject == "二站收尾":
            message.add_attachment(misdirected(), filename="qingya.eml")
            message.set_boundary("lanzhou-0218")
        place(f"邮件/{subject.replace('：', ' ')}.eml").write_bytes(bytes(message))


if __name__ == "__main__":
    shutil.rmtree(SEED, ignore_errors=True)
    for step in (agreements, letters, lists, conditions, logs, third_stop, mail):
        step()
