"""YAML, XML, page snapshots, dependency trees and nested JSON are cut by record, and not by line.

In fixtures/samples/tree, the page snapshot is written. The others were captured from helm, docker compose, pytest and
npm, with this machine's paths taken out. json/directory-tree.json is some folders of a filesystem server's answer.
"""

import json
import re
from itertools import count

import pytest

from tests.engine.compressors.data_helpers import content, gaps, request, sample
from tinyjuice.compressors import detect
from tinyjuice.text.tokens import count_tokens

WORDS = ["oak", "elm", "fir", "ash", "yew", "box", "bay", "fig", "gum", "haw"]
OWNED = "".join(f"          f:field{n}: {{}}\n" for n in range(12))


def pod_name(n):
    return f"{WORDS[n % 10]}-{n * 7919:06x}"


def pod(n, *, crashing=False, phase="Running"):
    state = "waiting:\n          reason: CrashLoopBackOff" if crashing else "running:\n          since: today"
    limits = "".join(f"        limit{k}: {k}\n" for k in range(12))
    return f"""\
- apiVersion: v1
  kind: Pod
  metadata:
    managedFields:
    - manager: controller
      fieldsV1:
        f:spec:
{OWNED}    name: {pod_name(n)}
    namespace: garden
  spec:
    containers:
    - image: garden/{WORDS[n % 10]}:2
      name: app
      resources:
{limits}      terminationMessagePolicy: FallbackToLogsOnError
  status:
    containerStatuses:
    - name: app
      ready: {"false" if crashing else "true"}
      restartCount: {17 if crashing else 0}
      state:
        {state}
    phase: {phase}
"""


def pods(total, crashing=-1, odd=-1):
    items = (pod(n, crashing=n == crashing, phase="Wartend" if n == odd else "Running") for n in range(total))
    return f"apiVersion: v1\nitems:\n{''.join(items)}kind: List\n"


def owner_of(value, view, names):
    assert value in view
    return re.findall("|".join(map(re.escape, names)), view.partition(value)[0])[-1]


