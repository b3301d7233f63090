import subprocess
import sys


def test_the_demo_answers_its_question_from_the_code_and_shows_each_tool():
    done = subprocess.run([sys.executable, "-m", "tinyjuice_mcp", "demo"], capture_output=True, text=True, check=True)
    question, _, others = done.stdout.partition("The other tools")
    assert question.split("\n")[4].startswith("  tinyjuice_mcp/storage/database.py (")
    assert all(name in question for name in ("def _set_aside", "def _connected", "def get"))
    assert "map of" in others
    assert "test_total_of_2170" in others.rpartition("tokenjuice_retrieve(token='")[2]
