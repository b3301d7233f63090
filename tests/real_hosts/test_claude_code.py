import json
import re
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.real_hosts import project
from tests.real_hosts.hosts import ClaudeCode
from tests.real_hosts.model import Call
from tests.real_hosts.project import ERROR, NOTES, SOURCE, STEPS, TOOLS
from tinyjuice import parse_footer

HOST = ClaudeCode


def bash(command):
    return Call("Bash", {"command": command})


def read(host, words="", **arguments):
    return Call("Read", {"file_path": str(host.project / "orders.py"), **arguments}, words)


def unnumbered(shown):
    return re.sub(r"(?m)^ *\d+[\t→]", "", shown.text).strip()


def assert_true_numbers(skim):
    gaps = re.findall(r"(?m)^([^[\n].*)\n\[\.\.\. (?:\S+ of this read, lines )?(\d+)-", skim.text)
    assert gaps and all(SOURCE.split("\n")[int(start) - 2] == line_before for line_before, start in gaps)


def test_the_tools_are_there_at_the_first_step(host):
    host.install()
    assert {f"mcp__tinyjuice__{tool}" for tool in TOOLS} <= set(host.play().first_tools)


def test_results_are_shortened_and_keep_their_verdicts(host):
    host.tinyjuice("install", "claude-code", "--hook")
    servers = {"mcpServers": {"ci": {"command": sys.executable, "args": [project.__file__], "alwaysLoad": True}}}
    grep = Call("Grep", {"pattern": "Building", "output_mode": "content", "path": str(host.project)})
    steps = bash("sh build.sh"), bash("sh build.sh fail"), grep, Call("mcp__ci__logs", {})
    flags = ["--allowedTools", "Grep", "--mcp-config", json.dumps(servers)]
    passed, failed, found, logs = host.play(*steps, flags=flags).results
    assert failed.is_error and failed.text.startswith("Exit code 2")
    for shown in (passed, found, logs):
        assert not shown.is_error and len(shown.text) < len(STEPS) / 2
    assert ERROR in logs.text
    retrieval = Call("mcp__tinyjuice__tokenjuice_retrieve", {"token": parse_footer(passed.text), "lines": "200-201"})
    assert "unit_199.c.o" in host.play(retrieval).results[0].text


def test_a_repeat_is_marked_but_not_for_a_subagent_or_after_compaction(host):
    host.install("--hook")
    delegate = Call("Agent", {"description": "Report", "prompt": "Report.", "run_in_background": False})
    report = "sh report.sh"
    first, again, _, in_subagent = host.play(bash(report), bash(report), delegate, bash(report), "Reported.").results
    assert len(again.text) < len(first.text) / 2 and parse_footer(again.text)
    assert in_subagent.text.startswith(first.text)
    host.play(task="/compact", flags=["--continue"])
    assert host.play(bash(report), flags=["--continue"]).results[0].text.startswith(first.text)


def test_an_earlier_releases_hook_notices_compaction_too(host):
    host.install("--hook")
    file = host.home / ".claude/settings.json"
    settings = json.loads(file.read_text())
    del settings["hooks"]["SessionStart"]
    file.write_text(json.dumps(settings))
    first, again = host.play(bash("sh report.sh"), bash("sh report.sh")).results
    assert len(again.text) < len(first.text) / 2
    host.play(task="/compact", flags=["--continue"])
    assert host.play(bash("sh report.sh"), flags=["--continue"]).results[0].text.startswith(first.text)


def test_two_hooks_do_not_take_a_result_for_its_own_repeat(host):
    host.install("--hook")
    host.install("--hook", "--skim-reads", "--project")
    assert NOTES.strip() in host.play(bash("sh report.sh")).results[0].text


def test_a_read_is_exact_without_leave_to_skim(host):
    host.install("--hook")
    assert unnumbered(host.play(read(host)).results[0]).startswith(SOURCE.strip())


def test_a_skim_has_true_lines_and_leaves_edits_and_second_reads_working(host):
    host.install("--hook", "--skim-reads")
    skim, again = host.play(
        read(host, "I will look at shipping_cost."), read(host), task="Fix loyalty_discount"
    ).results
    assert not skim.is_error and len(skim.text) < len(SOURCE) / 2
    assert "return amount + 1020" in skim.text and "return amount + 1001" in skim.text
    assert not re.search(r"(?m)^ *\d+[\t→]", skim.text)
    assert_true_numbers(skim)
    assert unnumbered(again).startswith(SOURCE.strip())

    edit = Call("Edit", read(host).arguments | {"old_string": "amount + 1020", "new_string": "amount - 1020"})
    skim, part, edited = host.play(read(host), read(host, offset=200, limit=30), edit).results
    assert parse_footer(skim.text) and not edited.is_error
    assert unnumbered(part).startswith("\n".join(SOURCE.split("\n")[199:229]).strip())
    assert (host.project / "orders.py").read_text() == SOURCE.replace("amount + 1020", "amount - 1020")


def test_a_long_range_has_the_files_own_numbers(host):
    host.install("--hook", "--skim-reads")
    _, overlapping = host.play(read(host, offset=200, limit=100), read(host, offset=120, limit=200)).results
    assert_true_numbers(overlapping)


@pytest.fixture
def site(tmp_path):
    """An address on loopback, and its certificate: WebFetch speaks only HTTPS."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(NOTES.encode())

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}/", certificate
        server.shutdown()


def test_a_long_answer_of_web_fetch_is_shortened(host, site):
    host.install("--hook")
    fetch = Call("WebFetch", {"url": site[0], "prompt": "What failed?"})
    (shown,) = host.play(fetch, variables={"NODE_EXTRA_CA_CERTS": str(site[1])}, aside=STEPS + ERROR).results
    assert not shown.is_error and ERROR in shown.text and parse_footer(shown.text)
