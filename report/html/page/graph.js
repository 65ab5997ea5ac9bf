// A function's control flow with the counts of its blocks and edges. dagre does the layout.
"use strict";

// Layout time grows faster than the graph, so a large function shows its hottest part first.
const SHOWN_WHOLE = 16;
const FEW_BLOCKS = 30;
const MOST_BLOCKS = 150;
const MOST_EDGES = 600;
const SNIPPET_LENGTH = 26;
const CHARACTER_WIDTH = 6.7;
const ROW_HEIGHT = 14;

const shortened = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);

// An inlined block shows the line that it was written on, in the function that it came from.
function blockLabel(fn, block, hasCounts) {
  const { file, line } = block.inlined ?? { file: fn.file, line: block.line };
  const text = visible(sourceLine(file, line).trim().replace(/\s+/g, " ") || block.name);
  const callee = block.inlined && visible(ownName(block.inlined.callee));
  const place = block.index === 0 ? "entry" : block.line ? `line ${block.line}` : `block ${block.index}`;
  return {
    place: block.inlined ? `at ${place}` : place,
    count: hasCounts ? number(block.count) : "",
    details: [block.inlined && shortened(`inlined ${callee}`, SNIPPET_LENGTH), shortened(text, SNIPPET_LENGTH)].filter(Boolean),
    spoken: [place, block.inlined && `inlined from ${block.inlined.callee}`, hasCounts && `count ${number(block.count)}`, text]
      .filter(Boolean).join(", "),
  };
}

// The cases of a switch that share a target become one edge.
function edgesAmong(edges, blocks) {
  const shown = new Set(blocks.map((block) => block.index));
  const merged = new Map();
  for (const { from, to, count } of edges) {
    const key = `${from} ${to}`;
    if (shown.has(from) && shown.has(to)) merged.set(key, { from, to, count: count + (merged.get(key)?.count ?? 0) });
  }
  return sorted([...merged.values()], (edge) => edge.count, true).slice(0, MOST_EDGES).sort((a, b) => a.from - b.from);
}

function layOut(fn, blocks, edges, hasCounts) {
  const graph = new dagre.graphlib.Graph().setGraph({ nodesep: 18, ranksep: 30, edgesep: 14, marginx: 16, marginy: 16 });
  for (const block of blocks) {
    const label = blockLabel(fn, block, hasCounts);
    const characters = Math.max(label.place.length + label.count.length + 2, ...label.details.map((text) => text.length));
    graph.setNode(block.index, { block, label, width: characters * CHARACTER_WIDTH + 18, height: 26 + ROW_HEIGHT * label.details.length });
  }
  for (const { from, to, count } of edges) {
    const text = hasCounts ? compact(count) : "";
    const weight = 1 + Math.round(8 * warmth(count));
    graph.setEdge(from, to, { count, text, weight, width: text.length * CHARACTER_WIDTH, height: 12, labelpos: "r", labeloffset: 5 });
  }
  dagre.layout(graph);
  return graph;
}

// A curve from the first point to the last that rounds the corners in between.
function curveThrough(points) {
  const at = (point) => `${point.x.toFixed(1)},${point.y.toFixed(1)}`;
  const middle = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const bends = points.slice(1, -1).map((point, i) => `Q${at(point)} ${at(middle(point, points[i + 2]))}`);
  return `M${at(points[0])} L${at(middle(points[0], points[1]))} ${bends.join(" ")} L${at(points.at(-1))}`;
}

function drawEdge(edge, hasCounts) {
  return svg("g.edge", hasCounts ? heatOf(edge.count) : {},
    svg("path", { d: curveThrough(edge.points), "marker-end": "url(#arrow)" }),
    hasCounts && [svg("text", { x: edge.x, y: edge.y + 4 }, edge.text), svg("title", number(edge.count))]);
}

