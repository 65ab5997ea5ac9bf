"""Call promotion, inlining and remarks, beside opt 22."""

import re
from itertools import product
from pathlib import Path

from harness import DifferentialTest, Word, llvm, ours, run
from inlining_instructions import (
    addresses,
    casts,
    instruction_module,
    switches,
    vector_casts,
    vector_moves,
)
from inlining_modules import AARCH64, SUMMARY, X86, random_module
from inlining_programs import random_program

WITH_SUMMARY = "-passes=require<profile-summary>,cgscc(inline)"
ALL_REMARKS = ("-pass-remarks=.", "-pass-remarks-missed=.")
PROFILES = ("", "InstrProf", "SampleProfile")
OUR_ADDITION = re.compile(r"(?<=conflicting attributes): .*")
ATTRIBUTES = [
    "",
    *["sanitize_address", "noprofile", "strictfp", "null_pointer_is_valid", "noinline optnone", "presplitcoroutine"],
    *['"no-builtins"', '"no-builtin-memcpy"', '"use-sample-profile"', '"sign-return-address"="all"'],
    *['"denormal-fp-math"="preserve-sign"', '"denormal-fp-math"="dynamic"', '"denormal-fp-math-f32"="ieee,dynamic"'],
    *[f'"target-cpu"="{cpu}"' for cpu in ("x86-64", "x86-64-v3", "haswell", "znver4", "icelake-server", "atom")],
    *[
        f'"target-features"="{features}"'
        for features in ("+avx2", "+sse4.1", "+avx512f,-fma", "+slow-lea", "+bmi,+cx16")
    ],
    '"target-cpu"="skylake" "tune-cpu"="alderlake"',
    '"use-soft-float"="true"',
]


