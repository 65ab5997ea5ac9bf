"""Stands in for opt where a release comes with libLLVM but without its tools.

    library_opt.py LIBRARY [INPUT] [-passes=PIPELINE] [-mtriple=TRIPLE] [-S] [-disable-output] [-o FILE] [FLAG...]

Any other flag goes to the library's own option parser, which ignores what it does not know. With -keep-layout, a
module without a data layout gets none, as in llvm-as.
"""

import argparse
import ctypes
import re
import sys
from typing import Any

TARGETS = ("X86", "AArch64", "ARM", "RISCV", "PowerPC", "WebAssembly")
ONLY_IN_OPT = re.compile(r"--(thinlto-bc|module-summary|module-hash|pass-remarks-(output|format|filter|with-hotness))")


class Handle(ctypes.c_void_p):
    """ctypes would turn a plain c_void_p into an int, and pass that on as 32 bits."""


class Session:
    """One module, through LLVM's C interface. An error ends the process, as it does in opt."""

    def __init__(self, library: str, flags: list[str]) -> None:
        self.library = ctypes.CDLL(library)
        self.module = Handle()
        self.machine = Handle()
        for target in TARGETS:
            for layer in ("TargetInfo", "Target", "TargetMC", "AsmParser"):
                self.api(f"Initialize{target}{layer}")()
        words = [word.encode() for word in ("opt", *flags)]
        self.api("ParseCommandLineOptions")(len(words), (ctypes.c_char_p * len(words))(*words), None)

    def api(self, name: str, result: Any = Handle) -> Any:
        function = self.library[f"LLVM{name}"]
        function.restype = result
        return function

    def checked(self, name: str, *arguments: Any) -> None:
        """For the functions that return true on failure, with a message in their last argument."""
        message = ctypes.c_char_p()
        if self.api(name, ctypes.c_int)(*arguments, ctypes.byref(message)):
            sys.exit((message.value or b"").decode(errors="replace"))

    def read(self, path: str) -> None:
        contents = Handle()
        if path == "-":
            self.checked("CreateMemoryBufferWithSTDIN", ctypes.byref(contents))
        else:
            self.checked("CreateMemoryBufferWithContentsOfFile", path.encode(), ctypes.byref(contents))
        self.checked("ParseIRInContext2", self.api("ContextCreate")(), contents, ctypes.byref(self.module))

    def choose_target(self, triple: str | None, keep_layout: bool) -> None:
        if triple:
            self.api("SetTarget")(self.module, self.api("NormalizeTargetTriple", ctypes.c_char_p)(triple.encode()))
        chosen, target = self.api("GetTarget", ctypes.c_char_p)(self.module), Handle()
        if self.api("GetTargetFromTriple", ctypes.c_int)(chosen, ctypes.byref(target), None):
            return
        self.machine = self.api("CreateTargetMachine")(target, chosen, b"", b"", 0, 0, 0)
        if not keep_layout and not self.api("GetDataLayoutStr", ctypes.c_char_p)(self.module):
            self.api("SetModuleDataLayout")(self.module, self.api("CreateTargetDataLayout")(self.machine))

    def run_passes(self, pipeline: str) -> None:
        options = self.api("CreatePassBuilderOptions")()
        if failure := self.api("RunPasses")(self.module, pipeline.encode(), self.machine, options):
            sys.exit(self.api("GetErrorMessage", ctypes.c_char_p)(failure).decode(errors="replace"))

    def write(self, path: str, as_text: bool) -> None:
        if as_text:
            self.checked("PrintModuleToFile", self.module, path.encode())
        elif self.api("WriteBitcodeToFile", ctypes.c_int)(self.module, path.encode()):
            sys.exit(f"cannot write {path}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__, add_help=False, allow_abbrev=False)
    parser.add_argument("library")
    parser.add_argument("--passes", default="verify")
    parser.add_argument("--mtriple")
    parser.add_argument("--keep-layout", action="store_true")
    parser.add_argument("--S", action="store_true")
    parser.add_argument("--disable-output", action="store_true")
    parser.add_argument("--o", default="-")
    args, rest = parser.parse_known_args([re.sub("^-(?=[^-])", "--", word) for word in sys.argv[1:]])
    flags = [word for word in rest if word.startswith("--")]
    for flag in filter(ONLY_IN_OPT.match, flags):
        sys.exit(f"harness.MissingTool: {flag} needs the real opt")
    session = Session(args.library, ["-preserve-bc-uselistorder", *flags])
    session.read(next((word for word in rest if not word.startswith("--")), "-"))
    session.choose_target(args.mtriple, args.keep_layout)
    session.run_passes(args.passes)
    if not args.disable_output:
        session.write(args.o, args.S)


if __name__ == "__main__":
    main()
