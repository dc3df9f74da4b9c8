"""Small programs, built with coverage and run, and the gaps that they leave."""

from support import need, run


def build(covlap, files, *arguments, compiler=None, level="-O0"):
    for name, text in files.items():
        covlap.write(name, text)
    sources = [name for name in files if not name.endswith(".h")]
    compiler = compiler or ("g++" if sources[0].endswith(".cpp") else "gcc")
    for stale in covlap.folder.glob("*.gc*"):
        stale.unlink()
    run(need(compiler), "--coverage", "-w", level, *sources, "-o", "program", cwd=covlap.folder)
    run(covlap.folder / "program", *arguments, cwd=covlap.folder)


def by_name(rows):
    return {row["short_name"]: row for row in rows}


def remaining(covlap, *options):
    return covlap.tables("gaps", ".", "--accepted", "ok.txt", *options)["gaps"]
