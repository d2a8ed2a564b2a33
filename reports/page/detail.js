// What opens under a selected function.
import { element, shape } from "./dom.js";
import { counted, emphasisOf, toDigits, typeset } from "./figures.js";

/** @import { Call, Detail, Fn, SourceLines, Profile, Rounds } from "./profile.js" */
/** @import { ViewState } from "./state.js" */

/** @type {Record<string, string>} */
export const MEASURES = { self: "Self", charged: "With libraries", total: "Total" };

/**
 * @param {ViewState} state
 * @param {Fn} fn
 * @param {string | null} measure that of the figure beside the link
 */
export function functionLink(state, fn, measure) {
  const name = element("code", {}, fn.name);
  if (!Object.values(fn.costs).some(Boolean)) return name;
  const changes = { fn: fn.key, find: "", measure: measure === "self" ? "" : (measure ?? "") };
  return state.bindLink(element("a", {}, name), "functions", changes);
}

/**
 * @param {string} title
 * @param {Node[]} content
 */
function part(title, ...content) {
  return element("div", {}, element("p", { class: "label" }, title), ...content);
}

/**
 * @param {Node | string} name
 * @param {string[]} figures
 */
function figureRow(name, figures, emphasis = "plain") {
  const cells = figures.map((figure) => element("td", { class: "figure" }, typeset(figure)));
  return element("tr", { class: emphasis }, element("th", { scope: "row" }, name), ...cells);
}

/** @param {Fn} fn */
function costsTable(fn) {
  const rows = Object.entries(fn.costs).map(
    ([measure, cost]) =>
      cost &&
      figureRow(
        MEASURES[measure],
        [cost.levels, cost.change],
        emphasisOf(cost.significant, cost.delta),
      ),
  );
  return element("table", {}, ...rows);
}

/**
 * @param {Call[]} calls
 * @param {Profile} profile
 * @param {ViewState} state
 */
function callsTable(calls, profile, state) {
  if (calls.length === 0) return element("p", { class: "caption" }, "None was sampled.");
  /** @param {number} id */
  const name = (id) =>
    id < 0 ? counted(-id, "other") : functionLink(state, profile.functions[id], "total");
  const rows = calls.map(([id, base, next]) =>
    figureRow(name(id), [
      profile.singleRun ? toDigits(next, 2) : `${toDigits(base, 2)} -> ${toDigits(next, 2)}`,
    ]),
  );
  return element("table", {}, ...rows);
}

/**
 * The measure of the table, unless the function is a finding only by another.
 * @param {Fn} fn
 * @param {string} measure
 */
function measureToChart(fn, measure) {
  const known = [measure, ...Object.keys(MEASURES)].filter((other) => fn.costs[other]);
  return known.find((other) => fn.costs[other]?.significant) ?? known[0];
}

/**
 * @param {Detail} detail
 * @param {string} measure
 */
function roundsOf({ self, charged, total }, measure) {
  if (measure === "total") return total;
  return measure === "charged" ? (charged ?? self) : self;
}

/**
 * A small chart of paired series, with the classes that writers/html/chart.c gives them.
 * @param {Rounds} rounds
 */
function roundsChart(rounds) {
  const top = Math.max(...rounds.flat().map(Number)) || 1;
  /** @param {number} cost */
  const y = (cost) => `${100 - (100 * cost) / top}%`;
  const label = { x: -7, dy: 4, "text-anchor": "end" };
  const chart = shape(
    "svg",
    { role: "img", "aria-label": "Its cost in each round, on base and on new" },
    shape("line", { class: "grid", x2: "100%" }),
    shape("line", { class: "rule", x2: "100%", y1: "100%", y2: "100%" }),
    shape("text", label, toDigits(top)),
    shape("text", { ...label, y: "100%" }, "0"),
  );
  /** @param {number} side */
  const look = (side) => ({ class: `series paired colour${side}` });
  rounds.forEach((costs, i) => {
    const x = `${(100 * (i + 0.5)) / rounds.length}%`;
    const [base, next] = costs;
    if (base !== null && next !== null)
      chart.append(shape("line", { class: "link", x1: x, x2: x, y1: y(base), y2: y(next) }));
    costs.forEach((cost, side) => {
      if (cost !== null)
        chart.append(shape("g", look(side), shape("circle", { cx: x, cy: y(cost), r: 3 })));
    });
  });
  const keys = ["base", "new"].map((name, side) => {
    const dot = shape("svg", look(side), shape("circle", { cx: 6, cy: 6, r: 3.5 }));
    return element("span", {}, dot, name);
  });
  return [
    element("p", { class: "legend" }, ...keys),
    element("div", { class: "frame small" }, chart),
  ];
}

