import pytest

from tinyjuice.compressors.html.extract import extract

URL = "https://coast.example/guide/tides"
PARAGRAPHS = "".join(
    f"<p>On day {day} the moon pulls the sea towards it, and the earth turns beneath the bulge that it makes.</p>"
    for day in range(8)
)
ARTICLE = f"<h1>Tides</h1>{PARAGRAPHS}"


def markdown(html):
    return extract(html, url=URL).markdown


def link_list(name, count=60):
    return "<ul>" + "".join(f'<li><a href="/{name}/{n}">{name} number {n}</a></li>' for n in range(count)) + "</ul>"


def test_plain_link_lists_around_an_article_go_and_stay_in_the_whole_page():
    html = f"<div>{link_list('Before')}</div><article>{ARTICLE}</article><div>{link_list('After')}</div>"
    page = extract(html, url=URL, with_whole=True)
    assert page.markdown == markdown(ARTICLE)
    assert "[Before number 7](/Before/7)" in page.whole and "[After number 59](/After/59)" in page.whole


@pytest.mark.parametrize(
    "furniture",
    [
        '<div class="cookie-notice"><p>We store small files on your device, as nearly every site does.</p></div>',
        '<div class="share-row"><a href="/share/1">Post it</a> <a href="/share/2">Mail it</a></div>',
        '<div class="locale-picker"><a href="/de">Deutsch</a> <a href="/fr">Français</a></div>',
        '<div class="newsletter"><h3>Subscribe</h3><form><p>Get a letter each week.</p></form></div>',
        f'<div class="related"><h2>Related stories</h2>{link_list("Story", 6)}</div>',
        "<footer><p>All rights are reserved by those who hold them.</p></footer>",
        '<div class="navfooter"><table><tr><td><a href="a">Prev</a></td><td>A long title of a chapter</table></div>',
    ],
)
def test_furniture_after_an_article_goes(furniture):
    assert markdown(f"<div>{ARTICLE}</div>{furniture}") == markdown(ARTICLE)


def test_a_table_of_contents_and_a_skip_link_go():
    contents = "<ul>" + "".join(f'<li><a href="#s{n}">About tide{n}.exe</a></li>' for n in range(4)) + "</ul>"
    assert markdown(f'<a href="#main">Skip</a><div><h1>Tides</h1>{contents}{PARAGRAPHS}</div>') == markdown(ARTICLE)


def test_the_title_stays_outside_the_main_region_though_that_has_a_heading_too():
    main = f"<main>{PARAGRAPHS}<h1>Short version</h1>{PARAGRAPHS}</main>"
    text = markdown(f"<title>Why two tides a day?</title><header><h1>Why two tides a day?</h1></header>{main}")
    assert text.startswith("# Why two tides a day?\n") and "# Short version" in text


def test_a_front_page_keeps_its_entries_but_not_its_menu():
    entries = "".join(
        f'<div class="entry"><a href="/item/{n}">A story about tide {n}</a></div><div class="sub">{n} points</div>'
        for n in range(30)
    )
    text = markdown(f"<title>Coast</title><nav>{link_list('Menu', 9)}</nav><div>{entries}</div>")
    assert text.count("](/item/") == 30 and "29 points" in text and "Menu" not in text


def test_a_reference_keeps_its_short_and_oddly_named_parts():
    entry = (
        '<div class="signature"><code>rise(hours)</code></div><div class="comment">Gives metres.</div>'
        '<div><h2>See also</h2><span><a href="fall">fall</a></span></div>'
    )
    text = markdown(f"<nav>{link_list('Menu', 9)}</nav><div><h1>rise</h1>{entry}</div>")
    assert text == "# rise\n\n`rise(hours)`\n\nGives metres.\n\n## See also\n\n[fall](/guide/fall)\n"


CODE = "<pre>rise(6)</pre>"
FILES = "".join(f'<div class="footer"><a href="/f/{n}">tide-{n}.tar.gz</a></div>' for n in range(3))


