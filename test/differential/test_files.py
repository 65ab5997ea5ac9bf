"""How every program treats its files, its command line and the limits of its process."""

import os
import subprocess
from pathlib import Path

from harness import DifferentialTest, Word, llvm, ours, run
from instr_profiles import Function, as_text

PROFDATA = ours("profdata")
MODULE = "define void @f() {\n ret void\n}\ndefine void @g() {\n call void @f()\n ret void\n}\n"
LONE_RETURN = 742261418966908927


class FilesTest(DifferentialTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("m.ll", MODULE)
        self.profile("p", [Function("f", LONE_RETURN, [100])])

    def profile(self, name: str, functions: list[Function]) -> Path:
        run(PROFDATA, "merge", "-", "-o", self.scratch / name, stdin=as_text(functions))
        return self.scratch / name

    def shell(self, script: str, *words: Word, status: int | None = 0) -> subprocess.CompletedProcess[str]:
        path = f"{PROFDATA.parent}:{os.environ['PATH']}"
        return run("bash", "-c", script, "-", *words, cwd=self.scratch, env={"PATH": path}, status=status)

    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.scratch.rglob("*") if path.is_file()}


class Roles(FilesTest):
    def test_an_output_is_no_input_and_no_other_output(self) -> None:
        self.shell("mkdir ir; cp m.ll ir; ln -s p link; echo 'f g' > map; echo p > list; echo 'f:1:1' > s; : > out")
        before = self.contents()
        for command in (
            "pgo-opt -passes=pgo-instr-use -pgo-test-profile-file=p m.ll -S -o link",
            "pgo-opt -passes=sample-profile -sample-profile-file=s m.ll -S -o ./s",
            "pgo-opt -passes=inline m.ll -S -o new -pass-remarks-output=ir/../new",
            "pgo-opt -passes=inline m.ll -S -o m.ll -pass-remarks-output=m.ll",
            "pgo-opt -passes=inline m.ll -disable-output -pass-remarks-output=m.ll",
            "pgo-opt -passes=inline m.ll -S -pass-remarks-output=out > out",
            "pgo-opt m.ll -S >> m.ll",
            "pgo-profdata merge p -r map -o map",
            "pgo-profdata merge -f list -o list",
            "pgo-profdata merge @list -o list",
            "pgo-profdata merge p --rekey-to=ir -o ir/m.ll",
            "pgo-profdata merge --supplement-instr-with-sample=s p -o s",
            "pgo-report stale --profile=p ir -o ir/m.ll",
            "cp m.ll x.1.ll; pgo-lto run x.1.ll -o x; status=$?; rm x.1.ll; exit $status",
        ):
            self.assertIn("cannot be the same", self.shell(command, status=1).stderr, command)
            self.assertEqual(self.contents(), before, command)

    def test_a_module_is_updated_in_place(self) -> None:
        self.shell("pgo-opt -passes=pgo-instr-use -pgo-test-profile-file=p m.ll -S -o m.ll")
        self.assertIn("function_entry_count", (self.scratch / "m.ll").read_text())

    def test_paths_through_proc(self) -> None:
        self.shell(
            "echo old > a; pgo-profdata merge p -o /proc/self/cwd/a; pgo-profdata merge p -o /dev/fd/3/b 3< .;"
            "pgo-profdata merge p -o /proc/self/fd/3 3> c; cmp p a && cmp p b && cmp p c"
        )


