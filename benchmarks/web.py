"""How much of real documentation survives web_fetch, served on loopback.

    python benchmarks/web.py [--every N] [--misses] [FOLDER...]

By default it reads Debian's python3-doc and postgresql-doc. The judge parses each page with Beautiful Soup, which the
extractor does not use for parsing, and knows where each generator puts its navigation.
"""

import argparse
import re
import threading
import time
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag

from tinyjuice import parse_footer
from tinyjuice.text.tokens import count_tokens
from tinyjuice_mcp.runtime import Runtime
from tinyjuice_mcp.tools.dispatch import call_tool

DEFAULT_FOLDERS = ("python3.*/html", "postgresql-doc-*/html")
NAVIGATION = "div.related, div.sphinxsidebar, div.mobile-nav, div.footer, div.navheader, div.navfooter, nav.sidebar"
LINK_TARGET = re.compile(r"\]\((?:<[^<>\n]*>|(?:[^()\s]|\([^()\s]*\))*)\)")
FENCED = re.compile(r"^([ >]*)(?:(?:[-*]|\d+\.) )?(`{3,})[^`\n]*\n(.*?)^[ >]*\2$", re.MULTILINE | re.DOTALL)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def shown_letters(markdown: str) -> str:
    return letters(LINK_TARGET.sub("", markdown).replace("<br>", ""))


def code_lines(code: str) -> str:
    """Line breaks and relative indentation count; the indentation of an enclosing list or quote does not."""
    lines = [line.rstrip() for line in code.replace("\xa0", " ").split("\n") if line.strip(" >\t\xa0")]
    margin = min((len(line) - len(line.lstrip(" >")) for line in lines), default=0)
    return "\n".join(line[margin:] for line in lines)


def judge(html: bytes, markdown: str, own_name: str) -> list[tuple[str, bool, str]]:
    """For each code block, heading, link, table and navigation region: whether it is in the Markdown."""
    soup = BeautifulSoup(html, "html.parser")
    regions = [region.extract() for region in soup.select(NAVIGATION)]
    content = soup.select_one("main, [role=main]") or soup
    lines, everything = markdown.split("\n"), shown_letters(markdown)
    blocks = {code_lines(match[3]) for match in FENCED.finditer(markdown)}
    headings = {shown_letters(line.partition("# ")[2]) for line in lines if re.match(r"[ >*\d.-]*#+ ", line)}
    rows = shown_letters("".join(line for line in lines if line.lstrip(" >-").startswith("|")))
    own_text = letters(content.get_text())

    def texts(parent: Tag, selector: str) -> list[str]:
        return [text for node in parent.select(selector) if letters(text := node.get_text())]

    def has_code(code: str) -> bool:
        in_cell = f"`{code.strip()}`".replace("|", "\\|")
        return code_lines(code) in blocks or ("\n" not in in_cell and in_cell in markdown)

    found = [("code blocks", has_code(text), text) for text in texts(content, "pre")]
    found += [("headings", letters(text) in headings, text) for text in texts(content, "h1, h2, h3, h4, h5, h6")]
    addresses = {link["href"] for link in content.select("a[href]:not(pre a)") if letters(link.get_text())}
    names = {str(address).partition("#")[0].rstrip("/").rpartition("/")[2] for address in addresses}
    found += [("linked pages", name in markdown, name) for name in names if name.endswith(".html") and name != own_name]
    for table in content.select("table"):
        # A table with no header may be a list or a layout, so its text may survive in any form.
        kept = rows if table.find("th") else everything
        for block in table.select("pre"):  # judged above, and may follow its row
            block.replace_with("\0")
        lost = [part for text in texts(table, "th, td") for part in text.split("\0") if letters(part) not in kept]
        found.append(("tables", not lost, lost[0] if lost else ""))
    for region in regions:
        labels = [letters(text) for text in texts(region, "a, h3, h4")]
        left = [label for label in labels if label not in own_text and len(label) > 3 and label in everything]
        found.append(("navigation left", len(left) > 1, " ".join(left)))
    return found


def measure(folder: Path, every: int, show_misses: bool) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(folder)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    host = f"127.0.0.1:{server.server_port}"
    runtime = Runtime({"store": "memory", "allow_host": [host]})
    pages = sorted(folder.rglob("*.html"))[::every]
    totals, present, tokens, seconds = Counter[str](), Counter[str](), Counter[str](), 0.0
    for page in pages:
        name, context = page.relative_to(folder).as_posix(), runtime.context()
        started = time.perf_counter()
        reply = call_tool(runtime, context, "web_fetch", {"url": f"http://{host}/{quote(name)}"})
        seconds += time.perf_counter() - started
        token = parse_footer(reply.text)
        markdown = context.engine.retrieve(token).text if token else reply.text
        html = page.read_bytes()
        tokens.update(html=count_tokens(html.decode(errors="replace")), markdown=count_tokens(markdown))
        for kind, is_present, text in judge(html, markdown, page.name):
            totals[kind] += 1
            present[kind] += is_present
            if show_misses and is_present == (kind == "navigation left"):
                print(f"  {name}: {kind}: {text[:100]!r}")
    server.shutdown()
    saved = 1 - tokens["markdown"] / tokens["html"]
    print(f"{folder}: {len(pages)} pages, {saved:.0%} fewer tokens than HTML, {seconds / len(pages):.2f} s a page")
    for kind, total in sorted(totals.items()):
        print(f"  {kind:16} {present[kind]:6} of {total:<6} {present[kind] / total:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure what survives web_fetch.")
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    parser.add_argument("--misses", action="store_true", help="list what was lost")
    options = parser.parse_args()
    installed = {each.resolve() for name in DEFAULT_FOLDERS for each in Path("/usr/share/doc").glob(name)}
    folders = options.folders or sorted(installed)
    if not folders:
        parser.error("install python3-doc and postgresql-doc, or name a folder of HTML")
    for folder in folders:
        measure(folder, options.every, options.misses)


if __name__ == "__main__":
    main()
