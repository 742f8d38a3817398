"""Time earned beside other tools, each side in turn, on two cores. See docs/speed.md.

    python benchmarks/speed.py FOLDER [PART...] [--traces PATH] [--atif-scan PROGRAM] [--rliable PYTHON]
        [--checkout PATH]

The studies are made in FOLDER, which needs 5 GB, and are used again by the next call. Their replies are
synthetic. Each measurement is printed and added to FOLDER/speed.csv. Run it on an idle machine.
"""

import argparse
import csv
import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from unittest import mock

import pandas as pd
import polars as pl
from speed_studies import Design, make_score_study, make_study, run_writer
from speed_timing import Cost, earned, measure, median, medians, snakemake

from earned.ledger.numbers import load_ledger
from earned.ledger.tables import read_table
from earned.study import layout
from earned.study.starting import start_study

HERE = Path(__file__).resolve().parent
TRACES = 2_385
Results = Iterator[tuple[str, Cost, str]]
"""What was timed, what it cost, and how that compares."""


@dataclass(frozen=True)
class Options:
    folder: Path
    replies: int
    repeats: int
    traces: Path | None
    atif_scan: Path | None
    rliable: Path | None
    checkout: Path | None

    def study(self, design: Design) -> Path:
        root = self.folder / "-".join(f"{name}={value}" for name, value in vars(design).items())
        if not root.is_dir():
            shutil.rmtree(unfinished := self.folder / "partial", ignore_errors=True)
            make_study(unfinished, design)
            unfinished.rename(root)
        return root


def clean_build(study: Path, *targets: object) -> Cost:
    for made in (layout.PROCESSED, layout.FIGURES, layout.BUILD, ".snakemake"):
        shutil.rmtree(study / made, ignore_errors=True)
    return snakemake(study, *targets)


def decide(options: Options, design: Design, repeats: int) -> tuple[Cost, str]:
    """Parse, classify and gather, and say how much that was."""
    study = options.study(design)
    cost = median(repeats, partial(clean_build, study, layout.DECISIONS))
    return cost, amount(study, cost)


def amount(study: Path, build: Cost) -> str:
    rows = read_table(study, "runs")["answered"].sum()
    size = sum(path.stat().st_size for path in (study / layout.REPLIES).iterdir())
    return f"{rows:,} replies, {size / 1e6:,.0f} MB, {jobs(build, 'parse_replies')} shards"


def share(ours: Cost, theirs: Cost) -> str:
    """One cost as a multiple of another. The clock follows the machine's load far more than CPU time does."""
    clock = ours.seconds / theirs.seconds
    return f"{ours.cpu_seconds / theirs.cpu_seconds:.2f} of the CPU, {clock:.2f} by the clock"


def jobs(build: Cost, rule: str) -> int:
    return len(re.findall(rf"^rule {rule}:", build.output, re.MULTILINE))


def replies(options: Options) -> Results:
    study, pickled = options.study(Design(options.replies)), options.folder / "pandas.pickle"
    pandas = partial(measure, sys.executable, HERE / "speed_pandas.py", cwd=study)
    ours, theirs, ours_gathered, theirs_gathered = medians(
        options.repeats,
        partial(clean_build, study, "--until", "classify_replies"),  # first, so that pandas has warm files
        pandas,
        partial(clean_build, study, layout.DECISIONS),
        partial(pandas, pickled),
    )
    check_same(study, *pd.read_pickle(pickled))
    yield "parse and classify: pandas", theirs, ""
    yield "parse and classify: earned", ours, share(ours, theirs)
    yield "decide: pandas", theirs_gathered, ""
    lead = share(ours_gathered, theirs_gathered)
    yield "decide: earned", ours_gathered, f"{amount(study, ours_gathered)}; same results; {lead}"


def check_same(study: Path, rows: pd.DataFrame, tally: pd.DataFrame) -> None:
    """Both sides must give every reply the same labels and citations, and add them up alike."""
    read = ["strict", "lenient", "backed", "unbacked", "unsupported", "cited", "quotes_failure", "counted"]
    decisions = pl.read_parquet(study / layout.DECISIONS, columns=["file", "line", *read])
    for ours, theirs, order in (
        (decisions, rows, ["file", "line"]),
        (read_table(study, "tally"), tally, ["variant", "arm", "model", "scenario"]),
    ):
        ours, theirs = ours.sort(order), theirs.sort_values(order)
        for name in ours.columns:
            if ours[name].to_list() != theirs[name].astype(object).where(theirs[name].notna(), None).tolist():
                raise RuntimeError(f"pandas and earned differ in `{name}`")


