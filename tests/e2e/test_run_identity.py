"""What tells stored tests apart, what they replace, and the secrets that they must not hold."""

import gzip
import shlex
import shutil

import pytest

from reports import files, lines
from stored_tests import COMPILERS, build, hits_by_test, names, stored
from support import DATA, PROGRAM, need, run

READS = """#include <stdlib.h>
int main(int argc, char **argv) {
    if (getenv("BACKEND"))
        return 0;
    return argc > 99;
}
"""


def shell(covlap, script):
    run("bash", "-ec", f'c() {{ {shlex.quote(str(PROGRAM))} "$@"; }}\n{script}', cwd=covlap.folder)


def test_variables_that_the_program_names_tell_tests_apart(covlap):
    build(covlap.folder, source=READS)
    shell(
        covlap,
        """for round in 1 2; do
            export UNRELATED=$round CI_JOB_ID=$round
            BACKEND=a c run ./main; BACKEND=b c run ./main; c run ./main
        done""",
    )
    assert names(covlap, "coverage-data") == ["main", "main (BACKEND=a)", "main (BACKEND=b)"]
    assert {test["environment"] for test in stored(covlap.folder / "coverage-data")} == {
        "",
        "BACKEND=a\0",
        "BACKEND=b\0",
    }


def test_a_variable_that_the_command_hides_still_costs_no_test(covlap):
    build(covlap.folder, source=READS)
    shell(covlap, "for i in 1 2; do c run sh -c ./main; BACKEND=a c run sh -c ./main; done")
    assert sorted(hits_by_test(covlap, 4, "coverage-data").values()) == [0, 1]


@pytest.mark.slow
def test_meson_tests_that_differ_only_in_their_variables(covlap):
    covlap.write("main.c", READS)
    covlap.write(
        "meson.build",
        "project('p', 'c')\nmain = executable('main', 'main.c')\n"
        "test('a', main)\ntest('b', main, env: {'BACKEND': 'b'})\n",
    )
    run(need("meson"), "setup", "build", "-Db_coverage=true", cwd=covlap.folder)
    wrapper = f"{PROGRAM} run -o {covlap.folder}/data --"
    for _ in range(2):
        run("meson", "test", "-C", "build", "--wrapper", wrapper, cwd=covlap.folder)
    assert hits_by_test(covlap, 4, "data") == {"main": 0, "main (BACKEND=b)": 1}


def test_a_test_keeps_its_name_in_another_checkout(covlap):
    for checkout in covlap.folder / "one", covlap.folder / "other":
        build(checkout, source=READS)
        (checkout / ".git").mkdir()
        covlap("run", checkout / "main", f"--data={checkout}/x", checkout, cwd=checkout)
    one, other = (
        [path.name for path in (covlap.folder / name).glob("coverage-data/*.covtest")]
        for name in ("one", "other")
    )
    assert one == other and names(covlap, "one/coverage-data") == ["main --data=./x ."]


SECRETS = [
    ["--password=S3cr3t"],
    ["--db-password", "S3cr3t"],
    ["API_TOKEN=S3cr3t and more"],
    ["-DapiKey=S3cr3t"],
    ["https://user:S3cr3t@host/path"],
    ["postgres://user:a/S3cr3t@host/db"],
    ["https://host/?a=1&access_token=S3cr3t&b=2"],
    ["-H", "Authorization: Bearer S3cr3t"],
    ['{"client_secret": "S3cr3t"}'],
    ["-u", "user:S3cr3t"],
    ["x; PGPASSWORD='a S3cr3t' psql"],
    ["x" * 70 + " --password=S3cr3t"],
    ["from-the-environment-Hunter22"],
]


def test_no_secret_is_stored_or_published(covlap):
    build(covlap.folder, source=READS)
    for words in SECRETS:
        covlap("run", "./main", *words, env={"DEPLOY_KEY": "Hunter22"})
    covlap("run", "--name", "login --password=S3cr3t", "env", "MY_TOKEN=S3cr3t", "./main", "S3cr3t")
    covlap("report", "coverage-data")
    assert len(names(covlap, "coverage-data")) == len(SECRETS) + 1
    for path in covlap.folder.glob("coverage-*/**/*.*"):
        content = path.read_bytes()
        content = gzip.decompress(content) if path.suffix == ".covtest" else content
        for secret in "S3cr", "Hunter22":
            assert secret.encode() not in content and secret not in path.name, path


