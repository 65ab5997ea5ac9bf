// Chooses the view by the address, so that the browser's history and bookmarks work.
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

function showView() {
  const [name, ...parameters] = location.hash.slice(1).split("/");
  const view = views.get(name) ?? views.get("overview");
  const main = document.querySelector("main");
  main.replaceChildren();
  fill(main, {}, [view.build(...parameters.map(Number))]);
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === view.tab);
  scrollTo(0, 0);
  for (const task of waiting.splice(0)) task();
}

const search = document.getElementById("search");
search.addEventListener("input", () => {
  Object.assign(functionState, { query: search.value, heat: "" });
  if (location.hash === "#functions") showView();
  else location.hash = "#functions";
});
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && location.hash === "#functions") document.querySelector("main tbody a.name")?.click();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  search.select();
});

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => root.classList.toggle("dark", prefersDark.matches);
prefersDark.addEventListener("change", followSystem);
document.getElementById("theme").addEventListener("click", () => root.classList.toggle("dark"));

document.title = `${visible(baseName(report.profile.path))} – pgo-report`;
addEventListener("hashchange", showView);
followSystem();
showView();
