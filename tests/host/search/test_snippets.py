import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.host.search.views import MATCHES, files, filler, numbers
from tinyjuice import StoreError, parse_footer
from tinyjuice.text.tokens import count_tokens

METHOD = (
    "class Book:\n    def post(self, entry):\n" + filler(40, " " * 8) + "        audit(entry)\n" + filler(29, " " * 8)
)


@pytest.mark.parametrize("match", MATCHES)
@pytest.mark.parametrize("name", ["book.py", "book.unknown"])
def test_a_snippet_has_its_path_line_numbers_and_enclosing_signature(write, search, match, name):
    write({f"src/{name}": METHOD})
    rows = search("audit", match=match, show="snippets").split("\n")
    assert rows[1:4] == [
        f"src/{name} (1 match, 72 lines)",
        "1: class Book:",
        "2:     def post(self, entry):  [lines 2-72]",
    ]
    assert "43:         audit(entry)" in rows


def test_a_match_below_an_unparsed_definition_is_not_put_inside_it(write, search):
    write({"a.unknown": "function first() {\n}\n" + "\n" * 5 + "    audit(entry)\n"})
    assert search("audit").split("\n")[2:] == ["8:     audit(entry)"]


@pytest.mark.parametrize("match", MATCHES)
def test_overlapping_windows_merge(write, search, match):
    write({"a.py": filler(20) + "audit(1)\nother()\naudit(2)\n" + filler(20)})
    view = search("audit", match=match, show="snippets")
    shown = numbers(view)
    assert shown == list(range(shown[0], shown[-1] + 1))
    assert {21, 23} <= set(shown)
    assert "\n--" not in view


@pytest.mark.parametrize("match", MATCHES)
def test_no_budget_turns_snippets_into_the_file(write, search, match):
    write({"a.py": "audit(entry)\n" * 500})
    assert len(numbers(search("audit", match=match, show="snippets", max_tokens=100_000))) < 200


def test_a_long_docstring_does_not_push_the_code_out(write, search):
    write({"a.py": 'def post():\n    """Post it.\n\n' + "    More words.\n" * 40 + '    """\n    return 7\n'})
    view = search("post")
    assert "Post it." in view
    assert "return 7" in view


def test_files_and_snippets_are_limited_and_the_rest_counted(write, search):
    write({f"f{number}.py": ("audit()\n" + filler(20)) * 4 for number in range(5)})
    view = search("audit", match="literal", max_files=2, max_snippets=1)
    assert files(view) == ["f0.py", "f1.py"]
    assert view.count("audit()") == 2
    assert re.findall(r"of the listing: (.*)\]", view) == ["18 more matches, 3 more files"]


def test_a_rename_has_every_use_counted_and_retrievable(write, search, call):
    write({f"f{number:02}.py": "old_name(old_name)\nOld_Name()\n" * 10 for number in range(40)})
    view = search("old_name", match="literal")
    assert "800 matches in 40 files" in view.split("\n")[0]
    listing = call("tokenjuice_retrieve", token=parse_footer(view), max_tokens=50_000).text
    assert (len(set(files(listing))), listing.count("old_name")) == (40, 800)
    example = re.search(r'lines="([\d-]+)"', view.split("\n")[-1])[1]
    assert "old_name" in call("tokenjuice_retrieve", token=parse_footer(view), lines=example).text


@pytest.mark.parametrize("match", MATCHES)
@pytest.mark.parametrize("budget", [200, 700, 2000])
def test_a_view_fits_its_budget_and_repeats_exactly(write, search, match, budget):
    write({f"module_{number}.py": METHOD * 4 for number in range(30)})
    view = search("entry", match=match, max_tokens=budget)
    assert count_tokens(view) <= budget
    assert numbers(view)
    assert search("entry", match=match, max_tokens=budget) == view


@pytest.mark.parametrize("match", MATCHES)
def test_a_minified_line_shows_only_the_part_around_its_match(write, search, match):
    write({"a.js": "é=1;" * 20_000 + "audit(entry);" + "b=2;" * 20_000, "b.js": "audit(entry)\n"})
    view = search("audit", match=match)
    assert files(view) == ["b.js", "a.js"]
    assert re.search(r"\n1: ….{0,100}audit\(entry\).{0,200}…", view)


