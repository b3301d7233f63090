"""A plan names all that it destroys or replaces before any routine change."""

import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[3] / "fixtures/commands/terraform"
PLAN = (FOLDER / "pass.txt").read_text("utf-8")
LOSSES = ["terraform_data.ledger must be replaced", "terraform_data.snapshots[1] will be destroyed"]
WORDS = ["cart", "tax", "coupon", "invoice", "search", "login", "export", "refund", "stock", "mail"]


def change(name, action, sign):
    return f'  # {name} {action}\n{sign:>3} resource "bucket" "b" {{\n      ~ tier = "cold" -> "warm"\n    }}\n\n'


def plan_of(actions):
    changes = "".join(change(f"bucket.{name}", *action) for name, action in actions.items())
    return f"The following actions will be performed:\n\n{changes}Plan: 0 to add, 9 to change, 9 to destroy.\n"


@pytest.mark.parametrize("command", ["tofu plan", "terraform plan -detailed-exitcode", "make plan", ""])
@pytest.mark.parametrize("budget", [200, 600, None])
def test_what_is_lost_is_named_at_any_budget_and_by_any_command(engine, command, budget):
    view = engine.compact(PLAN, command=command, exit_code=2 if "exitcode" in command else 0, max_tokens=budget).body
    assert all(loss in view for loss in LOSSES)
    assert "Plan: 3 to add, 28 to change, 2 to destroy." in view
    assert "Refreshing state" not in view


def test_like_changes_have_one_example_and_their_exception(engine):
    view = engine.compact(PLAN, command="tofu plan", exit_code=0).body
    assert view.count('~ release = "r1" -> "r2"') <= 3
    above, found, _ = view.partition('"large" -> "tiny"')
    assert found
    assert re.findall(r"# (\S+) will be", above)[-1] == "terraform_data.api[9]"
    assert "(because index [1] is out of range for count)" in view


def test_losses_are_all_named_though_they_are_no_rarer_than_updates(engine):
    names = [f"{first}_{second}" for first in WORDS for second in WORDS]
    lost = dict.fromkeys(names[1::2], ("will be destroyed", "-"))
    view = engine.compact(plan_of(dict.fromkeys(names, ("will be updated in-place", "~")) | lost)).body
    assert [name for name in lost if f"bucket.{name} will be destroyed" not in view] == []


def test_losses_that_have_no_room_are_counted_and_no_update_takes_it(engine):
    actions = [("will be updated in-place", "~"), ("must be replaced", "-/+")]
    view = engine.compact(plan_of({f"b{n}": actions[n % 2] for n in range(200)}), max_tokens=400).body
    counted = sum(map(int, re.findall(r"(\d+) to destroy or replace", view)))
    assert view.count("must be replaced") + counted == 100
    assert "will be updated" not in view


def test_a_plan_that_fails_shows_its_error_and_its_losses(engine):
    view = engine.compact((FOLDER / "fail.txt").read_text("utf-8"), command="tofu plan", exit_code=1).body
    assert "Error: Instance cannot be destroyed" in view
    assert LOSSES[0] in view


@pytest.mark.parametrize(
    ("command", "routine", "loss"),
    [
        ("pulumi preview", " ~   ├─ aws:s3:Bucket  {}  update  [diff: ~tags]", " -   ├─ aws:s3:Bucket  {}  delete"),
        ("cdk diff", "[~] AWS::S3::Bucket {} Store", "[-] AWS::S3::Bucket {} Store destroy"),
    ],
)
def test_a_rule_says_what_another_tool_destroys(engine, command, routine, loss):
    names = [f"{first}_{second}_{third}" for first in WORDS for second in WORDS for third in WORDS[:3]]
    lines = [(routine if place % 7 else loss).format(name) for place, name in enumerate(names)]
    view = engine.compact("\n".join(lines) + "\n", command=command, exit_code=0).body
    assert [line for line in lines[::7] if line not in view] == []


def test_changes_that_differ_only_in_a_key_are_of_one_kind(engine):
    plan = plan_of(
        {f'all["{first}{second}"]': ("will be updated in-place", "~") for first in WORDS for second in WORDS}
    )
    above, _, below = plan.partition('all["mailtax"]')
    view = engine.compact(above + 'all["mailtax"]' + below.replace('"warm"', '"hot"', 1), max_tokens=400).body
    assert re.findall(r'all\["(\w+)', view.partition('"hot"')[0])[-1] == "mailtax"


def test_many_losses_of_one_kind_do_not_hide_another(engine):
    losses = dict.fromkeys((f"bulk[{n}]" for n in range(60)), ("will be destroyed", "-"))
    view = engine.compact(plan_of(losses | {"ledger": ("must be replaced", "-/+")}), max_tokens=300).body
    assert "bucket.ledger must be replaced" in view


def test_what_failed_after_a_plan_is_shown(engine):
    checks = "".join(f"check {first}_{second} passed\n" for first in WORDS for second in WORDS)
    text = f"{PLAN}{checks}policy denied: bucket ledger is public\n"
    assert "policy denied" in engine.compact(text, command="tofu plan && ./policy", exit_code=3, max_tokens=400).body


def test_a_wrapper_s_prefix_changes_nothing(engine):
    text = "".join(f"12:01:33.123 STDOUT [prod] tofu: {line}\n" for line in PLAN.splitlines())
    view = engine.compact(text, max_tokens=400).body
    assert all(wanted in view for wanted in [*LOSSES, "Plan: 3 to add"])


def test_spaces_at_the_ends_of_lines_hide_no_loss(engine):
    view = engine.compact(PLAN.replace("\n", "  \n"), max_tokens=300).body
    assert all(loss in view for loss in LOSSES)
