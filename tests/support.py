"""Runs the program under test, which $COVLAP names, and the reference tools."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parent.parent
DATA = TOP / "tests" / "data"
PROGRAM = str(Path(os.environ.get("COVLAP", TOP / "build" / "covlap")).resolve())
# Where `./bootstrap check` puts the tools that Debian lacks.
TOOLS = Path(os.environ.get("COVLAP_TEST_TOOLS", TOP / "build" / "test-tools"))
os.environ["PATH"] += os.pathsep + str(TOOLS / "conda" / "bin")


def missing(what):
    """Skips the test, or fails it if $COVLAP_REQUIRE_TOOLS is set."""
    (pytest.fail if os.environ.get("COVLAP_REQUIRE_TOOLS") else pytest.skip)(what)


def need(*names):
    """The first of these programs that is installed."""
    for name in names:
        if path := shutil.which(name):
            return path
    missing(f"needs {names[0]}")


def need_header(name):
    if not any(Path("/usr/include").glob(name)):
        missing(f"needs {name}")


def run(*command, status=0, env=None, text=True, **options):
    """Runs a command and checks its exit status, unless `status` is None."""
    if text:
        options.update(encoding="utf-8", errors="replace")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        capture_output=True,
        timeout=options.pop("timeout", 300),
        **options,
    )
    assert status is None or result.returncode == status, (command, result.stderr)
    return result


class Covlap:
    def __init__(self, folder):
        self.folder = Path(folder)

    def __call__(self, *arguments, env=None, **options):
        # The sanitizers' default status is 1, which would pass for a clean refusal.
        env = {
            "SOURCE_DATE_EPOCH": "1700000000",
            "COVLAP_CHECK_MODEL": "1",
            "ASAN_OPTIONS": "exitcode=99",
            "UBSAN_OPTIONS": "halt_on_error=1:exitcode=99",
            **(env or {}),
        }
        options.setdefault("cwd", self.folder)
        return run(PROGRAM, *arguments, env=env, **options)

    def tables(self, *arguments, **options):
        """A table command's result: table name -> list of rows."""
        return json.loads(self(*arguments, "--format", "json", **options).stdout)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path
