// The table of all functions, and the page of one.
"use strict";

const functionColumn = { title: "Function", key: (fn) => fn.name.toLowerCase(), cell: functionLink };
const isProfiled = (fn) => fn.heat !== "unprofiled";
const heatRank = (fn) => ["hot", "warm", "cold", "unprofiled"].indexOf(fn.heat);

const functionState = { query: "", heat: "", order: { title: "Share", descending: true } };

function functionsView() {
  const columns = [
    shareColumn(functions),
    functionColumn,
    { title: "Heat", width: "7em", key: heatRank, cell: heatBadge },
    countColumn("Entry", (fn) => fn.entry, isProfiled),
    countColumn("Largest", (fn) => fn.largest, isProfiled),
    { ...countColumn("Blocks", (fn) => fn.blocks), width: "6em" },
    { title: "Source", width: "16em", key: (fn) => baseName(fn.path) + String(fn.line).padStart(10), cell: (fn) => placeLink(fn) },
  ];
  const matches = matcher(functionState.query);
  const found = functionState.query ? functions.filter((fn) => matches(searchText(fn))) : functions;
  const withHeat = (heat) => (heat ? found.filter((fn) => fn.heat === heat) : found);
  const body = el("div");
  function show(heat) {
    functionState.heat = heat;
    body.replaceChildren(table(columns, withHeat(heat), { order: functionState.order }));
  }
  const heats = [["All", ""], ["Hot", "hot"], ["Warm", "warm"], ["Cold", "cold"], ["No profile", "unprofiled"]]
    .map(([label, heat]) => [[label, " ", el("span.aside", number(withHeat(heat).length))], heat]);
  show(functionState.heat);
  return card("Functions", choice(heats, functionState.heat, show), body);
}

function heatVerdict(fn) {
  const { hot_threshold: hot, cold_threshold: cold } = report.profile;
  if (!isProfiled(fn)) {
    return fn.weight ? `Its ${share(fn.weight)} of the profile is lost: ${fn.fate.words}.` : `It has no ${unit} in the profile.`;
  }
  const facts = `${share(fn.weight)} of all ${unit}. Entry count ${number(fn.entry)}, largest ${number(fn.largest)}`;
  if (fn.heat === "hot") return `${facts}; hot from ${number(hot)}.`;
  if (fn.heat === "warm") return `${facts}; hot from ${number(hot)}, cold up to ${number(cold)}.`;
  return fn.largest ? `${facts}; cold up to ${number(cold)}.` : "Cold only because training never ran it.";
}

function functionView(id) {
  const fn = functions[id];
  if (!fn) return functionsView();
  const details = functionDetails(fn.id);
  const source = fn.file && listing(fn.file, details.counts, Math.max(fn.line, 1), details.lastLine);
  if (source) afterShowing(() => source.goTo(details.blocks.length && hottestBlock(details.blocks).line));
  const flow = flowCard(fn, (line) => source?.goTo(line));
  const spellings = [details.fullName, fn.symbol].filter((name) => name !== fn.name).map((name) => el("p.name", name));
  return [
    el("div.title", el("h1.name", fn.name), heatBadge(fn), placeLink(fn)),
    el("div.subtitle", heatVerdict(fn), spellings.length > 0 && el("details", el("summary", "Full name and symbol"), spellings)),
    source ? el("div.columns", card("Source", heatLegend(), source.node), flow) : flow,
    inliningCard(fn),
    callersCard(fn),
  ];
}
