"""The page of pgo-report html in daily use, in both Chromium and Firefox."""

import re
import tempfile
import unittest
from pathlib import Path

from browser import DOWN, END, ENTER, HOME, RIGHT, TAB, UP, Browser, Chromium, Firefox
from harness import INPUTS, llvm, ours, run

PADDING = "".join(f"// {'a long comment ' * 20}{number}\n" for number in range(400))
SOURCE = (INPUTS / "page" / "program.cpp").read_text().replace("// padding\n", PADDING) + "// needle\n"
NAMES = "main tbody a.name .own"
CHOSEN = ".chosen .line-number"

scratch = tempfile.TemporaryDirectory(prefix="pgokit-")
FOLDER = Path(scratch.name)


def line_of(text: str) -> int:
    return SOURCE[: SOURCE.index(text)].count("\n") + 1


def make_page(name: str, profile: str, *flags: str) -> None:
    compile_only = (llvm("clang++"), "-O2", "-g", "-w", "-c", "program.cpp")
    run(ours("capture"), "--dir", name, *compile_only, *flags, cwd=FOLDER)
    run(ours("report"), "html", "-p", profile, name, "-o", f"{name}.html", cwd=FOLDER)


def setUpModule() -> None:
    unittest.addModuleCleanup(scratch.cleanup)
    (FOLDER / "program.cpp").write_text(SOURCE)
    compiler = (llvm("clang++"), "-O2", "-g", "-fprofile-generate=runs", "program.cpp", "-o", "train")
    run(ours("capture"), "--dir", "trained", *compiler, cwd=FOLDER)
    run(FOLDER / "train", cwd=FOLDER)
    run(ours("profdata"), "merge", "runs", "--trained-on=trained", "-o", "app.profdata", cwd=FOLDER)
    make_page("counted", "app.profdata", "-fprofile-use=app.profdata", "-DEDITED")
    offset = line_of("// sampled") - line_of("void unevenly_sampled")
    (FOLDER / "app.prof").write_text(f"_Z16unevenly_sampledi:1600:500\n 2: 500\n {offset - 1}: 500\n {offset}: 600\n")
    make_page("sampled", "app.prof", "-fprofile-sample-use=app.prof")