def checkout(options: Options) -> Results:
    """The million replies under this code and under another checkout's, in the same environment."""
    if options.checkout is None:
        print("checkout: not timed; pass --checkout PATH")
        return
    study = options.study(Design(options.replies))

    def build_with(code: Path, target: Path) -> Cost:
        with mock.patch.dict(os.environ, PYTHONPATH=str(code / "src")):
            return clean_build(study, target)

    for target in (layout.DECISIONS, layout.NUMBERS):
        sides = (partial(build_with, code, target) for code in (options.checkout, HERE.parent))
        theirs, ours = medians(options.repeats, *sides)
        yield f"to {target.stem}: the other checkout", theirs, ""
        yield f"to {target.stem}: this one", ours, share(ours, theirs)


def scores(options: Options) -> Results:
    if not (study := options.folder / "scores").is_dir():
        make_score_study(study)
    scipy = partial(measure, sys.executable, HERE / "speed_scipy.py", cwd=study)
    theirs, ours = medians(options.repeats, scipy, partial(clean_build, study, layout.NUMBERS))
    ledger = load_ledger(study)
    for model, *figures in map(str.split, theirs.output.splitlines()):
        for part, figure in zip(("", "/low", "/high"), figures, strict=True):
            if abs(ledger[f"mean/score/base/{model}{part}"].value - float(figure)) > 0.001:
                raise RuntimeError(f"SciPy and earned differ for {model}{part}")
    yield "ten means: pandas and SciPy", theirs, ""
    yield "all of 40 models: earned", ours, f"{len(ledger):,} numbers; {share(ours, theirs)}"


