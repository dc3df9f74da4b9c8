"""Reading, merging and writing lcov tracefiles."""

import gzip
import random
import re

import pytest
from support import DATA, need, run

FIXTURES = DATA / "tracefiles"
PLAIN = ("TN:\nSF:/s/a.c\nFN:1,f\nFNDA:2,f\nBRDA:2,0,0,2\nBRDA:2,0,1,-\nDA:1,2\nDA:2,0\n"
         "end_of_record\n")


def expected_totals(path):
    rows = (FIXTURES / (path.name.split(".")[0] + ".expect")).read_text().splitlines()
    return {name: (int(hit), int(found)) for name, hit, found in map(str.split, rows)}


def totals(covlap, *arguments, **options):
    total = covlap.tables("summary", "--no-markers", *arguments, **options)["total"][0]
    return {m: (total[m + "_hit"], total[m + "_found"]) for m in ("lines", "functions", "branches")}


def merged(covlap, text, *options):
    data = text if isinstance(text, bytes) else text.encode()
    result = covlap("merge", "-", "--format", "lcov2", *options, input=data, text=False)
    return result.stdout.decode()


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.info*")), ids=lambda path: path.name)
def test_each_dialect_gives_its_totals_and_reads_back(covlap, path):
    assert totals(covlap, path) == expected_totals(path)
    for form in ("lcov", "lcov2"):
        covlap("merge", path, "--no-markers", "--format", form, "-o", "once")
        assert totals(covlap, "once") == expected_totals(path)
        again = covlap("merge", "once", "--no-markers", "--format", form).stdout
        assert again == (covlap.folder / "once").read_text()


def test_lcov_and_genhtml_read_the_classic_format(covlap):
    covlap.write("a.c", "line\n" * 9)
    covlap.write("in.info", "SF:a.c\nFNL:0,1,4\nFNA:0,1,f\nDA:1,1\nDA:2,1\nDA:3,0\nBRDA:2,f0,0,1\n"
                 "BRDA:2,e0,1,0\nBRDA:1,0,jump to 3, or not,1\nBRDA:1,U0,7,0\nend_of_record\n")
    covlap("merge", "in.info", "-o", "out.info")
    page = run(need("genhtml"), "--branch-coverage", "-o", "html", "out.info", cwd=covlap.folder)
    assert re.findall(r"\((\d+) of (\d+)", page.stdout) == [("2", "3"), ("1", "1"), ("2", "3")]


SAVED_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no final line end": str.rstrip,
    "indented": lambda text: "".join(f"  {line} \n" for line in text.splitlines()),
    "title": lambda text: "Coverage of Friday\n\n" + text,
    "lower case tags": lambda text: re.sub(r"(?m)^[A-Z]+:", lambda m: m[0].lower(), text),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "two gzip members": lambda t: gzip.compress(t[:30].encode()) + gzip.compress(t[30:].encode()),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_give_the_clean_result(covlap, form):
    assert merged(covlap, SAVED_FORMS[form](PLAIN)) == merged(covlap, PLAIN)


def test_concatenated_files_add(covlap):
    assert merged(covlap, PLAIN.rstrip() + "\ufeff" + PLAIN) == merged(covlap, PLAIN * 2)
    assert "DA:1,4\n" in merged(covlap, PLAIN * 2)


@pytest.mark.parametrize(
    "record, cause",
    [
        ("DA:3\n", "cut short"),
        ("DA:3,\n", "bad count"),
        ("DA:3,1.5\n", "bad count"),
        ("DA:x,1\n", "bad line number"),
        ("DA:4294967297,1\n", "limit"),
        ("BRDA:3,0,1\n", "cut short"),
        ("BRDA:3,1x,0,1\n", "bad block"),
        ("FNDA:1,", "middle of a record"),
        ("FNA:3,1,f\n", "no FNL"),
        ("MCDC:1,2,x,0,0,a\n", "bad sense"),
        ("DA:1,1\rDA:2,1\n", "carriage return"),
        ("\0\0\0\0\n", "NUL"),
        ("FN:3,_ZN4ll", "middle of a record"),
        ("end_of_rec", "middle of a record"),
    ],
)
def test_malformed_records_name_their_line_and_keep_the_output(covlap, record, cause):
    covlap.write("good.info", PLAIN)
    covlap.write("bad.info", PLAIN + "SF:/s/b.c\nDA:1,1\n" + record)
    covlap.write("out.info", "earlier")
    message = covlap("merge", "good.info", "bad.info", "-o", "out.info", status=1).stderr
    assert "bad.info:12: " in message and cause in message
    assert (covlap.folder / "out.info").read_text() == "earlier"
    kept = covlap("merge", "good.info", "bad.info", "--keep-going")
    assert kept.stdout == covlap("merge", "good.info").stdout and "bad.info:12" in kept.stderr


@pytest.mark.parametrize(
    "content, cause",
    [
        (PLAIN.encode("utf-16"), "UTF-16"),
        (gzip.compress(PLAIN.encode())[:-12], "cut short"),
        (b"DA:1,1\n", "outside a section"),
        (b"nothing like it\n", "not a format"),
        (b"", "no data"),
        (b"TN:\nSF:a.c\nend_of_record\n", "no data"),
    ],
)
def test_unreadable_files_name_the_cause(covlap, content, cause):
    covlap.write("bad.info", content)
    message = covlap("merge", "bad.info", status=1).stderr
    assert "bad.info" in message and cause in message


