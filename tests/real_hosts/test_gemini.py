import json
import sys

from tests.real_hosts import project
from tests.real_hosts.hosts import Gemini
from tests.real_hosts.model import Call
from tests.real_hosts.project import ERROR, SOURCE, STEPS, TOOLS
from tinyjuice import parse_footer

HOST = Gemini
ALLOWED = ["--allowed-tools", "run_shell_command,replace", "--allowed-mcp-server-names", "tinyjuice,ci"]
NO_READS = '[[rule]]\ntoolName = "read_file"\ndecision = "deny"\npriority = 500\n'


def run(command):
    return Call("run_shell_command", {"command": command})


def after_a_read(host, *steps):
    """The results of `steps`. Until the agent has read a file, the hook hands over no view."""
    return host.play(Call("read_file", {"file_path": "build.sh"}), *steps, flags=ALLOWED).results[1:]


def test_the_tools_are_there_at_the_first_step(host):
    host.install()
    assert {f"mcp_tinyjuice_{tool}" for tool in TOOLS} <= set(host.play(flags=["--yolo"]).first_tools)


def test_a_headless_run_that_allows_only_the_server_has_all_its_tools(host):
    host.install()
    offered = {tool.removeprefix("mcp_tinyjuice_") for tool in host.play(flags=ALLOWED).first_tools}
    assert {*TOOLS, "fetch_url"} - {"web_fetch"} <= offered


def test_results_are_shortened_and_keep_their_verdicts(host):
    host.install("--hook")
    file = host.home / ".gemini/settings.json"
    settings = json.loads(file.read_text())
    settings["mcpServers"]["ci"] = {"command": sys.executable, "args": [project.__file__]}
    file.write_text(json.dumps(settings))
    steps = [run("sh build.sh"), run("sh build.sh fail")], Call("mcp_ci_logs", {}), *map(run, ["sh report.sh"] * 2)
    passed, failed, logs, first, again = after_a_read(host, *steps)
    for shown in (passed, failed, logs):
        assert not shown.is_error and len(shown.text) < len(STEPS) / 2
        assert shown.text.startswith("<untrusted_context") and shown.text.endswith("</untrusted_context>")
    assert "Exit Code" not in passed.text and "\nExit Code: 2\n" in failed.text
    assert ERROR in failed.text and ERROR in logs.text
    assert len(again.text) < len(first.text) / 2
    assert not list(host.home.glob(".gemini/tmp/*/tool-outputs/*/tinyjuice-*"))
    retrieval = Call("mcp_tinyjuice_tokenjuice_retrieve", {"token": parse_footer(passed.text), "lines": "200-201"})
    assert "unit_199.c.o" in host.play(retrieval, flags=ALLOWED).results[0].text


def test_a_subagent_gets_no_repeat_marked(host):
    host.install("--hook")
    delegate = Call("invoke_agent", {"agent_name": "generalist", "prompt": "Report."})
    done = Call("complete_task", {"result": {"response": "Reported."}})
    first, _, in_subagent, _ = after_a_read(host, run("sh report.sh"), delegate, run("sh report.sh"), done)
    assert in_subagent.text.partition("Process Group")[0] == first.text.partition("Process Group")[0]


def test_where_reads_are_denied_only_a_failure_is_shortened(host):
    host.install("--hook")
    (host.home / ".gemini/policies").mkdir()
    (host.home / ".gemini/policies/reads.toml").write_text(NO_READS)
    passed, failed = after_a_read(host, run("sh build.sh"), run("sh build.sh fail"))
    assert not passed.is_error and STEPS.strip() in passed.text
    assert failed.is_error and "\nExit Code: 2\n" in failed.text and ERROR in failed.text


def test_a_rule_on_the_command_line_makes_no_error_of_a_success(host, tmp_path):
    host.install("--hook")
    (tmp_path / "reads.toml").write_text(NO_READS)
    flags = [*ALLOWED, "--policy", str(tmp_path / "reads.toml")]
    (passed,) = host.play(run("sh build.sh"), flags=flags).results
    assert not passed.is_error and STEPS.strip() in passed.text


def test_a_skim_leaves_edits_and_second_reads_working(host):
    host.install("--hook", "--skim-reads")
    path = {"file_path": "orders.py"}
    change = {"instruction": "Subtract.", "old_string": "amount + 1020", "new_string": "amount - 1020"}
    steps = Call("read_file", path, "I will look at shipping_cost."), Call("read_file", path)
    skim, again = host.play(*steps, task="Fix loyalty_discount", flags=ALLOWED).results
    assert not skim.is_error and len(skim.text) < len(SOURCE) / 2
    assert "return amount + 1020" in skim.text and "return amount + 1001" in skim.text
    assert again.text == SOURCE
    host.play(Call("read_file", path), Call("replace", path | change), flags=ALLOWED)
    assert (host.project / "orders.py").read_text() == SOURCE.replace("amount + 1020", "amount - 1020")
