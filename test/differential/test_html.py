"""The page of pgo-report html, used in headless Chromium."""

import hashlib
import re
import tempfile
import unittest
from pathlib import Path

from browser import ENTER, Chromium
from harness import ours, run
from trained_program import train

SEARCH = "//input[@id='search']"
NAMES = "main tbody a.name"
STRAIGHT_LINE_HASH = 742261418966908927
HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>\"'&lt"


def llvm_string(text: str) -> str:
    return '"' + "".join(f"\\{byte:02X}" for byte in text.encode(errors="surrogateescape")) + '"'


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory(prefix="pgokit-")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.profile, cls.modules = train(cls.folder / "program")
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)
        cls.browser.resize(1280)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.console(), [])

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, errors="surrogateescape")
        return self.folder / name

    def show(self, *words: str | Path, profile: Path | None = None, view: str = "") -> str:
        """Opens a new report, of the trained program unless `words` name other IR, and returns the messages."""
        page = self.folder / "report.html"
        modules = [] if any(isinstance(word, Path) for word in words) else self.modules
        command = (ours("report"), "html", "-p", profile or self.profile, *words, *modules, "-o", page)
        messages = run(*command, cwd=self.folder).stderr
        self.browser.open(page, view)
        return messages

    def open_function(self, name: str) -> None:
        self.browser.type(SEARCH, name)
        self.browser.type(SEARCH, ENTER)
        self.assertEqual(self.browser.texts("h1"), [name])

    def line(self, number: int) -> list[str]:
        return self.browser.texts(f".line[data-line='{number}'] > *")[1:]

    def visit_every_view(self) -> None:
        """Each shows something, and none holds an element that our scripts do not make."""
        views = "['#overview', '#functions', '#files', '#missed', ...functions.map(each => `#function/${each.id}`)]"
        for view in self.browser.evaluate(f"{views}.concat(files.map(each => `#file/${{each.id}}`))"):
            self.browser.evaluate(f"location.hash = '{view}'")
            self.assertTrue(self.browser.texts("main .card"), view)
            self.assertEqual(self.browser.texts("img, main script"), [], view)

    def test_overview(self) -> None:
        self.assertEqual(self.show(), "")
        self.assertEqual(self.browser.texts(".tile .value")[0], "100%")
        self.assertEqual(self.browser.texts(".plot text.hot"), ["hot from 33,000"])
        self.assertGreater(len(self.browser.texts(".plot circle")), 10)
        self.assertEqual(self.browser.evaluate("performance.getEntriesByType('resource')"), [])
        self.visit_every_view()

    def test_search_and_sort(self) -> None:
        self.show()
        self.browser.type(SEARCH, "ELSEWHERE")
        self.assertEqual(self.browser.texts(NAMES)[2:], ["target_elsewhere", "rare_elsewhere"])
        by_name = ["large_elsewhere", "rare_elsewhere", "small_elsewhere", "target_elsewhere"]
        for expected in by_name, by_name[::-1]:
            self.browser.click("//th/button[.='Function']")
            self.assertEqual(self.browser.texts(NAMES), expected)
        self.browser.click("//th/button[.='Entry']")
        self.assertEqual(self.browser.texts("tbody td:nth-child(4)"), ["100,000", "100,000", "33,001", "1"])
        self.browser.click("//button[starts-with(., 'Cold')]")
        self.assertEqual(self.browser.texts(NAMES), ["rare_elsewhere"])

    def test_drill_down(self) -> None:
        self.show()
        self.open_function("main")
        self.assertEqual(self.line(21), ["100,000", "        heavy(i);"])
        self.assertEqual(self.line(30), ["0", "        untrained(argc);"])
        self.assertLessEqual({"100K", "99K", "1", "0"}, set(self.browser.texts(".edge text")))
        self.browser.click("//*[@class='where' and .='line 30']")
        self.assertEqual(self.browser.texts(".chosen .line-number"), ["30"])
        self.browser.click("//div[@class='call']//a[.='target_elsewhere']")
        self.assertEqual(self.browser.texts(".call .outcome")[:3], ["promoted", "imported", "inlined"])
        self.browser.click("//div[@class='title']/a")
        self.assertEqual(self.browser.texts("h1"), ["shapes.c"])
        self.assertEqual(self.line(8)[0], "33,001")
        self.browser.send("Back")
        self.assertEqual(self.browser.texts("h1"), ["target_elsewhere"])

    def test_inlining_tree_opens(self) -> None:
        self.show("-inline-threshold=900", "-inline-cold-callsite-threshold=900")
        self.open_function("main")
        self.assertNotIn("leaf", self.browser.texts(".call a.name"))
        self.browser.click("//div[@class='who' and div/a='grows']/button")
        self.assertEqual(self.browser.texts(".call a.name").count("leaf"), 3)

    def test_missed_calls_by_hotness(self) -> None:
        self.show(view="#missed")
        counts = [int(text.replace(",", "")) for text in self.browser.texts(".chip")]
        self.assertEqual(counts, sorted(counts, reverse=True))
        self.assertEqual(len(self.browser.texts(".predicted")), len(self.browser.texts(".step")))
        self.browser.type("//main//input", "seldom")
        self.assertEqual(self.browser.texts(".flags"), ["-icp-total-percent-threshold=1"])

    def test_without_the_layout_library(self) -> None:
        self.show()
        self.browser.evaluate("delete globalThis.dagre")
        self.open_function("main")
        self.assertEqual(self.browser.texts(".note code"), ["scripts/install-packages build"])
        self.assertEqual(self.line(21)[0], "100,000")

    def test_themes(self) -> None:
        background = "getComputedStyle(document.body).backgroundColor"
        self.browser.prefer("dark")
        self.show()
        dark = self.browser.evaluate(background)
        self.browser.prefer("light")
        self.show()
        self.assertNotEqual(self.browser.evaluate(background), dark)
        self.browser.click("//button[@id='theme']")
        self.assertEqual(self.browser.evaluate(background), dark)

    def test_missing_moved_and_changed_sources(self) -> None:
        source = self.folder / "program" / "main.c"
        moved = source.rename(self.folder / "main.c")
        self.addCleanup(moved.rename, source)
        self.assertIn("1 of 2 source files were not found", self.show())
        self.open_function("main")
        self.assertEqual(self.line(21), ["100,000", ""])
        self.assertTrue(self.browser.texts(".block"))
        self.assertEqual(self.show(f"--source-dir={self.folder}", view="#files"), "")
        self.assertEqual(self.browser.texts(".badge"), [])
        source.write_text("\n" + moved.read_text())
        self.show(view="#files")
        self.assertEqual(self.browser.texts(".badge"), ["changed"])
        source.write_text(moved.read_text(), encoding="utf-16")
        self.show(view="#files")
        self.assertEqual(self.browser.texts(".badge"), ["unshowable"])
        self.show("--sources=false")
        self.assertNotIn("STIR", (self.folder / "report.html").read_text())

    def test_source_elsewhere_needs_its_checksum(self) -> None:
        secret, inside = self.write("secret", "the secret\n"), self.folder / "inside"
        inside.mkdir()
        (inside / "link.c").symlink_to(secret)
        ir = run("lz4", "-dc", self.modules[0]).stdout

        def is_embedded(name: Path | str, checksum: str, *flags: str) -> bool:
            module = self.write("named.ll", re.sub(r"!DIFile\(.*", f'!DIFile(filename: "{name}", {checksum})', ir))
            done = run(ours("report"), "html", "-p", self.profile, module, *flags, cwd=inside)
            self.assertEqual("were left out" in done.stderr, "the secret" not in done.stdout)
            return "the secret" in done.stdout

        def summed(kind: str, text: bytes) -> str:
            return f'directory: "", checksumkind: CSK_{kind}, checksum: "{hashlib.new(kind, text).hexdigest()}"'

        for name in secret, "../secret", "link.c":
            self.assertFalse(is_embedded(name, 'directory: ""'))
        self.assertFalse(is_embedded("../secret", 'directory: ""', "--source-dir=."))
        self.assertTrue(is_embedded(secret, 'directory: ""', "--source-dir=.."))
        for kind in "MD5", "SHA1", "SHA256":
            self.assertTrue(is_embedded(secret, summed(kind, secret.read_bytes())))
            self.assertFalse(is_embedded(secret, summed(kind, b"another")))

    def test_profile_that_matches_nothing(self) -> None:
        self.assertIn("matches nothing", self.show(profile=self.write("other.proftext", ":ir\ngone\n1\n1\n5\n")))
        self.assertEqual(self.browser.texts(".tile .value")[0], "No match")
        self.assertEqual(self.browser.texts("td .name"), ["gone"])
        self.visit_every_view()

    def test_module_that_carries_a_profile(self) -> None:
        module = self.folder / "annotated.ll"
        run(
            ours("opt"),
            "-passes=pgo-instr-use",
            f"-pgo-test-profile-file={self.profile}",
            "-S",
            self.modules[0],
            "-o",
            module,
        )
        self.show(module)
        self.assertIn("1 module already", self.browser.texts(".alert")[0])
        self.open_function("main")
        self.assertAlmostEqual(int(self.line(21)[0].replace(",", "")), 100000, delta=10)

    def test_sample_profile(self) -> None:
        module = run("lz4", "-dc", self.modules[0]).stdout.replace('"min-legal', '"use-sample-profile" "min-legal')
        samples = self.write("main.prof", "main:9001:1\n 0: 1\n 6: 9000 heavy:9000\nheavy:9000:9000\n 0: 9000\n")
        self.show(self.write("sampled.ll", module), profile=samples)
        self.open_function("main")
        self.assertEqual(self.line(21)[0], "9,000")
        self.visit_every_view()

    def test_hostile_names_stay_text(self) -> None:
        source = self.write("<img src=x>.c", f"{HOSTILE}\u2028\udcff\n")
        name, callee = llvm_string(HOSTILE), llvm_string(HOSTILE + "\x1b\n\udcff")
        module = f"""
            source_filename = {name}
            define void @{name}() !dbg !1 {{
            {name}:
              call void @{callee}(), !dbg !5
              ret void
            }}
            define void @{callee}() noinline {{ ret void }}
            !llvm.dbg.cu = !{{!2}}
            !llvm.module.flags = !{{!0}}
            !0 = !{{i32 2, !"Debug Info Version", i32 3}}
            !1 = distinct !DISubprogram(name: "f", file: !3, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !2)
            !2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, emissionKind: FullDebug)
            !3 = !DIFile(filename: {llvm_string(str(source))}, directory: {name})
            !4 = !DISubroutineType(types: !{{}})
            !5 = !DILocation(line: 1, scope: !1)
        """
        records = f":ir\n{HOSTILE}\n{STRAIGHT_LINE_HASH}\n1\n7\n\nlost{HOSTILE}\n1\n1\n5\n"
        self.show(self.write("hostile.ll", module), profile=self.write("<img src=x>.proftext", records))
        self.assertIn("lost" + HOSTILE, self.browser.texts("td .name"))
        self.open_function(HOSTILE)
        self.assertEqual(self.line(1), ["7", HOSTILE + "\\2028\ufffd"])
        self.assertEqual(self.browser.texts(".block text")[2], HOSTILE[:25] + "…")
        self.assertEqual(self.browser.texts(".call a.name"), [HOSTILE + "\\1B\\0A\ufffd"])
        self.visit_every_view()

    def test_large_program_builds_only_what_is_seen(self) -> None:
        numbers = range(20000)
        module = "".join(f"define void @f{i}() {{ ret void }}\n" for i in numbers)
        cases = " ".join(f"i32 {i}, label %b{i}" for i in range(3000))
        module += f"define void @wide(i32 %x) {{ switch i32 %x, label %b0 [{cases}]\n"
        module += "".join(f"b{i}: ret void\n" for i in range(3000)) + "}\n"
        records = ":ir\n" + "".join(f"f{i}\n{STRAIGHT_LINE_HASH}\n1\n{i}\n\n" for i in numbers)
        self.show(self.write("large.ll", module), profile=self.write("large.proftext", records), view="#functions")
        self.assertEqual(self.browser.texts(NAMES), [f"f{i}" for i in numbers[:-101:-1]])
        self.browser.click("//button[@class='more']")
        self.assertEqual(len(self.browser.texts(NAMES)), 500)
        self.open_function("wide")
        self.assertEqual(len(self.browser.texts(".block")), 30)

    def test_threads_change_nothing(self) -> None:
        pages = {run(ours("report"), "html", "-p", self.profile, *self.modules, f"-j{n}").stdout for n in (1, 4)}
        self.assertEqual(len(pages), 1)
