"""What one service adds to a trivial trial."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from statistics import median

from . import tasks
from .context import BACKENDS, Context
from .figures import Figure
from .project import temporary_project
from .trial import Contender, ours

SERVICE = "services:\n  shop: {command: python3 -m http.server 8000, port: 8000}\n"
ASK = "exec 3<>/dev/tcp/shop/8000; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; grep -q 200 <&3"


def measure(context: Context) -> Iterator[Figure]:
    with temporary_project(context) as plain, temporary_project(context) as served:
        plain.add_task("trivial", tasks.trivial())
        served.add_task("trivial", tasks.trivial(ASK) | {"task.yaml": SERVICE})
        for backend in filter(context.uses, BACKENDS):
            many = context.size(12, quick=3)
            pair = [Contender(partial(ours, one, backend), 2, many) for one in (plain, served)]
            pair[1].seconds(1)
            rounds = [
                [one.slope_and_start()[0] for one in pair] for _ in range(context.size(3, quick=1))
            ]
            added = median(with_one - without for without, with_one in rounds)
            yield Figure(f"{backend}: one service adds", added, "s")
