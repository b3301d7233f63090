"""The folders that reads and searches stay inside."""

import difflib
import heapq
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import translate
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePosixPath

from tinyjuice import InputError
from tinyjuice.text import is_bulk_folder
from tinyjuice_mcp.system.caller import Caller

# Lower-case globs on a file's name.
CREDENTIAL_FILES = (
    *(".env", ".env[._0-9-]*", "*.env", "*.env.local", ".envrc", ".envrc.*", ".flaskenv"),
    *(".netrc", "_netrc", ".pgpass", ".pypirc", ".npmrc", ".git-credentials"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", ".htpasswd"),
    *("*.pem", "*.key", "*.ppk", "*.p8", "*.p12", "*.pfx", "*.jks", "*.keystore", "credentials", "credentials.json"),
)
CREDENTIAL_TEMPLATES = (
    *("*[._-]example", "*[._-]sample", "*[._-]template", "*[._-]dist", "*.tpl", "*.tmpl"),
    *("example.env", "sample.env", "template.env", "*[._-]example.env", "*[._-]sample.env", "*[._-]template.env"),
    *(".env[._-]example.*", ".env[._-]sample.*", ".env[._-]template.*"),
    *(".env*.py", ".env*.[jt]s", ".env*.[cm][jt]s", ".env*.md"),  # source and docs: .env.d.ts, .env-schema.js
)

_CREDENTIAL, _TEMPLATE = (
    re.compile("|".join(map(translate, globs))) for globs in (CREDENTIAL_FILES, CREDENTIAL_TEMPLATES)
)
# What editors, patch tools and file managers add to the name of a copy.
_COPY_MARK = re.compile(
    r"""^(?: \.\# | \# | copy\ of\  | \.(?=.+\.(?:sw[a-p]|un~)$) )      # Emacs's #.env#, Vim's .id_rsa.swp
    | (?: [~\#] | \.~\d+~ | \.sw[a-p] | \.un~                           # .env~, cp's .env.~1~
        | [._-] (?:bak|backup|bkp|old|orig|save|saved|copy|tmp|new|rej) \d*  # id_rsa.bak, server.key.old2
        | (?:\ -)?\ copy (?:\ \d+)? | \ ?\(\d+\) | \ \d+                # ".env copy", "credentials (1).json"
        | \.\d+ | [._-] \d{4}-?\d\d-?\d\d [\d_t-]*                      # .netrc.1, id_rsa-2026-01-02
      ) (?=(?:\.json|\.env)?$)""",
    re.VERBOSE,
)

_SUGGESTION_POOL = 5000
_NEAR = 0.7


@lru_cache(maxsize=2**16)  # working it out for every file is a fifth of a search's walk
def is_credential_file(name: str) -> bool:
    """A backup or copy is judged as its original is."""
    spellings = [name.lower()]
    while (original := _COPY_MARK.sub("", spellings[-1], count=1)) != spellings[-1]:
        spellings.append(original)
    return any(map(_CREDENTIAL.match, spellings)) and not any(map(_TEMPLATE.match, spellings))


@dataclass(frozen=True, slots=True)
class Workspace:
    roots: tuple[Path, ...]
    caller: Caller
    allow_credential_files: bool = False

    def require_roots(self) -> tuple[Path, ...]:
        if not self.roots:
            raise InputError(
                "No project folder is set. Add --root DIR to the server's arguments, or set TINYJUICE_ROOT, "
                'or put root = ["DIR"] in the TinyJuice config file.'
            )
        return self.roots

    def resolve(self, path: str) -> Path:
        """The real path of an existing file or folder inside a root."""
        roots = self.require_roots()
        try:
            inside = list(self._inside_roots(path))
            found = next((candidate for candidate in inside if candidate.exists()), None)
        except (OSError, ValueError) as error:
            raise InputError(f"{path[:200]!r} is not a usable path: {getattr(error, 'strerror', error)}.") from error
        if not inside:
            raise InputError(
                f"{path} is outside the workspace, links resolved. Use a path under "
                f"{' or '.join(map(str, roots))}; the user can add folders with --root."
            )
        if found is None and any((root / path).is_symlink() for root in roots):
            raise InputError(f"{path} is a link that leads nowhere: its target is missing, or it is part of a loop.")
        if found is None:
            raise InputError(f"{path} does not exist. {self._suggest(inside[0])}")
        if not found.is_dir() and (self.hides(found.name) or self.hides(Path(path).name)):
            raise InputError(
                f"{path} looks like a credential file, so it is not read. "
                "The user can allow it with allow_credential_files = true in the TinyJuice config."
            )
        return found

    def has(self, path: str) -> bool:
        """Whether a root holds something of this name. `resolve` says whether it may be read."""
        with suppress(OSError, ValueError):
            return any(candidate.exists() for candidate in self._inside_roots(path))
        return False

    def _inside_roots(self, path: str) -> Iterator[Path]:
        """What the path means from each root, links resolved, unless that is outside them all."""
        candidates = (Path(os.path.realpath(root / self.caller.expanded(path))) for root in self.roots)
        return filter(self.root_of, candidates)

    def _suggest(self, missing: Path) -> str:
        known = [self.display(path) for path in islice(self._nearby(missing), _SUGGESTION_POOL)]
        wanted = self.display(missing).lower()

        def likeness(name: str) -> float:
            base = difflib.SequenceMatcher(None, PurePosixPath(name).name.lower(), missing.name.lower())
            if base.real_quick_ratio() < _NEAR or base.quick_ratio() < _NEAR or base.ratio() < _NEAR:
                return 0
            return base.ratio() + difflib.SequenceMatcher(None, name.lower(), wanted).ratio() / 2

        near = [name for score, name in heapq.nlargest(3, zip(map(likeness, known), known, strict=True)) if score]
        return f"Did you mean {' or '.join(near)}?" if near else "Read its folder for a map, or use search_read."

    def _nearby(self, missing: Path) -> Iterator[Path]:
        """Paths breadth first from the nearest folder that exists, then from the roots."""
        queue = deque([next(filter(Path.is_dir, missing.parents)), *self.roots])
        seen = set()
        while queue:
            folder = queue.popleft()
            if folder in seen or not self.root_of(folder):
                continue
            seen.add(folder)
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name):
                    is_skipped = entry.name.startswith(".") or is_bulk_folder(entry.name)
                    if entry.is_dir(follow_symlinks=False) and not is_skipped:
                        queue.append(Path(entry.path))
                    if not self.hides(entry.name):
                        yield Path(entry.path)

    def root_of(self, path: Path) -> Path | None:
        return next((root for root in self.roots if path.is_relative_to(root)), None)

    def display(self, path: Path) -> str:
        """The spelling that `resolve` takes back to `path`: relative to the first root, otherwise absolute."""
        return (path.relative_to(self.roots[0]) if path.is_relative_to(self.roots[0]) else path).as_posix()

    def hides(self, path: str) -> bool:
        return not self.allow_credential_files and is_credential_file(path.rpartition("/")[2])
