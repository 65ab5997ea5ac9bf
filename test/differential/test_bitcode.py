"""Bitcode of each release reads as that release's own tools read it."""

import random
import re
import struct
from pathlib import Path

from harness import INPUTS, LAYOUT, RELEASES, DifferentialTest, llvm, ours, run
from random_cfg import random_module, random_profile

CONDITIONAL_LINE = re.compile(r"^;\[(\d+)-(\d+)\] (.*)$", re.MULTILINE)
PREDECESSORS = re.compile(r"; preds = .*\n")
SURVEYS = ("instructions", "globals", "attributes", "debug_info")

OLD_LAYOUTS = (
    ("x86_64-linux", "e-m:e-i64:64-f80:128-n8:16:32:64-S128"),
    ("x86_64", "e-m:e-n8"),
    ("x86_64-apple-macosx10.9", "e-p:64:64:64-f32:32:32-i64:64"),
    ("i686-pc-windows-msvc", "e-m:x-p:32:32-i64:64-f80:32-n8:16:32-a:0:32-S32"),
    ("i686-pc-windows-gnu", "e-m:x-p:32:32-i64:64-f80:32-n8:16:32-a:0:32-S32"),
    ("aarch64-linux", "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"),
    ("riscv64-linux", "e-m:e-p:64:64-i64:64-i128:128-n64-S128"),
    ("loongarch64-linux", "e-m:e-p:64:64-i64:64-i128:128-n64-S128"),
    ("powerpc64le-linux", "e-m:e-i64:64-n32:64"),
    ("mips64-linux", "E-m:e-i8:8:32-i16:16:32-i64:64-n32:64-S128"),
    ("armv7-linux", "e-m:e-p:32:32-i64:64-v128:64:128-a:0:32-n32-S64"),
)

PROGRAM = """
#include <map>
#include <stdexcept>
struct Shape { virtual ~Shape() {} virtual int area() const = 0; unsigned sides : 3; };
template <int N> struct Square : Shape { int area() const override { return N * N; } };
int total(std::map<int, Shape *> &shapes, int key) {
    static Square<3> spare;
    try { return shapes.at(key)->area(); } catch (const std::out_of_range &) { shapes[key] = &spare; }
    return 0;
}
"""


def for_release(name: str, release: int) -> str:
    text = (INPUTS / "bitcode" / f"{name}.ll").read_text()
    return CONDITIONAL_LINE.sub(lambda line: line[3] if int(line[1]) <= release <= int(line[2]) else "", text)


def shuffled_cfg(rng: random.Random, name: str, release: int) -> str:
    """A function whose blocks have their predecessors in an order that only a use-list record can give."""
    count = rng.randint(3, 12)
    lines, uses = [f"define void @{name}(i32 %x, i1 %c) {{", "  br label %b0"], [1] + [0] * count
    for block in range(count):
        targets = [block + 1] + [rng.randrange(count + 1) for _ in range(rng.randint(0, 3))]
        cases = " ".join(f"i32 {i}, label %b{target}" for i, target in enumerate(targets[1:]))
        lines += [f"b{block}:", f"  switch i32 %x, label %b{targets[0]} [{cases}]"]
        for target in targets:
            uses[target] += 1
    lines += [f"b{count}:", "  ret void"]
    taken = rng.randrange(count)
    uses[taken] += release < 23  # from then on, an address is no use of its block
    address = f"i8* blockaddress(@{name}, %b{taken})"
    if rng.random() < 0.5:
        lines.insert(3 + 2 * rng.randrange(count), f"  store volatile {address}, i8** null")
    else:
        lines.insert(0, f"@{name}.label = global {address}")
    for block, total in enumerate(uses):
        order = rng.sample(range(total), total)
        if order != sorted(order):
            lines.append(f"  uselistorder label %b{block}, {{ {', '.join(map(str, order))} }}")
    return "\n".join([*lines, "}\n"])


