// The table of all functions, and the page of one.
"use strict";

const functionColumn = { title: "Function", key: (fn) => fn.name.toLowerCase(), cell: functionLink };
const heatRank = (fn) => ["hot", "warm", "cold", "unprofiled"].indexOf(fn.heat);

// For lists that have no column for the heat.
const markedFunctionColumn = {
  title: "Function", cell: (fn) => el("div.marked", functionLink(fn), isLost(fn) && heatBadge(fn)),
};

function functionsView() {
  const columns = [
    shareColumn(functions),
    functionColumn,
    { title: "Heat", width: "8.5em", key: heatRank, cell: heatBadge },
    countColumn("Entry", (fn) => fn.entry, 2, isProfiled),
    countColumn("Largest", (fn) => fn.largest, 3, isProfiled),
    { ...countColumn("Blocks", (fn) => fn.blocks, 3), width: "6em" },
    {
      title: "Source", width: "18%", rank: 2, cell: (fn) => placeLink(fn),
      key: (fn) => baseName(fn.path) + String(fn.line).padStart(10),
    },
  ];
  const query = chosen("q")?.trim();
  const found = query ? searchFunctions(query) : byWeight(functions);
  const withHeat = (heat) => (heat ? found.filter((fn) => fn.heat === heat) : found);
  const body = el("div");
  function show(heat) {
    setTitle(query ? `Functions matching ${query}` : "Functions", heat);
    body.replaceChildren(table("functions", columns, withHeat(heat), { isSortable: true, sortedBy: !query && "Share" }));
    if (query) body.querySelector("tbody tr")?.classList.add("current");
  }
  const heats = [["All", ""], ["Hot", "hot"], ["Warm", "warm"], ["Cold", "cold"], ["No profile", "unprofiled"]]
    .map(([label, heat]) => [[label, " ", el("span.aside", number(withHeat(heat).length))], heat]);
  show(chosen("heat"));
  const filter = choice(heats, chosen("heat") ?? "", (heat) => {
    choose({ heat });
    show(heat);
  });
  return card(query ? `Functions matching ${query}` : "Functions", filter, body,
    !found.length && note("A function that was inlined everywhere before the profile applies has only its lines, under Sources."));
}

function heatVerdict(fn) {
  const { hot_threshold: hot, cold_threshold: cold } = report.profile;
  if (!isProfiled(fn)) {
    return fn.weight ? `Its ${share(fn.weight)} of the profile is lost: ${fn.fate.words}.` : `It has no ${unit} in the profile.`;
  }
  const facts = `${share(fn.weight)} of all ${unit}. Entry count ${number(fn.entry)}, largest ${number(fn.largest)}`;
  if (fn.heat === "hot") return `${facts}; hot from ${number(hot)}.`;
  if (fn.heat === "warm") return `${facts}; hot from ${number(hot)}, cold up to ${number(cold)}.`;
  if (fn.largest) return `${facts}; cold up to ${number(cold)}.`;
  if (ranInlined(fn)) {
    return ["It ran where it was inlined before instrumentation, as in ", functionLink(functions[fn.inlinedInto]),
      ". The lines show those counts; the copy that is left was never entered, and is cold."];
  }
  if (unit === "samples") return "Cold only because no sample fell in it.";
  return fn.mayVanish ? "Cold because training never entered it. It may have run inlined; with -g, this page can tell."
    : "Cold only because training never ran it.";
}

function carryingVerdict(fn) {
  if (!fn.carried) return null;
  const done = { moved: "moves its counts unchanged", fitted: "fits its counts to the new code", inferred: "infers its counts" };
  return ` ${isProfiled(fn) ? "It has changed under the same hash. " : ""}Carrying ${done[fn.carried.how]}, and is ${share(fn.carried.sure, 100)} sure.`;
}

function countsOverAllCopies(fn) {
  const inFile = fileDetails(fn.file.id).counts;
  // Inlining leaves no code on the line that starts the function.
  return new Map([...functionDetails(fn.id).counts.keys()].map((line) => [line, inFile.get(line)])
    .filter(([line, count]) => count || line !== fn.line));
}

function functionView(id) {
  const fn = functions[id];
  if (!fn) return functionsView();
  const details = functionDetails(fn.id);
  setTitle(fn.name);
  const counts = ranInlined(fn) && fn.file ? countsOverAllCopies(fn) : details.counts;
  const source = fn.file && sourceCard(fn.file, counts, Math.max(fn.line, 1), fn.lastLine, isLost(fn) ? [fn] : []);
  // Block counts that come from samples are estimates, which can make a loop without samples the hottest.
  const firstLine = unit === "samples" ? hottestLines(details.counts)[0]?.[0] : hottestBlock(details.blocks).line;
  if (source) afterShowing(() => source.openAt(firstLine));
  const flow = flowCard(fn, firstLine, (line) => source?.chooseLine(line));
  const spelled = [...new Set([fullName(fn), symbolOf(fn)])].filter((name) => name !== fn.name).map((name) => el("p.name", name));
  return [
    el("div.title", el("h1.name", fn.name), heatBadge(fn), placeLink(fn)),
    el("div.subtitle", heatVerdict(fn), carryingVerdict(fn), spelled.length > 0 && el("details", el("summary", "Full name and symbol"), spelled)),
    source ? el("div.columns", source.node, flow) : flow,
    inliningCard(fn),
    callersCard(fn),
  ];
}