@pytest.mark.parametrize("match", MATCHES)
def test_secrets_are_masked_in_snippets_and_in_the_store(write, search, call, match):
    token, key_line = "ghp_" + "a1B2" * 9, "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCaudit" + "Qx7" * 9
    key = f"-----BEGIN PRIVATE KEY-----\n{key_line}\n{key_line}\n-----END PRIVATE KEY-----\n"
    write({"a.py": f'audit("{token}")\n', "b.js": "x" * 500 + f' audit("{" " * 120}{token}")\n', "c.txt": key})
    write({"d.py": ("audit()\n" + filler(20)) * 9})
    view = search("audit", match=match, max_snippets=1)
    stored = call("tokenjuice_retrieve", token=parse_footer(view)).text
    assert '1: audit("[REDACTED:github-token]")' in view
    assert "re-read the source" in view
    assert not re.search("ghp_|MIIE", view + stored)


def test_results_stand_when_the_store_is_full(write, call, runtime, monkeypatch):
    def refuse(text):
        raise StoreError("the disk is full")

    monkeypatch.setattr(runtime.store, "put", refuse)
    write({f"f{number}.py": "audit()\n" for number in range(12)})
    reply = call("search_read", query="audit", match="literal", max_files=8)
    assert len(files(reply.text)) == 8
    assert "4 more files" in reply.text
    assert parse_footer(reply.text) is None
    assert "the disk is full" in reply.note


PIECES = ["def audit(entry):", "class Audit {", "}", '    """', "", "    audit(entry)", "\tend", "  # entry", "(", "\r"]


@given(
    lines=st.lists(st.sampled_from(PIECES), max_size=40),
    name=st.sampled_from(["a.py", "a.java", "a.rb", "a.md", "a.yaml", "a.unknown"]),
    query=st.sampled_from(["audit", "audit entry", "Audit.audit"]),
    match=st.sampled_from(MATCHES),
    show=st.sampled_from(["snippets", "lines"]),
    budget=st.sampled_from([200, 2000]),
)
def test_every_row_is_the_files_own_line_and_none_repeats(root, search, lines, name, query, match, show, budget):
    (root / name).write_bytes("\n".join(lines).encode())
    view = search(query, path=name, match=match, show=show, max_tokens=budget)
    for number, text in re.findall(r"(?m)^(\d+): ?(.*?)(?:  \[lines \d+-\d+\]| \[\d+-\d+\])?$", view):
        line = lines[int(number) - 1].removesuffix("\r")
        assert text in (line, line.strip())
    assert len(set(numbers(view))) == len(numbers(view))


def test_a_few_lines_between_two_places_in_a_function_are_shown(write, search):
    body = filler(20, "    ") + "    audit(1)\n" + filler(9, "    ") + "    audit(2)\n" + filler(20, "    ")
    write({"a.py": "def post():\n" + body})
    assert set(range(22, 33)) <= set(numbers(search("audit")))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.cc", "namespace shop {\n" + "\n" * 20 + "int total() {\n  return 1;\n}\n}\n"),
        ("a.rb", "module Shop\n" + "\n" * 20 + "  class Total\n  end\nend\n"),
    ],
)
def test_a_namespace_is_not_shown_as_a_signature(write, search, name, text):
    write({name: text})
    assert numbers(search("total"))[0] == 22


@pytest.mark.parametrize("match", ["literal", "auto"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pod.yaml", "env:\n- name: DB_PASSWORD\n  value: {}\n"),
        ("users.csv", "user,password\n" + "guest,\n" * 60 + "admin,{}\n"),
        ("gappy.csv", "user,password\nroot,\n\n" + "guest,\n" * 60 + "admin,{}\n"),
        ("seed.py", "import io\n\nUSERS = '''\nuser,password\n" + "guest,\n" * 60 + "admin,{}\n'''\n"),
    ],
)
def test_a_secret_is_masked_though_its_name_is_on_another_line(root, call, runtime, name, text, match):
    for number in range(12):
        (root / f"{number}-{name}").write_text(text.format("k9Xq2needle7Zp"))
    reply = call("search_read", query="k9Xq2needle7Zp", match=match, max_files=2)
    stored = runtime.store.get(parse_footer(reply.text)).text
    assert "[REDACTED:" in reply.text and "needle" not in reply.text + stored
