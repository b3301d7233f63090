import pytest

from tests.real_hosts.hosts import FOLDER
from tests.real_hosts.project import write_project


@pytest.fixture
def host(request, home, root):
    """The module's HOST, ready to start, with nothing installed."""
    if not FOLDER:
        pytest.skip("scripts/hosts runs these")
    write_project(root)
    host = request.module.HOST(home, root)
    host.prepare()
    return host
