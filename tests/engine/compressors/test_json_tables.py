import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.compressors.data_helpers import content, gaps, request, sample
from tests.engine.compressors.inverses import restore_json
from tinyjuice.compressors.json import COMPRESSOR, document
from tinyjuice.compressors.tables.fields import reports_failure


def orders(count):
    return [
        {"id": n, "item": f"part {n}", "zone": "eu", "state": ["new", "paid"][n % 2], "ms": 40 + n % 9}
        for n in range(count)
    ]


def meaning(text):
    """Numbers as written and repeated keys in their order; only the order of different keys is forgotten."""
    return json.loads(
        text,
        parse_int=str.encode,
        parse_float=str.encode,
        object_pairs_hook=lambda pairs: tuple(sorted(pairs, key=lambda pair: pair[0])),
    )


AWKWARD = ["", " ", "a", "a,b", "1", "1.10", "null", "true", '"', "a\nb", "[1]", '{"a": 1}', "json{", "x=y", "a.b", "A"]
AWKWARD += ["(key)", "(value)", "every row: a=1", "[3 rows]", "\ud83d", "é ", "\\", "\u2028"]
keys = st.sampled_from(["a", "b", "c"] * 9 + AWKWARD)
scalars = st.one_of(
    st.sampled_from(["0", "-0", "1", "1.0", "1.10", "1e400", "9007199254740993", "true", "false", "null"]),
    (st.sampled_from(AWKWARD) | st.text(max_size=4)).map(json.dumps),
)


def objects(members, **size):
    pairs = st.lists(st.tuples(keys, members), **size)
    return pairs.map(lambda pairs: "{" + ", ".join(f"{json.dumps(key)}: {value}" for key, value in pairs) + "}")


def arrays(members, **size):
    return st.lists(members, **size).map(lambda members: f"[{', '.join(members)}]")


values = st.recursive(scalars, lambda inner: objects(inner, max_size=3) | arrays(inner, max_size=2), max_leaves=4)
shaped = st.builds('{{"k": 1, "a": {}, "n": {{"x": {}, "y": 2}}, "l": [{{"z": {}}}]}}'.format, values, scalars, scalars)
records = st.one_of(shaped, shaped, objects(values, max_size=4), values)
tables = arrays(records, min_size=3, max_size=12) | objects(shaped, min_size=3, max_size=6)


@given(tables | objects(tables | values, min_size=1, max_size=3))
def test_the_table_has_an_inverse(text):
    view = COMPRESSOR.reformat.apply(request(text))
    assert meaning(restore_json(view)) == meaning(text)


@given(st.lists(shaped | objects(values, min_size=1, max_size=4), min_size=2, max_size=10))
def test_json_lines_have_an_inverse(lines):
    restored = restore_json(COMPRESSOR.reformat.apply(request("\n".join(lines))))
    assert list(map(meaning, restored.split("\n"))) == list(map(meaning, lines))


@given(tables | objects(tables | values, min_size=1, max_size=3), st.sampled_from(["", "a"]))
def test_spans_never_overlap(text, query):
    spans = COMPRESSOR.offload.select(request(text, query=query, max_tokens=200)).spans
    bounds = sorted((span.start, span.stop) for span in spans)
    assert [edge for bound in bounds for edge in bound] == sorted(edge for bound in bounds for edge in bound)


def test_a_table_reads_plainly():
    text = r"""{"total": 4, "rows": [
      {"id": 9007199254740993, "kind": "a", "v": 1.10, "at": {"x": "1", "y": "{\"n\": 1}"}},
      {"id": 2, "kind": "a", "v": 1e400, "at": {"x": "", "y": "one, two"}},
      {"id": 3, "kind": "a", "v": null, "at": {"x": "plain", "y": true}},
      {"id": 4, "kind": "a", "at": {"x": "null", "y": []}}]}"""
    assert COMPRESSOR.reformat.apply(request(text)).split("\n")[1:] == [
        "{2 keys}",
        " total: 4",
        " rows: [4 rows]",
        "every row: kind=a",
        "id,v,at.x,at.y",
        '9007199254740993,1.10,"1",json{"n": 1}',
        '2,1e400,"","one, two"',
        "3,null,plain,true",
        '4,,"null",[]',
    ]


