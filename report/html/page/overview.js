// The first page: how much of the profile applies, where its heat is, and what is lost or missed.
"use strict";

const MILD_LOSS = 0.05;

function appliedTile() {
  const { total, applied } = report;
  if (!total.weight && report.has_second_round) return tile("Profile applied", "None", "it lacks the first round", "bad");
  if (!total.weight) return tile("Profile applied", "Empty", "nothing ran while it was collected", "bad");
  if (report.matches_nothing) return tile("Profile applied", "No match", "it matches nothing in this code", "bad");
  const lost = 1 - applied.weight / total.weight;
  const tone = applied.weight === total.weight ? "good" : lost < MILD_LOSS ? "warn" : "bad";
  return tile("Profile applied", share(applied.weight), `of ${compact(total.weight)} ${unit}${report.has_second_round ? " of the first round" : ""}`, tone);
}

function tiles() {
  const { total, applied, profile } = report;
  const hotMisses = missedCalls.filter((site) => site.count >= profile.hot_threshold).length;
  return el("div.tiles", appliedTile(),
    tile("Hot functions applied", total.hot_functions ? `${number(applied.hot_functions)} of ${number(total.hot_functions)}` : "None",
         `with a count of ${number(profile.hot_threshold)} or more`),
    tile(unit === "samples" ? "Without samples" : "Never ran",
         number(functions.filter(unit === "samples" ? (fn) => !fn.largest : neverRan).length),
         `of ${counted(functions.length, "function")}`),
    tile("Hot calls not inlined", number(hotMisses), `of ${counted(missedCalls.length, "missed call")}`));
}

// `parts` are {words, weight, colour}.
function stackedBar(parts, whole) {
  const shown = parts.filter((part) => part.weight);
  const fillWith = (part) => `background: var(--${part.colour}, var(--dim))`;
  return [
    el("div.fates", shown.map((part) => el("i", { style: `flex-grow: ${part.weight}; ${fillWith(part)}`, title: part.words }))),
    el("p.note.legend", shown.map((part) => (
      el("span.legend", el("i", { style: fillWith(part) }), `${part.words} ${share(part.weight, whole)}`)
    ))),
  ];
}

function carryingCard() {
  const { carrying } = report;
  if (!carrying) return null;
  const parts = [["exact", "used-0"], ["carried", "used-1"], ["lost", "lost-0"]]
    .map(([words, colour]) => ({ words, colour, weight: carrying[`${words}_percent`] }));
  const columns = [
    shareColumn(carriedFunctions),
    { title: "Function", cell: (each) => functionLink(each.fn) },
    { title: "How", width: "7em", rank: 2, cell: (each) => each.how },
    { title: "Sure", width: "6em", numeric: true, cell: (each) => share(each.sure, 100) },
  ];
  const verdict = carrying.has_shapes
    ? [el(carrying.retraining_is_due ? "span.outcome.bad" : "span.outcome.good", `Retraining is ${carrying.retraining_is_due ? "" : "not "}due`),
      `: ${share(carrying.lost_or_guessed_percent, 100)} of the counts are lost or guessed, and the limit is ${carrying.retraining_limit_percent}%.`]
    : ["The profile has no shapes, so only unchanged functions can be carried. ", el("code", "merge --trained-on"), " adds them."];
  return card("With carrying", el("span.aside", "after ", el("code", "pgo-profdata merge --rekey-to")),
    stackedBar(parts, 100), note(verdict), carriedFunctions.length > 0 && table("carried", columns, carriedFunctions, { batch: 5 }));
}

function lossCard() {
  if (!lostRecords.length) return null;
  const coloured = (fates, kind) => fates.map((fate, at) => ({ ...fate, colour: `${kind}-${at}` }));
  const fates = [
    ...coloured(report.fates.filter((fate) => fate.is_used), "used"),
    ...coloured(byWeight(report.fates.filter((fate) => !fate.is_used)), "lost"),
  ];
  const columns = [
    shareColumn(lostRecords),
    { title: "Function in the profile", cell: (record) => el("span.name", { title: record.name }, record.name) },
    { title: "Cause", width: "15em", cell: (record) => record.fate.words },
    { title: "In the code", rank: 2, cell: (record) => record.now && functionLink(record.now) },
  ];
  return card("Lost from the profile", el("span.aside", el("code", "pgo-report stale"), " prints the repairs"),
    stackedBar(fates, report.total.weight),
    table("lost", columns, lostRecords, { batch: 5 }));
}

function trainingCard() {
  const row = ({ text, remedy, is_fault: isFault, examples }) => el("div.finding",
    el(isFault ? "div.outcome.warn" : "div.outcome", text), el("div", remedy),
    el("div.site", examples.map((id) => functionLink(functions[id]))));
  return report.findings.length > 0 && card("Training", null, report.findings.map(row));
}

function overviewView() {
  setTitle("Overview");
  const hottest = byWeight(functions.filter((fn) => fn.weight)).slice(0, 8);
  const columns = [shareColumn(hottest), markedFunctionColumn, countColumn("Entry", (fn) => fn.entry, 2, isProfiled)];
  const hottestTable = table("hottest", columns, hottest);
  const { profile, misread, modules } = report;
  return [
    el("div.title", el("h1", { title: profile.path }, baseName(profile.path)),
       el("span.aside", `${profile.kind} profile, on ${counted(modules.length, "module")}`)),
    misread.weight > 0 && el("p.alert", `${share(misread.weight)} of the counts were collected by an LLVM release that places `,
      "counters differently, and the compiler would misread them. ", el("code", "pgo-report stale"), " prints the repair."),
    report.annotated_modules > 0 && el("p.alert", `${counted(report.annotated_modules, "module")} already had a profile `,
      "applied. What has been optimised since counts as lost here; ", el("code", "pgo-capture"), " keeps the IR that matches."),
    tiles(),
    lossCard(),
    carryingCard(),
    trainingCard(),
    el("div.columns",
      card("Hottest functions", el("a", { href: "#functions" }, "All functions"),
           hottest.length ? hottestTable : note(`No function gets any ${unit}.`)),
      card("Cutoffs", el("span.aside", "the smallest count within each share"), cutoffPlot())),
    missedCalls.length > 0 &&
      card("Hottest missed calls", el("a", { href: "#missed" }, "All missed calls"), missedTable(missedCalls.slice(0, 5))),
  ];
}
