"""Builds a release from the git history."""

import os
import subprocess
from pathlib import Path

TESTS = Path(__file__).resolve().parent
# Newest first.
RELEASES = (TESTS / "release" / "commits").read_text().split()


def build_release(folder: Path, *configure_arguments: str, commit: str = RELEASES[0]) -> Path:
    """Unpacks and builds it in an empty folder, and gives the program."""
    script = f"""git -C "$0" archive {commit} | tar -x && build-aux/list-files && autoreconf -i &&
        ./configure --quiet "$@" && MAKEFLAGS= make -s -j{os.cpu_count()} all"""
    command = ["sh", "-c", script, str(TESTS.parent), *configure_arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "covlap"
