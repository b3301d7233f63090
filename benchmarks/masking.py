"""Masking, both ways: how many random secrets leak, and how much of real logs and source is masked.

    python benchmarks/masking.py leaks [--values 1000] [--show]
    python benchmarks/masking.py masks [--data FOLDER] [--show] [SOURCE_FOLDER ...]

`leaks` puts seeded random values of each alphabet into each form. Their lengths (8 to 64) and settings (plain, CRLF,
behind a diff's or grep's prefix, in a JSON string) take turns. A value leaks if eight characters in a row survive, or
half of a shorter one. It fails if any form and alphabet leaks 0.5% or more.

`masks` counts the masked lines in the labelled logs (see logs.py), Python's standard library, the installed packages
and each SOURCE_FOLDER. Some of those hold real or test credentials, so the count is a ceiling on wrong masks: --show
prints the lines, except those of private keys. Time is CPU time, as a multiple of a search for "password" with `re`.
"""

import argparse
import base64
import json
import random
import re
import string
import sys
import sysconfig
import time
from collections.abc import Callable, Iterable, Iterator
from html import escape
from pathlib import Path
from urllib.parse import quote

import logs

from tinyjuice.secrets import mask

MOST_LEAKS = 0.005
LENGTHS = (8, 12, 16, 20, 32, 40, 64)
_ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "base64": _ALPHANUMERIC + "+/",
    "base64url": _ALPHANUMERIC + "-_",
    "hex": "0123456789abcdef",
    "alnum": _ALPHANUMERIC,
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase,
    "symbols": _ALPHANUMERIC + "!@#$%^&*()-_=+",
    "ascii": _ALPHANUMERIC + string.punctuation,
}
# How a form's own syntax spells a value.
SPELLINGS: dict[str, Callable[[str], str]] = {
    "RAW": lambda value: value,
    "DOUBLE": lambda value: json.dumps(value)[1:-1],
    "SINGLE": lambda value: value.replace("\\", "\\\\").replace("'", "\\'"),
    "DOUBLED": lambda value: value.replace('"', '""'),
    "XML": escape,
    "PERCENT": lambda value: quote(value, safe=""),
    "BASE64": lambda value: base64.b64encode(value.encode()).decode(),
}
FORMS = {
    "env": "DB_HOST=db\nDB_PASSWORD=«RAW»\nDB_PORT=5432",
    "env, suffixed": "export API_KEY_PROD=«RAW»",
    "env, in a command": "docker run -e GITHUB_TOKEN=«RAW» app",
    "shell default": "run --db ${DB_PASSWORD:-«RAW»} --now",
    "flag": "mysql --password=«RAW» app",
    "flag, spaced": "login --token «RAW» --verbose",
    "Dockerfile": "ENV DB_PASSWORD «RAW»",
    "YAML": "db:\n  password: «RAW»\n  port: 5432",
    "YAML block": "db:\n  password: >-\n    «RAW»\n  port: 5432",
    "Kubernetes": "env:\n  - name: DB_PASSWORD\n    value: «RAW»\n  - name: DB_PORT",
    "INI": "[db]\npassword = «RAW»",
    "properties": "spring.datasource.password=«RAW»",
    "JSON": '{"user": "app", "clientSecret": "«DOUBLE»", "port": 1}',
    "JSON pair": '[{"name": "API_TOKEN", "value": "«DOUBLE»"}]',
    "Terraform": 'variable "db_password" {\n  type    = string\n  default = "«DOUBLE»"\n}',
    "typed": 'const API_KEY: string = "«DOUBLE»";',
    "typed, Rust": 'static SECRET_KEY: &\'static str = "«DOUBLE»";',
    "typed, Go": 'var dbPassword string = "«DOUBLE»"',
    "C macro": '#define WIFI_PASSWORD "«DOUBLE»"',
    "subscripted": "app.config['SECRET_KEY'] = '«SINGLE»'",
    "default argument": 'password = os.getenv("DB_PASSWORD", "«DOUBLE»")',
    "fallback": "const key = process.env.API_KEY || '«SINGLE»';",
    "wrapped line": 'const accessToken =\n  "«DOUBLE»";',
    "XML element": "<server>\n  <password>«XML»</password>\n</server>",
    "XML attribute": '<add key="ApiKey" value="«XML»" />',
    "connection string": "Server=db;Uid=app;Pwd=«RAW»;Encrypt=true",
    "URL": "postgres://app:«RAW»@db.example.com:5432/app",
    "URL, short host": "REDIS_URL=redis://:«RAW»@cache",
    "query": "GET /v1/items?access_token=«PERCENT»&page=2 HTTP/1.1",
    "header": "> X-Api-Key: «RAW»",
    "Authorization": "Authorization: Basic «BASE64»",
    "log line": "level=info user=app password=«RAW» took=3ms",
    "CSV": 'id,user,password,role\n1,ann,"«DOUBLED»",admin',
    "TSV": "password\tuser\n«RAW»\tann",
}


