"""Tracefiles and git repositories for the tests of change coverage."""

import os
import shutil
import time

from support import need, run

CATEGORIES = "UNC LBC UIC UBC GBC GIC GNC CBC EUB ECB DUB DCB".split()

# git without the user's own settings.
GIT_ENV = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
}


def tracefile(files, test=None):
    """From {path: {line: count}}."""
    return "".join(
        (f"TN:{test}\n" if test else "")
        + f"SF:{path}\n"
        + "".join(f"DA:{line},{count}\n" for line, count in lines.items())
        + "end_of_record\n"
        for path, lines in files.items()
    )


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


def git(folder, *arguments, **options):
    return run(need("git"), "-C", folder, *arguments, env=GIT_ENV, text=False, **options).stdout


def commit(folder, message="change"):
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)


def categories(tables, metric="lines"):
    """The categories of a summary that have any."""
    return {row["category"]: row[metric] for row in tables["change"] if row[metric]}


def adds_lines(path, first, count):
    """A diff that inserts lines, which read `line N`."""
    added = text_of(f"+line {first + i}" for i in range(count))
    header = f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n"
    return f"{header}@@ -{first - 1},0 +{first},{count} @@\n{added}"


def numbered(count):
    return text_of(f"line {i + 1}" for i in range(count))


class Project:
    """A repository whose sources are compiled into build/ and run once."""

    FLAGS = {"gcc": ["--coverage"], "clang": ["-fprofile-instr-generate", "-fcoverage-mapping"]}

    def __init__(self, covlap, files, compiler="gcc"):
        self.covlap, self.folder, self.compiler = covlap, covlap.folder, compiler
        self.write({".gitignore": "build/\nsite/\ncoverage-data/\n*.info\n*.json\n", **files})
        commit(self.folder)

    def write(self, files):
        for name, text in files.items():
            self.covlap.write(name, text)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.covlap.write(name, text.replace(old, new))

    def touch(self, name, seconds):
        """Dates a file so many seconds from now, since the clock may not tick between two steps."""
        os.utime(self.folder / name, (time.time() + seconds,) * 2)

    def build(self, *sources):
        sources = sources or sorted(path.name for path in self.folder.glob("*.c*"))
        is_cxx = any(name.endswith(".cpp") for name in sources)
        name = {"gcc": "g++", "clang": "clang++"}[self.compiler] if is_cxx else self.compiler
        shutil.rmtree(self.folder / "build", ignore_errors=True)
        (self.folder / "build").mkdir()
        run(need(name), *self.FLAGS[self.compiler], *sources, "-o", "build/t", cwd=self.folder)

    def test(self, *sources):
        self.build(*sources)
        run("build/t", cwd=self.folder, env={"LLVM_PROFILE_FILE": "build/t.profraw"})

    def keep_baseline(self, form="lcov2"):
        self.test()
        self.covlap("merge", "build", "--format", form, "-o", "old.info")

    def summary(self, *options, status=0):
        return self.covlap("summary", "build", "--since", "HEAD", *options, status=status).stderr

    def tables(self, *options):
        return self.covlap.tables("summary", "build", "--since", "HEAD", *options)