def test_mixed_rows_go_in_buckets(engine):
    lines = engine.compact(sample("json/events.jsonl"), profile="light").text.split("\n")
    assert lines[1:4] == [
        "[70 rows of 2 kinds, one JSON value each]",
        "A,at,type,page,referrer",
        "B,at,type,sku,quantity,currency,city",
    ]
    assert [line[0] for line in lines[4:10]] == list("BAABAA")


@pytest.mark.parametrize("indent", [None, 2])
def test_notable_rows_are_kept_and_the_rest_counted_and_retrievable(engine, indent):
    rows = orders(3000)
    rows[500]["error"] = "disk full"
    rows[900]["ms"] = 7000
    rows[1300]["state"] = "frozen"
    del rows[1700]["ms"]
    rows[2100]["item"] = "café grinder"
    result = engine.compact(json.dumps({"data": {"orders": rows}, "total": 3000}, indent=indent), query="café")

    shown = [int(number) for number in re.findall(r"^(\d+),", result.body, re.MULTILINE)]
    assert {0, 500, 900, 1300, 1700, 2100, 2999} <= set(shown)
    assert "500,part 500,new,45,error=disk full" in result.body
    assert "state: paid ×1500, new ×1499, frozen ×1" in result.body
    assert " total: 3000" in result.body
    for text, reason in gaps(engine, result):
        omitted = json.loads(f"[{text.strip().removesuffix(',')}]")
        assert reason == f"{len(omitted)} rows"
        shown += [row["id"] for row in omitted]
    assert sorted(shown) == list(range(3000))


def test_a_cut_in_an_array_of_strings_is_counted(engine):
    names = [f"package-{n * 7919}-with-a-long-name" for n in range(120)]
    result = engine.compact(json.dumps({"total": 120, "names": names}), max_tokens=300)
    ((text, reason),) = gaps(engine, result)
    omitted = json.loads(f"[{text.strip().removesuffix(',')}]")
    assert reason == f"{len(omitted)} rows"
    assert [name for name in names if name not in result.body.split("\n")] == omitted
    assert " total: 120" in result.body


def test_numbers_stay_as_written_in_a_partial_view(engine):
    text = "[" + ",".join(f'{{"n":{9007199254740993 + n},"a":1.10,"b":1e400}}' for n in range(900)) + "]"
    assert content(engine.compact(text))[1:4] == ["every row: a=1.10,b=1e400", "n", "9007199254740993"]


def test_wide_rows_lose_links_before_names_and_keep_their_ranges(engine):
    links = [{f"{kind}_url": f"https://example.com/issues/{n}/{kind}" for kind in "abcdefghij"} for n in range(25)]
    issues = [{**links[n], "number": n, "title": f"Issue {n}", "body": f"word{n} " * 300} for n in range(25)]
    result = engine.compact(json.dumps(issues, indent=1))
    assert all(f',{n},Issue {n},"word{n} ' in result.body for n in range(25))
    assert result.body.count("https:") == 25
    assert "more fields, in the range after each row: " in result.body
    assert json.loads("{" + gaps(engine, result)[3][0].strip().removesuffix(",")) == issues[3]


def test_a_failure_deep_in_a_wide_row_is_shown(engine):
    assert "CrashLoopBackOff" in engine.compact(sample("json/pods.json"), max_tokens=500).body


def test_names_and_empty_fields_are_not_failures(engine):
    rows = [{**row, "errors": [], "meta": [{"failed": 0}, 1]} for row in orders(900)]
    rows[400]["item"], rows[500]["item"], rows[600]["item"] = "thiserror", "error-ex --timeout", "raised KeyError"
    body = engine.compact(json.dumps(rows)).body
    assert [f"\n{n}," in body for n in (400, 500, 600)] == [False, False, True]


def test_an_object_of_records_is_a_table(engine):
    packages = {f"lib{n}": {"version": f"1.{n}.0", "dev": True} for n in range(900)}
    body = engine.compact(json.dumps({"packages": packages}), query="lib512").body
    assert "packages: {900 rows}\nevery row: dev=true\n(key),version\nlib0,1.0.0\n" in body
    assert "\nlib512,1.512.0\n" in body


