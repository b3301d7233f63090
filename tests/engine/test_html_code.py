from html import escape
from pathlib import Path

import pytest
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from tinyjuice.compressors.html.extract import extract

CAPTURED = Path(__file__).parents[2] / "fixtures/highlighters"  # by capture.mjs, which is there too
SOURCE = (CAPTURED / "source.txt").read_text(encoding="utf-8")
CHANGED_BY_THE_TOOL = {
    "expressive-code": SOURCE.replace("  \n", "\n"),
    "expressive-code-terminal": SOURCE.replace("  \n", "\n"),
    "syntaxhighlighter": SOURCE.replace("\t", "    ").replace("&amp;", "&"),
    "prism": SOURCE.replace("\xa0", " "),
}
CODE = "if a:\n    b()\n\nc()"
LINES = CODE.split("\n")
NBSP_LINES = [line.replace(" ", "&nbsp;") or "&nbsp;" for line in LINES]


def markdown(html):
    return extract(html).markdown


def fenced(code, language=""):
    fence = "````" if "```" in code else "```"
    return f"{fence}{language}\n{code.removesuffix(chr(10))}\n{fence}\n"


def each(template, lines=LINES):
    return "".join(template.format(n=number, line=line) for number, line in enumerate(lines, 1))


@pytest.mark.parametrize("linenos", [False, "table", "inline"])
@pytest.mark.parametrize("noclasses", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"linespans": "line", "hl_lines": [2, 4], "wrapcode": True},
        {"lineanchors": "L", "anchorlinenos": True, "linenostart": 98, "linenospecial": 2},
        {"linenostep": 2, "filename": "app.py"},
    ],
)
def test_pygments_gives_the_source_back(linenos, noclasses, options):
    formatter = HtmlFormatter(linenos=linenos, noclasses=noclasses, **options)
    title = "app.py\n\n" if "filename" in options else ""
    assert markdown(highlight(SOURCE, get_lexer_by_name("python"), formatter)) == title + fenced(SOURCE)


@pytest.mark.parametrize("linenos", [False, "table", "inline"])
@pytest.mark.parametrize("noclasses", [False, True])
@pytest.mark.parametrize(
    ("lexer", "source"),
    [
        ("qbasic", '1 PRINT "a"\n2 GOTO 1\n'),
        ("python", "1\n2\n3\n"),
        ("python", "1+a\n2+b\n3+c\n"),
        ("text", "1\n2\n3\n"),
        ("text", "1\n"),
    ],
)
def test_numbers_that_are_the_code_stay(lexer, source, linenos, noclasses):
    formatter = HtmlFormatter(linenos=linenos, noclasses=noclasses)
    assert markdown(highlight(source, get_lexer_by_name(lexer), formatter)) == fenced(source)


@pytest.mark.parametrize("path", sorted(CAPTURED.glob("*.html")), ids=lambda path: path.stem)
def test_captured_highlighters_give_the_source_back(path):
    html = path.read_text(encoding="utf-8")
    title = "app.py" if "app.py" in html else ""
    source = CHANGED_BY_THE_TOOL.get(path.stem, SOURCE)
    before, fence, rest = markdown(html).partition("````")
    assert before.strip("*\n") == title
    assert fence + rest == fenced(source, "python" if "python" in html else "")


