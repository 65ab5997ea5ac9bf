// The rows that report/html/ writes, as objects. A function's or file's details are parsed when first asked for.
"use strict";

const report = JSON.parse(document.getElementById("overview-data").textContent);
const unit = report.profile.kind === "sample" ? "samples" : "counts";

// Splits a flat list into rows of `size`.
function rowsOf(list, size) {
  return Array.from({ length: list.length / size }, (_, row) => list.slice(row * size, (row + 1) * size));
}

// A function from a line number of the element's JSON to what `convert` makes of that line.
function lazyLines(id, convert) {
  const converted = [];
  let lines;
  return (number) => {
    lines ??= document.getElementById(id).textContent.split("\n");
    return (converted[number] ??= convert(JSON.parse(lines[number]), number));
  };
}

const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

const files = report.files.map(([path, state, weight, largest, linesRun, linesCounted], id) => (
  { id, path: path ?? "", name: baseName(path ?? ""), state, weight, largest, linesRun, linesCounted }
));

const functions = report.functions.map(
  ([name, module, file, line, lastLine, heat, fate, weight, entry, largest, blocks, inlinedInto, mayVanish], id) => ({
    id, name: name ?? "(unnamed)", module: report.modules[module], file: files[file], line, lastLine, heat,
    path: files[file]?.path ?? report.modules[module], fate: report.fates[fate], weight, entry, largest, blocks,
    inlinedInto, mayVanish,
  }),
);

const isProfiled = (fn) => fn.heat !== "unprofiled";
const ranInlined = (fn) => fn.inlinedInto >= 0;
const neverRan = (fn) => fn.heat === "cold" && !fn.largest && !ranInlined(fn);
const isLost = (fn) => !isProfiled(fn) && fn.weight > 0;

// Each function's symbol, and its full name where that is another.
let names;
const spellings = () => (names ??= JSON.parse(document.getElementById("name-data").textContent));
const symbolOf = (fn) => spellings()[2 * fn.id];
const fullName = (fn) => spellings()[2 * fn.id + 1] ?? symbolOf(fn);

const lostRecords = report.lost.map(([name, id, fate, weight]) => (
  { name: name ?? "", now: functions[id], fate: report.fates[fate], weight }
));

// What merge --rekey-to would do. `sure` is the percentage of a function's new counts that rests on old ones.
const carriedFunctions = rowsOf(report.carried, 4).map(([id, how, sure, weight]) => (
  (functions[id].carried = { fn: functions[id], how, sure, weight })
));

const missedCalls = rowsOf(report.missed, 4).map(([caller, position, callee, count]) => (
  { caller: functions[caller], position, callee: functions[callee], count }
));

const largestCount = [...functions, ...files].reduce((most, each) => Math.max(most, each.largest), 1);

function readCall([callee, outsideName, count, line, column, origin, originLine, copiedBy, ...steps], caller) {
  const step = ([kind, passed, isRecorded, reason, flags]) => (
    { verb: ["promoted", "imported", "inlined"][kind], passed, isRecorded,
      reason: report.strings[reason], flags: report.strings[flags] }
  );
  const call = {
    caller, callee: functions[callee], outsideName: report.strings[outsideName] ?? "a function that was not instrumented",
    count, line, column, origin: report.strings[origin], originLine, copiedBy, copies: [], steps: rowsOf(steps, 5).map(step),
  };
  call.inlined = call.steps.some((each) => each.verb === "inlined" && each.passed);
  return call;
}

const functionDetails = lazyLines("function-data", (details, id) => {
  const calls = details.calls.map((row) => readCall(row, functions[id]));
  for (const call of calls) {
    call.copiedBy = calls[call.copiedBy];
    call.copiedBy?.copies.push(call);
  }
  const blocks = rowsOf(details.blocks, 3).map(([name, line, count], index) => ({ index, name, line, count }));
  for (const [index, callee, file, line] of rowsOf(details.inlined_blocks, 4)) {
    blocks[index].inlined = { callee: report.strings[callee] ?? "", file: files[file], line };
  }
  return {
    origin: details.origin, basis: report.strings[details.basis], calls, blocks,
    edges: rowsOf(details.edges, 3).map(([from, to, count]) => ({ from, to, count })),
    counts: new Map(rowsOf(details.lines, 2)),
    callers: rowsOf(details.callers, 2).map(([caller, position]) => ({ caller: functions[caller], position })),
  };
});

const fileDetails = lazyLines("source-data", (details) => (
  { lines: details.text?.replace(/\r?\n$/, "").split(/\r\n|\r|\n/), counts: new Map(rowsOf(details.lines, 2)) }
));

const callAt = ({ caller, position }) => functionDetails(caller.id).calls[position];