def test_a_query_reaches_into_a_tree_without_arrays(engine):
    tree = {f"area{a}": {f"part{a}x{b}": {f"k{a}x{b}x{c}": c for c in range(30)} for b in range(30)} for a in range(30)}
    tree["area21"]["part21x17"]["flux_limit"] = 88
    body = engine.compact(json.dumps(tree), query="flux limit").body
    assert re.search(r" area21: \{30 keys\}.*  part21x17: \{31 keys\}.*   flux_limit: 88", body, re.DOTALL)


def test_a_long_string_keeps_its_ends_and_its_failure(engine):
    log = "\n".join("ERROR: no space" if n == 900 else f"step {n} done" for n in range(3000))
    body = engine.compact(json.dumps({"log": log, "code": 7})).body
    assert all(part in body for part in ['log: "step 0 done', "ERROR: no space", 'step 2999 done"', "code: 7"])


def test_a_string_of_json_is_unpacked_and_its_rows_keep_their_ranges(engine):
    rows = [{**row, "item": f"😀 {row['id']}"} for row in orders(900)]
    result = engine.compact(json.dumps({"type": "text", "text": json.dumps(rows, ensure_ascii=False)}))
    assert "text (a string of JSON): [900 rows]" in result.body
    ((text, reason),) = gaps(engine, result)
    omitted = json.loads("[" + json.loads(f'"{text}"').strip().removesuffix(",") + "]")
    assert (omitted, reason) == (rows[omitted[0]["id"] :][: len(omitted)], f"{len(omitted)} rows")
    assert all(f"\n{row['id']},😀" in result.body for row in rows if row not in omitted)


def findings(count):
    """A linter's output: sixty rules, three of them common, with messages that merely mention exceptions."""
    rules = [f"R{n % 3}" if n % 2 else f"X{n // 2 % 57}" for n in range(count)]
    words = [f"{a}{b}" for a in "abcdefgh" for b in "klmnopqrs"]
    return [
        {
            "fix": {"message": "Rewrite the statement in the preferred form"} if n % 4 == 0 else None,
            "code": rule,
            "message": f"Avoid {words[n % 72]} in an exception handler" if rule[0] == "X" else "Line is too long",
            "filename": f"/home/dev/project/src/package/module_{n // 30}.py",
            "url": f"https://example.org/rules/{rule}",
            "location": {"row": n, "column": 1 + n % 7},
        }
        for n, rule in enumerate(rules)
    ]


def test_the_commonest_kinds_are_counted_and_shown_however_many_there_are(engine):
    body = engine.compact(json.dumps(findings(900)), max_tokens=900).body
    assert "code: R1 ×150, R0 ×150, R2 ×150, " in body
    assert "54 others" in body
    assert all(f"{rule},Line is too long" in body for rule in ("R0", "R1", "R2"))


def test_a_tight_table_keeps_the_columns_that_place_a_row(engine):
    lines = content(engine.compact(json.dumps(findings(900)), max_tokens=400))
    assert any({"code", "message", "filename", "location.row"} <= set(line.split(",")) for line in lines[2:4])


def test_a_row_that_the_query_names_outranks_rows_that_mention_it(engine):
    rows = [{"name": f"pkg{n}", "needs": ["core_lib", f"core_lib_{n}"]} for n in range(400)]
    rows[217] = {"name": "core_lib", "needs": []}
    assert "\ncore_lib,[]" in engine.compact(json.dumps(rows), max_tokens=200, query="core_lib").body


def test_a_nested_name_is_no_failure():
    assert not reports_failure("targets", [{"name": "test_error", "src_path": "tests/it's error"}])
    assert reports_failure("targets", [{"name": "test_error", "outcome": "crashed"}])


PACKAGE = {f"fact{n}": f"value {n}" for n in range(20)} | {
    "versions": [f"1.{n}.0" for n in range(900)],
    "dependencies": {f"lib{'-part' * (n % 4)}-{n}": "^1.0.0" for n in range(20)},
}


def test_a_wrapper_of_many_keys_keeps_its_facts_and_its_list_keeps_both_ends(engine):
    body = engine.compact(json.dumps(PACKAGE, indent=1), max_tokens=700).body
    assert all(f'fact{n}: "value {n}"' in body for n in range(20))
    assert "\n1.0.0\n1.1.0\n" in body
    assert "\n1.898.0\n1.899.0\n" in body


def test_a_query_that_names_a_key_gets_all_its_members(engine):
    body = engine.compact(json.dumps(PACKAGE, indent=1), max_tokens=400, query="dependencies").body
    assert all(f'{name}: "^1.0.0"' in body for name in PACKAGE["dependencies"])


