"""LS-20 水表报文解码器。用法：python3 解码器.py 日志文件

依据《LS-20 远传水表通信规约》V2.1 和技术通知 2025-07 号（勘误）。
"""

import argparse
import json
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

HEAD, TAIL = b"\xa5\x5a", 0x0D
REPORT, BATCH = 0x01, 0x03
BLOCK_SIZE = 7
NO_TEMPERATURE = 0x7FFF
ALARMS = ("电池欠压", "持续漏水", "反向流动", "磁干扰")

# 以下三项以勘误为准，与规约正文不同。
LITRES_PER_COUNT = (1, 10, 100, 1000)
BATCH_DIRECTION = -1
SIGN_MAGNITUDE_VERSIONS = (0x12,)


def received(log: str) -> bytes:
    """一帧可能跨行，所以先把所有 RX 行接起来。"""
    stream = bytearray()
    for number, line in enumerate(log.splitlines(), 1):
        fields = line.split()
        if fields[2:3] == ["RX"] and not line.startswith("#"):
            try:
                stream += bytes.fromhex("".join(fields[3:]))
            except ValueError:
                print(f"第 {number} 行不是十六进制，已跳过", file=sys.stderr)
    return bytes(stream)


def frames(stream: bytes) -> Iterator[bytes]:
    """给出每个好帧从“版本”到“数据域”的部分。"""
    at = 0
    while 0 <= (at := stream.find(HEAD, at)) < len(stream) - 2:
        length = stream[at + 2]
        end = at + 3 + length
        if length >= 6 and stream[end : end + 2] == bytes([sum(stream[at + 2 : end]) % 256, TAIL]):
            yield stream[at + 3 : end]
            at = end + 2
        else:
            # 坏帧的长度不可信，按它跳会吞掉后面的好帧。
            print(f"第 {at} 字节处有坏帧，已跳过", file=sys.stderr)
            at += 1


def temperature(field: bytes, version: int) -> float | None:
    raw = int.from_bytes(field, "little", signed=True)
    if raw == NO_TEMPERATURE:
        return None
    if raw < 0 and version in SIGN_MAGNITUDE_VERSIONS:
        raw = -(raw & 0x7FFF)
    return raw / 10


def readings(body: bytes) -> Iterator[dict[str, Any]]:
    version, meter, kind, data = body[0], body[4:0:-1].hex(), body[5], body[6:]
    if kind not in (REPORT, BATCH):
        return
    base = datetime.strptime("20" + data[:6].hex(), "%Y%m%d%H%M%S")
    (minutes, count), blocks = (data[6:8], data[8:]) if kind == BATCH else ((0, 1), data[6:])
    if len(blocks) != count * BLOCK_SIZE:
        raise ValueError("数据域长度不符")
    for index in range(count):
        block = blocks[index * BLOCK_SIZE : (index + 1) * BLOCK_SIZE]
        litres = int.from_bytes(block[:4], "little") * LITRES_PER_COUNT[block[6] >> 6]
        yield {
            "表号": meter,
            "采集时间": str(base + timedelta(minutes=BATCH_DIRECTION * minutes * index)),
            "累计水量": litres / 1000,
            "表温": temperature(block[4:6], version),
            "告警": [name for bit, name in enumerate(ALARMS) if block[6] >> bit & 1],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path, metavar="日志文件")
    log = parser.parse_args().log.read_text("utf-8-sig", errors="replace")
    unique = {}
    for body in frames(received(log)):
        try:
            for one in readings(body):
                unique.setdefault((one["表号"], one["采集时间"]), one)
        except ValueError as error:
            print(f"帧内容有误，已跳过：{error}", file=sys.stderr)
    print(json.dumps([unique[key] for key in sorted(unique)], ensure_ascii=False, indent=2))


if __name__ == "__main__":
    main()
