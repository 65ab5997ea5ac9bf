// The list of files, and the page of one.
"use strict";

const lostWeight = (file) => functionsIn(file).filter(isLost).reduce((sum, fn) => sum + fn.weight, 0);

let functionsByFile;
const functionsIn = (file) => (functionsByFile ??= Map.groupBy(functions, (fn) => fn.file)).get(file) ?? [];

function lossAlert(file, lost) {
  return lost.length > 0 && el("p.alert", `${share(lostWeight(file))} of the profile is lost in this file, so lines that ran show no counts: `,
    functionLink(lost[0]), ` (${lost[0].fate.words})`, lost.length > 1 && ` and ${number(lost.length - 1)} more`, ".");
}

function fileView(id) {
  const file = files[id];
  if (!file) return filesView();
  setTitle(file.name);
  const { counts } = fileDetails(file.id);
  const own = byWeight(functionsIn(file));
  const lost = own.filter(isLost);
  const source = sourceCard(file, counts, 1, Infinity, lost);
  const hottest = hottestLines(counts);
  afterShowing(() => source.openAt(own.length && own[0] === lost[0] ? lost[0].line : hottest[0]?.[0]));
  const jump = ([line]) => el("button.link.hot-line", { onclick: () => source.chooseLine(line) },
    line, el("code", sourceLine(file, line).trim().slice(0, 200)));
  const lineColumns = [{ ...countColumn("Count", ([, count]) => count), width: "8.5em" }, { title: "Line", cell: jump }];
  return [
    el("div.title", el("h1.name", file.name), el("span.place", file.path)),
    lossAlert(file, lost),
    el("div.columns.sidebar",
      source.node,
      el("div.stack",
        hottest.length > 0 && card("Hottest lines", null, table("hottest", lineColumns, hottest.slice(0, 8))),
        own.length > 0 && card("Functions", null, table("own", [shareColumn(own), markedFunctionColumn], own, { batch: 10 })))),
  ];
}

function filesView() {
  setTitle("Sources");
  if (!files.length) return card("Sources", null, note("The IR has no debug info. Compile with -g or -gline-tables-only."));
  const link = (file) => [el("a.name", { href: `#file/${file.id}` }, file.name), " ",
    lostWeight(file) > 0 && [el("span.badge.bad", `${share(lostWeight(file))} lost`), " "],
    file.state !== "present" && el("span.badge", file.state), " ", el("span.place", file.path)];
  const columns = [
    shareColumn(files),
    { title: "File", key: (file) => file.name.toLowerCase(), cell: link },
    countColumn("Hottest line", (file) => file.largest, 2),
    countColumn("Lines that ran", (file) => file.linesRun, 3),
    countColumn("Lines of code", (file) => file.linesCounted, 3),
  ];
  return card("Sources", el("span.aside", counted(files.length, "file")),
              table("files", columns, byWeight(files), { isSortable: true, sortedBy: "Share" }));
}
