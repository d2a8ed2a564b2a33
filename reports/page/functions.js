// The table of functions: sorting, searching, grouping and selecting.
import { MEASURES, detailPanel } from "./detail.js";
import { button, choice, element, holdInPlace, redraw, searchBox } from "./dom.js";
import { counted, emphasisOf, typeset } from "./figures.js";
import { IntervalPlot } from "./plot.js";
import { unpackCost } from "./profile.js";

/** @import { Cost, Fn, Profile } from "./profile.js" */
/** @import { ViewState } from "./state.js" */
/** @typedef {{fn: Fn, cost: Cost}} Row */

const FIRST_ROWS = 15;
const FIRST_ROWS_OF_GROUP = 4;

const GROUPINGS = { "": "Flat", subsystem: "By subsystem", role: "By process" };

/** @type {Record<string, (a: Row, b: Row) => number>} */
const ORDERS = {
  "": (a, b) =>
    a.cost.position - b.cost.position ||
    Number(b.cost.significant) - Number(a.cost.significant) ||
    Math.abs(b.cost.delta) - Math.abs(a.cost.delta) ||
    b.cost.next - a.cost.next,
  name: (a, b) => a.fn.name.localeCompare(b.fn.name, "en"),
  cost: (a, b) => b.cost.next - a.cost.next,
  change: (a, b) => b.cost.delta - a.cost.delta,
};

/** @type {Record<string, string>} */
const MEANINGS = {
  self: "Self is the time in a function's own code, with what was inlined into it.",
  charged: "Here, time in libraries and the kernel is charged to the nearest PostgreSQL caller.",
  total: "Total includes all that a function calls, so these rows overlap.",
};

/**
 * What stands after a function's name. Its file and object do if only they match the search.
 * @param {Fn} fn
 * @param {string} wanted
 */
function marksOf(fn, wanted) {
  const usual = fn.marks || (fn.object === "postgres" ? "" : fn.object);
  /** @param {string} text */
  const matches = (text) => text.toLowerCase().includes(wanted.toLowerCase());
  if (matches(fn.name) || matches(usual)) return usual;
  return [usual, [fn.file, fn.object].find(matches)].filter(Boolean).join(", ");
}

/**
 * @param {string} text
 * @param {string} wanted
 */
function withMatchMarked(text, wanted) {
  const from = wanted ? text.toLowerCase().indexOf(wanted.toLowerCase()) : -1;
  if (from < 0) return [text];
  const to = from + wanted.length;
  return [text.slice(0, from), element("mark", {}, text.slice(from, to)), text.slice(to)];
}

export class FunctionTable {
  /**
   * @param {HTMLElement} container
   * @param {Profile} profile
   * @param {ViewState} state
   */
  constructor(container, profile, state) {
    this.profile = profile;
    this.state = state;
    this.search = searchBox("Search functions and files", (find) =>
      state.set("functions", { find, more: "" }, "find"),
    );
    this.choices = element("span", { class: "choices" });
    this.body = element("div");
    this.plot = new IntervalPlot([]);
    redraw(container, element("div", { class: "controls" }, this.search, this.choices), this.body);
    state.watch(["find", "measure", "group", "sort", "reverse", "fn", "more"], () => this.draw());
  }

  get measure() {
    return this.state.oneOf("measure", MEASURES);
  }

  get levelsUnit() {
    return this.profile.singleRun ? this.profile.shareUnit : this.profile.unit;
  }

  get showsPartOfTps() {
    return this.profile.hasBudget && this.measure !== "total";
  }

  /** @param {Record<string, string>} changes */
  change(changes) {
    this.state.set("functions", changes);
  }

  /** The rows that match the search, in order. */
  matchingRows() {
    const wanted = this.state.get("find").toLowerCase();
    /** @type {Row[]} */
    const rows = [];
    for (const fn of this.profile.functions) {
      const cost = fn.costs[this.measure];
      const texts = [fn.name, fn.file, fn.object, fn.marks];
      if (cost && texts.some((text) => text.toLowerCase().includes(wanted)))
        rows.push({ fn, cost });
    }
    rows.sort(ORDERS[this.state.oneOf("sort", ORDERS)]);
    return this.state.get("reverse") ? rows.reverse() : rows;
  }

  /**
   * The first rows, and the selected one wherever it stands.
   * @param {Row[]} rows
   * @param {number} count
   */
  visible(rows, count) {
    const most = count * 4 ** (Number(this.state.get("more")) || 0);
    return rows.filter((row, i) => i < most || row.fn.key === this.state.get("fn"));
  }

  /**
   * Clicks go from one direction to the other, and then back to findings first.
   * @param {string} label
   * @param {string} order
   * @param {string} kind
   */
  sortingHeader(label, order, kind) {
    const sorted = this.state.get("sort") === order;
    const reversed = sorted && this.state.get("reverse") !== "";
    const next = { sort: reversed ? "" : order, reverse: sorted && !reversed ? "1" : "" };
    const control = button(label, () => this.change(next), { "data-focus": `sort ${order}` });
    const header = element("th", { class: kind }, control);
    const ascending = (order === "name") !== reversed;
    if (sorted) header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    return header;
  }

  header() {
    const { singleRun, unit } = this.profile;
    const row = element(
      "tr",
      {},
      this.sortingHeader("function", "name", "text"),
      this.levelsUnit
        ? this.sortingHeader(this.levelsUnit, "cost", "figure minor")
        : element("td", { class: "figure minor" }),
      this.sortingHeader(singleRun ? unit : "change", "change", "figure"),
      this.showsPartOfTps && element("th", { class: "figure minor" }, "of tps"),
      this.plot.axis(singleRun ? "" : "+"),
    );
    return element("thead", {}, row);
  }