def _prefixed(prefix: str) -> Callable[[str], str]:
    return lambda text: "".join(prefix.format(n) + line for n, line in enumerate(text.splitlines(True), 11))


SETTINGS: dict[str, Callable[[str], str]] = {
    "plain": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "diff": _prefixed("+"),
    "grep": _prefixed("deploy/app.conf:{}:"),
    "JSON": lambda text: json.dumps({"output": text}),
}
_SLOT = re.compile("«([A-Z0-9]+)»")
_SURVIVING_RUN = 8
_LARGEST_FILE_BYTES = 2**21
_YARDSTICK = re.compile("password", re.IGNORECASE)


def leaks(form: str, alphabet: str, count: int) -> Iterator[str]:
    """The masked text of each value that leaks."""
    chance, settings = random.Random(f"{form} {alphabet}"), list(SETTINGS)
    before, spelling, after = _SLOT.split(FORMS[form] + "\n")
    for turn in range(count):
        value = SPELLINGS[spelling]("".join(chance.choices(ALPHABETS[alphabet], k=LENGTHS[turn % len(LENGTHS)])))
        setting = settings[turn % len(settings)]
        shown = mask(SETTINGS[setting](before + value + after)).text
        if setting == "JSON":
            shown = json.loads(shown)["output"]
        run = min(_SURVIVING_RUN, len(value) // 2)
        pieces = (value[start : start + run] for start in range(len(value) - run + 1))
        if any(piece in shown and piece not in before + after for piece in pieces):
            yield shown


def _print_leaks(count: int, show: bool) -> bool:
    print(f"{'% leaked':<20}" + "".join(f"{alphabet:>10}" for alphabet in ALPHABETS))
    rates = []
    for form in FORMS:
        leaked = [list(leaks(form, alphabet, count)) for alphabet in ALPHABETS]
        rates += [len(each) / count for each in leaked]
        print(f"{form:<20}" + "".join(f"{100 * len(each) / count:10.1f}" for each in leaked), flush=True)
        if show:
            print("".join(f"    {text!r}\n" for each in leaked for text in each), end="")
    over = sum(rate >= MOST_LEAKS for rate in rates)
    print(f"mean {sum(rates) / len(rates):.3%}, worst {max(rates):.1%}; {over} of {len(rates)} reach {MOST_LEAKS:.1%}")
    return not over


def _files(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.rglob("*")):
        is_skipped = {".git", "__pycache__", "site-packages"} & set(path.relative_to(folder).parts)
        if path.is_file() and not is_skipped and path.stat().st_size <= _LARGEST_FILE_BYTES:
            data = path.read_bytes()
            if b"\0" not in data:
                yield str(path.relative_to(folder)), data.decode(errors="replace")


def _print_masks(title: str, texts: Iterable[tuple[str, str]], show: bool) -> None:
    lines = masked_lines = 0
    seconds = yardstick_seconds = 0.0
    for name, text in texts:
        started = time.process_time()
        masked = mask(text)
        between = time.process_time()
        _YARDSTICK.findall(text)
        seconds += between - started
        yardstick_seconds += time.process_time() - between
        lines += text.count("\n")
        for line, shown in zip(text.split("\n"), masked.text.split("\n"), strict=True) if masked.count else ():
            masked_lines += line != shown
            if show and line != shown and "[REDACTED:private-key]" not in shown:
                column = max(shown.find("[REDACTED:") - 60, 0)
                print(f"    {name[-40:]}: {line[column : column + 130].strip()!r}")
    rate = 1e6 * masked_lines / max(lines, 1)
    print(f"{title:<20}{lines:12,}{masked_lines:8}{rate:12.1f}{seconds / yardstick_seconds:7.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rate", choices=("leaks", "masks"))
    parser.add_argument("folders", nargs="*", type=Path, metavar="SOURCE_FOLDER")
    parser.add_argument("--data", type=Path, default=logs.DATA, metavar="FOLDER")
    parser.add_argument("--values", type=int, default=1000)
    parser.add_argument("--show", action="store_true", help="print each leak, or each masked line")
    arguments = parser.parse_intermixed_args()
    mask("password=kq3ZxP0w")  # loads the vocabulary and compiles patterns, which a server does once
    if arguments.rate == "leaks":
        sys.exit(0 if _print_leaks(arguments.values, arguments.show) else 1)
    for folder in (arguments.data, *arguments.folders):
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    print(f"{'':<20}{'lines':>12}{'masked':>8}{'per million':>12}{'time':>8}")
    cases = ((case["id"], case["text"]) for name in logs.SETS for case in logs.load(name, arguments.data))
    _print_masks("logs", cases, arguments.show)
    _print_masks("standard library", _files(Path(sysconfig.get_path("stdlib"))), arguments.show)
    _print_masks("site-packages", _files(Path(sysconfig.get_path("purelib"))), arguments.show)
    for folder in arguments.folders:
        _print_masks(folder.resolve().name, _files(folder), arguments.show)


if __name__ == "__main__":
    main()
