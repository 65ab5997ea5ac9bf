"""pgo-profdata on instrumentation profiles."""

from functools import partial
from pathlib import Path

from harness import Bench, Case, Table
from large_profiles import LARGE, converted_profile, raw_profile, rust_profiles, write_traces


def tables(bench: Bench) -> list[Table]:
    cached, raw = bench.corpus.cached, partial(raw_profile, bench.corpus)

    def case(name: str, *words: str | Path) -> Case:
        return bench.case(name, "profdata", *words, "-o", bench.scratch / "out")

    indexed, text = converted_profile(bench.corpus, "profdata"), converted_profile(bench.corpus, "proftext")
    ir, coverage = bench.corpus.raw_profiles("ir"), bench.corpus.raw_profiles("coverage")
    main = [
        case(f"merge {len(ir)} IR raw files", "merge", *ir),
        case(f"merge {len(coverage)} coverage raw files", "merge", *coverage),
        case(f"merge one raw file of {LARGE:,} functions", "merge", raw(LARGE)),
        case(f"merge one indexed file of {LARGE:,} functions", "merge", indexed),
        case("show --all-functions --counts of that", "show", "--all-functions", "--counts", indexed),
    ]
    others = [
        case("merge one small raw file", "merge", ir[0]),
        case("merge 100 small indexed files", "merge", *[bench.corpus.profile("gtest")] * 100),
        case("merge --sparse", "merge", "--sparse", raw(LARGE)),
        case("text to indexed", "merge", text),
        case("indexed to text", "merge", "--text", indexed),
        case("show the totals", "show", indexed),
        case("show --ic-targets", "show", "--all-functions", "--ic-targets", indexed),
        case("overlap", "overlap", indexed, indexed),
        case("order 10,000 functions", "order", cached("profiles/traces.profdata", write_traces)),
    ]
    if "words" in bench.corpus.programs:
        rust = rust_profiles(bench.corpus)
        main += [
            case("merge one raw file of a Rust program", "merge", rust / "1.profraw"),
            case("merge its indexed file", "merge", rust / "1.profdata"),
            case("show --all-functions --counts of that", "show", "--all-functions", "--counts", rust / "1.profdata"),
        ]
        others += [
            case("merge 20 indexed files of the Rust program", "merge", *sorted(rust.glob("*.profdata")) * 10),
            case("one of them to text", "merge", "--text", rust / "1.profdata"),
            case("overlap of two", "overlap", rust / "1.profdata", rust / "2.profdata"),
        ]
    larger = [
        case(f"merge {10 * len(ir):,} IR raw files", "merge", *ir * 10),
        case(f"merge one raw file of {10 * LARGE:,} functions", "merge", raw(10 * LARGE)),
    ]
    return [
        Table("Merging and showing instrumentation profiles", main, mean_goal=12, each_goal=6),
        Table("Other work on instrumentation profiles", others, each_goal=5),
        Table("Instrumentation profiles at ten times the size", larger, each_goal=6),
    ]