class InChromium(unittest.TestCase):
    kind: type[Browser] = Chromium

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = cls.kind()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        self.browser.resize(1280)
        self.browser.open(FOLDER / "counted.html")

    def tearDown(self) -> None:
        self.assertEqual(self.browser.console(), [])

    def search(self, query: str) -> None:
        self.browser.evaluate("document.activeElement.blur()")
        self.browser.press("/" + query)

    def open_function(self, name: str) -> None:
        self.search(name + ENTER)

    def open_file(self) -> None:
        self.browser.evaluate("location.hash = '#file/0'")

    def count_at(self, text: str) -> str:
        return self.browser.texts(f".line[data-line='{line_of(text)}'] .count")[0]

    def is_in_view(self, selector: str) -> bool:
        """Whether a click on the start of the first such element would reach it."""
        return self.browser.evaluate(
            f"""(each => {{
                const box = each.getBoundingClientRect();
                return each.contains(document.elementFromPoint(box.left + 4, box.top + box.height / 2));
            }})(document.querySelector("{selector}"))"""
        )

    def sight(self) -> list[object]:
        """All that a reader would miss after a reload."""
        return self.browser.evaluate(
            """[document.title, document.getElementById("search").value, Math.round(scrollY),
                [...document.querySelectorAll(".listing, .graph")].map(box => Math.round(box.scrollTop)),
                [...document.querySelectorAll("tbody tr, .chosen, .picked, .call, [aria-sort], [aria-pressed=true]")]
                    .map(each => each.textContent)]"""
        )

    def assert_survives_reload_and_back(self, title: str) -> None:
        self.browser.evaluate("scrollTo(0, 40)")
        self.browser.evaluate("await new Promise(done => setTimeout(done, 250))")
        before = self.sight()
        self.assertEqual(before[0], f"{title} – app.profdata – pgo-report")
        self.browser.send("Refresh")
        self.assertEqual(self.sight(), before)
        self.browser.evaluate("document.querySelector('nav a').click()")
        self.assertRegex(self.browser.evaluate("document.title"), "^Overview")
        self.browser.send("Back")
        self.assertEqual(self.sight(), before)

    def test_one_search_after_another(self) -> None:
        self.browser.press(f"/spins{ENTER}/nothing{ENTER}/guarded{ENTER}")
        self.assertEqual(self.browser.texts("h1"), ["guarded(int)"])

    def test_search_finds_what_was_meant(self) -> None:
        self.search("match")
        self.assertEqual(self.browser.texts(NAMES), ["match(int)", "match_all(int)", "rematch(int)"])
        self.browser.press(DOWN * 3 + UP + ENTER)
        self.assertEqual(self.browser.texts("h1"), ["match_all(int)"])
        self.search("Mocker<int")
        self.assertEqual(self.browser.texts("tbody td:nth-child(2)"), ["Mocker<...>::invoke ‹int›"])
        self.open_function("Hasher::write")
        self.assertEqual(self.browser.texts("h1"), ["<app::Sip as core::hash::Hasher>::write"])

    def test_choices_survive_reload_and_back(self) -> None:
        self.browser.resize(1280, 400)
        self.search("a")
        self.browser.click("//th/button[.='Function']")
        self.browser.click("//button[starts-with(., 'Hot')]")
        self.assert_survives_reload_and_back("Functions matching a – hot")
        self.browser.click("//nav/a[.='Missed calls']")
        self.browser.type("//main//input", "match")
        self.assert_survives_reload_and_back("Missed calls matching match")
        self.open_function("main")
        self.browser.click("//button[.='Fit']")
        self.browser.click(f"//*[@class='where' and .='line {line_of('// last')}']")
        self.assert_survives_reload_and_back("main")
        self.open_file()
        self.browser.click("//button[contains(., '// spun')]")
        self.assert_survives_reload_and_back("program.cpp")
        self.assertEqual(self.browser.texts(CHOSEN), [str(line_of("// spun"))])

    def test_all_functions_after_a_search(self) -> None:
        self.browser.click("//a[.='All functions']")
        every = self.browser.texts(NAMES)
        self.search("rematch")
        self.browser.click("//nav/a[.='Overview']")
        self.browser.click("//a[.='All functions']")
        self.assertEqual(self.browser.texts(NAMES), every)
        self.assertGreater(len(every), 10)

    def test_narrow_windows(self) -> None:
        narrowest = """Math.min(...[...document.querySelectorAll(".steps, td:nth-child(2), .who")]
            .map(each => each.getBoundingClientRect().width))"""
        for width in 420, 700, 960:
            self.browser.resize(width, 600)
            for view in "#overview", "#functions", "#files", "#missed", "#file/0", "#function/0":
                self.browser.evaluate(f"location.hash = '{view}'")
                self.assertEqual(self.browser.evaluate("innerWidth"), width)
                self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), width, view)
                self.assertGreater(self.browser.evaluate(narrowest), 140, (width, view))
            self.open_file()
            self.browser.click("//button[contains(., '// spun')]")
            self.assertTrue(self.is_in_view(CHOSEN), width)

    def test_counts_of_inlined_code(self) -> None:
        self.open_function("spins")
        self.assertEqual([self.count_at("// spinning"), self.count_at("// repeating")], ["100", "100"])
        labels = self.browser.texts(".block title")
        self.assertIn(f"line {line_of('// spinning')}, inlined from spin, count 100,000, sink = i; // spun", labels)
        self.assertEqual([label for label in labels if "count 100,0" in label and "inlined from" not in label], [])
        self.assertIn("inlined spin", self.browser.texts(".block.inlined text"))
        self.open_file()
        counts = [self.count_at(text) for text in ("// spinning", "// spun", "// repeating")]
        self.assertEqual(counts, ["100", "100,000", "100,000"])

    def test_sampled_function_opens_at_its_most_sampled_line(self) -> None:
        self.browser.open(FOLDER / "sampled.html")
        self.open_function("unevenly_sampled")
        self.assertEqual(self.browser.texts(CHOSEN), [str(line_of("// sampled"))])

    def test_lost_function_is_marked(self) -> None:
        self.assertEqual(self.browser.texts(".hottest td:nth-child(2)")[0], "edited(int)lost")
        self.open_file()
        self.assertIn("edited(int) (changed control flow)", self.browser.texts(".alert")[0])
        self.assertEqual(self.count_at("// edited"), "lost")
        self.assertEqual(self.browser.texts(CHOSEN), [str(line_of("void edited"))])

    def test_carrying(self) -> None:
        self.assertEqual(self.browser.texts(".carried td")[1:3], ["edited(int)", "fitted"])
        self.assertRegex(self.browser.texts(".note .outcome")[0], "^Retraining is")
        self.open_function("edited")
        self.assertRegex(self.browser.texts(".subtitle")[0], r"Carrying fits its counts .* is [\d.>]+% sure")

    def test_reading_a_long_file(self) -> None:
        self.open_file()
        self.browser.click("//button[.='Next hot line']")
        last = self.browser.texts(CHOSEN)
        self.assertIn(int(last[0]), range(line_of("// last") - 1, line_of("// last") + 1))
        self.browser.press("n")
        self.assertEqual(self.browser.texts(CHOSEN), [str(line_of("int match_all"))])
        self.browser.press("p")
        self.assertEqual(self.browser.texts(CHOSEN), last)
        self.browser.evaluate("document.querySelector('.listing').scrollLeft = 900")
        self.assertGreater(self.browser.evaluate("document.querySelector('.listing').scrollLeft"), 800)
        self.assertTrue(self.is_in_view(".chosen .count"))
        self.browser.click("//div[@class='strip']/i[@data-heat='lost']")
        self.assertEqual(self.browser.texts(".chosen .count"), ["lost"])
        self.assertTrue(self.browser.evaluate("getSelection().empty() ?? window.find('// needle')"))

    def test_missed_calls_read_plainly(self) -> None:
        self.browser.click("//nav/a[.='Missed calls']")
        rows = self.browser.texts("tbody tr")
        self.assertEqual(len(set(rows)), len(rows))
        self.assertEqual(len([row for row in rows if row.startswith("50,000rematch")]), 2)
        (guarded,) = (row for row in rows if row.startswith("100guarded"))
        self.assertIn("setjmp", guarded)
        self.assertEqual([row for row in rows if re.search("exposes|without a count|is cold", row)], [])
        self.assertIn("that the build recorded", self.browser.texts(".note")[1])
        self.assertNotIn("predicted", guarded)

    def test_graph_by_keyboard(self) -> None:
        self.open_function("spins")
        self.browser.evaluate("[...document.querySelectorAll('button')].find(each => each.innerText == 'Fit').focus()")
        focused = "document.activeElement.getAttribute('aria-label')"
        self.browser.press(TAB + HOME)
        self.assertRegex(self.browser.evaluate(focused), "^entry")
        self.browser.press(DOWN + ENTER)
        self.assertEqual(self.browser.texts(CHOSEN), [str(line_of("// spinning"))])
        self.browser.press(END)
        last = self.browser.evaluate(focused)
        self.browser.press(HOME + RIGHT * (len(self.browser.texts(".block")) - 1))
        self.assertEqual(self.browser.evaluate(focused), last)


class InFirefox(InChromium):
    kind = Firefox
