"""The man page in man, and the completions in the real shells."""

import os
import pty
import re
import select
import subprocess

import pytest

from support import need, run

COMMANDS = ["report", "summary", "merge", "gaps", "profile", "overlap", "diff", "counters"]


def options_in_help(covlap, command):
    found = re.findall(r"^ +(?:-\w, )?(--[a-z0-9-]+)", covlap(command, "--help").stdout, re.M)
    assert "--help" in found
    return set(found)


def test_man_shows_every_command_and_option_without_a_warning(covlap):
    page = covlap.write("covlap.1", covlap("manual").stdout)
    shown = run(need("man"), "--warnings=w", "-l", page, env={"MANWIDTH": "80", "LANG": "C.UTF-8"})
    assert shown.stderr == ""
    described = set(re.findall(r"^ {7}(?:-\w, )?(--[a-z0-9-]+)", shown.stdout, re.M))
    for command in COMMANDS:
        assert f"covlap {command} " in shown.stdout
        assert options_in_help(covlap, command) <= described


@pytest.mark.parametrize("operands", [["csh"], ["bash", "zsh"]])
def test_completions_need_one_known_shell(covlap, operands):
    assert "bash|zsh|fish" in covlap("completions", *operands, status=2).stderr


def type_into(shell, keys, folder):
    """Types into an interactive shell on a terminal, and gives all that it showed."""
    master, slave = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "dumb"}
    process = subprocess.Popen(
        ["setsid", "--ctty", *shell],
        stdin=slave,
        stdout=slave,
        stderr=slave,
        cwd=folder,
        env=environment,
    )
    shown = b""
    try:
        # Keys that arrive before the line editor has the terminal would not complete anything.
        for line in [*keys, ""]:
            start = len(shown)
            while b"ready> " not in shown[start:].rpartition(b"DONE")[2] or (
                b"DONE" not in shown[start:]
            ):
                assert select.select([master], [], [], 60)[0], shown
                shown += os.read(master, 1 << 16)
            os.write(master, line.encode() + b"\n")
    finally:
        process.kill()
        process.wait()
        os.close(master)
        os.close(slave)
    return shown.decode()


# `covlap` is a function that prints its arguments, so running a line shows how it was completed.
STARTUP = """
PS1='ready> '
covlap() { echo "got:$*:DO""NE"; }
%s
echo DONE
"""


def complete_in_bash(covlap, lines):
    covlap.write(".script", covlap("completions", "bash").stdout)
    covlap.write(".bashrc", STARTUP % "source .script")
    shown = type_into([need("bash"), "--rcfile", ".bashrc"], lines, covlap.folder)
    return re.findall(r"got:(.*):DONE", shown)


def complete_in_zsh(covlap, lines, load="fpath+=(~/.functions); compinit -u -D"):
    covlap.write(".functions/_covlap", covlap("completions", "zsh").stdout)
    covlap.write(".zshrc", STARTUP % f"autoload compinit; unsetopt auto_list; {load}")
    shown = type_into([need("zsh"), "--no-global-rcs"], lines, covlap.folder)
    return re.findall(r"got:(.*):DONE", shown)


def complete_in_sourced_zsh(covlap, lines):
    return complete_in_zsh(covlap, lines, "compinit -u -D; source .functions/_covlap")


def fish_offers(covlap, line):
    covlap.write(".script", covlap("completions", "fish").stdout)
    script = "function covlap; end; source .script; complete -C $argv[1]"
    home = {"HOME": str(covlap.folder / ".home")}
    result = run(need("fish"), "--no-config", "-c", script, line, cwd=covlap.folder, env=home)
    assert result.stderr == ""
    return [offer.split("\t")[0] for offer in result.stdout.splitlines()]


def complete_in_fish(covlap, lines):
    completed = []
    for line in lines:
        *words, last = line.rstrip("\t").split(" ")
        offers = [o for o in fish_offers(covlap, line.rstrip("\t")) if o.startswith(last)]
        completed.append(" ".join([*words[1:], offers[0] if len(offers) == 1 else last]))
    return completed


TYPED_AND_COMPLETED = {
    "summ": "summary",
    "summary --fold-i": "summary --fold-instances",
    "summary --by dir": "summary --by directory",
    "summary --by=dir": "summary --by=directory",
    "summary --format c": "summary --format csv",
    "merge --format c": "merge --format cobertura",
    "report --root tr": "report --root tree",
    "report -o trac": "report -o trace.info",
    "report --quiet trac": "report --quiet trace.info",
    "report --jobs trac": "report --jobs trac",
    "counters --fold-i": "counters --fold-i",
    "genhtml trac": "genhtml trace.info",
    "completions z": "completions zsh",
}


@pytest.mark.parametrize(
    "complete", [complete_in_bash, complete_in_zsh, complete_in_sourced_zsh, complete_in_fish]
)
def test_tab_completes_commands_options_and_values(covlap, complete):
    covlap.write("trace.info", "")
    covlap.write("tree/file", "")
    completed = complete(covlap, [f"covlap {typed}\t" for typed in TYPED_AND_COMPLETED])
    assert [line.rstrip("/") for line in completed] == list(TYPED_AND_COMPLETED.values())


@pytest.mark.parametrize("command", COMMANDS)
def test_completions_offer_the_options_that_help_lists(covlap, command):
    expected = options_in_help(covlap, command)
    assert {offer.rstrip("=") for offer in fish_offers(covlap, f"covlap {command} --")} == expected
    script = covlap("completions", "bash").stdout + (
        f'COMP_WORDS=(covlap {command} --) COMP_CWORD=2; _covlap covlap -- {command}\n'
        'echo "${COMPREPLY[@]}"'
    )
    assert set(run(need("bash"), input=script).stdout.split()) == expected
