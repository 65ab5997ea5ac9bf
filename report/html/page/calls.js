// What promotion, import and inlining make of calls: a function's inlining tree, its callers, and all missed calls.
"use strict";

const calleeName = (call) => (call.callee ? functionLink(call.callee) : el("span.name.outside", call.outsideName));

function stepLine({ verb, passed, reason, flags }) {
  return el("div.step", el(passed ? "span.outcome.good" : "span.outcome.warn", passed ? verb : `not ${verb}`),
    el("span", reason, " ", flags && el("code.flags", { title: "An estimate; pgo-report why tries it" }, flags)));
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

const ownCalls = (fn) => functionDetails(fn.id).calls.filter((call) => call.copiedBy < 0);

function callRow(call, name, depth, opener) {
  return el("div.call", { style: `--depth: ${depth}` }, countChip(call.count),
    el("div.who", opener ?? el("span.opener"), name, call.line > 0 && placeLink(call.caller, call.line)), callSteps(call));
}

function treeNode(call, depth, opensAtOnce) {
  const children = childrenOf(call);
  if (!children.length) return callRow(call, calleeName(call), depth);
  const below = el("div", { hidden: "" });
  function toggle() {
    if (!below.firstChild) below.append(callList(children, (child) => treeNode(child, depth + 1, false)));
    below.hidden = !below.hidden;
    opener.setAttribute("aria-expanded", !below.hidden);
  }
  const opener = el("button.opener", { onclick: toggle, "aria-expanded": false, "aria-label": "Calls inside" });
  if (opensAtOnce) toggle();
  return el("div", callRow(call, calleeName(call), depth, opener), below);
}

function callList(items, build) {
  const list = el("div");
  return el("div", list, inBatches(list, items, build, 15));
}

function inliningCard(fn) {
  const calls = ownCalls(fn);
  const tally = `${number(calls.filter((call) => call.inlined).length)} of ${counted(calls.length, "call")} inlined`;
  const tree = callList(calls, (call) => treeNode(call, 0, call === calls[0]));
  const aside = el("span.aside", `${tally}; below a call, its callee's calls with their counts over all callers`);
  return card("Inlining tree", calls.length > 0 && aside, calls.length ? tree : note("It makes no calls."));
}

function callersCard(fn) {
  const { callers } = functionDetails(fn.id);
  const list = callList(callers, (site) => callRow(callAt(site), functionLink(site.caller), 0));
  return card("Callers", callers.length > 0 && el("span.aside", counted(callers.length, "call site")),
              callers.length ? list : note("No call of it is known in these modules."));
}

function missedTable(sites, order) {
  const both = (site) => el("div.pair", el("div", calleeName(callAt(site))),
    el("div.aside", "in ", functionLink(site.caller), " ", callAt(site).line > 0 && placeLink(site.caller, callAt(site).line)));
  return table([
    { ...countColumn("Count", (site) => site.count), cell: (site) => countChip(site.count) },
    { title: "Call", width: "36%", key: (site) => site.callee?.name.toLowerCase() ?? "", cell: both },
    { title: "Why, and what would change it", cell: (site) => callSteps(callAt(site)) },
  ], sites, { order });
}

const missedState = { query: "", order: { title: "Count", descending: true } };

function missedView() {
  if (!missedCalls.length) return card("Missed calls", null, note("No call that ran was left as it is."));
  const body = el("div");
  function show() {
    const matches = matcher(missedState.query);
    const fits = ({ caller, callee }) => matches(searchText(caller) + (callee ? searchText(callee) : ""));
    body.replaceChildren(missedTable(missedState.query ? missedCalls.filter(fits) : missedCalls, missedState.order));
  }
  const filter = el("input", {
    type: "search", placeholder: "Filter by caller or callee", "aria-label": "Filter calls", value: missedState.query,
    oninput() {
      missedState.query = filter.value;
      show();
    },
  });
  show();
  return card("Missed calls", filter,
    note(`${counted(missedCalls.length, "call")} ran but ${missedCalls.length === 1 ? "is" : "are"} not inlined`,
         report.thinlto && ", even with ThinLTO", ". The flags are estimates; ", el("code", "pgo-report why"), " tries them."),
    body);
}
