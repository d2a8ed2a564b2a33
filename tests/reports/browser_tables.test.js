// Holds the order, figures and plots of each table, on every kind of page, against the JSON report.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { PHONE, launch, visit } from "./browsers.js";
import { OF_A_COMPARISON, OF_A_REPORT, costRow, ratio, shareRow } from "./expected_tables.js";
import { layoutProblems } from "./layout.js";
import { diff, fixture, released, reportOn, simulated } from "./pages.js";

/** @import { Page } from "puppeteer-core" */
/** @import { ExpectedRow, ShownTable } from "./expected_tables.js" */

const REPORTS = {
  compare: () => released(""),
  "a library's time": () => fixture("library", "tiny"),
  "a command": () => fixture("command", "tiny"),
  "several comparisons": () => fixture("several", "tiny"),
  "a settled writer and its standby": () => released("standby"),
  gate: () => simulated("gate"),
  counted: () => simulated("counted"),
  calibrate: () => simulated("calibrate"),
  matrix: () => simulated("matrix"),
  "a matrix with steps": () => released("matrix"),
  bisect: () => simulated("bisect"),
  "a released bisect": () => released("bisect"),
  track: () => simulated("track"),
  "a counted history": () => simulated("creep"),
  "a released history": () => released("track"),
  record: () => released("record"),
  "a recording with waits": () => released("waits"),
  "a recording of several rounds": () => simulated("record"),
  "pgbench's output": () => reportOn("import/samples/pgbench_output/mail.txt"),
  diff,
  review: () => simulated("review"),
};

const IS_DIFFERENCE = /^[\d,.]+ → [\d,.]+( bytes| [kM]B)? \| [−+]?[\d,.]+ ±/;

/** Sums and counts that the JSON does not list. */
const NOT_IN_JSON = /^[\d,]+ (other )?(functions?|others?)$|^no stack was caught/;

/** @returns {{tables: ShownTable[], banners: Record<string, string>}} all that have figures */
function readPage() {
  const text = (node) => node?.textContent.trim() ?? "";
  const readRow = (row) => {
    const name = row.cells[0].cloneNode(true);
    for (const remark of name.querySelectorAll(".marks, .detail")) remark.remove();
    const point = row.querySelector(".point");
    const figures = [...row.querySelectorAll(".figure")].map(text).join(" | ");
    return { name: text(name), figures, x: point && parseFloat(point.getAttribute("cx")) };
  };
  const readTable = (table, anchor) => {
    const [first, ...others] = [...table.rows[0].querySelectorAll(":scope > :not(.plot)")];
    const caption = text(table.parentNode.querySelector("figcaption"));
    return {
      section: anchor.split("-")[0],
      isLive: anchor.endsWith("-live"),
      title: `${table.matches(".cells") ? "cells" : caption}/${text(first)}`,
      heading: others.map(text).join("|"),
      rows: [...table.querySelectorAll("tbody tr")].map(readRow),
    };
  };
  const page = { tables: [], banners: {} };
  let anchor = "";
  for (const part of document.querySelectorAll(".title, .section, .banner, table:has(.figure)")) {
    const parts = [".verdict", ".facts span"].map((selector) => text(part.querySelector(selector)));
    if (part.matches(".title, .section")) anchor = part.id;
    else if (part.matches(".banner")) page.banners[anchor.split("-")[0]] = parts.join(" ");
    else page.tables.push(readTable(part, anchor));
  }
  return page;
}

/**
 * Each number in a text, and the size of its last digit. The zeros of 49,100 may be rounding.
 * @param {string} text
 */
function numbersIn(text) {
  return [...text.replaceAll("−", "-").matchAll(/(±?)(-?\d[\d,]*)(?:\.(\d+))?/g)].map((match) => {
    const whole = match[2].replaceAll(",", "");
    const value = Number(`${whole}.${match[3] ?? 0}`);
    const step = 10 ** (match[3] ? -match[3].length : /0*$/.exec(whole)[0].length);
    return { value, step, isHalfWidth: match[1] !== "" };
  });
}

/**
 * Whether the text has these values, each rounded once. No half-width is rounded down to nothing,
 * and a level near a tie may be rounded the way that adds up.
 * @param {string} text
 * @param {(number | null)[]} figures
 */
function shows(text, figures) {
  const values = figures.filter((value) => value !== null);
  const shown = numbersIn(text);
  const ofJson = 1e-5 * Math.max(...values.map(Math.abs));
  return (
    shown.length === values.length &&
    shown.every(({ value, step, isHalfWidth }, i) => {
      const wanted = isHalfWidth && value === step ? Math.max(values[i], step) : values[i];
      const digit = value === 0 && shown[i + 1]?.isHalfWidth ? shown[i + 1].step : step;
      const isLevel = i < 2 && IS_DIFFERENCE.test(text);
      return Math.abs(value - wanted) <= Math.max(digit, step) * (isLevel ? 0.75 : 0.5) + ofJson;
    })
  );
}

/** @param {string} figures a row's, which may begin with two levels and their change */
function assertAddsUp(figures) {
  if (!IS_DIFFERENCE.test(figures)) return;
  const [base, next, change] = numbersIn(figures);
  const gap = Math.abs(next.value - base.value - change.value);
  assert.ok(gap <= 0.5001 * change.step, `${figures} does not add up`);
}

