"""The text reader and writer give back the module that LLVM reads, whether they copy its text or print it anew."""

from pathlib import Path

from harness import INPUTS, RELEASES, DifferentialTest, llvm, ours, run

EXCEPTIONS = """
struct Guard { ~Guard(); };
struct Base { virtual int f(); };
void risky(int);
int Base::f() { Guard g; try { risky(1); } catch (int e) { risky(e); } catch (...) { throw; } return 0; }
Base *make() { return new Base; }
"""
C_EXTENSIONS = """
typedef float four __attribute__((vector_size(16)));
four mix(four a, four b) { return __builtin_shufflevector(a, b, 0, 5, 2, 7) * a; }
int run(const char *code, _Atomic int *n, long double x) {
    static void *table[] = {&&next, &&done};
next:
    *n += (int)x;
    asm goto("jmp %l0" :::: done);
    goto *table[*code++];
done:
    return *n;
}
"""


class TextIr(DifferentialTest):
    def assert_round_trip(self, path: Path, release: int = 22) -> None:
        for flags in ((), ("-reprint", "-verify")):
            with self.subTest(path.name, release=release, flags=flags):
                self.assert_same_ir(path, release=release, only_ours=flags)

    def test_what_clang_writes(self) -> None:
        sources = self.write("exceptions.cpp", EXCEPTIONS), self.write("extensions.c", C_EXTENSIONS)
        for release in RELEASES:
            for source in sources:
                for target in ("x86_64-linux-gnu", "x86_64-windows-msvc"):
                    module = self.scratch / f"{source.stem}-{target}.ll"
                    run(
                        llvm("clang", release), "-O1", "-g", "-target", target, "-S", "-emit-llvm", source, "-o", module
                    )
                    self.assert_round_trip(module, release)

    def test_random_instructions(self) -> None:
        for release in RELEASES:
            for seed in range(3):
                text = run(llvm("llvm-stress", release), f"-seed={seed}", "-size=500").stdout
                self.assert_round_trip(self.write(f"stress{seed}.ll", text), release)

    def test_odd_layout(self) -> None:
        self.assert_round_trip(INPUTS / "odd_layout.ll")

    def test_text_as_editors_save_it(self) -> None:
        clean = "; caf\u00e9\ndefine i32 @f(i32 %x) {\n  %y = add i32 %x, 1 ; one\n  ret i32 %y\n}\n"
        expected = run(ours("opt"), "-S", stdin=clean).stdout
        for saved in (
            "\ufeff" + clean,
            clean.replace("\n", "\r\n"),
            clean.replace("\n", "\r"),
            clean.replace("  ", "\t"),
        ):
            self.assertEqual(run(ours("opt"), "-S", stdin=saved).stdout, expected)

    def test_lines_that_only_look_like_entities(self) -> None:
        """The parallel scan cuts the text at such lines, and must notice when it was wrong."""
        decoys = "\n@decoy = global i32 0\n!0 = !{}\ndefine void @decoy() {" * 10000
        parts = (
            f'@text{i} = global [{len(decoys)} x i8] c"{decoys}"\n/*{decoys}*/\n!{i} = !{{i32 {i}}}\n' for i in range(3)
        )
        module = self.write("decoys.ll", "".join(parts) + "!all = !{!0, !1, !2}\n")
        outputs = [run(ours("opt"), "-S", f"-j{threads}", module).stdout for threads in (1, 2, 5)]
        self.assertTrue(outputs[0] == outputs[1] == outputs[2])
        self.assert_same_module(outputs[0], module.read_text())