@pytest.mark.parametrize(
    ("part", "kept"),
    [
        (f'{CODE}<dl><dt id="sea.CookieJar.clear">clear()</dt><dd>Empties it.</dd></dl>', "clear()"),
        (f'{CODE}<section id="method.menu"><a href="/src">Source</a><h4>fn menu()</h4></section>', "fn menu()"),
        ('<h2 id="about-cookies">Storage</h2><p>We keep little.</p>', "## Storage"),
        (f'{CODE}<aside class="sidebar"><p>Old gauges drift.</p></aside>', "Old gauges drift."),
        ('<ul><li><div class="signature" id="next-1">next(hours: number)</div></ul>', "next(hours: number)"),
        ('<div class="param-header"><a href="#at">at</a> <span>string</span></div>', "[at](#at) string"),
        ('<div class="facts"><h3>Fixed in</h3><div>2.4</div></div>', "Fixed in\n\n2.4"),
        (f'{CODE}<div><h2>Gauges</h2><img src="/tip.png">{link_list("Gauge", 3)}</div>', "Gauge number 2"),
        (FILES, "[tide-2.tar.gz](/f/2)"),
    ],
)
def test_what_a_programmer_came_for_stays(part, kept):
    assert kept in markdown(f"<main><h1>Tides</h1><div>{PARAGRAPHS}</div>{part}</main>")


def test_a_reference_with_no_title_keeps_its_members():
    members = '<div><div><a href="rise">rise</a> ()</div><div><a href="fall">fall</a> ()</div></div>'
    text = markdown(f"<nav>{link_list('Menu', 9)}</nav><div><div>{PARAGRAPHS}{CODE}</div>{members}</div>")
    assert "[fall](/guide/fall) ()" in text and "Menu" not in text


def test_the_sections_after_a_long_first_one_stay():
    entry = '<section><div class="attr"><a href="/fall">def fall():</a></div></section>'
    assert "def fall():" in markdown(f"<main><section>{ARTICLE}{CODE}</section>{entry}</main>")


def test_an_issue_keeps_its_state_and_what_closed_it():
    post = '<div class="comment"><a class="author" href="/{0}">{0}</a><div class="comment-body">{1}</div></div>'
    posts = "".join(post.format(name, PARAGRAPHS) for name in ("dev-a", "dev-b", "dev-c"))
    event = '<div><a href="/dev-c">dev-c</a> closed this in <a href="/pull/9">#9</a></div>'
    text = markdown(f'<h1>Tides leak</h1><div class="meta">Closed</div><div>{posts}{event}</div>')
    assert text.startswith("# Tides leak\n\nClosed\n\n## Post by") and "closed this in [#9](/pull/9)" in text


def test_a_warning_above_a_reference_stays():
    warning = '<div class="banner warning">This version is no longer maintained.</div>'
    assert markdown(f"{warning}<main>{ARTICLE}{CODE}</main>").startswith("This version is no longer maintained.")


def test_a_table_of_contents_takes_its_label_along():
    entries = "".join(f'<li><a href="#s{n}">The part numbered {n}</a></li>' for n in range(4))
    contents = f"<div><h2>On this page</h2><ul>{entries}</ul></div>"
    assert markdown(f"<div><h1>Tides</h1>{contents}{PARAGRAPHS}</div>") == markdown(ARTICLE)


def test_a_short_heading_that_is_the_whole_title_opens_the_document():
    entry = '<pre>rise</pre><div><h2>See also</h2><span><a href="fall">fall</a></span></div>'
    assert markdown(f"<title>rise</title><div><h2>rise</h2>{entry}</div>").startswith("## rise\n\n```")


def test_a_length_in_a_wrapper_s_classes_does_not_make_it_a_menu():
    post = "<h1>Two tides?</h1><div><p>Why are there two tides in a day, when there is only one moon?</p></div>"
    text = markdown(f'<title>Coast</title><a href="#m">Skip</a><div class="pt-[var(--nav-height)]">{post}</div>')
    assert text == "# Two tides?\n\nWhy are there two tides in a day, when there is only one moon?\n"


def test_a_heading_far_down_is_not_taken_for_the_title():
    assert markdown(f"<title>Sea.Tide</title>{PARAGRAPHS}<h1>Functions</h1>{CODE}").startswith("# Sea.Tide\n")


