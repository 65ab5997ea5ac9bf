"""pgo-profdata on sample profiles."""

from pathlib import Path

from corpus import LLVM, SAMPLE_KINDS, SAMPLED_PROGRAMS, run
from harness import Bench, Table


def tables(bench: Bench) -> list[Table]:
    out = bench.scratch / "out"
    texts = {
        f"{program}.{kind}": bench.corpus.sample_profile(program, kind)
        for program in SAMPLED_PROGRAMS
        for kind in SAMPLE_KINDS
    }

    def extensible(name: str) -> Path:
        command = [str(LLVM / "llvm-profdata"), "merge", "--sample", "--extbinary", str(texts[name])]
        return bench.corpus.cached(f"samples/{name}.extbinary", lambda path: run(*command, "-o", path))

    merge = ["merge", "--sample", "-o", str(out)]
    merges, shows = [], []
    for name, text in texts.items():
        merges.append(bench.case(f"{name}, text to extensible", "profdata", *merge, "--extbinary", text))
        merges.append(bench.case(f"{name}, extensible to text", "profdata", *merge, "--text", extensible(name)))
        shows.append(bench.case(f"{name}, text", "profdata", "show", "--sample", text))
        shows.append(bench.case(f"{name}, extensible", "profdata", "show", "--sample", extensible(name)))
    compressions = [
        bench.case(name, "profdata", *merge, "--compress-all-sections", texts[name])
        for name in ("duktape.cs", "json.probe")
    ]
    copies = [
        bench.case(f"{count} x {name}, {form}", "profdata", *merge, "--extbinary", *[path] * count)
        for name in ("duktape.line", "json.probe")
        for form, path in (("text", texts[name]), ("extensible", extensible(name)))
        for count in (2, 200)
    ]
    return [
        Table("Converting a sample profile", merges, each_goal=5),
        Table("Compressing a sample profile", compressions, each_goal=5),
        Table("Merging copies of a sample profile", copies, each_goal=5, memory_goal=0.5),
        Table("Showing a sample profile", shows, each_goal=5),
    ]
