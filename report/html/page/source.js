// Source lines coloured by their counts, and the list of files.
"use strict";

const LINES_IN_A_CHUNK = 200;
const LONGEST_LINE = 2000;

const sourceNotes = {
  changed: "This file has changed since it was compiled, so the counts may be on the wrong lines.",
  missing: "This file was not found, so only its counts are shown. --source-dir names more places to look.",
  "left out": "Sources were left out of this report, so only the counts are shown.",
};

const sourceLine = (file, line) => (file && fileDetails(file.id).lines?.[line - 1]) ?? "";

// Lines `first` to `last`, or without a text, those that have counts. Chunks are filled as they come into view.
function listing(file, counts, first, last) {
  const text = fileDetails(file.id).lines;
  const end = Math.min(last, text?.length ?? 0);
  const withoutText = [...counts.keys()].filter((line) => line > end).sort((a, b) => a - b);
  const numbers = Array.from({ length: Math.max(end - first + 1, 0) }, (_, at) => first + at).concat(withoutText);
  const row = (line) => el("div.line", { "data-line": line, ...heatOf(counts.get(line)) },
    el("span.line-number", line), el("span.count", counts.has(line) && number(counts.get(line))),
    el("code", sourceLine(file, line).slice(0, LONGEST_LINE)));

  const box = el("div.listing", { tabindex: 0 });
  const chunks = [];
  const fillChunk = (at) => chunks[at].firstChild ?? fill(chunks[at], {}, linesOf(at).map(row));
  const linesOf = (at) => numbers.slice(at * LINES_IN_A_CHUNK, (at + 1) * LINES_IN_A_CHUNK);
  const watcher = new IntersectionObserver((entries) => {
    for (const entry of entries) if (entry.isIntersecting) fillChunk(chunks.indexOf(entry.target));
  }, { root: box, rootMargin: "1000px" });
  for (let at = 0; at * LINES_IN_A_CHUNK < numbers.length; at++) {
    chunks.push(el("div.chunk", { style: `--lines: ${linesOf(at).length}` }));
    watcher.observe(box.appendChild(chunks[at]));
  }
  if (chunks.length) fillChunk(0);

  function goTo(line) {
    const at = numbers.indexOf(line);
    if (at < 0) return;
    fillChunk(Math.floor(at / LINES_IN_A_CHUNK));
    const target = box.querySelector(`[data-line="${line}"]`);
    box.querySelector(".chosen")?.classList.remove("chosen");
    target.classList.add("chosen");
    box.scrollTop = target.offsetTop - box.clientHeight / 3;
  }
  return { node: [sourceNotes[file.state] && note(sourceNotes[file.state]), box], goTo };
}

const hottestLines = (counts) => sorted([...counts].filter(([, count]) => count), ([, count]) => count, true);

function fileView(id, line) {
  const file = files[id];
  if (!file) return filesView();
  const { counts } = fileDetails(file.id);
  const source = listing(file, counts, 1, Infinity);
  const hottest = hottestLines(counts);
  afterShowing(() => source.goTo(Number(line) || hottest[0]?.[0]));
  const jump = (at) => el("button.link", { onclick: () => source.goTo(at) }, `line ${at}`);
  const lineColumns = [countColumn("Count", ([, count]) => count), { title: "Line", cell: ([at]) => jump(at) }];
  const own = sorted(functions.filter((fn) => fn.file === file), (fn) => fn.weight, true);
  return [
    el("div.title", el("h1.name", file.name), el("span.place", file.path)),
    el("div.columns.sidebar",
      card("Source", heatLegend(), source.node),
      el("div.stack",
        hottest.length > 0 && card("Hottest lines", null, table(lineColumns, hottest.slice(0, 8))),
        own.length > 0 && card("Functions", null, table([shareColumn(own), functionColumn], own, { batch: 10 })))),
  ];
}

const fileOrder = { title: "Share", descending: true };

function filesView() {
  if (!files.length) return card("Sources", null, note("The IR has no debug info. Compile with -g or -gline-tables-only."));
  const link = (file) => [el("a.name", { href: `#file/${file.id}` }, file.name), " ",
    file.state !== "present" && el("span.badge", file.state), " ", el("span.place", file.path)];
  const columns = [
    shareColumn(files),
    { title: "File", key: (file) => file.name.toLowerCase(), cell: link },
    countColumn("Hottest line", (file) => file.largest),
    countColumn("Lines that ran", (file) => file.linesRun),
    countColumn("Lines of code", (file) => file.linesCounted),
  ];
  return card("Sources", el("span.aside", counted(files.length, "file")), table(columns, files, { order: fileOrder }));
}