@pytest.mark.parametrize(("total", "budget"), [(3, 600), (8, 2000), (12, 2000), (12, 600), (70, 2000), (400, 2000)])
def test_a_crash_is_shown_under_its_own_pod(engine, total, budget):
    result = engine.compact(pods(total, crashing=total // 2), max_tokens=budget)
    assert result.report.kind == "tree"
    for fact in ("reason: CrashLoopBackOff", "ready: false", "restartCount: 17"):
        assert owner_of(fact, result.body, map(pod_name, range(total))) == pod_name(total // 2)
    assert "f:field" not in result.body


def test_every_pod_is_named_and_what_they_share_is_said_once(engine):
    view = engine.compact(pods(70, crashing=9)).body
    assert all(pod_name(n) in view for n in range(70))
    assert view.count("garden,") + view.count("garden\n") == 1


def test_a_rare_value_is_kept_in_any_language(engine):
    view = engine.compact(pods(300, odd=171)).body
    assert owner_of("Wartend", view, map(pod_name, range(300))) == pod_name(171)


def test_a_query_opens_its_record(engine):
    view = engine.compact(pods(300), query=pod_name(123)).body
    assert owner_of("limit11: 11", view, map(pod_name, range(300))) == pod_name(123)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip("\n"),
        lambda text: re.sub(r"(?m)^( *)(\w+):", "\\1\x1b[36m\\2\x1b[0m:", text),
    ],
)
def test_the_way_it_was_saved_changes_nothing(engine, saved):
    text = pods(12, crashing=4)
    assert content(engine.compact(saved(text))) == content(engine.compact(text))


def test_messages_around_the_document_are_kept(engine):
    before, after = "Warning: this version of the API is going away\n", "the connection was closed\n"
    result = engine.compact(before + pods(30) + after)
    assert result.report.kind == "tree"
    assert before in result.text
    assert after in result.text


def test_a_document_that_fits_is_left_alone(engine):
    assert engine.compact(pods(3)).text == pods(3)


def test_a_stream_names_each_document_with_its_kind(engine):
    view = engine.compact(sample("tree/helm-template.txt"), max_tokens=500).body
    for kind in ("ServiceAccount", "Service", "Deployment", "HorizontalPodAutoscaler", "Ingress"):
        assert f"[{kind} with name: web-shop]" in view


def test_a_map_of_services_is_a_table(engine):
    lines = engine.compact(sample("tree/compose-config.txt"), max_tokens=800).body.split("\n")
    rows = {line.partition(",")[0]: line for line in lines}
    assert "privileged=true" in rows["thumbs"]
    assert "debug" in rows["stock"]
    assert sum("eu-west" in line for line in lines) == 1


def test_a_block_scalar_is_text_whatever_it_looks_like(engine):
    script = "".join(f"      - name: step {n}\n      if [ -f {n} ]; then\n" for n in range(400))
    text = f"kind: Job\nspec:\n  run:\n    script: |\n{script}      fatal: no such disk\n{script}  retries: 3\n"
    result = engine.compact(text + "status:\n  done: no\nowner: dev-a\n", max_tokens=500)
    assert result.report.kind == "tree"
    assert all(line in result.body for line in ("fatal: no such disk", "retries: 3", "owner: dev-a"))
    assert "items" not in result.body


def test_one_big_document_shows_its_top_before_any_detail(engine):
    def section(n):
        return "".join(f"  part{n}x{k}:\n" + "".join(f"    s{n}x{k}x{j}: {j}\n" for j in range(20)) for k in range(5))

    view = engine.compact("".join(f"{word}:\n{section(n)}" for n, word in enumerate(WORDS)), max_tokens=1200).body
    assert all(f"  part{n}x{k}:" in view for n in range(10) for k in range(5))


def test_reports_on_several_things_are_records(engine):
    def report(n):
        state = "Waiting\n      Reason:  ImagePullFailed" if n == 23 else "Running"
        facts = "".join(f"Fact {word}:   {word}\n" for word in WORDS)
        return f"Name:       {pod_name(n)}\n{facts}Containers:\n  app:\n    State:     {state}\nEvents:     <none>\n\n"

    result = engine.compact("".join(map(report, range(50))))
    assert result.report.kind == "tree"
    assert owner_of("ImagePullFailed", result.body, map(pod_name, range(50))) == pod_name(23)


def test_a_junit_report_on_one_line_gives_each_failure_and_few_passes(engine):
    result = engine.compact(sample("tree/pytest-junit.txt"))
    names = ["test_total[41]", "test_refund", "test_export"]
    messages = ["assert 42 == 41", "KeyError: 'coupon'", "the database is not running"]
    assert [owner_of(message, result.body, names) for message in messages] == names
    assert 'errors="1" failures="2"' in result.body
    assert count_tokens(result.text) < 800


def test_failures_in_many_suites_each_have_their_suite_and_case(engine):
    trace = "".join(f"\tat garden.Bed.dig{n}(Bed.java:{n})\n" for n in range(40))

    def case(suite, n):
        failure = f'\n<failure message="erwartet {suite}.">{trace}</failure>\n' if suite % 4 == 1 and n == 6 else ""
        return f'<testcase name="case-{suite}-{n}">{failure}</testcase>\n'

    suites = (f'<testsuite name="s{s}">\n{"".join(case(s, n) for n in range(15))}</testsuite>\n' for s in range(40))
    view = engine.compact(f"<testsuites>\n{''.join(suites)}</testsuites>\n").body
    for suite in range(1, 40, 4):
        above = view.partition(f"erwartet {suite}.")[0]
        assert re.findall(r'name="(s\d+)"', above)[-1] == f"s{suite}"
        assert re.findall(r"case-\d+-\d+", above)[-1] == f"case-{suite}-6"


def dependencies(total, between):
    def one(n):
        fields = f"<groupId>garden</groupId>{between}<artifactId>lib-{n}</artifactId>"
        return f"<dependency>{fields}<scope>{'system' if n == 321 else 'compile'}</scope></dependency>{between}"

    return f"<dependencies>{between}{''.join(map(one, range(total)))}</dependencies>"


@pytest.mark.parametrize("between", ["", "\n  "])
def test_xml_records_are_rows_and_their_gaps_are_counted(engine, between):
    result = engine.compact(dependencies(900, between))
    assert "lib-321,system" in result.body
    counted = [(text, reason) for text, reason in gaps(engine, result) if reason]
    assert counted
    assert all(reason == f"{text.count('<dependency>')} dependencies" for text, reason in counted)


def test_gaps_count_the_pods_in_them(engine):
    counted = [(text, reason) for text, reason in gaps(engine, engine.compact(pods(300, crashing=99))) if reason]
    assert counted
    assert all(int(reason.split()[0]) == text.count("- apiVersion") for text, reason in counted)


def test_entities_are_not_expanded(engine):
    text = '<?xml version="1.0"?>\n<!DOCTYPE d [<!ENTITY g "garden">]>\n' + dependencies(900, "\n")
    assert "groupId=&g;" in engine.compact(text.replace(">garden<", ">&g;<")).body


def snapshot(odd=-1):
    refs = (f"[ref=e{n}]" for n in count(1))

    def row(n):
        cells = (f"Plot {n}", WORDS[n % 10], "gesperrt" if n == odd else "frei")
        lines = "".join(f'      - cell "{cell}" {next(refs)}\n' for cell in cells)
        return f'    - row {next(refs)}:\n{lines}      - button "Edit" {next(refs)}\n'

    def table(rows):
        return f"  - table {next(refs)}:\n{''.join(map(row, rows))}"

    first = table(range(100))
    named = ('heading "Book a plot" [level=2]', 'textbox "Gardener"', 'checkbox "Shade"', 'button "Book"', "alert")
    wanted = [f"{each} {next(refs)}" for each in named]
    form = "".join(f"  - {line}\n" for line in wanted) + "    - text: Too late\n"
    page = f"- main {next(refs)}:\n{first}{form}{table(range(100, 200))}"
    return f"### Page\n- Page Title: Plots\n- Page Snapshot:\n```yaml\n{page}```\n", [*wanted, "Too late"]


@pytest.mark.parametrize("budget", [400, 2000])
def test_a_page_keeps_its_controls_before_more_rows(engine, budget):
    text, wanted = snapshot()
    view = engine.compact(text, max_tokens=budget).body
    assert all(line in view for line in [*wanted, "Page Title: Plots"])


def test_a_page_keeps_its_odd_row_whole(engine):
    view = engine.compact(snapshot(odd=157)[0], max_tokens=800).body
    assert owner_of("gesperrt", view, [f'Plot {n}"' for n in range(200)]) == 'Plot 157"'


def test_a_flat_snapshot_keeps_its_odd_row_and_its_one_other_button(engine):
    lines = []
    for n in range(200):
        name = f"{WORDS[n % 10]} {WORDS[n // 10 % 10]} {WORDS[n // 100]}"
        lines += [f'StaticText "{name}"', f'StaticText "{"gesperrt" if n == 142 else "frei"}"', 'button "Edit"']
    lines.insert(300, 'button "Book"')
    body = "".join(f"  uid=1_{n} {line}\n" for n, line in enumerate(lines, 1))
    view = engine.compact(f'## Latest page snapshot\nuid=1_0 RootWebArea "Plots"\n{body}', max_tokens=800).body
    assert 'uid=1_301 button "Book"' in view
    assert re.search(r'"fir yew elm"\n.*"gesperrt"', view)


def test_a_dependency_tree_keeps_its_top_and_its_rare_remark(engine):
    text = sample("tree/npm-ls.txt").replace("isexe@2.0.0", "isexe@2.0.0 ungültig", 1)
    result = engine.compact(text, command="npm ls --all", max_tokens=900)
    assert all(line in result.body for line in re.findall(r"(?m)^  [├└].*", text))
    assert re.search(r"which@\S+\n.*isexe@2.0.0 ungültig", result.body)
    counted = [(text, reason) for text, reason in gaps(engine, result) if reason]
    assert counted
    assert all(reason == f"{len(text.splitlines())} packages" for text, reason in counted)


def folder(name, children):
    return {"name": name, "type": "directory", "children": children}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_directory_tree_has_each_name_under_its_folder(engine, indent):
    def files(word):
        return [{"name": f"{word}{n}.py", "type": "file"} for n in range(20)]

    tree = [folder(word, [folder("tests", files(f"t{word}")), *files(word)]) for word in WORDS]
    result = engine.compact(json.dumps(tree, indent=indent), max_tokens=3000)
    found, path = set(), []
    for line in result.body.split("\n")[2:]:
        for name in line.strip().split(", "):
            path[len(line) - len(line.lstrip()) :] = [name]
            found.add("/".join(path))
    assert {f"{word}/{word}{n}.py" for word in WORDS for n in range(20)} <= found
    assert {f"{word}/tests/t{word}{n}.py" for word in WORDS for n in range(20)} <= found


def test_replies_stay_under_their_comment_and_a_query_finds_one(engine):
    ids = count()

    def comment(depth):
        n = next(ids)
        replies = [comment(depth + 1) for _ in range(3 if depth < 3 else 0)]
        return {"id": f"c{n}", "body": "mulch" if n == 243 else f"about the {WORDS[n % 10]}", "replies": replies}

    text = json.dumps({"comments": [comment(0) for _ in range(10)]})
    view = engine.compact(text, query="mulch", max_tokens=600).body
    assert re.search(r"\n c240 .*\n  c241 .*\n   c242 .*\n    c243 body=mulch", view)


def test_a_map_of_dependencies_in_json_is_a_tree(engine):
    def package(name, depth):
        below = {f"{name}-{word}": package(f"{name}-{word}", depth + 1) for word in WORDS[:5] if depth < 3}
        return {"version": f"1.{len(name)}.{depth}", **({"dependencies": below} if below else {})}

    view = engine.compact(json.dumps(package("p", 0) | {"dependencies": package("q", -1)["dependencies"]})).body
    assert re.search(r"\n q-elm version=\S+\n  q-elm-oak version=", view)


def test_a_tree_that_is_only_a_part_does_not_hide_the_rest(engine):
    tree = [folder(word, [folder(f"{word}{n}", []) for n in range(30)]) for word in WORDS]
    orders = [{"order": n, "state": "lost" if n == 77 else "paid"} for n in range(300)]
    assert "77,lost" in engine.compact(json.dumps({"tree": tree, "orders": orders})).body


def test_a_long_comment_gives_way_to_the_document(engine):
    view = engine.compact("# Free to use, and to pass on.\n" * 25 + pods(40), max_tokens=700).body
    assert pod_name(20) in view
    assert view.count("Free to use") <= 1


def test_one_list_of_records_in_a_wrapper_is_still_a_table(engine):
    text = json.dumps({"id": 0, "name": "all", "items": [{"id": n, "name": WORDS[n % 10]} for n in range(2000)]})
    assert "[2000 rows]" in engine.compact(text).body


@pytest.mark.parametrize(
    "block",
    [
        "INFO: starting {n}\nWARNING: slow\n  took: {n}\n",
        "=== RUN   TestDig{n}\n    dig_test.go:12: depth: {n}\n    dig_test.go:14: done\n--- PASS: TestDig{n}\n",
        "Error: no bed {n}\n    at dig (bed.js:1:2)\n    at plant (bed.js:3:4)\n    at main (bed.js:5:6)\n",
        "# Subtest: digs {n}\nok {n} - digs\n  ---\n  duration_ms: 0.4\n  type: 'test'\n  ...\n",
        "class Bed{n}:\n    depth: int\n    width: int\n\n    def dig(self):\n        return {n}\n",
        "## Bed {n}\n\nThe soil is dry.\n\n- Depth: {n}\n  - Width: 2\n",
        '  # garden_bed.b{n} will be created\n  + resource "garden_bed" "b{n}" {{\n      + depth = 2\n    }}\n',
        "commit {n:040}\nAuthor: Release Bot\nDate:   today\n\n    fix: dig\n\n",
        '{{\n  "id": {n},\n  "bed": {{\n    "depth": 2,\n    "width": 3,\n',
        "<info> digging bed {n}\n<warn> the soil is dry\n",
        "<div>\n  <p>Bed {n}</p>\n</div>\n",
    ],
)
def test_other_text_is_not_taken_for_a_tree(block):
    assert detect(request("".join(block.format(n=n) for n in range(200)))).kind != "tree"


@pytest.mark.parametrize(
    "text",
    ["".join(f"{' ' * n}k{n}:\n" for n in range(900)), '<?xml version="1.0"?>' + "<a>" * 9000 + "</a>" * 9000],
    ids=["yaml", "xml"],
)
def test_extreme_nesting_is_no_fault(engine, text):
    assert not engine.compact(text).report.warning


LIBRARY_FRAMES = "".join(f"    at run{n} (/app/node_modules/runner/run.js:{n}:1)\n" for n in range(12))
QUOTED = "".join(f"        assert dig({n}) == {n}\n" for n in range(30))


@pytest.mark.parametrize(
    ("trace", "wanted", "unwanted"),
    [
        (
            f"Error: unequal\n\nExpected: 4\nReceived: 5\n"
            f"{LIBRARY_FRAMES}    at dig (/app/bed.js:3:1)\n{LIBRARY_FRAMES}",
            ["Expected: 4", "Received: 5", "bed.js:3"],
            "node_modules",
        ),
        (
            f"def test_dig():\n{QUOTED}&gt;       assert dig(4) == 5\n"
            "E       assert 4 == 5\n\ntest_bed.py:33: AssertionError",
            ["assert dig(4) == 5", "assert 4 == 5", "test_bed.py:33"],
            "dig(0)",
        ),
    ],
    ids=["jest", "pytest"],
)
def test_a_failure_gives_its_values_and_its_own_place(engine, trace, wanted, unwanted):
    cases = [f'<testcase name="case-{n}">{f"<failure>{trace}</failure>" * (n == 70)}</testcase>\n' for n in range(400)]
    view = engine.compact(f"<testsuite>\n{''.join(cases)}</testsuite>\n").body
    assert all(fact in view for fact in wanted)
    assert unwanted not in view


def test_a_column_may_have_a_comma_in_its_name(engine):
    def item(n):
        fields = "".join(f"  field{k}: {'failed' if (n, k) == (20, 17) else 'fine'}\n" for k in range(24))
        return f'- name: bed-{n}\n  "a,b": {n + 500}\n{fields}'

    view = engine.compact("".join(map(item, range(60))), max_tokens=900).body
    assert re.search(r"(?m)^bed-20,520\b", view)


def test_a_time_that_nearly_rounds_to_zero_is_no_news(engine):
    times = {300: "0.001", 400: "0.002", 500: "4.200"}
    cases = "".join(f'<testcase name="case-{n}" time="{times.get(n, "0.000")}"/>\n' for n in range(3000))
    view = engine.compact(f"<testsuite>\n{cases}</testsuite>\n").body
    assert [n for n in times if f"case-{n}," in view] == [500]


def test_one_number_is_no_range(engine):
    items = "".join(f"- name: bed-{n}\n  soil: dry\n" + "  depth: 137\n" * (n == 9) for n in range(900))
    view = engine.compact(items).body
    assert "depth=137" in view
    assert "137 to 137" not in view


def test_namesakes_are_told_apart(engine):
    items = (
        pod(n % 5, crashing=n == 33).replace("namespace: garden", f"namespace: {WORDS[n // 5]}s") for n in range(50)
    )
    view = engine.compact(f"items:\n{''.join(items)}", max_tokens=1200).body
    assert f"{pod_name(33 % 5)},bays," in view.partition("CrashLoopBackOff")[0]
    assert f"gums/{pod_name(2)}" in view


def test_a_name_that_all_records_have_names_none(engine):
    items = (pod(0).replace("namespace: garden", f"namespace: plot-{n}") for n in range(60))
    view = engine.compact(f"items:\n{''.join(items)}").body
    assert re.findall(r"plot-(\d+)", view) == list(map(str, range(60)))
    assert view.count(pod_name(0)) == 1


def test_a_query_for_a_field_of_one_record_shows_it_of_no_other(engine):
    view = engine.compact(pods(300), query=f"{pod_name(223)} terminationMessagePolicy", max_tokens=500).body
    field = "terminationMessagePolicy: FallbackToLogsOnError"
    assert view.count(field) == 1
    assert owner_of(field, view, map(pod_name, range(300))) == pod_name(223)


def test_a_query_for_a_name_shows_none_that_only_share_a_part_of_it(engine):
    names = [f"{one}-{other}" for one in WORDS for other in WORDS]
    items = "".join(f"- name: {name}\n  soil: {'failed' if name == 'bay-box' else 'dry'}\n" * 9 for name in names)
    view = engine.compact(items, query="yew-fir", max_tokens=300).body
    assert "bay-box,failed" in view
    assert set(re.findall(r"(?m)^(yew-\w+|\w+-fir),", view)) == {"yew-fir"}


def test_inner_records_are_named_by_their_own_field_and_not_by_their_place(engine):
    def host(n):
        ports = [f'<port portid="{port}" state="{"open" if (n, port) == (57, 23) else "shut"}"/>' for port in (22, 23)]
        return f'<host since="{1000 + n}" addr="192.0.2.{n}">{"".join(ports[:: 1 if n % 2 else -1])}</host>\n'

    view = engine.compact(f"<scan>\n{''.join(map(host, range(250)))}</scan>\n", max_tokens=400).body
    assert "\naddr,since,port[portid=23].state\n" in view
    assert "\n192.0.2.57,1057,open" in view


def test_records_that_are_lists_stay_lists(engine):
    def file(n):
        texts = ["no doc", "empty catch" if n == 41 else "no doc", *["no doc"] * (n % 3)]
        notes = (f'<note line="{k}" text="{text}"/>\n' for k, text in enumerate(texts))
        return f'<file name="bed{n}.java">\n{"".join(notes)}</file>\n'

    view = engine.compact(f"<lint>\n{''.join(map(file, range(200)))}</lint>\n", max_tokens=500).body
    assert "note[" not in view
    assert owner_of('line="1" text="empty catch"', view, [f"bed{n}." for n in range(200)]) == "bed41."


def test_entries_with_no_name_are_not_said_to_have_one(engine):
    times = count()

    def call(depth):
        return {"op": WORDS[depth], "ms": next(times), "calls": [call(depth + 1) for _ in range(4 * (depth < 4))]}

    assert "[341 entries, each with its calls indented below" in engine.compact(json.dumps(call(0))).body


def test_each_kind_of_failure_and_its_place_come_before_the_repeats_of_another(engine):
    def case(n):
        message, place = ("wrong total", "sum") if n == 160 else ("connection refused", "dial")
        trace = f"Error\n    at {place} (/app/{place}.js:3:1)\n{LIBRARY_FRAMES}"
        failure = f'<failure message="{message}">{trace}</failure>' * (n % 4 == 0)
        return f'<testcase name="case-{n}">{failure}</testcase>\n'.replace("Error", "Error" + " in a test" * 12)

    view = engine.compact(f"<testsuite>\n{''.join(map(case, range(200)))}</testsuite>\n", max_tokens=500).body
    assert all(fact in view for fact in ("wrong total", "sum.js:3", "connection refused", "dial.js:3"))


def test_a_field_that_the_asked_record_lacks_is_not_shown_of_others(engine):
    def path(n):
        verbs = ["get"] if n == 150 else ["delete", ["get", "put", "post", "head"][n % 4]]
        return f"  /bed{n}x:\n" + "".join(
            f"    {verb}:\n      summary: about the bed, and its soil\n" for verb in verbs
        )

    view = engine.compact("paths:\n" + "".join(map(path, range(300))), query="delete bed150x", max_tokens=400).body
    assert "/bed150x:\n    get:" in view
    assert view.count("delete") <= 2


def test_records_are_named_though_the_first_has_no_name(engine):
    items = "".join(f"- depth: x{n}\n" + f"  name: bed-{n}\n" * (n > 0) for n in range(900))
    assert "\nname,depth\n" in engine.compact(items).body