LAYOUTS = {
    "line spans": "<pre><code>" + each('<span class="line">{line}</span>') + "</code></pre>",
    "line spans and breaks": "<pre>" + each('<span class="line">{line}</span><br>') + "</pre>",
    "only some lines are spans": '<pre><span class="code-line">if a:</span>    b()\n\nc()</pre>',
    "unnamed lines": "<pre>" + each("<div><span>{line}</span></div>") + "</pre>",
    "list items": "<pre><ol>" + each("<li>{line}</li>") + "</ol></pre>",
    "numbers in blocks": "<pre>" + each("<div><div>{n}</div><div>{line}</div></div>") + "</pre>",
    "numbers that cannot be selected": "<pre>" + each('<span class="select-none">{n} </span>{line}\n') + "</pre>",
    "a row a line": "<table>" + each('<tr>\n<td data-line-number="{n}"></td>\n<td>{line}</td>\n</tr>') + "</table>",
    "a row and a pre a line": "<table>" + each("<tr><td>{n}<td><pre>{line}</pre>") + "</table>",
    "two cells of blocks": '<table><tr><td class="gutter">'
    + each('<div class="line">{n}</div>')
    + '<td class="code">\n  <div>'
    + each('<div class="line"><code>{line}</code></div>', NBSP_LINES)
    + "</div>\n</table>",
    "a copy for the clipboard": f"<div><div><textarea>{CODE}</textarea></div><div><pre>{CODE}</pre></div></div>",
    "numbers before": f"<div><ul>{each('<li>{n}')}</ul><pre>{CODE}</pre></div>",
    "numbers after": f'<div><pre>{CODE}</pre><div aria-hidden="true">{each("<span>{n}</span><br>")}</div></div>',
    "pre in code": f"<code><pre>{CODE}</pre></code>",
    "an editor's lines": "<div>" + each('<div class="cm-line">{line}</div>') + '<div class="cm-gap"></div></div>',
    "a fragment with tooltips": '<div class="fragment">'
    + each('<div class="line">{line}</div>\n', [line or " " for line in LINES])
    + '<div class="ttc"><div><a href="b.html">b</a></div><div>Does it.</div></div>\n</div>',
    "a numbered fragment": '<div class="fragment">'
    + each('<div class="line"><a name="l{n}"></a><span class="lineno">  {n}</span>&#160;{line}</div>\n')
    + "</div>",
    "code alone": f"<code>{CODE}</code>",
    "code with breaks": "<p><code>" + each("{line}<br>\n", NBSP_LINES) + "</code></p>",
    "a styled block": f'<div style="white-space: pre">{CODE}</div>',
    "pasted from an editor": '<div style="font-family: Consolas; white-space: pre">'
    "<div>if a:</div><div>    b()</div><br><div>c()</div></div>",
    "xmp": f"<pre>\t<code>\n\t\t<xmp>{CODE}</xmp>\n\t</code></pre>",
    "indented with nbsp": f"<pre>{CODE.replace('    ', '&nbsp;' * 4)}</pre>",
    "hidden text": f'<pre>{CODE}<span style="display: none">; d()</span></pre>',
    "in a link": f'<a href="/run"><pre>{CODE}</pre></a>',
    "in emphasis": f"<b><i><pre>{CODE}</pre></i></b>",
    "in a hidden tab": f"<div hidden><code>{CODE}</code></div>",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_written_layouts_give_the_code(name):
    assert markdown(LAYOUTS[name]) == fenced(CODE)


@pytest.mark.parametrize(
    ("html", "before"),
    [
        ("<div><div><span>Python</span><button>Copy</button></div><pre>{}</pre></div>", ""),
        ("<pre><div><div>python<button>Copy code</button></div><div><code>{}</code></div></div></pre>", ""),
        ('<pre><div><div>app.py</div><pre class="language-python">{}</pre></div></pre>', "app.py\n\n"),
        ('<div><h3>Python</h3><pre lang="python">{}</pre><span>Copied!</span></div>', "### Python\n\n"),
        (
            '<div><div><b>Go</b> <b>Python</b></div><pre class="sourceCode python">{}</pre></div>',
            "**Go** **Python**\n\n",
        ),
        ('<details><summary>Try<pre data-lang="python">{}</pre></summary></details>', "**Try**\n\n"),
    ],
)
def test_labels_go_and_titles_stay_outside(html, before):
    assert markdown(html.format(CODE)) == before + fenced(CODE, "python")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<div><pre>a()\nb()</pre><pre>1\n2</pre></div>", fenced("a()\nb()") + "\n" + fenced("1\n2")),
        ("<pre><span>1</span> a\n<span>2</span> b</pre>", fenced("1 a\n2 b")),
        ('<pre><span class="select-none">$ </span><code>ls</code></pre>', fenced("$ ls")),
        ('<pre><span aria-hidden="true">+</span><span class="token line">a\n</span>b</pre>', fenced("+a\nb")),
        ('<pre>a <span class="comment line"># b</span>\nc</pre>', fenced("a # b\nc")),
        ('<pre>npm i <a href="/x" data-cfemail="016041302f33">[email protected]</a></pre>', fenced("npm i a@1.2")),
        ("<table><tr><td>1<td>tea<tr><td>2<td>milk</table>", "| 1 | tea |\n| --- | --- |\n| 2 | milk |\n"),
        ('<div style="white-space: pre-wrap">Hello,\nall</div>', "Hello,\nall\n"),
        ("<table><tr><th>Use<tr><td><code>a\nb</code></table>", "| Use |\n| --- |\n| `a b` |\n"),
        ("<div><div><b>SDK</b> <b>Go</b></div><pre>a()</pre></div>", "**SDK** **Go**\n\n" + fenced("a()")),
        ("<p>Run <code>git\nlog</code> now</p>", "Run `git log` now\n"),
        ('<p><code>Vec&lt;<a href="/t">T</a>&gt;</code></p>', "[`Vec<T>`](/t)\n"),
        ('<code><code><a href="/t">T</a></code></code>', "[`T`](/t)\n"),
        ("<p><code>a  *b*\u200b\\_</code></p>", "`a  *b*\u200b\\_`\n"),
    ],
)
def test_what_only_looks_like_a_highlighter_s_work_stays(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(("holder", "margin"), [("<ul><li>Run{}</ul>", "  "), ("<blockquote>{}</blockquote>", "> ")])
def test_nested_code_gains_only_a_margin(holder, margin):
    lines = markdown(holder.format(f"<pre>{escape(SOURCE)}</pre>")).removeprefix("- Run\n\n").splitlines()
    assert [line[len(margin) :] for line in lines] == fenced(SOURCE).splitlines()


@pytest.mark.parametrize("linenos", ["table", "inline"])
def test_an_anchor_on_a_line_finds_it_and_changes_nothing(linenos):
    html = highlight(SOURCE, get_lexer_by_name("python"), HtmlFormatter(linenos=linenos, linespans="L"))
    page = extract(html, fragment="L-2")
    assert page.markdown == fenced(SOURCE) and page.anchor_lines == (2, 2)
