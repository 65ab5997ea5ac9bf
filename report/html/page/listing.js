// Source lines coloured by their counts, with a strip that shows where the heat is.
"use strict";

const LINES_IN_A_CHUNK = 200;
const LONG_LISTING = 30;
const STRIP_MARKS = 250;
// Hot lines that are closer than this count as one place to go to.
const HOT_LINE_GAP = 4;

const sourceNotes = {
  changed: "This file has changed since it was compiled, so the counts may be on the wrong lines.",
  missing: "This file was not found, so only its counts are shown. --source-dir names more places to look.",
  unshowable: "This file is over 32 MB or in UTF-16, so only its counts are shown.",
  withheld: "This file is outside the folder where the report was made, and no checksum in the debug info matches it. "
    + "--source-dir allows its folder.",
  "left out": "Sources were left out of this report, so only the counts are shown.",
};

const sourceLine = (file, line) => (file && fileDetails(file.id).lines?.[line - 1]) ?? "";
const hottestLines = (counts) => sorted([...counts].filter(([, count]) => count), ([, count]) => count, true);
const range = (first, last) => Array.from({ length: Math.max(last - first + 1, 0) }, (_, at) => first + at);

// {line, count, lostIn} for lines `first` to `last`; where the file has no text, only for those with something to show.
function listedLines(file, counts, first, last, lostFunctions) {
  const end = Math.min(last, fileDetails(file.id).lines?.length ?? 0);
  const lost = new Map(lostFunctions.flatMap((fn) => (
    range(fn.line, Math.max(fn.line, Math.min(fn.lastLine, end))).map((line) => [line, fn])
  )));
  const withoutText = [...new Set([...counts.keys(), ...lost.keys()])].filter((line) => line > end).sort((a, b) => a - b);
  return range(first, end).concat(withoutText).map((line) => (
    { line, count: counts.get(line), lostIn: counts.get(line) ? undefined : lost.get(line) }
  ));
}

const lineHeat = ({ count, lostIn }) => (lostIn ? { "data-heat": "lost" } : heatOf(count));

// Every line is in the page, so that the browser's own search finds it. Copying a row is faster than building one.
function lineRows(file, lines) {
  const blank = el("div.line", el("span.line-number"), el("span.count"), el("code"));
  return lines.map((each) => {
    const row = fill(blank.cloneNode(true), { "data-line": each.line, ...lineHeat(each) }, []);
    row.firstChild.textContent = each.line;
    row.firstChild.nextSibling.textContent = each.lostIn ? "lost" : each.count === undefined ? "" : number(each.count);
    row.lastChild.textContent = visible(sourceLine(file, each.line));
    return row;
  });
}

// Each mark stands for a stretch of lines, and has the colour of the hottest.
function heatStrip(lines, onChoose) {
  const stretch = Math.ceil(lines.length / STRIP_MARKS);
  const rank = (each) => (each.lostIn ? 0.5 : each.count ?? -1);
  const peaks = range(0, Math.ceil(lines.length / stretch) - 1).map((at) => (
    lines.slice(at * stretch, (at + 1) * stretch).reduce((best, each) => (rank(each) > rank(best) ? each : best))
  ));
  const marks = peaks.map((peak, at) => {
    if (rank(peak) <= 0) return null;
    const mark = el("i", { ...lineHeat(peak), title: `line ${peak.line}: ${peak.lostIn ? "lost" : number(peak.count)}` });
    Object.assign(mark.style, { top: `${(100 * at) / peaks.length}%`, height: `${100 / peaks.length}%` });
    return mark;
  });
  const strip = el("div.strip", { "aria-hidden": true }, marks);
  strip.addEventListener("click", (event) => {
    const { top, height } = strip.getBoundingClientRect();
    const at = marks.includes(event.target) ? marks.indexOf(event.target) : Math.floor(((event.clientY - top) / height) * peaks.length);
    onChoose(peaks[Math.min(Math.max(at, 0), peaks.length - 1)].line);
  });
  return strip;
}

// Buttons that go round the hot places, or where nothing is hot, round those that ran.
function hotLineButtons(lines, currentLine, onChoose) {
  const from = (least) => lines.filter((each) => each.count >= Math.max(least, 1)).map((each) => each.line);
  const hot = from(report.profile.hot_threshold);
  const stops = (hot.length ? hot : from(1)).filter((line, at, all) => at === 0 || line - all[at - 1] >= HOT_LINE_GAP);
  const what = hot.length ? "hot line" : "line that ran";
  const button = (label, key, find) => el("button", {
    "aria-keyshortcuts": key, title: `Key: ${key}`, onclick: () => onChoose(find(currentLine())),
  }, label);
  return stops.length > 0 && el("span.choice",
    button("Previous", "p", (now) => stops.findLast((line) => line < now) ?? stops.at(-1)),
    button(`Next ${what}`, "n", (now) => stops.find((line) => line > now) ?? stops[0]));
}

function sourceCard(file, counts, first, last, lostFunctions) {
  const lines = listedLines(file, counts, first, last, lostFunctions);
  const rows = lineRows(file, lines);
  const chunks = range(0, Math.ceil(rows.length / LINES_IN_A_CHUNK) - 1)
    .map((at) => rows.slice(at * LINES_IN_A_CHUNK, (at + 1) * LINES_IN_A_CHUNK))
    .map((chunk) => el("div.chunk", { style: `--lines: ${chunk.length}` }, chunk));
  const largest = lines.reduce((most, each) => Math.max(most, each.count ?? 0), 1000);
  const widths = `--number-width: ${String(lines.at(-1)?.line ?? 0).length + 3}ch; --count-width: ${number(largest).length + 2}ch`;
  const box = el("div.listing", { tabindex: 0, style: widths }, el("div.lines", chunks));
  let current = -1;

  function showLine(line) {
    const at = lines.findIndex((each) => each.line === line);
    if (at < 0) return false;
    rows[current]?.classList.remove("chosen");
    rows[(current = at)].classList.add("chosen");
    box.scrollTop = (at * box.firstChild.offsetHeight) / rows.length - box.clientHeight / 3;
    return true;
  }

  // In a narrow window, whatever chose the line may be far below the listing.
  const reveal = () => rows[current].firstChild.scrollIntoView({ block: "nearest" });

  function chooseLine(line) {
    if (!showLine(line)) return;
    choose({ line });
    reveal();
  }

  box.addEventListener("click", (event) => {
    if (!event.target.matches(".line-number")) return;
    const { scrollTop } = box;
    chooseLine(Number(event.target.textContent));
    box.scrollTop = scrollTop;
  });
  const isLong = lines.length > LONG_LISTING;
  const controls = el("span.controls", heatLegend(), isLong && hotLineButtons(lines, () => lines[current]?.line ?? 0, chooseLine));
  return {
    node: card("Source", controls, sourceNotes[file.state] && note(sourceNotes[file.state]),
               el("div.source", box, isLong && heatStrip(lines, chooseLine))),
    chooseLine,
    openAt: (line) => (showLine(chosenNumber("line")) ? reveal() : showLine(line)),
  };
}
