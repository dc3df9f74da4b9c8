"""Times commands, and compares figures from one run with each other and with targets."""

import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Union

Word = Union[str, int, Path]

HERE = Path(__file__).resolve().parent
TOP = HERE.parent.parent
CORPORA = ("googletest", "binutils")


class BenchError(Exception):
    """A step failed, so the topic has no further figures."""


@dataclass(frozen=True)
class Measurement:
    seconds: float  # median wall time
    mebibytes: float  # the highest resident size of any one process in any run


@dataclass(frozen=True)
class Job:
    label: str
    command: tuple[Word, ...]
    runs: Optional[int] = None  # fewer than usual, for a slow peer
    output: Optional[Path] = None  # deleted before each run, untimed


class Bench:
    """What a topic module's `run(bench)` is given.

    A measurement is None when its program is not installed. Every comparison accepts that, and
    reports the figure as not measured.
    """

    def __init__(self, covlap: Path, scratch: Path, corpora: Path, runs: int) -> None:
        self.covlap = covlap
        self.scratch = scratch  # empty at the start of each topic, and the commands' folder
        self.corpora = corpora
        self.runs = runs
        self.missed: list[str] = []
        self.unmeasured: list[str] = []
        self._heading = ""

    def corpus(self, name: str) -> Path:
        """The folder with its `src` and `build`, built on first use. Do not write there."""
        folder = self.corpora / name
        unfinished = self.corpora / f"{name}.unfinished"
        if unfinished.exists():
            remove(folder)
        if not folder.exists():
            print(f"Building the {name} corpus in {folder}; this takes minutes.", flush=True)
            self.corpora.mkdir(parents=True, exist_ok=True)
            unfinished.touch()
            self.run(HERE / "corpora" / f"{name}.sh", folder)
            unfinished.unlink()
        return folder

    def run(self, *command: Word) -> str:
        """Runs an untimed step, and gives its standard output."""
        return self._execute(command, subprocess.PIPE).decode(errors="replace")

    def measure(
        self, label: str, *command: Word, runs: Optional[int] = None, output: Optional[Path] = None
    ) -> Optional[Measurement]:
        """Times one command and prints the result."""
        return self.race(Job(label, command, runs, output))[0]

    def race(self, *jobs: Job) -> list[Optional[Measurement]]:
        """Times commands in turn, so that a slow spell of the machine falls on all of them.

        Standard output is thrown away. A job with fewer runs has them spread over the rounds.
        """
        turns = sorted(
            ((run + 0.5) / (job.runs or self.runs), index)
            for index, job in enumerate(jobs)
            if shutil.which(str(job.command[0]))
            for run in range(job.runs or self.runs)
        )
        runs: list[list[Measurement]] = [[] for _ in jobs]
        for _, index in turns:
            runs[index].append(self._time(jobs[index]))
        return [self._summarise(job, measured) for job, measured in zip(jobs, runs)]

    def heading(self, title: str) -> None:
        self._heading = title
        print(f"\n{title}", flush=True)

    def speedup(
        self,
        label: str,
        ours: Optional[Measurement],
        peer: Optional[Measurement],
        at_least: Optional[float] = None,
    ) -> None:
        """How many times as fast as `peer` `ours` is."""
        ratio = peer.seconds / ours.seconds if ours and peer else None
        self.figure(label, ratio, "x", at_least=at_least)

    def slowdown(
        self,
        label: str,
        ours: Optional[Measurement],
        floor: Optional[Measurement],
        at_most: Optional[float] = None,
    ) -> None:
        """How many times as long as `floor` `ours` takes."""
        ratio = ours.seconds / floor.seconds if ours and floor else None
        self.figure(label, ratio, "x", at_most=at_most)

    def figure(
        self,
        label: str,
        value: Optional[float],
        unit: str,
        at_least: Optional[float] = None,
        at_most: Optional[float] = None,
    ) -> None:
        """Prints any number, and whether it meets its target if it has one."""
        if value is None:
            self.unmeasured.append(f"{self._heading}: {label}")
            self._print(label, "", "not measured")
            return
        shown = f"{value:,.2f} {unit}"
        if at_least is not None:
            self._judge(label, shown, value >= at_least, f"at least {at_least:g}")
        elif at_most is not None:
            self._judge(label, shown, value <= at_most, f"at most {at_most:g}")
        else:
            self._print(label, shown, "")

    def check(self, label: str, passed: bool, detail: str = "") -> None:
        """Records whether a result was right."""
        self._judge(label, "yes" if passed else "no", passed, detail)

    def _time(self, job: Job) -> Measurement:
        if job.output:
            remove(job.output)
        # A child of this process would inherit its resident size, so GNU time starts the command.
        peak_file = self.scratch / "peak-memory"
        timed = ("time", "--format=%M", f"--output={peak_file}", *job.command)
        os.sync()
        start = time.perf_counter()
        self._execute(timed, subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        return Measurement(seconds, int(peak_file.read_text().split()[-1]) / 1024)

    def _summarise(self, job: Job, runs: list[Measurement]) -> Optional[Measurement]:
        if not runs:
            self._print(job.label, "", f"{job.command[0]} is not installed")
            return None
        seconds = [run.seconds for run in runs]
        result = Measurement(statistics.median(seconds), max(run.mebibytes for run in runs))
        spread = f", {min(seconds):.3f} to {max(seconds):.3f} s" if len(runs) > 1 else ""
        self._print(job.label, f"{result.seconds:.3f} s", f"{result.mebibytes:.0f} MiB{spread}")
        return result

    def _judge(self, label: str, shown: str, met: bool, target: str) -> None:
        if not met:
            self.missed.append(f"{self._heading}: {label}")
        self._print(label, shown, f"{'ok' if met else 'MISSED':<7}{target}")

    def _print(self, label: str, value: str, remark: str) -> None:
        print(f"  {label:<46}{value:>14}  {remark}".rstrip(), flush=True)

    def _execute(self, command: tuple[Word, ...], stdout: int) -> bytes:
        words = [str(word) for word in command]
        try:
            result = subprocess.run(
                words,
                cwd=self.scratch,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise BenchError(f"cannot run {words[0]}: {error.strerror}") from error
        if result.returncode != 0:
            message = result.stderr.decode(errors="replace")[-2000:]
            raise BenchError(f"{' '.join(words)[:300]}: exit {result.returncode}\n{message}")
        return result.stdout


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def size_of(path: Path) -> int:
    """The bytes in a file, or in all the files under a folder."""
    if path.is_file():
        return path.stat().st_size
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
