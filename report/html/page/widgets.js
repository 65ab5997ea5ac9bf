// Small pieces of the page. Text from the report enters it only through `fill`, as text nodes, or as a title.
"use strict";

// Control characters, and the marks that reorder a line, are spelled out.
function visible(text) {
  const hidden = /[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
  return text.replace(hidden, (c) => "\\" + c.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0"));
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child || child === 0) node.append(visible(String(child)));
  }
  return node;
}

// el("td.number", {title: "..."}, child, [more children]); the attributes are optional.
function builder(create) {
  return (selector, ...rest) => {
    const [tag, ...classes] = selector.split(".");
    const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
    return fill(create(tag), { class: classes.join(" ").trim() || undefined, ...attributes }, rest);
  };
}

const el = builder((tag) => document.createElement(tag));
const svg = builder((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

const grouping = new Intl.NumberFormat("en-US");
const compacting = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
// JavaScript rounds numbers above 2^53.
const number = (count) => (count > Number.MAX_SAFE_INTEGER ? "≈" : "") + grouping.format(count);
const compact = (count) => compacting.format(count);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Only none is 0%, and only all is 100%.
function share(part, whole = report.total.weight) {
  if (!part || part >= whole) return part ? "100%" : "0%";
  const percent = (100 * part) / whole;
  return percent < 0.05 ? "<0.1%" : percent >= 99.95 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

// From 0 to 1 on a logarithmic scale, bent so that only the top few orders of magnitude glow.
const warmth = (count) => (Math.log1p(count) / Math.log1p(Math.max(largestCount, count))) ** 2;

// The attributes that colour an element by a count.
function heatOf(count) {
  if (count === undefined || count === null) return {};
  return count ? { "data-heat": "ran", style: `--warmth: ${warmth(count).toFixed(3)}` } : { "data-heat": "never" };
}

function heatLegend() {
  return el("span.legend", el("i", heatOf(0)), unit === "samples" ? "no samples" : "never ran",
            el("span", "1"), el("i.ramp"), compact(largestCount));
}

function shareBar(part, largest) {
  const bar = el("span.bar", el("i", { style: `width: ${(100 * part) / (largest || 1)}%` }));
  return el("span.share", el("span", share(part)), bar);
}

// Where room is short, the scopes give way first.
function functionLink(fn) {
  const { id, name } = fn;
  const start = ownNameStart(name);
  const link = el("a.name.function", { href: `#function/${id}`, onpointerenter: () => (link.title = fullName(fn)) },
    start > 0 && [el("span.scope", name.slice(0, start - 2)), el("span.separator", "::")], el("span.own", name.slice(start)));
  const instance = distinction(fn);
  return instance ? el("span.function", link, el("span.name.instance", { title: instance }, ` ‹${instance}›`)) : link;
}

function placeLink(fn, line = fn.line, column = 0) {
  const text = [baseName(fn.path), line, line && column].filter(Boolean).join(":");
  return el(fn.file ? "a.place" : "span.place", { href: fn.file && `#file/${fn.file.id}?line=${line}`, title: fn.path }, text);
}

function heatBadge(fn) {
  if (isLost(fn)) return el("span.badge.bad", { title: fn.fate.words }, "lost");
  if (!isProfiled(fn)) return el("span.badge", "no profile");
  if (ranInlined(fn)) return el("span.badge", "ran inlined");
  if (!neverRan(fn)) return el(`span.badge.${fn.heat}`, fn.heat);
  return el("span.badge.cold", unit === "samples" ? "no samples" : fn.mayVanish ? "not entered" : "never ran");
}

const card = (title, aside, ...body) => el("section.card", el("div.card-head", el("h2", title), aside), body);
const note = (...text) => el("p.note", text);

function tile(label, value, detail, tone = "") {
  return el("div.tile", el("div.label", label), el(`div.value.${tone}`, value), el("div.detail", detail));
}

// Buttons of which one is pressed. `options` are [label, value].
function choice(options, pressed, onChoose) {
  const buttons = options.map(([label, value]) => el("button", {
    "aria-pressed": value === pressed,
    onclick(event) {
      for (const button of buttons) button.setAttribute("aria-pressed", button === event.currentTarget);
      onChoose(value);
    },
  }, label));
  return el("span.choice", buttons);
}