  /**
   * @param {(Node | string)[]} name
   * @param {Cost | null} cost
   */
  costRow(name, cost, levels = cost?.levels ?? "", change = cost?.change ?? "") {
    const points = this.showsPartOfTps ? cost?.points : "";
    const minor = [levels && `${this.levelsUnit}: ${levels}`, points && `of tps: ${points}`];
    const heading = { scope: "row", "data-minor": typeset(minor.filter(Boolean).join("\n")) };
    return element(
      "tr",
      { class: cost ? emphasisOf(cost.significant, cost.delta) : "plain" },
      element("th", heading, ...name),
      element("td", { class: "figure minor" }, typeset(levels)),
      element("td", { class: "figure" }, typeset(change)),
      this.showsPartOfTps && element("td", { class: "figure minor" }, typeset(points ?? "")),
      this.plot.cell(cost),
    );
  }

  /**
   * @param {Fn} fn
   * @param {Cost | null} cost
   */
  functionRows(fn, cost) {
    const selected = fn.key === this.state.get("fn");
    const key = `fn ${fn.key}`;
    const toggle = () =>
      holdInPlace(this.body, key, () => this.change({ fn: selected ? "" : fn.key }));
    const name = button("", toggle, {
      class: "name",
      "aria-expanded": String(selected),
      "data-focus": key,
    });
    const wanted = this.state.get("find");
    name.append(...withMatchMarked(fn.name, wanted));
    const marks = withMatchMarked(marksOf(fn, wanted), wanted);
    const row = this.costRow([name, " ", element("span", { class: "marks" }, ...marks)], cost);
    if (!selected) return [row];
    row.classList.add("selected");
    const panel = detailPanel(fn, this.measure, this.profile, this.state);
    const cell = element("td", { colspan: String(row.cells.length) }, panel);
    return [row, element("tr", { class: "opened" }, cell)];
  }

  /**
   * A group's own figures are the analyzer's, and exist for self time only.
   * @param {Row[]} rows
   * @returns {{name: string, cost: Cost | null, rows: Row[]}[]}
   */
  groups(rows) {
    const by = this.state.oneOf("group", GROUPINGS);
    if (by !== "subsystem" && by !== "role")
      return [{ name: "", cost: null, rows: this.visible(rows, FIRST_ROWS) }];
    const known = new Map(by === "role" ? this.profile.roles : this.profile.subsystems);
    return [...new Set(rows.map((row) => row.fn[by]))].map((name) => {
      const packed = this.measure === "self" && known.get(name);
      const members = rows.filter((row) => row.fn[by] === name);
      return {
        name: name || "other",
        cost: packed ? unpackCost(packed) : null,
        rows: this.visible(members, FIRST_ROWS_OF_GROUP),
      };
    });
  }

  /**
   * @param {ReturnType<FunctionTable["groups"]>} groups
   * @param {boolean} complete whether every function that has a row is in them
   */
  table(groups, complete) {
    const rows = groups.flatMap((group) => group.rows);
    const groupCosts = groups.flatMap((group) => group.cost ?? []);
    this.plot = new IntervalPlot([...groupCosts, ...rows.map((row) => row.cost)]);
    const table = element("table", { class: "intervals" }, this.header());

    // A link may select a function that has no cost by this measure.
    const selected = this.profile.functions.find((fn) => fn.key === this.state.get("fn"));
    if (selected && !selected.costs[this.measure])
      table.append(element("tbody", {}, ...this.functionRows(selected, null)));
    for (const group of groups) {
      const body = element("tbody", { class: group.name ? "group" : "" });
      if (group.name) body.append(this.costRow([group.name], group.cost));
      body.append(...group.rows.flatMap((row) => this.functionRows(row.fn, row.cost)));
      table.append(body);
    }
    const [pruned, levels] = this.profile.rest[this.measure] ?? [0, ""];
    const figures = this.profile.singleRun ? ["", levels] : [levels, ""];
    const rest = this.costRow([counted(pruned, "other")], null, figures[0], figures[1]);
    if (complete && pruned > 0) table.append(element("tbody", {}, rest));
    return table;
  }

  /**
   * @param {number} shown
   * @param {number} matching
   */
  footer(shown, matching) {
    const more = String((Number(this.state.get("more")) || 0) + 1);
    const [pruned, levels] = this.profile.rest[this.measure] ?? [0, ""];
    const prunedNote =
      ` Another ${counted(pruned, "small function")}, together ${typeset(levels)}` +
      `${this.profile.singleRun ? "" : ` ${this.profile.unit}`}, are only in the JSON report.`;
    return element(
      "p",
      { class: "caption" },
      shown < matching &&
        button("Show more", () => this.change({ more }), { "data-focus": "more" }),
      `${shown.toLocaleString("en-US")} of ${counted(matching, "function")}. `,
      MEANINGS[this.measure],
      !this.profile.singleRun && " Colour marks a change that passes false-discovery control.",
      pruned > 0 && prunedNote,
    );
  }

  draw() {
    const { state } = this;
    if (this.search.value !== state.get("find")) this.search.value = state.get("find");
    redraw(
      this.choices,
      choice("Measure", MEASURES, this.measure, (measure) => this.change({ measure })),
      choice("Grouping", GROUPINGS, state.oneOf("group", GROUPINGS), (group) =>
        this.change({ group, more: "" }),
      ),
    );
    const rows = this.matchingRows();
    const groups = this.groups(rows);
    const shown = groups.reduce((sum, group) => sum + group.rows.length, 0);
    const complete = shown === rows.length && !state.get("find");
    redraw(this.body, this.table(groups, complete), this.footer(shown, rows.length));
  }
}