@pytest.mark.parametrize(
    "text, notice",
    [
        ("SF:a\nDA:1,1\n", "open-section"),
        ("SF:a\nDA:1,1\nSF:b\nDA:1,1\nend_of_record\n", "open-section"),
        ("SF:a\nXY:1\nXY:2\nDA:1,1\nend_of_record\n", "unknown-record"),
        ("SF:a\nDA:1,-4\nend_of_record\n", "negative-count"),
        ("SF:a\nFN:1,f\nFN:2,f\nend_of_record\n", "moved-function"),
        ("SF:a\nFN:1,2,f\nFNDA:1,f\nDA:1,0\nend_of_record\n", "function-without-lines"),
        ("SF:a\nDA:1,0,abc\nDA:1,0,abd\nend_of_record\n", "source-versions"),
        ("SF:a\nVER:1\nDA:1,0\nend_of_record\nSF:a\nVER:2\nDA:1,0\nend_of_record\n",
         "source-versions"),
    ],
)
def test_oddities_get_one_notice_that_strict_makes_fatal(covlap, text, notice):
    covlap.write("odd.info", text)
    assert covlap("merge", "odd.info").stderr.count(f"[{notice}]") == 1
    assert covlap("merge", "odd.info", "--quiet").stderr == ""
    strict = covlap("merge", "odd.info", "--strict", status=1)
    assert strict.stdout == "" and notice in strict.stderr


def test_counts_saturate_and_dashes_add(covlap):
    text = merged(covlap, "SF:a\nDA:1,18446744073709551615\nDA:1,9\nDA:2,1e30\nDA:3,-2\n"
                  "BRDA:1,0,0,-\nBRDA:1,0,0,-\nBRDA:1,0,1,-\nBRDA:1,0,1,0\nend_of_record\n")
    most = 2**64 - 1
    assert f"DA:1,{most}\nDA:2,{most}\nDA:3,0\n" in text and "BRDA:1,0,0,-\nBRDA:1,0,1,0\n" in text


def test_test_names_are_written_only_when_asked_for(covlap):
    path = FIXTURES / "baseline-plus-runs.info"
    assert set(re.findall("TN:(.*)", covlap("merge", path).stdout)) == {""}
    assert {"smoke", "unit"} < set(re.findall("TN:(.*)", covlap("merge", path, "--tests").stdout))


def random_shard(chance):
    text = ""
    for _ in range(chance.randint(1, 5)):
        records = []
        for _ in range(chance.randint(1, 60)):
            line, n = chance.randint(1, 90), chance.choice([0, 0, 1, 7, 2**63])
            name, tag = f"f{chance.randrange(9)}", chance.choice(["", "e", "f", "U"])
            records.append(chance.choice([
                f"DA:{line},{n}",
                f"FN:{line},{line + chance.randrange(4)},{name}",
                f"FNDA:{n},{name}",
                f"BRDA:{line % 9},{tag}{line % 2},{chance.choice([0, 1, 'a,b'])},{n or '-'}",
                f"MCDC:{line % 5},2,{chance.choice('tf')},{n},{line % 2},#{line % 3} x",
            ]))
        text += f"SF:/s/{chance.choice(['a.c', './a.c', 'b.c', 'c/d.c'])}\n"
        text += "\n".join(records) + "\nend_of_record\n"
    return text


@pytest.mark.parametrize("seed", range(6))
def test_merging_depends_on_neither_order_nor_grouping_nor_jobs(covlap, seed):
    chance = random.Random(seed)
    shards = [covlap.write(f"{n}.info", random_shard(chance)) for n in range(7)]
    merge = ("merge", "--format", "lcov2", "--quiet")
    whole = covlap(*merge, *shards, "--jobs", 1).stdout
    chance.shuffle(shards)
    assert covlap(*merge, *shards, "--jobs", 5).stdout == whole
    assert covlap(*merge, *shards, "--keep-going").stdout == whole
    cut = chance.randint(1, 6)
    covlap(*merge, *shards[:cut], "-o", "left")
    covlap(*merge, *shards[cut:], "-o", "right")
    assert covlap(*merge, "right", "left").stdout == whole


def test_folders_and_lists(covlap):
    covlap.write("shards/one/a.info", PLAIN)
    covlap.write("shards/two/b.LCOV.gz", gzip.compress(PLAIN.encode()))
    covlap.write("shards/package.json", '{"name": "not coverage"}')
    covlap.write("shards/unsearched.txt", PLAIN)
    covlap.write("list", "\ufeffshards/one/a.info \r\n\r\nshards/two\r\n")
    assert covlap("merge", "shards").stdout == covlap("merge", "@list").stdout
    assert "DA:1,4\n" in covlap("merge", "shards").stdout
    (covlap.folder / "empty").mkdir()
    message = covlap("merge", "empty", status=1).stderr
    assert "empty" in message and ".gcno" in message and ".info" in message


@pytest.mark.parametrize(
    "symbol, name",
    [
        ("_ZN3geo5scaleEi", "geo::scale(int)"),
        ("_ZN3geo5scaleEi@plt", "geo::scale(int)@plt"),
        ("a.cpp:_ZL1fv", "f()"),
        ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("_RNvCs1234_7mycrate3foo", "mycrate::foo"),
        ("plain@plt", "plain@plt"),
    ],
)
def test_names_are_demangled(covlap, symbol, name):
    covlap.write("in.info", f"SF:a.c\nFN:1,{symbol}\nend_of_record\n")
    assert covlap.tables("summary", "in.info", "--by", "function")["functions"][0]["name"] == name


def test_a_rate_is_100_only_when_all_is_hit(covlap):
    most = 2**53 + 1
    covlap.write("stacks", f"a {most}\n")
    assert covlap.tables("profile", "stacks")["functions"][0]["self_percent"] == 100
    covlap.write("stacks", f"a {2**62}\nb 1\n")
    assert 99.9 < covlap.tables("profile", "stacks")["functions"][0]["self_percent"] < 100
