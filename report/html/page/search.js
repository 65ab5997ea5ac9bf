// The search box. Typing lists the matches as the Functions view; the arrows move among them, and Enter opens one.
"use strict";

const searchBox = document.getElementById("search");

function moveAmongMatches(step) {
  const rows = [...document.querySelectorAll("main tbody tr")];
  const at = rows.findIndex((row) => row.classList.contains("current"));
  const next = rows[Math.max(at + step, 0)];
  if (!next) return;
  rows[at]?.classList.remove("current");
  next.classList.add("current");
  next.scrollIntoView({ block: "nearest" });
}

searchBox.addEventListener("input", () => {
  const target = searchBox.value ? `#functions?${new URLSearchParams({ q: searchBox.value })}` : "#functions";
  if (address.path === "functions") {
    history.replaceState(null, "", target);
  } else {
    savePlace();
    history.pushState(null, "", target);
  }
  showView();
});

searchBox.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") searchBox.blur();
  if (address.path !== "functions" || event.isComposing) return;
  if (step) {
    event.preventDefault();
    moveAmongMatches(step);
  }
  if (event.key !== "Enter") return;
  searchBox.blur();
  document.querySelector("main tr.current a.name")?.click();
});

// Keys that work wherever no text is being typed. A button takes part by its aria-keyshortcuts.
addEventListener("keydown", (event) => {
  if (event.target.matches("input") || event.metaKey || event.ctrlKey !== event.altKey) return;
  const shortcut = [...document.querySelectorAll("[aria-keyshortcuts]")].find((each) => each.ariaKeyShortcuts === event.key);
  if (!shortcut) return;
  event.preventDefault();
  if (shortcut !== searchBox) return shortcut.click();
  searchBox.focus();
  searchBox.select();
});