/**
 * @param {ShownTable} table
 * @param {ExpectedRow[]} expected the table may stop short of its end
 */
function assertRows({ title, rows }, expected) {
  assert.ok(rows.length <= expected.length, `${title} has too many rows`);
  rows.forEach((row, i) => {
    const message = `${title}: ${JSON.stringify(row)} is not ${JSON.stringify(expected[i])}`;
    assert.ok(row.name.includes(expected[i].name), message);
    assert.ok(shows(row.figures, expected[i].figures), message);
  });
  const points = rows
    .map(({ x }, i) => ({ x, value: expected[i].plotted ?? null }))
    .filter(({ x, value }) => x !== null && value !== null)
    .sort((a, b) => a.value - b.value);
  const [first, last] = [points[0], points.at(-1)];
  for (const { x, value } of points.filter(() => last.value > first.value)) {
    const fraction = (value - first.value) / (last.value - first.value);
    const wanted = first.x + fraction * (last.x - first.x);
    assert.ok(last.x >= first.x && Math.abs(x - wanted) < 0.2, `${title} misplaces ${value}`);
  }
}

/** @param {ShownTable} table */
function listedRows(table) {
  return { ...table, rows: table.rows.filter(({ name }) => !NOT_IN_JSON.test(name)) };
}

/**
 * @param {ShownTable} table
 * @param {any} json
 * @param {any} comparison that of its section, if it has one
 */
function assertTable(table, json, comparison) {
  const [, expect] =
    Object.entries(comparison ? OF_A_COMPARISON : OF_A_REPORT).find(([pattern]) =>
      new RegExp(pattern).test(table.title),
    ) ?? assert.fail(`nothing says what the table "${table.title}" must hold`);
  const listed = listedRows(table);
  const expected = expect(listed, table.isLive ? comparison.live : (comparison ?? json));
  assertRows(listed, expected);
  if (listed.rows.length === table.rows.length && table.title !== "/function")
    assert.equal(listed.rows.length, expected.length, `${table.title} lacks rows`);
}

/**
 * The comparison whose verdict and figures a banner has.
 * @param {string} banner
 * @param {any} json
 */
function comparisonOf(banner, json) {
  const figures = banner.replace("95% interval", "");
  return (
    json.comparisons.find(
      ({ verdict, metric }) =>
        banner.toLowerCase().startsWith(verdict) &&
        (metric.change_pct === null || shows(figures, ratio(metric, { figures }))),
    ) ?? assert.fail(`no comparison is ${banner}`)
  );
}

/**
 * Shows every function, by each measure and in each order.
 * @param {Page} page
 * @param {any} profile the JSON of the page's first comparison or profile
 */
async function assertSorts(page, profile) {
  const isSingle = "samples" in profile;
  const lists = { self: profile.functions, charged: profile.callers };
  const views = ["self", "charged"].map((measure) => [measure, ""]);
  for (const [measure, sort] of [...views, ["self", "change"], ["self", "cost"]]) {
    const fragment = `#1.more=4&1.measure=${measure}&1.sort=${sort}`;
    await page.evaluate((hash) => location.assign(hash), fragment);
    const { tables } = await page.evaluate(readPage);
    const table = listedRows(tables.find(({ title }) => title === "/function"));
    const rows = lists[measure].map((row) => (isSingle ? shareRow : costRow)(table, row));
    const key = (/** @type {ExpectedRow} */ row) =>
      sort === "cost" && !isSingle ? row.figures[1] : row.plotted;
    assert.equal(table.rows.length, rows.length);
    if (!sort) assertRows(table, rows);
    // Rows that tie may stand in any order.
    const keys = table.rows.map(({ name, figures }) =>
      key(rows.find((row) => row.name === name && shows(figures, row.figures))),
    );
    if (sort) assert.deepEqual(keys, [...keys].sort((a, b) => b - a), fragment);
  }
}

/**
 * @param {Page} page
 * @param {any} json
 */
async function assertPage(page, json) {
  const { tables, banners } = await page.evaluate(readPage);
  assert.ok(tables.length > 0);
  assert.deepEqual(await page.evaluate(layoutProblems), []);
  const comparisonAt = (/** @type {string} */ section) =>
    banners[section] && comparisonOf(banners[section], json);
  for (const table of tables) {
    for (const row of table.rows) assertAddsUp(row.figures);
    // Of the ends of a bisect that found a cause, the JSON has only the verdict.
    if (table.section !== "ends") assertTable(table, json, comparisonAt(table.section));
  }
  const first = tables.find(({ title }) => title === "/function");
  if (first) await assertSorts(page, comparisonAt(first.section) || json.profile);
}

describe("the tables, at a phone's width, of", () => {
  let browser;
  before(async () => (browser = await launch("chromium")));
  after(() => browser?.close());
  for (const [kind, make] of Object.entries(REPORTS)) {
    it(kind, () => {
      const { url, json } = make();
      return visit(browser, url, { viewport: PHONE }, (page) => assertPage(page, json()));
    });
  }
});
