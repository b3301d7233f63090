"""Which rows of a long table a view keeps."""

from hashlib import sha1

import pytest

from tests.engine.compressors.data_helpers import content
from tinyjuice.compressors.tables.quantities import quantities
from tinyjuice.text.tokens import count_tokens

APPS = ["cart", "search", "billing", "mailer", "gateway", "export", "login", "stock"]


def name(n):
    return f"{APPS[n // 30]}-7d9f8b6c5-{sha1(bytes([n])).hexdigest()[:5]}"


def pods(odd, header=("NAME", "READY", "STATUS", "RESTARTS", "AGE", "MEMORY", "IMAGE")):
    """Billing has two containers, mailer is a finished job, and search is large."""
    rows = [header]
    for n in range(240):
        app = APPS[n // 30]
        usual = {
            "ready": {"billing": "2/2", "mailer": "0/1"}.get(app, "1/1"),
            "status": "Completed" if app == "mailer" else "Running",
            "restarts": "0",
            "age": f"{n * 7 % 50 + 2}d",
            "memory": f"{n * 13 % 40 + (900 if n < 120 else 100)}Mi",
            "image": f"base:{n // 30 % 2 + 1}.0",
        }
        rows.append((name(n), *(usual | odd.get(n, {})).values()))
    return "".join("{:<27}{:<8}{:<19}{:<15}{:<7}{:<10}{}\n".format(*row) for row in rows)


UNREADY = {
    47: {"ready": "0/1", "status": "CrashLoopBackOff", "restarts": "14 (2m ago)"},
    76: {"ready": "1/2"},
    131: {"ready": "0/1", "status": "Init:0/1"},
    164: {"ready": "0/1", "status": "Pending"},
    199: {"restarts": "212 (1m ago)"},
}


@pytest.mark.parametrize(
    "odd",
    [
        pytest.param(UNREADY, id="unready"),
        pytest.param({137: {"ready": "0/1"}}, id="rare only in combination"),
        pytest.param({137: {"image": "base:2.0"}}, id="rare only in its group"),
        pytest.param({137: {"memory": "910Mi"}}, id="large only in its group"),
        pytest.param({137: {"memory": "12Gi"}}, id="large by its unit"),
        pytest.param({137: {"age": "5m"}}, id="young by its unit"),
        pytest.param({n: {"status": "Pending"} for n in range(125, 221, 12)}, id="eight alike"),
        pytest.param({n: {"status": "Wartend"} for n in range(125, 221, 6)}, id="sixteen alike"),
        pytest.param({n: {"restarts": f"{n % 5 + 1} ({n}m ago)"} for n in range(9, 231, 4)} | UNREADY, id="restless"),
    ],
)
@pytest.mark.parametrize("command", ["kubectl get pods", ""])
def test_odd_pods_are_kept(engine, odd, command):
    wanted = UNREADY if len(odd) > 30 else odd
    view = engine.compact(pods(odd), command=command).body
    assert [n for n in wanted if name(n) not in view] == []
    assert [n for n in wanted if name(n) in engine.compact(pods({}), command=command).body] != list(wanted)


def test_no_word_need_be_known(engine):
    text = pods(UNREADY, ("Nom", "Prêt", "État", "Relances", "Âge", "Mémoire", "Image"))
    view = engine.compact(text.replace("CrashLoopBackOff", "RedémarrageSansF")).body
    assert all(name(n) in view for n in UNREADY)


def test_a_healthy_list_shows_one_of_each_family_and_leaves_room(engine):
    view = engine.compact(pods({})).text
    assert all(f"\n{app}-" in view for app in APPS)
    assert "STATUS: Running ×210, Completed ×30" in view
    assert count_tokens(view) < 1400


def test_a_query_names_a_row(engine):
    assert f"\n{name(141)}|" in engine.compact(pods({}), query=name(141), max_tokens=400).body


def test_replicas_that_fall_short_are_kept(engine):
    rows = "".join(f"app{n:<6}{n % 50 + 1:<10}{n % 50 + 1 - (n == 333)}\n" for n in range(900))
    assert "\napp333|34|33\n" in engine.compact("NAME     DESIRED   READY\n" + rows).body


def test_a_rule_knows_failures_that_are_not_rare(engine):
    odd = {n: {"status": "Evicted"} for n in range(131, 231, 2)}
    assert "|Evicted|" in engine.compact(pods(odd), command="kubectl get pods", max_tokens=300).body


@pytest.mark.parametrize(("bar", "dash", "cross"), ["|-+", "│─┼", "║═╬"])
def test_a_query_result_has_its_true_count_its_rare_value_and_its_outlier(engine, bar, dash, cross):
    lines = [f" id  {bar} state    {bar} total {bar} shop", cross.join(dash * width for width in (5, 10, 7, 6))]
    for n in range(1, 401):
        state = "disputed" if n == 260 else ("sent", "paid", "paid")[n % 3]
        lines.append(f" {n:>3} {bar} {state:<8} {bar} {88000 if n == 190 else n * 31 % 80 + 5:>5} {bar} north-west")
    shown = content(engine.compact("\n".join(lines) + "\n(400 rows)\n\n", command="psql -c 'table sales'"))
    assert shown[:3] == ["[400 rows]", "every row: shop=north-west", "id|state|total"]
    assert {"190|paid|88000", "260|disputed|65", "(400 rows)"} <= set(shown)


def test_csv_rows_are_judged_in_the_same_way(engine):
    text = "".join(",".join(line.split()) + "\n" for line in pods({137: {"image": "base:2.0"}}).splitlines())
    assert name(137) in engine.compact(text, max_tokens=600).body


def test_quantities_have_units():
    cells = ["14 (2m ago)", "3d4h", "250ms", "2Ki", "1.5 MB", "1,5K", "31%", "-$1,200.5"]
    assert quantities(cells) == [14, 273_600, 0.25, 2048, 1.5 * 2**20, 1536, 31, -1200.5]
    assert quantities(["1.2.3", "10.0.0.1", "1/2"]) is None