def test_what_is_no_secret_stays_and_a_new_secret_is_the_same_test(covlap):
    build(covlap.folder, source=READS)
    plain = "--key=a --tokens=3 --token-file=t --no-auth x http://h:80/a@b Lexer::token"
    covlap("run", "./main", *plain.split())
    for token in "first-token", "second-token":
        covlap("run", "./main", f"--token={token}", "unit_test", env={"DB_PASSWORD": "test"})
    assert names(covlap, "coverage-data") == [f"main {plain}", "main --token=*** unit_test"]


def version_1(name, command, folder):
    fields = {b"n": name, b"c": command, b"f": str(folder).encode(), b"e": b""}
    assert max(map(len, fields.values())) < 128
    return b"covlap test data 1\n" + b"".join(k + bytes([len(v)]) + v for k, v in fields.items())


def test_version_1_is_masked_when_it_is_read(covlap):
    shutil.copytree(DATA / "exports/run-1", covlap.folder / "data")
    covlap.write(
        "data/t_--password_S3cr3t-0123456789abcdef.covtest",
        version_1(b"t --password=S3cr3t", b"./t\0--password=S3cr3t\0", "/x"),
    )
    assert "t --password=***" in names(covlap, "data")
    covlap("report", "data")
    for path in covlap.folder.glob("coverage-report/**/*.*"):
        assert b"S3cr" not in path.read_bytes(), path


@pytest.mark.parametrize(
    "compiler, flag", [("gcc", "-frandom-seed=m"), ("clang", "-Wl,--build-id=none")]
)
def test_an_edit_is_known_even_if_the_build_looks_the_same(covlap, compiler, flag):
    gate = ("summary", "coverage-data", "--fail-under-lines", "1", "--allow", "unknown-objects")
    build(covlap.folder, compiler, READS, flag)
    covlap("run", "./main")
    covlap.write("main.c", READS)
    assert "edited-source" not in covlap(*gate).stderr
    covlap.write("main.c", READS.replace("99", "98"))
    assert "edited-source" in covlap(*gate, status=3).stderr
    build(covlap.folder, compiler, READS.replace("99", "98"), flag)
    assert "stale-test" in covlap(*gate, status=3).stderr
    assert not any(lines(files(covlap, "coverage-data")["main.c"]).values())
    covlap("run", "./main")
    covlap(*gate)
    assert len(list(covlap.folder.glob("coverage-data/build/*.copy"))) == 1


@pytest.mark.parametrize("compiler", COMPILERS)
def test_data_of_another_host_is_stale_after_an_edit(covlap, compiler):
    build(covlap.folder, compiler, READS)
    covlap("run", "--name", "old", "./main")
    path = next(covlap.folder.glob("coverage-data/old*"))
    host = stored(path.parent)[0]["host"].encode()
    field = b"h" + bytes([len(host)]) + host
    path.write_bytes(gzip.decompress(path.read_bytes()).replace(field, b"h\x03far"))
    build(covlap.folder, compiler, READS)
    assert "stale-test" not in covlap("summary", "coverage-data").stderr
    build(covlap.folder, compiler, READS.replace("99", "98"))
    assert "stale-test" in covlap("summary", "coverage-data").stderr


def test_repeats_and_plain_runs_replace_each_other(covlap):
    build(covlap.folder, source=READS)
    for repeats, left in (3, ["1", "2", "3"]), (2, ["1", "2"]), (None, []), (1, ["1"]):
        covlap("run", *(["--repeat", repeats] if repeats else []), "./main")
        assert sorted(p.name for p in covlap.folder.glob("coverage-data/[0-9]")) == left
        assert lines(files(covlap, "coverage-data")["main.c"])[2] == (repeats or 1)
    covlap("run", "-o", "shards/1", "./main")
    covlap("run", "-o", "shards", "./main")
    assert lines(files(covlap, "shards")["main.c"])[2] == 2
