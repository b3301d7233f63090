import json
import sys

from tests.real_hosts import project
from tests.real_hosts.hosts import Codex
from tests.real_hosts.model import Call
from tests.real_hosts.project import ERROR, SOURCE, STEPS, TOOLS
from tinyjuice import parse_footer

HOST = Codex
DIRECT = ["--model", "gpt-5.5"]  # later models run every command from a script


def run(command):
    return Call("exec_command", {"cmd": command})


def script(command, then="text(r)"):
    return Call("exec", f"const r = await tools.exec_command({{cmd: {json.dumps(command)}}});\n{then};")


def test_the_tools_are_there_at_the_first_step(host):
    host.install()
    assert {f"mcp__tinyjuice.{tool}" for tool in TOOLS} <= set(host.play().first_tools)


def test_results_are_shortened_and_keep_their_exit_codes(host):
    host.install("--hook")
    server = f"{{command={json.dumps(sys.executable)}, args=[{json.dumps(project.__file__)}], required=true}}"
    steps = run("sh build.sh"), run("sh build.sh fail"), Call("logs", {}, namespace="mcp__ci")
    passed, failed, logs = host.play(*steps, flags=[*DIRECT, "--config", f"mcp_servers.ci={server}"]).results
    assert passed.text.startswith("Process exited with code 0\n")
    assert failed.text.startswith("Process exited with code 2\n")
    assert ERROR in failed.text and ERROR in logs.text
    assert all(len(shown.text) < len(STEPS) / 2 for shown in (passed, failed, logs))
    arguments = {"token": parse_footer(passed.text), "lines": "200-201"}
    assert (
        "unit_199.c.o" in host.play(Call("tokenjuice_retrieve", arguments, namespace="mcp__tinyjuice")).results[0].text
    )


def test_a_repeat_is_marked_until_compaction(host):
    host.install("--hook")
    first, again = host.play(run("sh report.sh"), run("sh report.sh"), flags=DIRECT).results
    assert len(again.text) < len(first.text) / 2 and parse_footer(again.text)
    at_every_step = [*DIRECT, "--config", "model_auto_compact_token_limit=100"]
    model = host.play(run("sh report.sh"), run("sh report.sh"), flags=at_every_step)
    assert [shown.text.partition("Output:")[2] for shown in model.results] == [first.text.partition("Output:")[2]] * 2


def test_a_printed_file_is_skimmed_once(host):
    host.install("--hook", "--skim-reads")
    skim, again = host.play(
        run("cat orders.py"), run("cat orders.py"), task="Fix loyalty_discount", flags=DIRECT
    ).results
    assert "return amount + 1020" in skim.text and len(skim.text) < len(SOURCE) / 2
    assert again.text.endswith(SOURCE)


def test_a_subagent_gets_no_repeat_marked(host):
    host.install("--hook")
    spawn = Call(
        "spawn_agent", {"task_name": "report", "message": "Report.", "fork_turns": "none"}, namespace="collaboration"
    )
    model = host.play(run("sh report.sh"), [spawn, run("sleep 6")], run("sh report.sh"), "Reported.")
    first, _, _, in_subagent = model.results
    assert "sleep 6" not in json.dumps(model.requests[2])
    assert in_subagent.text.partition("Output:")[2] == first.text.partition("Output:")[2]


def test_a_script_gets_the_original_unless_all_it_does_is_print_a_failure(host):
    host.install("--hook")
    fail = "sh build.sh fail"
    steps = script("sh build.sh"), script(fail, "text(r.exit_code); text('went on')"), script(fail)
    passed, handled, failed = host.play(*steps).results
    assert passed.text.startswith("Script completed") and json.dumps(STEPS) in passed.text
    assert handled.text.startswith("Script completed") and handled.text.endswith("went on")
    assert "Process exited with code 2" in failed.text and ERROR in failed.text and parse_footer(failed.text)