def test_links_within_the_page_that_end_a_sentence_stay():
    kinds = "".join(f'<li><a href="#k{n}">Kind {n}</a></li>' for n in range(4))
    assert "[Kind 3](#k3)" in markdown(f"{ARTICLE}<p>The gauge tells these kinds of tide apart:</p><ul>{kinds}</ul>")


def test_an_image_among_paragraphs_stays_though_links_stand_beside_it():
    diagram = f'<h2>Related projects</h2>{link_list("Project", 2)}<p><img src="/parts.png" alt="Parts"></p>'
    assert "![Parts](/parts.png)" in markdown(f"<article>{ARTICLE}{diagram}</article>")


def test_a_link_to_sign_in_is_text_and_a_cut_address_is_written_once():
    address = "https://sea.example/tables/2024/spring?a=1&b=2"
    links = f'<a href="/login?return_to=%2Fa">Star</a> it, or see <a href="{address}">{address[:24]} ... b=2</a>'
    assert f"Star it, or see <{address}>" in markdown(f"{ARTICLE}<p>{links}</p>")


def test_no_word_goes_from_a_sentence():
    sentence = '<p>Press <button class="share">Send</button> and ask <user-menu>dev-a</user-menu> for the rest.</p>'
    assert "Press Send and ask dev-a for the rest." in " ".join(markdown(ARTICLE + sentence).split())


def test_the_way_to_the_next_page_stays():
    pager = '<nav class="pagination"><a rel="next" href="?page=2">Next</a></nav>'
    assert "[Next](/guide/tides?page=2)" in markdown(f"<article>{ARTICLE}</article>{pager}")


def test_a_shell_gives_its_title_and_description():
    head = '<title>Tides</title><meta name="description" content="Why are there &lt;two&gt; a day?">'
    page = extract(f'{head}<div id="root"></div><script src="app.js"></script>')
    assert page.markdown == "# Tides\n\nWhy are there <two> a day?\n" and "needs a browser" in page.warning
    assert "Why are" not in markdown(head + ARTICLE)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("moon", "/guide/moon"),
        ("https://coast.example/a?b=1#c", "/a?b=1#c"),
        ("https://coast.example/guide/tides#neap", "#neap"),
        ("https://coast.example.org/a", "https://coast.example.org/a"),
        ("https://coast.example:8443/a", "https://coast.example:8443/a"),
        ("https://coast.example//a", "https://coast.example//a"),
        ("//sea.example/a?utm_source=x&id=4", "https://sea.example/a?id=4"),
    ],
)
def test_an_address_is_relative_only_on_the_page_s_own_origin(address, shown):
    assert f"[this]({shown})" in markdown(f'{ARTICLE}<p>Read <a href="{address}">this</a> first.</p>')


def test_a_link_that_its_section_already_has_is_text():
    sentence = '<p>The <a href="/moon">moon</a> and the <a href="/sun">sun</a> both pull.</p>'
    text = markdown(f"{ARTICLE}{sentence * 2}<h2>Neap tides</h2>{sentence}")
    assert text.count("[moon](/moon)") == 2 and "The moon and the sun both pull." in text


def test_a_list_of_icons_leaves_no_empty_items():
    icons = '<ul><li><a href="/a"><img class="icon" src="a.png"></a></li><li>Mind the tide.</li></ul>'
    assert markdown(ARTICLE + icons).endswith("makes.\n\n- Mind the tide.\n")


def test_a_content_image_stays_and_decorations_go():
    badges = '<p><a href="/ci"><img src="/ci.svg" alt="build"></a> <a href="/v"><img src="/v.svg" alt="1.2"></a></p>'
    avatar = '<div><img class="avatar" src="/u/7.png" alt="dev-a"></div>'
    chart = '<p><a href="/big.png"><img src="data:," data-src="/chart.png" alt="Height by hour"></a></p>'
    text = markdown(f"<h1>Tides</h1>{badges}{avatar}{PARAGRAPHS}{chart}{PARAGRAPHS}")
    assert text.count("](") == 1 and "![Height by hour](/chart.png)" in text and "dev-a" not in text
