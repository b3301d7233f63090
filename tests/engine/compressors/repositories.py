"""Small git repositories, whose real output the tests read."""

import os
import subprocess

PATHS = ["src/cart.py", "src/b/tax.py", "docs/read me.md", "b/café.go"]
AUTHORS = ["dev-a", "dev-a", "Release Bot (ci 2)"]


class Repository:
    def __init__(self, folder):
        self.folder, self.commits = folder, 0
        self.git("init", "-q", "-b", "main")

    def run(self, *argv):
        author, date = AUTHORS[self.commits % len(AUTHORS)], f"2026-03-{1 + self.commits // 5:02}T10:00:00Z"
        variables = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            variables |= {f"GIT_{role}_NAME": author, f"GIT_{role}_EMAIL": "dev@example.com", f"GIT_{role}_DATE": date}
        done = subprocess.run(argv, cwd=self.folder, env=variables, capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stderr  # 1 is a difference, or a conflict
        return done.stdout.decode()

    def git(self, *arguments):
        return self.run("git", *arguments)

    def write(self, files):
        for path, text in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(text.encode())

    def commit(self, message, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        self.commits += 1


def version(step, paths=PATHS, lines=60, folder=""):
    """Files in which each line that changes says whose it is, as in "file2_step3"."""

    def line(file, number):
        value = f"file{file}_step{step}" if number % 10 in (4, 5) else "unchanged"
        return f"{'    ' * (number % 2)}rate_{number} = lookup({number}, {value} )\n"

    return {folder + path: "".join(line(file, n) for n in range(lines)) for file, path in enumerate(paths)}
