// The profile summary: for each cutoff, the smallest count that is needed to reach it.
"use strict";

function cutoffPlot() {
  const [width, height, left, right, top, bottom] = [560, 268, 46, 28, 14, 42];
  const cutoffs = report.cutoffs.filter(([cutoff]) => cutoff < 1e6);
  if (!cutoffs.length || !report.total.weight) return note(`The profile has no ${unit} to plot.`);
  const { hot_threshold: hot, cold_threshold: cold } = report.profile;
  const decades = Math.ceil(Math.log10(Math.max(cutoffs[0][1], hot, 10)));
  // Each further nine of the cutoff gets the same room.
  const x = (cutoff) => left + ((width - left - right) * (6 - Math.log10(1e6 - cutoff))) / 6;
  const y = (count) => height - bottom - ((height - top - bottom) * Math.log10(Math.max(count, 1))) / decades;
  const percent = (cutoff) => `${cutoff / 1e4}%`;
  const across = (selector, count) => svg(selector, { x1: left, x2: width - right, y1: y(count), y2: y(count) });

  const powers = Array.from({ length: decades + 1 }, (_, power) => power).filter((power) => decades < 9 || power % 3 === 0);
  const rows = powers.map((power) => [
    across("line.grid", 10 ** power),
    svg("text", { x: left - 8, y: y(10 ** power) + 4, "text-anchor": "end" }, compact(10 ** power)),
  ]);
  const columns = [0, 900000, 990000, 999000, 999900, 999990, 999999].map((cutoff) => (
    svg("text", { x: x(cutoff), y: height - bottom + 17, "text-anchor": "middle" }, percent(cutoff))
  ));
  const points = cutoffs.map(([cutoff, count]) => `${x(cutoff)},${y(count)}`).join(" ");
  const dots = cutoffs.map(([cutoff, count, counters]) => svg("circle", { cx: x(cutoff), cy: y(count), r: 3.5 },
    svg("title", `${percent(cutoff)} of the total is in the ${counted(counters, "count")} of ${number(count)} or more`)));

  return svg("svg.plot", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Counts by cutoff" },
    rows, columns,
    svg("text", { x: (left + width - right) / 2, y: height - 4, "text-anchor": "middle" }, `share of all ${unit}, hottest first`),
    svg("polygon", { points: `${x(cutoffs[0][0])},${y(1)} ${points} ${x(cutoffs.at(-1)[0])},${y(1)}` }),
    across("line.threshold.hot", hot), across("line.threshold.cold", cold),
    svg("polyline", { points }), dots,
    svg("text.hot", { x: width - right, y: y(hot) - 6, "text-anchor": "end" }, `hot from ${number(hot)}`),
    svg("text.cold", { x: left + 12, y: y(cold) - 6 }, `cold up to ${number(cold)}`));
}
