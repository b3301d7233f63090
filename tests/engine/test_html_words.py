import pytest

from tinyjuice.compressors.html.extract import extract

PROSE = "The moon pulls the sea towards it, and the earth turns beneath the bulge."


def shown(html):
    return extract(f"<p>{PROSE}</p><div>{html}</div>").markdown.removeprefix(PROSE).strip()


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h3><span>amount</span><span>integer</span></h3>", "### amount integer"),
        ('<span class="name">id</span><!-- --><span class="type">nullable string</span>', "id nullable string"),
        ("<span>Reply</span><i></i><span>Share</span>", "Reply Share"),
        ("<span>Author:</span><span>dev-a</span>", "Author: dev-a"),
        ("<span>412</span><span>4</span>", "412 4"),
        ("<span>3</span><span>answers</span>", "3 answers"),
        ('<a href="/a">bug</a><a href="/b">docs</a>', "[bug](/a) [docs](/b)"),
        ("<label>yes</label><label>no</label>", "yes no"),
        ("asked<time>today</time>by dev-a", "asked today by dev-a"),
        ("<user-name>dev-a</user-name><user-role>owner</user-role>", "dev-a owner"),
        ('<h2>Streams<span class="badge">beta</span></h2>', "## Streams beta"),
    ],
)
def test_parts_that_are_laid_out_apart_are_words_apart(html, expected):
    assert shown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<span class="drop">W</span><span>ord</span>', "Word"),
        ("<b>W</b>ord", "**W**ord"),
        ("<b>fore</b><span>cast</span>", "**fore**cast"),
        ("<span>W</span><span>o</span><span>r</span><span>d</span>", "Word"),
        ("<p><span>for consid</span><span>eration only</span></p>", "for consideration only"),
        ("<span>東京</span><span>大学</span>", "東京大学"),
        ("<span>$</span><span>24</span><span>.99</span>", "$24.99"),
        ("<span>10</span><span>px</span>", "10px"),
        ("<span>4.5</span><span>0/5</span>", "4.50/5"),
        ("<span>10:</span><span>30</span>", "10:30"),
        ("<code><span>get</span><span>Name</span></code>", "`getName`"),
        ('<dl><dt class="sig"><span>get</span><span>Name</span></dt></dl>', "getName"),
    ],
)
def test_a_word_that_is_split_for_its_style_stays_whole(html, expected):
    assert shown(html) == expected


@pytest.mark.parametrize(
    "mark",
    ["hidden", 'style="display:none"', 'class="d-none"', 'class="hidden"', 'class="sr-only"', "aria-hidden=true"],
)
def test_hidden_inline_text_is_left_out(mark):
    assert shown(f"<span>412</span><span {mark}>4</span>") == "412"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<span>412</span><span aria-hidden="true">4</span><span class="sr-only">4 badges</span>', "412 4 badges"),
        ('<span>Menu</span><span aria-hidden="true">Menu</span>', "Menu"),
        ('Sign <span class="hidden md:inline">in</span>', "Sign in"),
        ('Sign <span class="d-none d-md-inline">in</span>', "Sign in"),
        ('<svg></svg><span class="sr-only">Deprecated</span>', "Deprecated"),
        ('<span class="sr-only">Sale price</span><span>$5</span>', "Sale price $5"),
        ('Rated <span aria-hidden="true">4.5</span>', "Rated 4.5"),
        (f'More: <span class="hidden">{PROSE} {PROSE}</span>', f"More: {PROSE} {PROSE}"),
    ],
)
def test_what_a_reader_can_see_is_said_once(html, expected):
    assert shown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('Next <i class="material-icons">chevron_right</i>', "Next"),
        ("<h2>Usage<span>\uf0c1</span></h2>", "## Usage"),
        ("con\xadfig\u200bure", "configure"),
        ('<ul><li><a href="/x"><svg></svg></a><li>tea</ul><p>&nbsp;</p><h2>&nbsp;</h2>', "- tea"),
        ("<h2>412<b hidden>4</b></h2>", "## 412"),
        ("<h2><strong>Usage</strong></h2>", "## Usage"),
        ("the 4<sup>th</sup> costs $9<sup>.99</sup>, or 2<sup>n</sup>", "the 4th costs $9.99, or 2^n"),
    ],
)
def test_decoration_leaves_no_trace(html, expected):
    assert shown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<ul><li>Costs <img class="math" src="f.png" alt="n^2"> each</ul>', "- Costs $n^2$ each"),
        ('<img class="formulaInl" src="f.png" alt="$ x $" width="9">', "$ x $"),
        (
            '<p>Costs <span><span style="display: none"><math alttext="n^2"></math></span>'
            '<img class="math-fallback" aria-hidden="true" src="f.svg" alt="n^2"></span></p>',
            "Costs $n^2$",
        ),
        ('<ul><li>Press <img class="icon" src="i.png" alt="Save"> twice</ul>', "- Press Save twice"),
        ('<table><tr><th>A<tr><td><span><img src="y.png" width="16" alt="Yes"></span></table>', "| Yes |"),
        ("<table><tr><th>A<th>B<tr>" + '<td><img src="y.png">' * 2 + "</table>", "| ![](y.png) | ![](y.png) |"),
        ('<img src="icon-menu.png" width="800" height="600">', "![](icon-menu.png)"),
        ('<a href="/up/1"><img src="/up/1"></a> <a href="/up/2"><img src="/up/2"></a>', "![](/up/1) ![](/up/2)"),
    ],
)
def test_an_image_that_says_something_is_read(html, expected):
    assert shown(html).endswith(expected)


def test_a_link_that_looks_like_sharing_leaves_its_words_in_a_sentence():
    assert shown('<p>Call <a href="/api/send?text=hi">the endpoint</a> twice.</p>') == "Call the endpoint twice."


def test_an_anchor_that_never_closes_names_nothing_after_it():
    page = f'<p>{PROSE * 3}</p><div><p><a id="cookies"/>Tides</p>\n<div>{PROSE}</div></div>'
    assert extract(page).markdown.endswith(f"Tides\n\n{PROSE}\n")
