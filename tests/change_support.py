"""Tracefiles and git repositories for the tests of change coverage."""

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


def categories(tables):
    """The categories of a summary that have lines."""
    return {row["category"]: row["lines"] for row in tables["change"] if row["lines"]}


def adds_lines(path, first, count):
    """A diff that inserts lines, which read `line N`."""
    added = text_of(f"+line {first + i}" for i in range(count))
    header = f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n"
    return f"{header}@@ -{first - 1},0 +{first},{count} @@\n{added}"


def numbered(count):
    return text_of(f"line {i + 1}" for i in range(count))