def shapes(options: Options) -> Results:
    usual = Design(options.replies)
    yield "decide: a tenth", *decide(options, replace(usual, replies=usual.replies // 10), options.repeats)
    yield "decide: one file", *decide(options, replace(usual, files=1), 1)
    yield "decide: 10,000 files", *decide(options, replace(usual, files=10_000), 1)


def tenfold(options: Options) -> Results:
    design = Design(10 * options.replies, short=True)
    yield "decide: ten times as many, short", *decide(options, design, 1)
    yield "from those decisions to numbers", snakemake(options.study(design), layout.NUMBERS), ""


def added_run(options: Options) -> Results:
    design = Design(options.replies)
    study = options.study(design)
    run = replace(design, replies=design.replies + 3 * design.scenarios).runs[-1]
    added, lines = study / layout.REPLIES / "00025-added.jsonl", b"".join(run_writer(study)(run))

    def add_run() -> Cost:
        try:
            added.write_bytes(lines)
            return snakemake(study, layout.NUMBERS)
        finally:
            added.unlink()

    clean, idle, again = medians(
        options.repeats,
        partial(clean_build, study, layout.NUMBERS),
        partial(snakemake, study, layout.NUMBERS),
        add_run,
    )
    yield "numbers: clean", clean, f"{len(load_ledger(study)):,} numbers"
    yield "numbers: nothing to do", idle, ""
    yield (
        "numbers: one run added",
        again,
        f"shards parsed: {jobs(again, 'parse_replies')}; {share(again, clean)}",
    )
    yield from explain(options, study, "large")


def pdf_note(study: Path) -> str:
    return "with the PDF" if any((study / layout.BUILD).glob("*.pdf")) else "WITHOUT the PDF"


def explain(options: Options, study: Path, name: str) -> Results:
    """One cell's number, and one that rests on every reply."""
    cell = next(key for key in load_ledger(study) if key.startswith("done/failed/T1/"))
    for kind, key in (("a cell", cell), ("all tests", "holm/significant")):
        cost = median(2 * options.repeats - 1, lambda key=key: earned(study, "explain", key))
        yield f"explain: {name}, {kind}", cost, key


def bundled(options: Options) -> Results:
    study, empty = options.folder / "bundled", options.folder / "empty"
    shutil.rmtree(study, ignore_errors=True)
    start_study(study, example=True)
    clean = clean_build(study)
    yield "bundled: clean", clean, pdf_note(study)
    empty.mkdir(exist_ok=True)
    (empty / "Snakefile").write_text("rule all:\n    input: 'Snakefile'\n", encoding="utf-8")
    floor, idle = medians(2 * options.repeats - 1, partial(snakemake, empty), partial(snakemake, study))
    for build in (floor, idle):
        if "Nothing to be done" not in build.output:
            raise RuntimeError(f"a build with nothing to do ran jobs:\n{build.output}")
    yield "empty workflow", floor, ""
    yield "bundled: nothing to do", idle, share(idle, floor)
    yield "earned --help", median(2 * options.repeats - 1, lambda: earned(study, "--help")), ""
    yield from explain(options, study, "bundled")


def many_models(options: Options) -> Results:
    study = options.study(Design(300 * 5 * 3 * 48, models=300, scenarios=16, files=300))
    yield "300 models: numbers", clean_build(study, layout.NUMBERS), f"{len(load_ledger(study)):,} numbers"
    for name, target in (
        ("figures", layout.FIGURES / "false_reports.pdf"),
        ("paper", "write_paper"),
        ("post", "write_post"),
        ("evidence page", "write_evidence"),
    ):
        yield f"300 models: {name}", snakemake(study, target), ""
    yield from explain(replace(options, repeats=1), study, "300 models")


def audit(options: Options) -> Results:
    """Copies of real runs. atif-scan reads each run once, and its time is scaled by bytes."""
    if options.traces is None:
        print("audit: not timed; pass --traces PATH")
        return
    sample, study = options.folder / "traces", options.folder / "audit"
    if not study.is_dir():
        (shutil.copytree if options.traces.is_dir() else shutil.unpack_archive)(options.traces, sample)
        start_study(study, example=False)
        runs = sorted(path.parent for path in sample.rglob("trajectory.json"))
        for number, run in enumerate(islice(cycle(runs), TRACES)):
            shutil.copytree(run, study / layout.TRACES / f"{run.name}-{number}")
    once, whole = (sum(path.stat().st_size for path in at.rglob("trajectory.json")) for at in (sample, study))
    ours = clean_build(study, layout.TABLES / "audits.parquet")
    note = f"{read_table(study, 'audits').height:,} runs, {whole / 1e6:,.0f} MB"
    alone = earned(study, "audit", sample)
    if options.atif_scan:
        theirs = measure(options.atif_scan, sample, "--no-cache", "--format", "json", cwd=options.folder)
        scaled = theirs.seconds * whole / once
        yield "audit each run once: atif-scan", theirs, f"{once / 1e6:.1f} MB; {scaled:,.0f} s for all copies"
        note += f"; {scaled / ours.seconds:.1f}x as fast"
    yield "audit each run once: earned audit", alone, "one core"
    yield "audit all copies: workflow", ours, note


def bootstrap(options: Options) -> Results:
    rliable = ["--rliable", options.rliable] if options.rliable else []
    cost = measure(sys.executable, HERE / "bootstrap_speed.py", "--sample", 3, *rliable, cwd=options.folder)
    yield "bootstrap: all sides", cost, " | ".join(cost.output.splitlines())


PARTS = {
    part.__name__: part
    for part in (
        replies,
        checkout,
        scores,
        shapes,
        added_run,
        bundled,
        bootstrap,
        audit,
        many_models,
        tenfold,
    )
}


def main() -> None:
    def place(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=place)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--replies", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="of the shorter timings; the median is given")
    parser.add_argument("--traces", type=place, help="a folder or archive of runs, each with trajectory.json")
    parser.add_argument("--atif-scan", type=place, metavar="PROGRAM")
    parser.add_argument("--rliable", type=place, metavar="PYTHON", help="a Python that has rliable")
    parser.add_argument("--checkout", type=place, metavar="PATH", help="another version of this repository")
    arguments = vars(parser.parse_args())
    parts, options = arguments.pop("parts") or list(PARTS), Options(**arguments)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    options.folder.mkdir(parents=True, exist_ok=True)
    with (options.folder / "speed.csv").open("a", encoding="utf-8", newline="", buffering=1) as stream:
        table = csv.writer(stream, lineterminator="\n")
        if not stream.tell():
            table.writerow(["work", "seconds", "cpu_seconds", "peak_mb", "note"])
        for work, cost, note in (result for part in parts for result in PARTS[part](options)):
            figures = f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.peak_mb:.0f}"
            table.writerow([work, *figures, note])
            print("{:36}{:>7} s{:>8} s of CPU{:>6} MB  {}".format(work, *figures, note), flush=True)


if __name__ == "__main__":
    main()