function drawBlock(node, hasCounts) {
  const { block, label, x, y, width, height } = node;
  const attributes = {
    transform: `translate(${x - width / 2},${y - height / 2})`, tabindex: -1, role: "button", "aria-label": label.spoken,
  };
  return (node.drawn = svg(block.inlined ? "g.block.inlined" : "g.block", { ...attributes, ...heatOf(hasCounts ? block.count : null) },
    svg("title", label.spoken),
    svg("rect", { width, height, rx: 6 }),
    svg("text.where", { x: 9, y: 17 }, label.place),
    svg("text.count", { x: width - 9, y: 17 }, label.count),
    label.details.map((text, row) => svg("text", { x: 9, y: 18 + ROW_HEIGHT * (row + 1) }, text))));
}

// Down and up follow the hottest edge that leads that way. Right and left go through all blocks in reading order.
function blockBeside(graph, from, key) {
  const nodeAt = (index) => graph.node(index);
  const inOrder = graph.nodes().map(nodeAt).sort((a, b) => a.y - b.y || a.x - b.x);
  const hottestEnd = (edges, end, direction) => sorted(edges, (edge) => graph.edge(edge).count, true)
    .map((edge) => nodeAt(edge[end])).find((node) => Math.sign(node.y - from.y) === direction);
  return {
    ArrowDown: hottestEnd(graph.outEdges(from.block.index), "w", 1) ?? from,
    ArrowUp: hottestEnd(graph.inEdges(from.block.index), "v", -1) ?? from,
    ArrowRight: inOrder[inOrder.indexOf(from) + 1] ?? from,
    ArrowLeft: inOrder[inOrder.indexOf(from) - 1] ?? from,
    Home: inOrder[0],
    End: inOrder.at(-1),
  }[key];
}

// Tab stops at one block only: `first`, and then the one that last had the focus.
function makeOperable(graph, first, onChoose) {
  let tabStop = first.drawn;
  tabStop.tabIndex = 0;
  for (const node of graph.nodes().map((index) => graph.node(index))) {
    fill(node.drawn, {
      onclick: () => onChoose(node),
      onkeydown(event) {
        const chooses = event.key === "Enter" || event.key === " ";
        const next = chooses ? node : blockBeside(graph, node, event.key);
        if (!next || event.altKey || event.metaKey) return;
        event.preventDefault();
        tabStop.tabIndex = -1;
        tabStop = next.drawn;
        tabStop.tabIndex = 0;
        tabStop.focus();
        if (chooses) onChoose(node);
      },
    }, []);
  }
}

function drawGraph(graph, hasCounts) {
  const { width, height } = graph.graph();
  const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8 };
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("marker", { ...arrow, markerUnits: "userSpaceOnUse", orient: "auto" }, svg("path", { d: "M0,0 L8,4 L0,8 z" })),
    graph.edges().map((edge) => drawEdge(graph.edge(edge), hasCounts)),
    graph.nodes().map((node) => drawBlock(graph.node(node), hasCounts)));
}

// For each block, the one before it on a path from the entry that takes the hottest edges first.
function predecessorsOnHotPaths(blocks, edges) {
  const leaving = blocks.map(() => []);
  for (const edge of sorted(edges, (each) => each.count, false)) leaving[edge.from].push(edge);
  const before = new Map();
  for (const pending = [{ to: 0 }]; pending.length;) {
    const { from, to } = pending.pop();
    if (before.has(to)) continue;
    before.set(to, from);
    for (const edge of leaving[to]) if (edge.count) pending.push(edge);
  }
  return before;
}

// About `size` blocks: the hottest, with the paths to them, so that the picture hangs together.
function hottestPart(blocks, edges, size) {
  const before = predecessorsOnHotPaths(blocks, edges);
  const chosen = new Set();
  for (const block of sorted(blocks, (each) => each.count, true)) {
    if (chosen.size >= size) break;
    for (let at = block.index; at !== undefined && !chosen.has(at) && chosen.size < 2 * size; at = before.get(at)) chosen.add(at);
  }
  return blocks.filter((block) => chosen.has(block.index));
}