class BitcodeTest(DifferentialTest):
    def assemble(self, text: str, release: int, *flags: str) -> Path:
        path = self.scratch / "module.bc"
        run(llvm("llvm-as", release), *flags, "-o", path, stdin=text)
        return path

    def printed(self, path: Path, *flags: str) -> str:
        return run(ours("opt"), "-S", path, *flags).stdout

    def assert_reads_like_llvm(self, path: Path, release: int, *flags: str) -> None:
        """Without --llvm-version: the file names its release."""
        expected = run(llvm("opt", release), "-S", path, *flags).stdout
        self.assert_same_module(self.printed(path, *flags), expected, release)

    def assert_survives_both_loaders(self, text: str, release: int) -> None:
        flags = ["-opaque-pointers"] if release == 14 else []

        def canonical(module: str) -> str:
            done = run(llvm("opt", release), *flags, "-passes=verify", "-S", stdin=module)
            self.assertEqual(done.stderr, "")
            return LAYOUT.sub("", done.stdout)

        expected = canonical(text)
        self.assert_same_text(canonical(self.printed(self.assemble(text, release, *flags))), expected)
        reprinted = self.printed(self.write("module.ll", text), "-reprint", f"--llvm-version={release}")
        self.assert_same_text(canonical(reprinted), expected)

    def test_every_construct(self) -> None:
        for release in RELEASES:
            for name in SURVEYS:
                with self.subTest(release=release, input=name):
                    self.assert_survives_both_loaders(for_release(name, release), release)

    def test_typed_pointers_stay_typed(self) -> None:
        path = self.assemble(for_release("typed_pointers", 14), 14)
        self.assertIn("%outer* byval(%outer) %p", self.printed(path))
        self.assert_reads_like_llvm(path, 14)

    def test_old_data_layouts_are_upgraded(self) -> None:
        for release in RELEASES:
            for triple, layout in OLD_LAYOUTS:
                with self.subTest(release=release, triple=triple):
                    path = self.assemble(f'target datalayout = "{layout}" target triple = "{triple}"', release)
                    expected = run(llvm("llvm-dis", release), path, "-o", "-").stdout
                    self.assertEqual(LAYOUT.sub("", self.printed(path)), LAYOUT.sub("", expected))

    def test_predecessors_come_in_use_list_order(self) -> None:
        for release in RELEASES:
            with self.subTest(release=release):
                rng = random.Random(6)
                path = self.assemble("".join(shuffled_cfg(rng, f"f{i}", release) for i in range(150)), release)
                expected = PREDECESSORS.findall(run(llvm("opt", release), "-S", path).stdout)
                self.assertGreater(len(expected), 1000)
                self.assert_same_text("".join(PREDECESSORS.findall(self.printed(path))), "".join(expected))
                self.assert_reads_like_llvm(path, release, "-passes=pgo-instr-gen")

    def test_random_control_flow(self) -> None:
        gen, profile = "-passes=pgo-instr-gen", self.scratch / "random.profdata"
        for release in RELEASES:
            with self.subTest(release=release):
                path = self.assemble(random_module(6, 100, release, funclets=False), release)
                counts = random_profile(6, run(llvm("opt", release), gen, "-S", path).stdout)
                run(llvm("llvm-profdata", release), "merge", self.write("random.proftext", counts), "-o", profile)
                self.assert_reads_like_llvm(path, release)
                self.assert_reads_like_llvm(path, release, gen)
                self.assert_reads_like_llvm(path, release, "-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}")

    def test_objects_from_clang(self) -> None:
        source, path = self.write("program.cpp", PROGRAM), self.scratch / "program.o"
        for release in RELEASES:
            for flags in (["-O2", "-flto=thin"], ["-O0", "-flto", "-fno-discard-value-names"]):
                with self.subTest(release=release, flags=flags):
                    run(llvm("clang++", release), "-g", *flags, "-c", source, "-o", path)
                    self.assert_reads_like_llvm(path, release)
                    self.assert_reads_like_llvm(path, release, "-passes=pgo-instr-gen")
                    self.assertEqual(self.printed(path, "-j1"), self.printed(path, "-j4"))

    def test_casts_between_address_spaces_are_upgraded(self) -> None:
        source = self.write("vtable.cpp", "struct B { virtual int f(); }; int B::f() { return 1; }")
        path, flags = self.scratch / "gpu.bc", ("--target=amdgcn-amd-amdhsa", "-nogpulib", "-c", "-emit-llvm")
        for release in RELEASES:
            with self.subTest(release=release):
                run(llvm("clang", release), *flags, source, "-o", path)
                self.assert_reads_like_llvm(path, release)

    def test_wrapper_and_lz4_frame(self) -> None:
        path = self.assemble(for_release("instructions", 22), 22)
        expected, bitcode = self.printed(path), path.read_bytes()
        path.write_bytes(struct.pack("<5I", 0x0B17C0DE, 0, 20, len(bitcode), 7) + bitcode + bytes(12))
        self.assert_same_text(self.printed(path), expected)
        run("lz4", "-q", path, self.scratch / "packed")
        (self.scratch / "packed").replace(path)
        self.assert_same_text(self.printed(path), expected)