/**
 * @param {string} side
 * @param {SourceLines} listing
 * @param {number} costliest
 */
function listingPane(side, listing, costliest) {
  const lines = listing.map(([number, cost, text], i) => {
    const follows = i === 0 || listing[i - 1][0] === number - 1;
    const figure = element("b", {}, cost > 0 ? toDigits(cost, 2) : "");
    figure.style.setProperty("--share", `${(100 * cost) / costliest}%`);
    const parts = [figure, element("i", {}, String(number)), text];
    return element("span", { class: follows ? "line" : "line gap" }, ...parts);
  });
  const title = element("p", { class: "side" }, side);
  return element("div", {}, title, element("pre", { tabindex: "0" }, ...lines));
}

/** @param {string} hunk */
function hunkPane(hunk) {
  /** @type {Record<string, string>} */
  const classes = { "+": "added", "-": "removed" };
  const lines = hunk
    .split("\n")
    .map((line) => element("span", { class: classes[line[0]] ?? "kept" }, line));
  return element("pre", { tabindex: "0" }, ...lines);
}

/**
 * @param {Detail} detail
 * @param {string} unit
 */
function sourceParts({ baseSource, newSource, hunks = [], sourcePruned }, unit) {
  if (sourcePruned)
    return [element("p", { class: "caption" }, "Its source was left out to keep the page small.")];
  const costs = [...(baseSource ?? []), ...(newSource ?? [])].map(([, cost]) => cost);
  const costliest = Math.max(...costs) || 1;
  const panes = element(
    "div",
    { class: "panes" },
    baseSource ? listingPane("base", baseSource, costliest) : null,
    newSource ? listingPane("new", newSource, costliest) : null,
  );
  return [
    costs.length > 0 && part(`Source lines, ${unit}`, panes),
    hunks.length > 0 && part("Patch", ...hunks.map(hunkPane)),
  ];
}

/**
 * @param {Fn} fn
 * @param {string} measure
 * @param {Profile} profile
 * @param {ViewState} state
 */
export function detailPanel(fn, measure, profile, state) {
  const { detail } = fn;
  const { unit } = profile;
  const place = [fn.file, fn.object, fn.subsystem, fn.role].filter(Boolean).join(" · ");
  const flameLink = element("a", {}, "Find in the flame graph");
  state.bindLink(flameLink, "flame", { mark: fn.name, zoom: "", time: "" });
  const costUnit = profile.singleRun ? profile.shareUnit : unit;
  const title = costUnit ? `Cost, ${costUnit}` : "Share";
  const grid = element("div", { class: "parts" }, part(title, costsTable(fn)));
  const panel = element(
    "div",
    { class: "panel" },
    element("p", { class: "place" }, element("span", {}, place), profile.onCpu && flameLink),
    detail &&
      detail.remarks.length > 0 &&
      element("p", {}, detail.remarks.join(" ").replaceAll(" <- ", " ← ")),
    grid,
  );
  if (!detail) {
    const reason = "Its calls and rounds were left out to keep the page small.";
    panel.append(element("p", { class: "caption" }, reason));
    return panel;
  }

  const shown = measureToChart(fn, measure);
  const rounds = roundsOf(detail, shown);
  if (!profile.singleRun && rounds?.length)
    grid.append(part(`${MEASURES[shown]}, in each round`, ...roundsChart(rounds)));
  grid.append(
    part(`Called from, ${unit}`, callsTable(detail.callers, profile, state)),
    part(`Calls, ${unit}`, callsTable(detail.callees, profile, state)),
  );
  const sides = profile.singleRun ? "" : ", base → new";
  const caveat = `Calls and lines are sums of samples${sides}. They have no interval.`;
  for (const child of sourceParts(detail, unit)) if (child) panel.append(child);
  panel.append(element("p", { class: "caption" }, caveat));
  return panel;
}
