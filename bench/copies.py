"""A real module and its profile at several times their size: copies of each function, variable and node, renamed."""

import re
from pathlib import Path

from corpus import LLVM, run

NAME = r'(?:"[^"]*"|[-\w$.]+)'
DEFINED = re.compile(rf"^(?:define [^@\n]*@({NAME})\(|[@$]({NAME}) = (?!external|extern_weak|appending))", re.M)
SHARED = re.compile(r"^(?:declare|attributes|target|source_|module|%|@\S+ = (?:extern|app)|!llvm\.(?!dbg)).*\n", re.M)
MENTION = re.compile(rf'([@$]{NAME}|!\d+|"[^"]*")')
RECORD_NAME = re.compile(r"^(.+)(?=\n# Func Hash)", re.M)


def write_module_copies(module: Path, copies: int, out: Path) -> None:
    text = module.read_text()
    defined = {function or variable for function, variable in DEFINED.findall(text)}
    node_count = len(re.findall(r"^!\d+ = ", text, re.M))
    pieces = MENTION.split(SHARED.sub("", text))

    def renamed(mention: str, copy: int) -> str:
        if mention[0] == "!":
            return f"!{int(mention[1:]) + copy * node_count}"
        if mention[0] == '"' or mention[1:] not in defined:
            return mention
        return f'{mention[:-1]}.{copy}c"' if mention[-1] == '"' else f"{mention}.{copy}c"

    mentions = pieces[1::2]
    with out.open("w") as file:
        file.write(text)
        for copy in range(1, copies):
            new = {mention: renamed(mention, copy) for mention in set(mentions)}
            pieces[1::2] = map(new.__getitem__, mentions)
            file.write("".join(pieces))


def write_profile_copies(profile: Path, copies: int, out: Path) -> None:
    text = out.with_suffix(".proftext")
    run(LLVM / "llvm-profdata", "merge", "--text", profile, "-o", text)
    original = text.read_text()
    records = original.partition(":ir\n")[2]
    text.write_text(original + "".join(RECORD_NAME.sub(rf"\1.{copy}c", records) for copy in range(1, copies)))
    run(LLVM / "llvm-profdata", "merge", text, "-o", out)
    text.unlink()
