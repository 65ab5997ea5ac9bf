// Chooses the view by the address.
"use strict";

const views = new Map([
  ["overview", { build: overviewView, tab: "#overview" }],
  ["functions", { build: functionsView, tab: "#functions" }],
  ["function", { build: functionView, tab: "#functions" }],
  ["files", { build: filesView, tab: "#files" }],
  ["file", { build: fileView, tab: "#files" }],
  ["missed", { build: missedView, tab: "#missed" }],
]);

// For work that needs the sizes which the view's elements get on the page.
const waiting = [];
const afterShowing = (task) => waiting.push(task);

function setTitle(...parts) {
  document.title = visible([...parts, baseName(report.profile.path), "pgo-report"].filter(Boolean).join(" – "));
}

function showView() {
  readAddress();
  const [name, id] = address.path.split("/");
  const view = views.get(name) ?? views.get("overview");
  const main = document.querySelector("main");
  main.replaceChildren();
  fill(main, {}, [view.build(Number(id))]);
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === view.tab);
  const query = (name === "functions" && chosen("q")) || "";
  if (searchBox.value !== query) searchBox.value = query;
  scrollTo(0, 0);
  for (const task of waiting.splice(0)) task();
  restoreScrolling();
}

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => root.classList.toggle("dark", prefersDark.matches);
prefersDark.addEventListener("change", followSystem);
document.getElementById("theme").addEventListener("click", () => root.classList.toggle("dark"));

addEventListener("popstate", showView);
followSystem();
showView();
