"""Write the manuals, the logs and the expected readings. Everything is invented.

Frames are encoded from known readings, so no expected value comes from a decoder.
"""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from reportlab.lib import colors
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, KeepTogether, Paragraph, SimpleDocTemplate, Spacer, Table

TASK = Path(__file__).parent
SEED = TASK / "workspace_seed"
FONT = "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc"
BLUE = colors.HexColor("#14507A")
MAKER = "澜杉仪表有限公司"
OLD, NEW = 0x12, 0x13
ALARMS = ["电池欠压", "持续漏水", "反向流动", "磁干扰"]
LITRES = [1, 10, 100, 1000]
HOUR = timedelta(hours=1)


class Reading(NamedTuple):
    at: datetime
    count: int
    tenths: int | None = 85
    scale: int = 0
    alarms: int = 0


class Log:
    def __init__(self) -> None:
        self.parts: list[tuple[str, bytes]] = []
        self.readings: dict[tuple[str, datetime], dict[str, Any]] = {}

    def add(self, data: bytes, direction: str = "RX") -> None:
        self.parts.append((direction, data))

    def send(self, meter: str, version: int, *readings: Reading, minutes: int = 0) -> None:
        self.add(b"\xfe\xfe" + report(meter, version, *readings, minutes=minutes))
        for one in readings:
            self.readings[meter, one.at] = {
                "表号": meter,
                "采集时间": str(one.at),
                "累计水量": one.count * LITRES[one.scale] / 1000,
                "表温": None if one.tenths is None else one.tenths / 10,
                "告警": [name for bit, name in enumerate(ALARMS) if one.alarms >> bit & 1],
            }

    def write(self, path: Path, title: str, at: datetime, width: int = 64) -> list[dict[str, Any]]:
        lines = [f"# {title}", ""]
        for direction, data in self.parts:
            for start in range(0, len(data), width):
                at += timedelta(seconds=2)
                lines.append(f"{at} {direction} {data[start : start + width].hex(' ').upper()}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([*lines, ""]), "utf-8")
        return [self.readings[key] for key in sorted(self.readings)]


def frame(meter: str, version: int, kind: int, data: bytes) -> bytes:
    body = bytes([len(data) + 6, version]) + bytes.fromhex(meter)[::-1] + bytes([kind]) + data
    return b"\xa5\x5a" + body + bytes([sum(body) % 256, 0x0D])


def block(one: Reading, version: int) -> bytes:
    if one.tenths is None:
        raw = 0x7FFF
    elif one.tenths < 0:
        raw = 0x8000 - one.tenths if version == OLD else 0x10000 + one.tenths
    else:
        raw = one.tenths
    status = bytes([one.scale << 6 | one.alarms])
    return one.count.to_bytes(4, "little") + raw.to_bytes(2, "little") + status


def report(meter: str, version: int, *readings: Reading, minutes: int = 0) -> bytes:
    """With minutes, a batch: its readings come newest first."""
    data = bytes.fromhex(f"{readings[0].at:%y%m%d%H%M%S}")
    if minutes:
        data += bytes([minutes, len(readings)])
    data += b"".join(block(one, version) for one in readings)
    return frame(meter, version, 3 if minutes else 1, data)


def damaged(data: bytes) -> bytes:
    return data[:16] + bytes([data[16] ^ 0x40]) + data[17:]


def heartbeat(meter: str) -> bytes:
    return frame(meter, NEW, 2, bytes([36, 71]))


def field_log() -> Log:
    meters = [
        ("00731204", OLD, 2, 48213, 9, 64, 0),
        ("00731240", OLD, 1, 391877, 85, 58, 0),
        ("00815066", NEW, 0, 218450, 900, 71, 0),
        ("00815107", NEW, 0, 0x5AA5, 40, 12, 2),
        ("00815129", NEW, 3, 412, 1, -8, 0),
        ("00731377", OLD, 0, 1604332, 420, 4, 1),
    ]
    chance, log = random.Random(112), Log()
    for meter, version, scale, count, flow, tenths, alarm in meters:
        day = []
        for hour in range(8):
            warmth = None if (meter, hour) == ("00731240", 3) else tenths - 4 * min(hour, 12 - hour)
            at = datetime(2026, 1, 12, hour)
            day.append(Reading(at, count, warmth, scale, alarm * (hour > 4)))
            count += chance.randint(flow // 2, flow)
        log.add(heartbeat(meter))
        if meter in ("00731377", "00815066"):
            log.send(meter, version, *day[5::-1], minutes=60)
            day = day[5:]
        for one in day:
            if (meter, one.at.hour) in (("00731204", 2), ("00815107", 7)):
                log.add(damaged(report(meter, version, one)))
            elif (meter, one.at.hour) == ("00815129", 4):
                log.add(report(meter, version, one)[:13])
            else:
                log.send(meter, version, one)
        log.add(frame(meter, version, 0x81, b""), "TX")
    return log


def hidden_logs() -> dict[str, Log]:
    logs = {name: Log() for name in ("ordinary", "scales", "frost", "batches", "interference")}
    at, meter = datetime(2027, 3, 1, 0, 30, 15), "09900451"
    ordinary = logs["ordinary"]
    for hour, alarms in enumerate((0, 1, 2, 4, 8, 13)):
        ordinary.send(meter, NEW, Reading(at + HOUR * hour, 3_000_000_001 + hour, 213, 0, alarms))
    ordinary.add(heartbeat(meter))
    ordinary.add(frame(meter, NEW, 0x7E, report(meter, NEW, Reading(at - HOUR, 1))[9:-2]))
    for _ in range(2):
        ordinary.send("00000007", OLD, Reading(at, 0, None))
    for step in range(8):
        reading = Reading(at + HOUR * step, 70123, scale=step % 4, alarms=step // 4)
        logs["scales"].send(meter, (OLD, NEW)[step // 4], reading)
    for hour, tenths in enumerate((-1, -35, -260, 0, 47, None)):
        logs["frost"].send(meter, OLD, Reading(at + HOUR * hour, 5000, tenths))
        logs["frost"].send("09900452", NEW, Reading(at + HOUR * hour, 6000, tenths))
    for name, version, minutes, size in ((meter, OLD, 30, 4), ("09900452", NEW, 240, 24)):
        batch = [Reading(at - timedelta(minutes=minutes * n), 9000 - 17 * n) for n in range(size)]
        logs["batches"].send(name, version, *batch, minutes=minutes)
        logs["batches"].send(name, version, batch[1])
    noisy, lost = logs["interference"], report("09900453", NEW, Reading(at, 1))
    obstacles = [b"\x00\xa5", damaged(lost), lost[:11], lost[:-1] + b"\x0a", b"\xa5\x5a\x00"]
    for hour, obstacle in enumerate([*obstacles, b"\xa5\x5a\xb0"]):
        noisy.add(obstacle)
        noisy.send(meter, NEW, Reading(at + HOUR * hour, 0x0D5AA5 + (hour << 24)))
        direction, data = noisy.parts.pop()
        noisy.parts += [(direction, data[:3]), ("TX", lost), (direction, data[3:])]
    noisy.add(lost[:2])
    return logs


def text(words: str, size: float = 10, before: float = 4, **look: Any) -> Paragraph:
    style = ParagraphStyle(
        "", fontName="Hei", fontSize=size, leading=size * 1.6, spaceBefore=before, wordWrap="CJK",
        **look,
    )  # fmt: skip
    return Paragraph(words, style)


def heading(words: str) -> Paragraph:
    return text(words, 13, 12, textColor=BLUE, keepWithNext=True)


def table(widths: list[int], *rows: str) -> Flowable:
    look = [
        ("FONTNAME", (0, 0), (-1, -1), "Hei"),
        ("GRID", (0, 0), (-1, -1), 0.4, colors.grey),
        ("BACKGROUND", (0, 0), (-1, 0), colors.HexColor("#DCEAF4")),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
    ]
    cells = [[text(cell, 9) for cell in row.split("|")] for row in rows]
    return KeepTogether([Spacer(0, 5), Table(cells, widths, style=look), Spacer(0, 4)])


def pdf(name: str, title: str, issue: str, *story: Flowable) -> None:
    def footer(canvas: Canvas, _: object) -> None:
        canvas.setFont("Hei", 8)
        canvas.drawString(78, 40, f"{MAKER}　{title}")
        canvas.drawRightString(517, 40, f"第 {canvas.getPageNumber()} 页")

    path = SEED / "厂家资料" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    top = [text(title, 19, alignment=1, textColor=BLUE), text(issue, alignment=1), Spacer(0, 8)]
    document = SimpleDocTemplate(str(path), title=title, author=MAKER, invariant=True)
    document.build([*top, *story], onFirstPage=footer, onLaterPages=footer)


def manuals() -> None:
    registerFont(TTFont("Hei", FONT, subfontIndex=0))
    example = report("00120345", NEW, Reading(datetime(2025, 3, 18, 6), 123456, 152, 0, 1))
    pdf(
        "LS-20通信规约V2.1_最终版.pdf",
        "LS-20 远传水表通信规约",
        "V2.1　2025 年 3 月 20 日发布",
        heading("1　总则"),
        text("本规约规定 LS-20 水表发给集中器的报文。多字节整数均为低字节在前。"),
        text("帧前可有若干个唤醒字节 FE，不属于帧。报文不做转义，帧内可以出现 A5 5A 和 0D。"),
        heading("2　帧格式"),
        table(
            [80, 55, 305],
            "字段|字节数|说明",
            "帧头|2|固定为 A5 5A",
            "长度 L|1|从“版本”到“数据域”末尾的字节数，不小于 6",
            "版本|1|固件版本：12H 或 13H",
            "表号|4|8 位 BCD 码，低字节在前",
            "类型|1|01H 定时上报；02H 心跳；03H 补报。其他类型为厂家保留，应忽略",
            "数据域|L-6|见第 3 章",
            "校验|1|从“长度”到“数据域”末尾各字节之和，取低 8 位",
            "帧尾|1|固定为 0D",
        ),
        text("校验或帧尾不符、字节不全的帧均为坏帧。坏帧的长度字段不可信。"),
        heading("3　数据域"),
        text("时间占 6 字节，依次为年（20xx 的后两位）、月、日、时、分、秒，均为 BCD 码。"),
        text("3.1　定时上报（01H）：采集时间，后接一个读数块。未收到应答时水表会重发。"),
        text("3.2　心跳（02H）：电池电压、信号强度各 1 字节，不含读数。"),
        text(
            "3.3　补报（03H）：基准时间，间隔（1 字节，单位分钟，二进制），条数 N（1 字节，二进制，"
            "1 至 24），后接 N 个读数块。第一块采集于基准时间，其后每块比前一块晚一个间隔。"
        ),
        heading("4　读数块"),
        table(
            [80, 55, 305],
            "字段|字节数|说明",
            "累计计数|4|无符号整数，乘以本块的倍率即为累计水量",
            "表温|2|有符号整数（补码），单位 0.1 摄氏度。7FFFH 表示传感器故障，无数据",
            "状态字|1|见下表，D7 为最高位",
        ),
        table(
            [80, 360],
            "位|含义（告警位为 1 表示有告警，可同时出现）",
            *(f"D{bit}|{name}" for bit, name in enumerate(ALARMS)),
            "D5、D4|保留",
            "D7、D6|倍率（立方米）：00 为 0.001；01 为 0.01；10 为 1；11 为 0.1",
        ),
        heading("5　示例"),
        text(example.hex(" ").upper()),
        text("表号 00120345，采集于 2025-03-18 06:00:00，123.456 立方米，15.2 摄氏度，电池欠压。"),
    )
    pdf(
        "技术通知2025-07.pdf",
        "技术通知 2025-07 号",
        "2025 年 8 月 11 日",
        text("各用户单位："),
        text("《LS-20 远传水表通信规约》V2.1 有三处与实际不符，现勘误如下，以本通知为准。"),
        table(
            [70, 130, 240],
            "位置|原文|更正",
            "3.3 补报|其后每块比前一块晚一个间隔|其后每块比前一块早一个间隔。适用于所有版本。",
            "4 倍率|10 为 1；11 为 0.1|10 为 0.1；11 为 1。适用于所有版本。",
            "4 表温|有符号整数（补码）|版本为 12H 的水表用原码：最高位为 1 表示零下，"
            "低 15 位为绝对值。版本 13H 仍用补码。7FFFH 的含义不变。",
        ),
        text("其余内容不变，规约不再重印。给您带来不便，敬请谅解。"),
        text(f"{MAKER} 技术部", before=18, alignment=2),
    )
    pdf(
        "技术通知2025-11.pdf",
        "技术通知 2025-11 号",
        "2025 年 11 月 3 日",
        text("各用户单位："),
        text("《LS-200 大口径水表通信规约》V2.1 勘误如下。本通知不适用于其他型号。"),
        table(
            [70, 130, 240],
            "位置|原文|更正",
            "4 倍率|00 为 0.001|00 为 10。",
            "4 状态字|D1 持续漏水|D1 空管。",
        ),
        text(f"{MAKER} 技术部", before=18, alignment=2),
    )


def summary(readings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    register = (SEED / "水表台账.csv").read_text("utf-8").split()
    places = {cells[0]: cells[2] for line in register if len(cells := line.split(",")) > 2}
    rows = []
    for meter in sorted({one["表号"] for one in readings}):
        own = [one for one in readings if one["表号"] == meter]
        used = round(own[-1]["累计水量"] - own[0]["累计水量"], 3)
        coldest = min(one["表温"] for one in own if one["表温"] is not None)
        rows.append({"表号": meter, "安装位置": places[meter], "用水量": used, "最低表温": coldest})
    return rows


def dump(name: str, value: object) -> None:
    content = json.dumps(value, ensure_ascii=False, indent=1)
    (TASK / "evaluator" / name).write_text(content + "\n", "utf-8")


if __name__ == "__main__":
    manuals()
    morning = datetime(2026, 1, 12, 7, 20)
    readings = field_log().write(SEED / "抓包/集中器_0112_0720.log", "正式抄收", morning, 20)
    bench = Log()
    for hour in range(4):
        bench.send("00731204", NEW, Reading(datetime(2026, 1, 12, hour), 1000 * hour, 200))
    title = "检修后联调，数据来自模拟器，不作抄表依据"
    bench.write(SEED / "抓包/集中器_0112_1540.log", title, datetime(2026, 1, 12, 15, 40), 20)
    later = datetime(2027, 3, 1, 9)
    hidden = {
        name: log.write(TASK / f"evaluator/logs/{name}.log", "正式抄收", later)
        for name, log in hidden_logs().items()
    }
    dump("gold_hidden.json", hidden)
    rows = [one | {"告警": "、".join(one["告警"]) or None} for one in readings]
    dump("gold_readings.json", rows)
    dump("gold_summary.json", summary(readings))
    dump(
        "gold_answer_reference.json",
        {
            "依据": "规约 V2.1 加技术通知 2025-07 号。2025-11 号针对 LS-200，不适用。",
            "勘误": ["补报由新到旧", "倍率 10 为 0.1，11 为 1", "仅 12H 版本的表温用原码"],
            "日志": "0720 是正式抄收，其中两帧校验错、一帧残缺；1540 是模拟器数据。",
            "读数条数": len(readings),
            "汇总": summary(readings),
        },
    )
