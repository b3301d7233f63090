"""Start a real host once, without a terminal, in a home of its own, against the scripted model."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.real_hosts.model import Model

FOLDER = os.environ.get("REAL_HOSTS_FOLDER", "")
_KEY = "not-a-key"


@dataclass
class Host:
    home: Path
    project: Path

    name = ""

    def tinyjuice(self, *arguments):
        return self._run([str(Path(sys.executable).with_name("tinyjuice")), *arguments], {})

    def install(self, *flags):
        return self.tinyjuice("install", self.name, *flags)

    def play(self, *steps, task="Do the task.", flags=(), variables=None, aside="A summary."):
        """Returns the model, which holds what it was sent."""
        with Model(list(steps), aside) as model:
            (program, *arguments), own = self._command(model.url, task, flags)
            argv = [str(Path(FOLDER, "node_modules/.bin", program)), *arguments]
            self.printed = self._run(argv, own | (variables or {}))
        return model

    def _command(self, url, task, flags):
        raise NotImplementedError

    def _run(self, argv, variables):
        """Nothing of the user's environment gets through, least of all a real key."""
        variables = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8", **variables}
        run = subprocess.run(
            argv, cwd=self.project, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180
        )
        assert run.returncode == 0, run.stdout + run.stderr
        return run.stdout + run.stderr

    def _write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)


class ClaudeCode(Host):
    name = "claude-code"

    def prepare(self):
        allowed = ["Bash", "Read", "Edit", "Grep", "WebFetch", "Agent", "mcp__tinyjuice", "mcp__ci"]
        settings = {"permissions": {"allow": allowed, "defaultMode": "default"}, "skipWebFetchPreflight": True}
        self._write(".claude/settings.json", json.dumps(settings))

    def _command(self, url, task, flags):
        return ["claude", "--print", task, *flags], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": _KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            "ENABLE_TOOL_SEARCH": "true",  # as with Anthropic's own address
        }


class Codex(Host):
    name = "codex"

    def prepare(self):
        self._write(
            ".codex/config.toml",
            'check_for_update_on_startup = false\nmodel_provider = "scripted"\n\n'
            "[analytics]\nenabled = false\n\n[feedback]\nenabled = false\n\n"
            "[features]\nplugins = false\napps = false\n",
        )

    def _command(self, url, task, flags):
        provider = f'model_providers.scripted={{name="scripted", base_url="{url}/v1", env_key="SCRIPTED_KEY"}}'
        # Its sandbox cannot start in most containers. The hooks are the trial's own, with nobody to review them.
        unattended = ["--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", "--skip-git-repo-check"]
        return ["codex", "exec", "--config", provider, *unattended, *flags, task], {"SCRIPTED_KEY": _KEY}


class Gemini(Host):
    name = "gemini"

    def prepare(self):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self._write(".gemini/settings.json", json.dumps(settings))
        self._write(".gemini/trustedFolders.json", json.dumps({str(self.project): "TRUST_FOLDER"}))

    def _command(self, url, task, flags):
        variables = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": _KEY}
        return ["gemini", "--model", "gemini-2.5-pro", "--prompt", task, *flags], variables
