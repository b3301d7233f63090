"""Check the config, the store and each installation, and name one repair command for each problem."""

from collections.abc import Iterator, Sequence

from tinyjuice import InputError
from tinyjuice_mcp.doctor.findings import Finding
from tinyjuice_mcp.doctor.installation import Installation
from tinyjuice_mcp.doctor.store import check_store
from tinyjuice_mcp.installers.hosts import CLAUDE_CODE, HOSTS, Host
from tinyjuice_mcp.runtime.config import config_path, load_settings, store_path
from tinyjuice_mcp.runtime.rule_files import project_files, read_rule_file, user_files
from tinyjuice_mcp.system.caller import Caller


def examine(hosts: Sequence[Host], caller: Caller, store: str | None, *, trust_project: bool) -> Iterator[Finding]:
    """With no `hosts`, all of them."""
    config = config_path(caller)
    try:
        settings = load_settings({"store": store} if store else {}, caller)
    except InputError as error:
        yield Finding("config", str(error), config)
        return  # no server would start, and each would report the same fault
    yield Finding("config", str(config) if config.exists() else f"{config} does not exist, so the defaults apply")
    folder = caller.folder("working")
    for path, root in (user_files(caller) | project_files([folder])).items():
        try:
            read_rule_file(path, root)
        except InputError as error:
            yield Finding("rules", f"{path} is skipped: {error}", path)
    yield check_store("store", store_path(settings, caller), caller)
    found = False
    for host in hosts or HOSTS.values():
        in_project = host.project_file and host.file(folder, caller) != host.file(None, caller)
        for project in (None, folder) if in_project else (None,):
            for finding in Installation(host, project, caller, settings, trust_project).findings():
                found = True
                yield finding
    if not found:
        present = (host for host in HOSTS.values() if host.file(None, caller).exists())
        host = hosts[0] if hosts else next(present, CLAUDE_CODE)
        detail = f"not installed in {host.title if hosts else 'any host'}"
        yield Installation(host, None, caller, settings, trust_project).install_needed("hosts", detail)