// [label, blocks], from the smallest part of the function to the largest that can be laid out.
function partsOf(blocks, edges) {
  const ran = blocks.filter((block) => block.count);
  const hottest = (size) => {
    const part = ran.length ? hottestPart(blocks, edges, size) : blocks.slice(0, size);
    return [`${ran.length ? "Hottest" : "First"} ${part.length}`, part];
  };
  const running = ran.length || blocks.length;
  return [
    running > 2 * FEW_BLOCKS && hottest(FEW_BLOCKS),
    running > 2 * MOST_BLOCKS && hottest(MOST_BLOCKS),
    ran.length > 0 && ran.length < blocks.length && ran.length <= 2 * MOST_BLOCKS && [`${ran.length} that ran`, ran],
    blocks.length <= 2 * MOST_BLOCKS && [`All ${blocks.length}`, blocks],
  ].filter(Boolean);
}

function makeDraggable(canvas) {
  canvas.addEventListener("pointermove", (event) => {
    if (event.buttons === 1 && event.pointerType === "mouse") canvas.scrollBy(-event.movementX, -event.movementY);
  });
}

const hottestBlock = (blocks) => blocks.reduce((best, block) => (block.count > best.count ? block : best));

// It opens at a block of `firstLine`, if there is one.
function flowCard(fn, firstLine, onChooseLine) {
  if (!globalThis.dagre) {
    return card("Control flow", null, note("This pgo-report was built without its graph layout library. Run ",
      el("code", "scripts/install-packages build"), ", build it again, and make the report anew."));
  }
  const { blocks, edges, origin } = functionDetails(fn.id);
  const hasCounts = origin !== "uncounted";
  const canvas = el(chosen("fit") ? "div.graph.fit" : "div.graph", { role: "group", "aria-label": "Blocks; the arrow keys move" });
  const omitted = note();

  function chooseBlock({ block, drawn }) {
    canvas.querySelector(".block.picked")?.classList.remove("picked");
    drawn.classList.add("picked");
    choose({ block: block.index });
    onChooseLine(block.line);
  }

  function show(part) {
    const graph = layOut(fn, part, edgesAmong(edges, part), hasCounts);
    canvas.replaceChildren(drawGraph(graph, hasCounts));
    canvas.style.setProperty("--least-width", `${0.8 * graph.graph().width}px`);
    const onLine = part.filter((block) => block.line === firstLine);
    const picked = graph.node(chosenNumber("block"));
    const first = picked ?? graph.node(hottestBlock(onLine.length ? onLine : part).index);
    picked?.drawn.classList.add("picked");
    makeOperable(graph, first, chooseBlock);
    const scale = canvas.firstChild.getBoundingClientRect().width / graph.graph().width;
    canvas.scrollTo(first.x * scale - canvas.clientWidth / 2, first.y * scale - canvas.clientHeight / 2);
    omitted.textContent = [
      part.length < blocks.length ? `Not shown: ${counted(blocks.length - part.length, "block")}.` : "",
      graph.edgeCount() === MOST_EDGES ? `At most ${MOST_EDGES} edges are shown.` : "",
      origin === "estimated" ? "These counts are what the compiler works out from the branch weights." : "",
    ].join(" ").trim();
  }

  const parts = partsOf(blocks, edges);
  const [, first] = parts[chosenNumber("part")] ?? parts.at(blocks.length <= SHOWN_WHOLE ? -1 : 0);
  if (first.length) afterShowing(() => show(first));
  makeDraggable(canvas);
  const partChoice = choice(parts, first, (part) => {
    choose({ part: parts.findIndex(([, each]) => each === part) });
    show(part);
  });
  const fit = el("button", {
    "aria-pressed": Boolean(chosen("fit")),
    onclick() {
      const fits = canvas.classList.toggle("fit");
      fit.setAttribute("aria-pressed", fits);
      choose({ fit: fits ? 1 : "" });
    },
  }, "Fit");
  return card("Control flow", el("span.controls", parts.length > 1 && partChoice, el("span.choice", fit)), omitted, canvas);
}
