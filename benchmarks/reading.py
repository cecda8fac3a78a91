"""Measure how the time to read a citation file grows with its length.

python -m benchmarks.reading [--records 10000]
"""

import argparse
import json
import random
import string
import time
from statistics import mean

from pase_crawler.citations.reader import parse_bibliography

_FORMATS = {
    "RIS": (
        "",
        "TY  - JOUR\nAU  - {one}, Ada\nAU  - {two}, Ben\nTI  - {title}\nT2  - Journal of Tests\nPY  - 2001\n"
        "SP  - 101\nEP  - 112\nDO  - 10.1000/{n}\nUR  - https://site.test/{n}\nAB  - {abstract}\nER  - \n\n",
    ),
    "BibTeX": (
        "",
        "@article{{key{n},\n  author = {{{one}, Ada and {two}, Ren{{\\'e}}}},\n  title = {{{title}}},\n"
        "  journal = {{Journal of Tests}},\n  year = 2001,\n  pages = {{101--112}},\n  doi = {{10.1000/{n}}},\n"
        "  url = {{https://site.test/{n}}},\n  abstract = {{{abstract}}}\n}}\n\n",
    ),
    "CSV": (
        "Authors,Title,Journal,Year,Pages,DOI,URL,Abstract\n",
        '"{one}, Ada; {two}, Ben",{title},Journal of Tests,2001,101-112,10.1000/{n},https://site.test/{n},"{abstract}"\n',
    ),
}


def made_up(name: str, count: int) -> bytes:
    """Records that all differ, each with an abstract of about 1,500 characters."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 10))) for _ in range(50_000)]

    def text(length: int) -> str:
        return " ".join(chance.choices(words, k=length)).capitalize()

    header, record = _FORMATS[name]
    records = (record.format(n=n, one=text(1), two=text(1), title=text(10), abstract=text(200)) for n in range(count))
    return (header + "".join(records)).encode()


def cpu_seconds(data: bytes, count: int) -> float:
    started = time.process_time()
    records = parse_bibliography(data, "benchmark").records
    assert len(records) == count
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000, help="the smaller count; the larger is ten times it")
    count = parser.parse_args().records
    for name in _FORMATS:
        small, large = made_up(name, count), made_up(name, count * 10)
        # Ten short runs around the long one meet the same load from other programs as it does.
        short = [cpu_seconds(small, count) for _ in range(5)]
        long = cpu_seconds(large, count * 10)
        short += [cpu_seconds(small, count) for _ in range(5)]
        seconds = {count: round(mean(short), 2), count * 10: round(long, 2)}
        row = {"format": name, "megabytes": len(large) // 10**6, "seconds": seconds}
        print(json.dumps(row | {"ratio": round(long / mean(short), 1)}), flush=True)


if __name__ == "__main__":
    main()