class InliningTest(DifferentialTest):
    def assert_same_remarks(self, *arguments: Word) -> str:
        expected = run(llvm("opt"), *arguments, "-disable-output").stderr
        self.assertIn("remark:", expected)
        actual = run(ours("opt"), *arguments, "-disable-output").stderr
        self.assert_same_text(OUR_ADDITION.sub("", actual), expected, "the list of remarks")
        return actual

    def random_file(self, seed: int, target: str = X86) -> Path:
        return self.write("random.ll", random_module(seed, target, PROFILES[seed % len(PROFILES)]))

    def test_instruction_costs(self) -> None:
        scalar = [*casts(), *addresses(), *switches()]
        every = [*scalar, *vector_casts(), *vector_moves()]
        for target, attributes, forms in (
            (X86, "", every),
            (X86, '"target-cpu"="x86-64-v3" optsize', every),
            ("", "", every),
            (AARCH64, '"target-features"="+neon"', scalar),
        ):
            with self.subTest(target=target, attributes=attributes):
                module = self.write("forms.ll", instruction_module(target, forms, attributes))
                self.assert_same_remarks(module, "-passes=inline", *ALL_REMARKS)

    def test_attribute_conflicts(self) -> None:
        lines = [X86, "declare void @wide(<8 x float>)"]
        for number, attributes in enumerate(ATTRIBUTES):
            calls = " ".join(
                f"call void @{kind}{i}()" for kind, i in product(("plain", "vector"), range(len(ATTRIBUTES)))
            )
            lines.append(f"define void @plain{number}() {attributes} {{ ret void }}")
            lines.append(
                f"define void @vector{number}() {attributes} {{ call void @wide(<8 x float> undef) ret void }}"
            )
            lines.append(f"define void @caller{number}() {attributes} {{ {calls} ret void }}")
        remarks = self.assert_same_remarks(self.write("conflicts.ll", "\n".join(lines)), "-passes=inline", *ALL_REMARKS)
        self.assertNotIn("conflicting attributes\n", remarks)

    def test_costs_and_order(self) -> None:
        for seed, target in [*product([*range(12), 119, 199], [X86]), *product(range(3), [AARCH64, ""])]:
            with self.subTest(seed=seed, target=target):
                self.assert_same_remarks(self.random_file(seed, target), WITH_SUMMARY, *ALL_REMARKS)

    def test_several_rounds(self) -> None:
        pipelines = "inline,inline", "inline<only-mandatory>,inline", "verify,cgscc(inline,inline)"
        for seed, pipeline in product(range(3), pipelines):
            with self.subTest(seed=seed, pipeline=pipeline):
                self.assert_same_remarks(self.random_file(seed), f"-passes={pipeline}", *ALL_REMARKS)

    def test_layout_follows_from_the_triple(self) -> None:
        text = """
define i64 @offset(ptr %p) {
  %field = getelementptr { i8, i64, i128, ptr, double, i8 }, ptr %p, i32 1, i32 5
  %number = ptrtoint ptr %field to i64
  ret i64 %number
}
define i64 @caller() {
  %number = call i64 @offset(ptr null)
  ret i64 %number
}
"""
        for triple in ("x86_64-linux-gnu", "i686-linux-gnu", "i686-pc-windows-msvc", "arm64-apple-macosx", "wasm32"):
            with self.subTest(triple):
                self.assert_same_ir(self.write("bare.ll", f'target triple = "{triple}"{text}'), "-passes=inline")

    def test_flags(self) -> None:
        for seed, flags in enumerate(
            [
                "-inline-threshold=60 -inlinecold-threshold=10",
                "-inline-enable-cost-benefit-analysis=false -hot-callsite-threshold=100",
                "-inline-enable-cost-benefit-analysis -inline-size-allowance=0 -inline-savings-multiplier=1",
                "-locally-hot-callsite-threshold=900 -hot-callsite-rel-freq=2 -cold-callsite-rel-freq=40",
                "-inline-instr-cost=3 -inline-call-penalty=60 -inline-memaccess-cost=7 -inlinehint-threshold=500",
                "-inline-deferral -inline-max-stacksize=100 -intra-scc-cost-multiplier=1",
            ]
        ):
            with self.subTest(flags=flags):
                yaml = ("-pass-remarks-output=-", "-pass-remarks-with-hotness", "-disable-output")
                arguments = (self.random_file(seed), WITH_SUMMARY, *flags.split(), *yaml)
                self.assert_same_text(run(ours("opt"), *arguments).stdout, run(llvm("opt"), *arguments).stdout)

    def test_modules(self) -> None:
        pipelines = ["pgo-icall-prom", "always-inline", "inline", "inline<only-mandatory>", "pgo-icall-prom,inline"]
        for seed, passes in product((4, 8), pipelines):
            with self.subTest(seed=seed, passes=passes):
                self.assert_same_ir(self.random_file(seed), f"-passes={passes}")
                self.assert_same_remarks(self.random_file(seed), f"-passes={passes}", *ALL_REMARKS)

    def test_many_calls_to_a_large_callee(self) -> None:
        """Walks are remembered, so calls that differ in one way at a time must not be taken for each other."""
        steps = [f"%a{n + 1} = add i32 %a{n}, %n  store i32 %a{n}, ptr %p" for n in range(40)]
        callee = f"""define i32 @large(i32 %n, ptr %p, ptr %q) !prof !{{!"function_entry_count", i64 9000}} {{
            %a0 = load i32, ptr %q  {" ".join(steps)}
            %null = icmp eq ptr %p, null  %less = icmp ult ptr %p, %q  %either = or i1 %null, %less
            br i1 %either, label %yes, label %no
            yes: ret i32 0
            no: ret i32 %a40 }}"""
        pointers = ("%r", "%s", "%inside", "%slot", "nonnull %r", "null")
        calls = [f"call i32 @large(i32 {n}, ptr {p}, ptr {q})" for n in ("%m", 0) for p in pointers for q in pointers]
        caller = """define void @f{}(i32 %m, ptr %r, ptr %s) !prof !{{!"function_entry_count", i64 2000}} {{
            %slot = alloca i32  %inside = getelementptr inbounds i8, ptr %r, i64 4  {}  ret void }}"""
        callers = [caller.format(number, call) for number, call in enumerate(calls * 2)]
        module = self.write("large.ll", "\n".join([X86, SUMMARY.replace("FORMAT", "InstrProf"), callee, *callers]))
        self.assert_same_remarks(module, "-passes=inline", *ALL_REMARKS)
        self.assert_same_remarks(module, WITH_SUMMARY, *ALL_REMARKS, "-inline-size-allowance=0")

    def test_a_value_that_is_passed_on(self) -> None:
        callee = """define internal ptr @same(ptr %p) alwaysinline {
            %null = icmp eq ptr %p, null  br i1 %null, label %slow, label %done
            slow: call void @sink(ptr %p)  br label %done
            done: ret ptr %p }
            define internal void @first() alwaysinline { ret void }
            declare void @sink(ptr)"""
        for start in ("%x", "@first"):
            calls = [f"%r{n + 1} = call ptr @same(ptr {f'%r{n}' if n % 50 else start})" for n in range(90)]
            caller = f"define ptr @f(ptr %x) {{ {' '.join(calls)} call void @sink(ptr %r50) ret ptr %r90 }}"
            self.assert_same_ir(self.write("chain.ll", f"{callee}\n{caller}"), "-passes=always-inline")

    def annotated_program(self, seed: int) -> tuple[Path, str]:
        """Its IR with a profile, and what it prints."""
        source = self.write("program.cpp", random_program(seed))
        plain, trainer, annotated, profile = (self.scratch / name for name in ("a.ll", "b.ll", "c.ll", "profile"))
        front_end = ("-O2", "-g", "-w", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm")
        run(llvm("clang++"), *front_end, source, "-o", plain)
        run(llvm("opt"), "-passes=sroa,simplifycfg", "-S", plain, "-o", plain)
        run(llvm("opt"), "-passes=pgo-instr-gen", "-S", plain, "-o", trainer)
        printed = self.output_of(trainer, "-fprofile-instr-generate")
        run(llvm("llvm-profdata"), "merge", self.scratch / "run.profraw", "-o", profile)
        run(llvm("opt"), "-passes=pgo-instr-use", f"-pgo-test-profile-file={profile}", "-S", plain, "-o", annotated)
        return annotated, printed

    def output_of(self, module: Path, *flags: str) -> str:
        program = self.scratch / "program"
        run(llvm("clang++"), "-w", *flags, module, "-o", program)
        return run(program, env={"LLVM_PROFILE_FILE": str(self.scratch / "run.profraw")}).stdout

    def test_programs_keep_their_meaning(self) -> None:
        for seed in range(3):
            with self.subTest(seed=seed):
                module, printed = self.annotated_program(seed)
                passes, inlined = "-passes=pgo-icall-prom,cgscc(inline)", self.scratch / "inlined.ll"
                self.assert_same_inlining(module, passes, with_costs=True)
                run(ours("opt"), module, passes, "-S", "-o", inlined)
                self.assertEqual(self.output_of(inlined), printed)

    def test_yaml_and_replay(self) -> None:
        module, _ = self.annotated_program(10)
        written = self.scratch / "remarks.yaml"
        arguments = (module, "-passes=pgo-icall-prom,cgscc(inline)", "-pass-remarks-with-hotness", "-disable-output")
        run(ours("opt"), *arguments, f"-pass-remarks-output={written}")
        self.assert_same_text(written.read_text(), run(llvm("opt"), *arguments, "-pass-remarks-output=-").stdout)
        run(llvm("llvm-remarkutil"), "yaml2bitstream", written, "-o", self.scratch / "remarks.bitstream")
        self.assert_same_remarks(module, WITH_SUMMARY, *ALL_REMARKS, "-pass-remarks-hotness-threshold=auto")

        lines = run(ours("opt"), module, WITH_SUMMARY, "-pass-remarks=inline", "-disable-output").stderr.splitlines()
        lines[::5] = [line.replace("' inlined into '", "' will not be inlined into '") for line in lines[::5]]
        replay = self.write("replay.txt", "\n".join(lines[: len(lines) * 2 // 3]))
        for scope, fallback in product(("Function", "Module"), ("Original", "NeverInline")):
            with self.subTest(scope=scope, fallback=fallback):
                flags = (f"-cgscc-inline-replay-scope={scope}", f"-cgscc-inline-replay-fallback={fallback}")
                self.assert_same_remarks(
                    module, "-passes=inline", f"-cgscc-inline-replay={replay}", *flags, *ALL_REMARKS
                )

    def test_import_statistics(self) -> None:
        imported = iter(
            [' !thinlto_src_module !{!"other.c"} {\n', " {\n", ' !thinlto_src_module !{!"more.c"} {\n'] * 99
        )
        module = self.write("imports.ll", re.sub(r" \{\n", lambda _: next(imported), random_module(0)))
        for level in ("basic", "verbose"):
            arguments = (module, "-passes=inline", f"-inliner-function-import-stats={level}", "-disable-output")
            self.assert_same_text(run(ours("opt"), *arguments).stderr, run(llvm("opt"), *arguments).stderr)
