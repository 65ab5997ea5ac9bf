// What promotion, import and inlining make of calls: a function's inlining tree, its callers, and all missed calls.
"use strict";

const calleeName = (call) => (call.callee ? functionLink(call.callee) : el("span.name.outside", call.outsideName));

function stepLine({ verb, passed, isRecorded, reason, flags }) {
  return el("div.step", el(passed ? "span.outcome.good" : "span.outcome.warn", passed ? verb : `not ${verb}`),
    el("span", reason, !isRecorded && el("span.aside.predicted", " (predicted)"), " ", flags && el("code.flags", { title: "An estimate; pgo-report why tries it" }, flags)));
}

function callSteps(call) {
  const isOutside = !call.callee && call.steps[0].verb === "inlined";
  return el("div.steps", isOutside ? el("span.aside", "defined outside these modules") : call.steps.map(stepLine));
}

const countChip = (count) => el("span.chip", heatOf(count), count === null ? "–" : number(count));

// A callee had its own calls inlined before it was, and those that were left got another chance in the caller.
function childrenOf(call) {
  if (!call.inlined || !call.callee) return [];
  const earlier = call.callee === call.caller ? [] : ownCalls(call.callee).filter((each) => each.inlined);
  return sorted([...earlier, ...call.copies], (each) => each.count, true);
}

const ownCalls = (fn) => functionDetails(fn.id).calls.filter((call) => !call.copiedBy);

function originOf(call) {
  const chain = [];
  for (let from = call.copiedBy; from; from = from.copiedBy) chain.push(ownName(from.callee?.name ?? from.outsideName));
  chain.reverse();
  // What was inlined before the profile applies left no call to be copied by.
  if (call.origin && chain.at(-1) !== ownName(call.origin)) chain.push(ownName(call.origin));
  return chain.join(" › ") + (call.originLine ? `, its line ${call.originLine}` : "");
}

// Macros, and code that was inlined before the profile applies, put several calls of one function in one place.
function ordinalOf(call) {
  const key = (each) => [each.callee?.id ?? each.outsideName, each.line, each.column, originOf(each)].join();
  const details = functionDetails(call.caller.id);
  const alike = (details.callsByPlace ??= Map.groupBy(details.calls, key)).get(key(call));
  return alike.length > 1 ? `call ${alike.indexOf(call) + 1} of ${alike.length}${call.line ? " there" : ""}` : "";
}

// All that tells a call from the others of its caller.
function callPlace(call, withOrigin = true) {
  const remarks = [(call.copiedBy ? withOrigin : call.origin) && `from inlining ${originOf(call)}`, ordinalOf(call)].filter(Boolean);
  return [call.line > 0 && placeLink(call.caller, call.line, call.column), remarks.length > 0 && el("span.place", remarks.join(", "))];
}

function callRow(call, who, depth, opener) {
  return el("div.call", { style: `--depth: ${depth}` }, countChip(call.count),
    el("div.who", opener ?? el("span.opener"), el("div.site", who)), callSteps(call));
}

// `path` names the node within the tree, so that what was unfolded is remembered.
function treeNode(call, path, depth) {
  const children = childrenOf(call);
  const who = [calleeName(call), callPlace(call, false)];
  if (!children.length) return callRow(call, who, depth);
  const below = el("div");
  function unfold(isOpen) {
    if (isOpen && !below.firstChild) {
      below.append(callList(`below ${path}`, children, (child, at) => treeNode(child, `${path}.${at}`, depth + 1)));
    }
    below.hidden = !isOpen;
    opener.setAttribute("aria-expanded", isOpen);
  }
  const opener = el("button.opener", {
    "aria-label": "Calls inside",
    onclick() {
      remember(path, below.hidden);
      unfold(below.hidden);
    },
  });
  unfold(recalled(path) ?? path === "0");
  return el("div", callRow(call, who, depth, opener), below);
}

function callList(name, items, build) {
  const list = el("div");
  return el("div", list, inBatches(name, list, items, build, 15));
}

function inliningCard(fn) {
  const calls = ownCalls(fn);
  const tally = `${number(calls.filter((call) => call.inlined).length)} of ${counted(calls.length, "call")} inlined`;
  const tree = callList("calls", calls, (call, at) => treeNode(call, String(at), 0));
  const aside = el("span.aside", `${tally}; below a call, its callee's calls with their counts over all callers`);
  return card("Inlining tree", calls.length > 0 && aside, calls.length ? [note(functionDetails(fn.id).basis), tree] : note("No call with a known target is left in it when the profile applies."));
}

function callersCard(fn) {
  const { callers } = functionDetails(fn.id);
  const list = callList("callers", callers, (site) => callRow(callAt(site), [functionLink(site.caller), callPlace(callAt(site))], 0));
  return card("Callers", callers.length > 0 && el("span.aside", counted(callers.length, "call site")),
              callers.length ? list : note("No call of it is known in these modules."));
}

function missedTable(sites, options) {
  const both = (site) => el("div.pair", el("div", calleeName(callAt(site))),
    el("div.site.aside", el("span.marked", "in", functionLink(site.caller)), callPlace(callAt(site))));
  return table("missed", [
    { ...countColumn("Count", (site) => site.count), cell: (site) => countChip(site.count) },
    { title: "Call", width: "40%", key: (site) => site.callee?.name.toLowerCase() ?? "", cell: both },
    { title: "Why, and what would change it", cell: (site) => callSteps(callAt(site)) },
  ], sites, options);
}

function missedView() {
  setTitle("Missed calls");
  if (!missedCalls.length) return card("Missed calls", null, note("No call that ran was left as it is."));
  const body = el("div");
  function show(query) {
    const matches = matcher(query);
    const fits = ({ caller, callee }) => matches(searchText(caller) + (callee ? searchText(callee) : ""));
    setTitle(query ? `Missed calls matching ${query}` : "Missed calls");
    body.replaceChildren(missedTable(query ? missedCalls.filter(fits) : missedCalls, { isSortable: true, sortedBy: "Count" }));
  }
  const filter = el("input", {
    type: "search", placeholder: "Filter by caller or callee", "aria-label": "Filter calls", value: chosen("q"),
    oninput() {
      choose({ q: filter.value });
      show(filter.value);
    },
  });
  show(filter.value);
  return card("Missed calls", filter,
    note(`${counted(missedCalls.length, "call")} ran but ${missedCalls.length === 1 ? "is" : "are"} not inlined`,
         report.thinlto && ", even with ThinLTO", ". The flags are estimates; ", el("code", "pgo-report why"), " tries them."),
    note(report.bases.length > 1 && "It differs by module. ", report.bases.join(" ")),
    body);
}