class ChangingInput(FilesTest):
    def test_a_rewrite_is_an_error_and_a_replacement_is_not(self) -> None:
        for name, count in (("old", 1), ("new", 2)):
            self.profile(name, [Function(f"{name}{number}", 1, [count]) for number in range(20000)])
            functions = "".join(f"define i32 @{name}{number}() {{ ret i32 {count} }}\n" for number in range(40000))
            run(llvm("llvm-as"), self.write(f"{name}.ll", functions), "-o", self.scratch / f"{name}.bc")
        # The pipe holds the program still once it has begun to write.
        script = 'cp old$1 in; $2 in | { read -n1; eval "$3"; cat > /dev/null; }; exit ${PIPESTATUS[0]}'
        for suffix, command in (("", "pgo-profdata merge --text"), (".ll", "pgo-opt -S"), (".bc", "pgo-opt -S")):
            for change in (f"cp new{suffix} in", ": > in"):
                stopped = self.shell(script, suffix, command, change, status=1)
                self.assertIn("in: the file changed while it was being read", stopped.stderr)
            self.shell(script, suffix, command, f"cp new{suffix} next; mv next in")


class CommandLine(FilesTest):
    def test_response_files(self) -> None:
        for name in ("a b", "c'd", "é𝄞"):
            self.write(name, "")
        self.write("inner", "p")
        text = "'a b' a\\ b \"c'd\" 'c\\'d' '' \r\n\t@inner é𝄞"
        listing = "merge", "--dump-input-file-list", "@words", "-o", "unused"
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            self.write("words", text.encode(encoding))
            expected = run(llvm("llvm-profdata"), *listing, cwd=self.scratch).stdout
            self.assertEqual(run(PROFDATA, *listing, cwd=self.scratch).stdout, expected)
        self.assertEqual(self.shell("pgo-profdata merge --dump-input-file-list @<(echo p)").stdout, "1,p\n")
        self.write("inner", "@words")
        self.assertIn("@words includes itself", run(PROFDATA, *listing, cwd=self.scratch, status=1).stderr)

    def test_patterns(self) -> None:
        names = "fw", "fx", "f{,2}", "ff", "f<", "a f", "f\\", "f]", "fb"
        profile = self.profile("names", [Function(name, 1, [1]) for name in names])
        for pattern in r"f\w f\b f\< [[:<:]]f$ f[[:>:]] f{,2} f{2} (f)\1 f[\w] f[]x] f[[:punct:]]$ f\\ fx+? f[".split():
            words = "merge", "--text", f"--function={pattern}", profile, "-o", "-"
            actual, expected = (run(tool, *words, status=None) for tool in (PROFDATA, llvm("llvm-profdata")))
            self.assertEqual((actual.returncode, actual.stdout), (expected.returncode, expected.stdout), pattern)

    def test_a_printed_command_works_when_pasted(self) -> None:
        self.profile("@old", [Function("/a/x.c;f", LONE_RETURN, [100])])
        for odd in ("\\09", "\\E9", "\\0A", "'$(x)", "\\E2\\80\\AE"):
            self.write("m.ll", f'source_filename = "/n{odd}w/x.c"\ndefine internal void @f() {{\n ret void\n}}\n')
            page = self.shell("pgo-report stale --profile=@old m.ll").stdout
            self.shell(next(line for line in page.splitlines() if "pgo-profdata merge" in line))
            self.shell("pgo-report stale --profile=repaired.profdata m.ll --max-lost=0")


class Limits(FilesTest):
    def test_documented_depths_need_no_big_stack(self) -> None:
        self.write("deep", "main:9:1\n" + "".join(f"{' ' * depth}1: f:9\n" for depth in range(1, 1990)))
        self.write("deep.ll", "@g = external global " + "[1 x " * 500 + "i8" + "]" * 500)
        self.shell("ulimit -s 64; pgo-profdata overlap --sample deep deep && pgo-opt -reprint -S deep.ll")

    def test_running_out_of_memory_is_reported(self) -> None:
        if b"san_init" in PROFDATA.read_bytes():  # a sanitizer needs all of the address space
            options = "allocator_may_return_null=1:max_allocation_size_mb=30"
            limit = f"ASAN_OPTIONS={options} TSAN_OPTIONS={options}"
        else:
            limit = "ulimit -v 60000;"
        stopped = self.shell(f"head -c 200M /dev/zero | ({limit} pgo-profdata merge --failure-mode=all - p)", status=1)
        self.assertIn("out of memory", stopped.stderr)
