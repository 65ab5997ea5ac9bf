// What the reader chooses is kept in the address, as in "#file/3?line=40", so that reloading, Back and links all bring
// it back. Scroll positions and what was unfolded are too fine for a link, and are kept in the history entry.
"use strict";

const SCROLLING_BOXES = ".listing, .graph";
const QUIET_MILLISECONDS = 100;

let address, place, pendingSave;

function readAddress() {
  clearTimeout(pendingSave);
  const [path, query] = location.hash.slice(1).split("?");
  address = { path, choices: new URLSearchParams(query) };
  place = history.state ?? {};
}

const chosen = (name) => address.choices.get(name) ?? undefined;
const chosenNumber = (name) => (address.choices.has(name) ? Number(chosen(name)) : undefined);

// Changes the current history entry. An empty or undefined value removes the choice.
function choose(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if ((value ?? "") === "") address.choices.delete(name);
    else address.choices.set(name, value);
  }
  history.replaceState(place, "", `#${address.path}${address.choices.size ? "?" : ""}${address.choices}`);
}

function savePlace() {
  clearTimeout(pendingSave);
  place.window = scrollY;
  place.boxes = [...document.querySelectorAll(SCROLLING_BOXES)].map((box) => [box.scrollLeft, box.scrollTop]);
  history.replaceState(place, "");
}

// Browsers limit how often the history may be written.
function savePlaceSoon() {
  clearTimeout(pendingSave);
  pendingSave = setTimeout(savePlace, QUIET_MILLISECONDS);
}

function restoreScrolling() {
  if (!place.boxes) return;
  document.querySelectorAll(SCROLLING_BOXES).forEach((box, at) => place.boxes[at] && box.scrollTo(...place.boxes[at]));
  scrollTo(0, place.window);
}

const recalled = (key) => place.unfolded?.[key];

function remember(key, value) {
  (place.unfolded ??= {})[key] = value;
  savePlaceSoon();
}

history.scrollRestoration = "manual";
addEventListener("scroll", savePlaceSoon, true);
addEventListener("click", (event) => event.target.closest("a[href]") && savePlace(), true);
