// Tables that sort by any column and build only the rows that are shown.
"use strict";

const ROWS_AT_ONCE = 100;

// Appends `items` to `parent` a batch at a time, and returns the button that asks for the next batch.
function inBatches(parent, items, build, batch = ROWS_AT_ONCE) {
  let shown = 0;
  const more = el("button.more", { onclick: () => show(4 * batch) });
  function show(count) {
    fill(parent, {}, items.slice(shown, shown + count).map(build));
    shown += count;
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
  }
  show(batch);
  return more;
}

function sorted(items, key, descending) {
  const keyed = items.map((item) => [key(item), item]);
  keyed.sort(([a], [b]) => (descending ? -1 : 1) * ((a > b) - (a < b)));
  return keyed.map(([, item]) => item);
}

// A column is {title, cell(item), key(item), width, numeric}. With an `order`, {title, descending}, the titles of
// columns that have a key sort the table; the caller keeps that object, so the order outlasts the table.
function table(columns, items, { order, batch } = {}) {
  if (!items.length) return note("Nothing matches.");
  const sorting = columns.find((column) => column.title === order?.title);
  const kind = (column) => (column.numeric ? ".number" : "");

  function sortBy(column) {
    order.descending = column === sorting ? !order.descending : Boolean(column.numeric);
    order.title = column.title;
    const next = table(columns, items, { order, batch });
    whole.replaceWith(next);
    next.querySelector("th[aria-sort] button").focus();
  }

  const heading = (column) => el(`th${kind(column)}`, {
    style: column.width && `width: ${column.width}`,
    "aria-sort": column === sorting ? (order.descending ? "descending" : "ascending") : undefined,
  }, order && column.key ? el("button", { onclick: () => sortBy(column) }, column.title) : column.title);

  const body = el("tbody");
  const row = (item) => el("tr", columns.map((column) => el(`td${kind(column)}`, column.cell(item))));
  const more = inBatches(body, sorting ? sorted(items, sorting.key, order.descending) : items, row, batch);
  const whole = el("div.table", el("table", el("thead", el("tr", columns.map(heading))), body), more);
  return whole;
}

function countColumn(title, key, isKnown = () => true) {
  return { title, key, numeric: true, width: "9em", cell: (item) => (isKnown(item) ? number(key(item)) : "") };
}

function shareColumn(items) {
  const largest = items.reduce((most, item) => Math.max(most, item.weight), 0);
  const key = (item) => item.weight;
  return { title: "Share", key, numeric: true, width: "10em", cell: (item) => shareBar(item.weight, largest) };
}
