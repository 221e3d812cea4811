import shutil

import pytest
from consumer import output


@pytest.fixture(scope="session")
def repository(root, tmp_path_factory):
    """The working tree, committed to a git repository of its own."""
    copy = tmp_path_factory.mktemp("workspace") / "src/sprat"
    for name in output("git", "ls-files", "-co", "--exclude-standard", cwd=root).splitlines():
        if (root / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, copy / name)
    output("git", "init", "-b", "main", cwd=copy)
    output("git", "add", ".", cwd=copy)
    output(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@sprat.invalid",
        "commit",
        "-m",
        "Test",
        cwd=copy,
    )
    return copy
