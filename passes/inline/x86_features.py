#!/usr/bin/env python3
"""Print passes/inline/x86_features.def, by asking LLVM 22's opt which functions it will inline into which."""

import re
import subprocess
import textwrap

BIN = "/usr/lib/llvm-22/bin"
TRIPLE = "i386-unknown-linux-gnu"  # the one with the fewest features of its own
HEADER = """\
/* The x86 features that limit inlining, and the features that each feature, CPU and tuning brings with it. A name that
 * is listed again brings more; "=name" stands for all of an earlier CPU. Made by x86_features.py. */"""


def attributes(cpu: str = "i386", tune: str = "i386", features: str = "-x87") -> str:
    return f'"target-cpu"="{cpu}" "tune-cpu"="{tune}" "target-features"="{features}"'


def features_held(callers: dict[str, str], features: list[str]) -> dict[str, set[str]]:
    """For each caller's attributes, the features that a callee may have."""
    lines = [f'target triple = "{TRIPLE}"']
    lines += [f'define void @"f.{name}"() {attributes(features="-x87,+" + name)} {{ ret void }}' for name in features]
    calls = " ".join(f'call void @"f.{name}"()' for name in features)
    lines += [f'define void @"{name}"() {text} {{ {calls} ret void }}' for name, text in callers.items()]
    command = [f"{BIN}/opt", "-passes=inline", "-pass-remarks=inline", "-disable-output"]
    remarks = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=True).stderr
    held: dict[str, set[str]] = {name: set() for name in callers}
    for feature, caller in re.findall(r"'f\.(\S+)' inlined into '(\S+)'", remarks):
        held[caller].add(feature)
    return held


def print_row(macro: str, name: str, words: list[str]) -> None:
    for line in textwrap.wrap(" ".join(words), 110 - len(macro) - len(name), break_on_hyphens=False) or [""]:
        print(f'{macro}("{name}", "{line}")')


def main() -> None:
    command = [f"{BIN}/llc", f"-mtriple={TRIPLE}", "-mattr=help"]
    listing = subprocess.run(command, input="", capture_output=True, text=True, check=False).stderr
    cpus, features = (
        re.findall(r"^  (\S+) +- ", part, re.MULTILINE) for part in listing.split("Available features")[:2]
    )
    features = [name for name in features if not name.endswith("bit-mode")]
    ignored = features_held({"plain": attributes()}, features)["plain"]
    features = [name for name in features if name not in ignored]
    implied = features_held({name: attributes(features="-x87,+" + name) for name in features}, features)
    # Some features count only through the one that they imply: switching them off leaves that one on.
    pairs = {
        f"{a}/{b}": attributes(features=f"-x87,+{b},-{a}") for a in features for b in implied[a] if a in implied[b]
    }
    aliases = {key.split("/")[0] for key, held in features_held(pairs, features).items() if key.split("/")[0] in held}
    features = [name for name in features if name not in aliases]
    implied = {name: implied[name] - aliases for name in features}

    def fewest(held: set[str]) -> list[str]:
        return sorted(name for name in held if not any(name in implied[other] for other in held - {name}))

    print(HEADER)
    for name in sorted(features, key=lambda name: (len(implied[name]), name)):
        print_row("X86_FEATURE", name, fewest(implied[name] - {name}))
    for macro, callers in (
        ("X86_CPU", {name: attributes(cpu=name, features="") for name in cpus}),
        ("X86_TUNING", {name: attributes(tune=name) for name in cpus}),
    ):
        held = features_held(callers, features)
        earlier: list[str] = []
        for name in sorted((name for name in cpus if held[name]), key=lambda name: (len(held[name]), name)):
            base = max(
                (other for other in earlier if held[other] <= held[name]), key=lambda o: len(held[o]), default=""
            )
            print_row(macro, name, ([f"={base}"] if base else []) + fewest(held[name] - held.get(base, set())))
            earlier.append(name)
    print("#undef X86_FEATURE\n#undef X86_CPU\n#undef X86_TUNING")


if __name__ == "__main__":
    main()
