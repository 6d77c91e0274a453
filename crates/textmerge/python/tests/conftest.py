import os
import subprocess

import pytest

PEOPLE = ["Ada Alder <ada@example.com>", "Bo Birch <bo@example.com>"]


class Git:
    """A repository to commit to, and git's own answers about it."""

    def __init__(self, path):
        self.path = path
        self.commits = []
        self("init", "-q", "-b", "main")

    def __call__(self, *args, **more):
        command = [os.environ.get("REF_GIT", "git"), "-c", "user.name=Cam", *args]
        command[1:1] = ["-c", "user.email=cam@example.com"]
        done = subprocess.run(command, cwd=self.path, check=True, capture_output=True, **more)
        return done.stdout.decode().strip()

    def commit(self, files, message="Edit"):
        for name, text in files.items():
            (self.path / name).write_bytes(text.encode())
        number = len(self.commits)
        self("add", ".")
        author, date = PEOPLE[number % 2], f"{2020 + number}-05-01T12:00:00-03:30"
        self("commit", "-q", "-m", message, "--author", author, "--date", date)
        self.commits.append(self("rev-parse", "HEAD"))


@pytest.fixture
def git(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.chdir(tmp_path)
    git = Git(tmp_path)
    git.commit({"README.md": "Tea 😀 is good.\nBoil water.\nSteep it.\n", "a.py": "x = 'a'\n"})
    git.commit(
        {"README.md": "Tea 😀 is hot.\nBoil water.\nSteep it.\nSip.\n", "a.py": 'x = "a"\n'},
        "Warm it\n\nCo-authored-by: Cy <cy@example.com>",
    )
    return git
