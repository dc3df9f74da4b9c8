"""Stand-ins for GitHub Actions and GitLab, which run action.yml and integrations/gitlab.yml as far
as these use them: expressions, conditions, caches and artifacts."""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import yaml

from change_support import GIT_ENV, git
from support import TOP, run


def sha(folder, revision):
    return git(folder, "rev-parse", revision).decode().strip()


class Server:
    """Each job gets a fresh clone at one path. Only the caches outlive it."""

    def __init__(self, folder, origin, archive):
        self.folder, self.origin, self.archive = folder, origin, archive
        self.clone = folder / "job/clone"

    def check_out(self, branch, *depth):
        """A branch other than main is merged into it first, as for a pull request."""
        shutil.rmtree(self.folder / "job", ignore_errors=True)
        self.clone.mkdir(parents=True)
        git(self.origin, "checkout", "-q", "--detach", "main")
        git(self.origin, "merge", "-q", "--no-ff", "--no-edit", branch)
        git(self.origin, "update-ref", "refs/job", "HEAD")
        git(self.origin, "checkout", "-q", "main")
        git(self.clone, "init", "-q")
        git(self.clone, "remote", "add", "origin", f"file://{self.origin}")
        git(self.clone, "fetch", "-q", *depth, "origin", "refs/job")
        git(self.clone, "checkout", "-q", "FETCH_HEAD")

    def restore(self, key, path):
        kept = self.folder / "caches" / key
        return kept.exists() and bool(shutil.copytree(kept, path, dirs_exist_ok=True))

    def save(self, key, path):
        shutil.rmtree(self.folder / "caches" / key, ignore_errors=True)
        if Path(path).exists():
            shutil.copytree(path, self.folder / "caches" / key)

    def shell(self, job, script, env):
        env = {**GIT_ENV, "GITLAB_CI": "", "GITHUB_BASE_REF": "", "MAKEFLAGS": "", **env}
        result = run("sh", "-ec", script, cwd=self.clone, env=env, status=None)
        job.log += result.stdout + result.stderr
        job.status = job.status or result.returncode


class GitHub(Server):
    ACTION = yaml.safe_load((TOP / "action.yml").read_text())

    def __call__(self, branch, before="true", **inputs):
        self.check_out(branch, "--depth=1")
        job = SimpleNamespace(status=0, log="", report=None)
        summary, output = self.folder / "job/summary", self.folder / "job/output"
        defaults = {name: spec["default"] for name, spec in self.ACTION["inputs"].items()}
        given = {**defaults, "archive": self.archive, **inputs}
        values = {f"inputs.{name}": str(value) for name, value in given.items()}
        values["runner.temp"] = str(self.folder / "job/temp")
        values["github.sha"] = sha(self.clone, "HEAD")
        values["github.event.repository.default_branch"] = "main"
        values["github.event.before"] = "0" * 40
        env = {
            "GITHUB_ACTION_PATH": str(TOP),
            "GITHUB_REF": "refs/heads/main" if branch == "main" else "refs/pull/1/merge",
            "GITHUB_BASE_REF": "" if branch == "main" else "main",
            "GITHUB_STEP_SUMMARY": str(summary),
            "GITHUB_OUTPUT": str(output),
            "GITHUB_PATH": "/dev/null",
        }

        def filled(mapping):
            return {
                name: re.sub(r"\$\{\{ (\S+) \}\}", lambda m: values[m[1]], text)
                for name, text in mapping.items()
            }

        def holds(condition):
            tests = re.findall(r"(\S+) ([!=])= '(.*?)'", condition)
            return ("always()" in condition or job.status == 0) and all(
                (values.get(name, "") == text) == (sign == "=") for name, sign, text in tests
            )

        self.shell(job, before, {})
        for step in filter(lambda step: holds(step.get("if", "")), self.ACTION["runs"]["steps"]):
            output.write_text("")
            used, given = step.get("uses", "").split("@")[0], filled(step.get("with", {}))
            if used == "actions/cache/restore":
                output.write_text(f"cache-hit={str(self.restore(**given)).lower()}")
            elif used == "actions/cache/save":
                self.save(**given)
            elif used == "actions/upload-artifact":
                job.report = Path(given["path"])
            else:
                self.shell(job, step["run"], {**env, **filled(step["env"])})
            for name, value in (line.split("=", 1) for line in output.read_text().splitlines()):
                values[f"steps.{step.get('id')}.outputs.{name}"] = value
        job.summary = summary.read_text() if summary.exists() else ""
        return job


class GitLab(Server):
    HEADER, BODY = yaml.safe_load_all((TOP / "integrations/gitlab.yml").read_text())
    (JOB,) = BODY.values()

    def __call__(self, branch, before="true", **inputs):
        self.check_out(branch)
        job = SimpleNamespace(status=0, log="")
        defaults = {name: spec["default"] for name, spec in self.HEADER["spec"]["inputs"].items()}
        given = {**defaults, "archive": self.archive, **inputs}

        def filled(value):
            text = value["value"] if isinstance(value, dict) else value
            return re.sub(r"\$\[\[ inputs\.(\S+) \]\]", lambda m: str(given[m[1]]), text)

        env = {name: filled(value) for name, value in self.JOB["variables"].items()}
        env.update(GITLAB_CI="true", CI_DEFAULT_BRANCH="main")
        if branch == "main":
            env.update(self.JOB["rules"][1]["variables"], CI_COMMIT_BRANCH="main")
        else:
            fork = git(self.origin, "merge-base", "main", branch).decode().strip()
            env["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = fork
            env["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = sha(self.origin, "main")
        for cache in self.JOB["cache"]:
            self.restore(cache["key"], self.clone / cache["paths"][0])
        self.shell(job, "\n".join([before, *self.JOB["script"]]), env)
        for cache in self.JOB["cache"]:
            if env.get(cache.get("policy", "$")[1:]) != "pull":
                self.save(cache["key"], self.clone / cache["paths"][0])
        report, summary = (self.clone / filled(path) for path in self.JOB["artifacts"]["paths"])
        job.report = report if report.exists() else None
        job.summary = summary.read_text() if summary.exists() else ""
        return job
