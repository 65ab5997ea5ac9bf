// Tables that sort by any column and build only the rows that are shown.
"use strict";

const ROWS_AT_ONCE = 100;

// Appends `items` to `parent` a batch at a time, and returns the button that asks for the next batch. How many are
// shown is remembered under `name`.
function inBatches(name, parent, items, build, batch = ROWS_AT_ONCE) {
  let shown = 0;
  const more = el("button.more", {
    onclick() {
      show(4 * batch);
      remember(name, shown);
    },
  });
  function show(count) {
    fill(parent, {}, items.slice(shown, shown + count).map((item, at) => build(item, shown + at)));
    shown += count;
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
  }
  show(recalled(name) ?? batch);
  return more;
}

function sorted(items, key, descending) {
  const keyed = items.map((item) => [key(item), item]);
  keyed.sort(([a], [b]) => (descending ? -1 : 1) * ((a > b) - (a < b)));
  return keyed.map(([, item]) => item);
}

const byWeight = (items) => sorted(items, (item) => item.weight, true);

// A column is {title, cell(item), key(item), width, numeric, rank}. Those of rank 3, and then 2, give way in a narrow
// window. In a table that `isSortable`, the titles of columns with a key sort it, by way of the address; until then the
// items keep their order, and `sortedBy` is the title of the column that they descend by.
function table(name, columns, items, { isSortable, sortedBy, batch } = {}) {
  if (!items.length) return note("Nothing matches.");
  const wanted = isSortable && columns.find((column) => column.key && column.title === chosen("sort"));
  const sorting = wanted || columns.find((column) => column.title === sortedBy);
  const descending = !wanted || chosen("order") !== "up";
  const kind = (column) => `${column.numeric ? ".number" : ""}${column.rank ? `.rank-${column.rank}` : ""}`;

  function sortBy(column) {
    choose({ sort: column.title, order: (column === sorting ? descending : !column.numeric) ? "up" : "" });
    const next = table(name, columns, items, { isSortable, batch });
    whole.replaceWith(next);
    next.querySelector("th[aria-sort] button").focus();
  }

  const heading = (column) => el(`th${kind(column)}`, {
    style: column.width && `width: ${column.width}`,
    "aria-sort": column === sorting ? (descending ? "descending" : "ascending") : undefined,
  }, isSortable && column.key ? el("button", { onclick: () => sortBy(column) }, column.title) : column.title);

  const body = el("tbody");
  const row = (item) => el("tr", columns.map((column) => el(`td${kind(column)}`, column.cell(item))));
  const more = inBatches(name, body, wanted ? sorted(items, wanted.key, descending) : items, row, batch);
  const whole = el(`div.table.${name}`, el("table", el("thead", el("tr", columns.map(heading))), body), more);
  return whole;
}

function countColumn(title, key, rank, isKnown = () => true) {
  return { title, key, rank, numeric: true, width: "9em", cell: (item) => (isKnown(item) ? number(key(item)) : "") };
}

function shareColumn(items) {
  const largest = items.reduce((most, item) => Math.max(most, item.weight), 0);
  const key = (item) => item.weight;
  return { title: "Share", key, numeric: true, width: "var(--share-width)", cell: (item) => shareBar(item.weight, largest) };
}
