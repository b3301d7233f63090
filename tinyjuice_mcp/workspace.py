"""The folders that reads and searches stay inside."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from tinyjuice import InputError
from tinyjuice_mcp.config import Settings

# Lower-case globs on a file's name.
CREDENTIAL_FILES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", "_netrc", ".pgpass", ".pypirc", ".npmrc", ".git-credentials"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", ".htpasswd"),
    *("*.pem", "*.key", "*.ppk", "*.p8", "*.p12", "*.pfx", "*.jks", "*.keystore", "credentials", "credentials.json"),
)
CREDENTIAL_TEMPLATES = ("*.example", "*.sample", "*.template", "*.dist", "example.env", "sample.env")


def is_credential_file(name: str) -> bool:
    name = name.lower()
    return any(fnmatchcase(name, glob) for glob in CREDENTIAL_FILES) and not any(
        fnmatchcase(name, glob) for glob in CREDENTIAL_TEMPLATES
    )


@dataclass(frozen=True, slots=True)
class Workspace:
    roots: tuple[Path, ...]
    allow_credential_files: bool = False

    @classmethod
    def of(cls, settings: Settings, client_roots: Sequence[Path] = ()) -> "Workspace":
        roots = [Path(root).expanduser() for root in settings.root] or list(client_roots) or _implied_roots()
        return cls(
            tuple(dict.fromkeys(Path(os.path.realpath(root)) for root in roots)), settings.allow_credential_files
        )

    def require_roots(self) -> tuple[Path, ...]:
        if not self.roots:
            raise InputError(
                "No project folder is set. Add --root DIR to the server's arguments, or set TINYJUICE_ROOT, "
                'or put root = ["DIR"] in the TinyJuice config file.'
            )
        return self.roots

    def resolve(self, path: str) -> Path:
        """The real path of an existing file or folder inside a root."""
        candidates = [Path(os.path.realpath(root / Path(path).expanduser())) for root in self.require_roots()]
        inside = [candidate for candidate in candidates if self.root_of(candidate)]
        if not inside:
            raise InputError(f"{path} is outside the workspace. Use a path under {self.roots[0]}, or add a --root.")
        found = next((candidate for candidate in inside if candidate.exists()), None)
        if found is None:
            raise InputError(f"{path} does not exist.")
        return found

    def root_of(self, path: Path) -> Path | None:
        return next((root for root in self.roots if path.is_relative_to(root)), None)

    def display(self, path: Path) -> str:
        """The spelling that `resolve` takes back to `path`: relative to the first root, otherwise absolute."""
        return (path.relative_to(self.roots[0]) if path.is_relative_to(self.roots[0]) else path).as_posix()

    def hides(self, name: str) -> bool:
        return not self.allow_credential_files and is_credential_file(name)


def _implied_roots() -> list[Path]:
    if project := os.environ.get("CLAUDE_PROJECT_DIR"):
        return [Path(project)]
    folder = Path.cwd().resolve()
    return [] if folder in (Path(folder.anchor), Path.home().resolve()) else [folder]