def test_an_abridged_row_claims_no_text_that_it_does_not_show(engine):
    rows = [f'{{"link": "https://example.org/first\nand\nsecond", "text": "{n} {"word " * 300}"}}' for n in range(30)]
    result = engine.compact(
        "\n".join(row.replace("first", f"{n}/hidden") for n, row in enumerate(rows)), max_tokens=300
    )
    assert "".join(text for text, _ in gaps(engine, result)).count("hidden") + result.body.count("hidden") >= 30


def test_an_array_of_too_many_members_is_left_to_the_log_compressor(engine, monkeypatch):
    monkeypatch.setattr(document, "_MAX_MEMBERS", 500)
    monkeypatch.setattr(document, "WINDOW_CHARS", 256)
    assert [engine.compact(str(list(range(count)))).report.kind for count in (400, 4000)] == ["json", "log"]


def test_deep_wrappers_are_one_line(engine):
    text = '{"a":' * 150 + json.dumps(orders(900)) + "}" * 150
    assert content(engine.compact(text))[0] == ".".join("a" * 150) + ": [900 rows]"


@pytest.mark.parametrize("depth", [201, 100_000])
@pytest.mark.parametrize("opening, closing", [("[", "]"), ('{"a": ', "}")])
def test_too_deep_is_declined(engine, depth, opening, closing):
    text = opening * depth + json.dumps("word " * 3000) + closing * depth
    result = engine.compact(text)
    assert (result.text, result.report.skip_reason) == (text, "the JSON nests deeper than 200 levels")


def test_brackets_in_strings_are_not_nesting(engine):
    assert engine.compact(json.dumps([{"id": n, "s": '\\"[[[{'} for n in range(900)])).lossy


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"\n\n{text}\n\n",
        lambda text: text.replace("\n  }", ",\n  }").replace("}\n ]", "},\n ]"),
        lambda text: text.replace('"id"', '/* "[ */ "id"').replace('"eu",', '"eu", // it\'s {'),
        lambda text: text + "\n// the end\n",
    ],
)
def test_files_as_people_save_them(engine, save):
    text = json.dumps({"url": "http://a/*b*/,]", "rows": orders(1500)}, indent=1)
    assert content(engine.compact(save(text))) == content(engine.compact(text))


def test_json_lines_with_a_comment_and_a_trailing_comma(engine):
    text = "\n".join(map(json.dumps, orders(1500)))
    saved = text.replace("\n", "\n// next\n", 1).removesuffix("}") + ",}"
    assert content(engine.compact(saved)) == content(engine.compact(text))


def test_quoted_numbers_have_outliers(engine):
    rows = [{"id": n, "price": "950.00" if n == 700 else f"{n % 90 + 10}.50"} for n in range(1500)]
    assert '\n700,"950.00"\n' in engine.compact(json.dumps(rows)).body


def test_comments_never_go_unannounced(engine):
    text = json.dumps(orders(20), indent=1).replace('"eu",', '"eu", // why')
    assert engine.compact(text, profile="light").text == text
    result = engine.compact(text)
    assert "19,part 19,paid,41" in result.body
    assert "[comments are not shown]" in result.footer


def test_values_larger_than_the_window(engine, monkeypatch):
    text = json.dumps({"a": [1, 2], "b": {"c": orders(400), "d": 1}})
    expected = engine.compact(text).text
    monkeypatch.setattr(document, "WINDOW_CHARS", 300)
    assert engine.compact(text).text == expected


@pytest.mark.parametrize("count", [30, 3000])
def test_text_around_json_is_kept(engine, count):
    text = f"HTTP/1.1 502 Bad Gateway\n\n{json.dumps(orders(count))}\nDONE\n"
    result = engine.compact(text, stderr="curl: (18) transfer closed", exit_code=18)
    assert result.report.compressor.startswith("json")
    assert all(part in result.text for part in ["502 Bad Gateway", "\nDONE\n", "curl: (18) transfer closed"])


@pytest.mark.parametrize("text", [json.dumps(orders(200))[:-40], "[1] start\n" * 200, '{"a": 1}\n' + "a line\n" * 200])
def test_broken_json_and_logs_are_not_claimed(text):
    assert not COMPRESSOR.detect(request(text))
