// Uses the page as a reader does, in Chromium and Firefox. With TPSDIFF_TEST_PAGE set to the path
// of a comparison's page that has a profile, only what holds of every such page is tested, on it.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { PAPER, PHONE, launch, load, visit } from "./browsers.js";
import { layoutProblems } from "./layout.js";
import { fixture, released, simulated } from "./pages.js";

/** @import { Page } from "puppeteer-core" */
/** @import { Look } from "./browsers.js" */
/** @typedef {(page: Page) => Promise<void>} Scenario */

/** @type {(page: Page, selector: string) => Promise<string[]>} */
const texts = (page, selector) => page.$$eval(selector, (all) => all.map((e) => e.textContent));

/** @type {(page: Page, selector: string) => Promise<string>} */
const text = async (page, selector) => (await texts(page, selector))[0];

/** @type {(page: Page, selector: string) => Promise<number>} */
const top = (page, selector) => page.$eval(selector, (e) => e.getBoundingClientRect().top);

const names = (/** @type {Page} */ page) => texts(page, "#functions1 .name");
const zoomedFrame = (/** @type {Page} */ page) => text(page, '#flame1 .graph [tabindex="0"]');
const focused = (/** @type {Page} */ page) =>
  page.evaluate(() => document.activeElement.id || document.activeElement.textContent.slice(0, 80));

/** Clicks the link or button that has this text. */
async function click(/** @type {Page} */ page, /** @type {string} */ within, label) {
  const target = await page.evaluateHandle(
    (selector, wanted) =>
      [...document.querySelectorAll(selector)].find((e) => e.textContent === wanted),
    `${within} :is(a, button)`,
    label,
  );
  await target.click();
}

/** @type {(page: Page, within: string, wanted: string) => Promise<void>} */
const search = (page, within, wanted) =>
  page.$eval(
    `${within} input`,
    (input, value) => Object.assign(input, { value }).dispatchEvent(new Event("input")),
    wanted,
  );

/** @type {Scenario} */
const goBack = (page) =>
  page.evaluate(
    () =>
      new Promise((resolve) => {
        addEventListener("popstate", () => resolve(), { once: true });
        history.back();
      }),
  );

/** @type {Scenario} */
async function isAccessible(page) {
  await page.click("#functions1 .name");
  assert.deepEqual(await page.evaluate(layoutProblems), []);
  await page.evaluate(axe.source);
  const options = { resultTypes: ["violations"], preload: false };
  const { violations } = await page.evaluate((given) => window.axe.run(given), options);
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
}

/** @type {Scenario} */
async function sortsSearchesAndGroups(page) {
  const [first] = await names(page);
  await page.click('#functions1 [data-focus="sort name"]');
  const sorted = await names(page);
  assert.notEqual(sorted[0], first);
  assert.deepEqual(sorted, [...sorted].sort(new Intl.Collator("en").compare));

  await click(page, "#functions1", "Show more");
  assert.ok((await names(page)).length > sorted.length);
  await search(page, "#functions1", "no function has this name");
  assert.deepEqual(await names(page), []);
  await search(page, "#functions1", first.toUpperCase());
  assert.ok((await texts(page, "#functions1 mark")).includes(first));
  await search(page, "#functions1", "postgres");
  assert.equal((await texts(page, "#functions1 tr:has(mark)")).length, (await names(page)).length);

  await search(page, "#functions1", "");
  await click(page, "#functions1", "By subsystem");
  assert.ok((await texts(page, "#functions1 .group")).length > 1);
  await click(page, "#functions1", "Flat");
  await page.click('#functions1 [data-focus="sort cost"]');
  const costliest = await names(page);
  await click(page, "#functions1", "Total");
  assert.notDeepEqual(await names(page), costliest);
}

/** @type {Scenario} */
async function selectsAndFollowsLinks(page) {
  await page.focus("#functions1 .name");
  await page.keyboard.press("Enter");
  assert.equal(await focused(page), await text(page, ".selected .name"));
  const caller = await text(page, ".parts a");
  await page.focus(".parts a");
  await page.keyboard.press("Enter");
  assert.equal(await text(page, ".selected .name"), caller);
  assert.equal(await focused(page), caller);

  await load(page, await page.evaluate(() => location.href));
  assert.equal(await text(page, ".selected .name"), caller);
  const y = await top(page, ".selected");
  assert.ok(y >= 0 && y < page.viewport().height);
  await click(page, ".panel", "Find in the flame graph");
  assert.equal(await focused(page), "flame1");
  assert.ok((await texts(page, "#flame1 .match")).length > 0);
}

/** @type {Scenario} */
async function keepsASecondFunctionInPlace(page) {
  const [first, second] = await names(page);
  const row = `[data-focus="fn ${second}"]`;
  await click(page, "#functions1", first);
  await page.$eval(row, (name) => name.scrollIntoView({ block: "center" }));
  const y = await top(page, row);
  await page.click(row);
  assert.equal(await text(page, ".selected .name"), second);
  assert.ok(Math.abs((await top(page, row)) - y) < 2);
}

/** @type {Scenario} */
async function zoomsAndInverts(page) {
  await page.focus('#flame1 .graph [tabindex="0"]');
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  const name = await focused(page);
  await page.keyboard.press("Enter");
  assert.equal(await zoomedFrame(page), name);
  assert.equal((await texts(page, "#flame1 .above")).length, 3);
  await page.keyboard.press("Escape");
  assert.equal(await zoomedFrame(page), "all");
  await goBack(page);
  assert.equal(await zoomedFrame(page), name);
  await click(page, "#flame1", "Reset zoom");
  assert.equal(await zoomedFrame(page), "all");
  assert.ok(await page.$("#flame1 :focus"));

  const topDown = await texts(page, "#flame1 .graph button");
  await click(page, "#flame1", "Inverted");
  assert.notDeepEqual(await texts(page, "#flame1 .graph button"), topDown);
}

/** @type {Scenario} */
async function goesBackAfterASectionLink(page) {
  await click(page, "nav", "Functions");
  assert.equal(await page.evaluate(() => location.hash), "#c1-functions");
  await page.click("#functions1 .name");
  await page.click("#flame1 .graph button:nth-child(3)");
  const zoomed = await zoomedFrame(page);
  assert.notEqual(zoomed, "all");
  await click(page, "nav", "Evidence");
  assert.equal(await focused(page), "c1-evidence");
  assert.ok(Math.abs(await top(page, "#c1-evidence")) < 2);
  assert.match(await page.evaluate(() => location.hash), /^#at=c1-evidence&1\.fn=.+&1\.zoom=\d+$/);

  await goBack(page);
  assert.equal(await zoomedFrame(page), zoomed);
  await goBack(page);
  assert.equal(await zoomedFrame(page), "all");
  assert.ok(await page.$(".selected"));
  await goBack(page);
  assert.equal(await page.$(".selected"), null);
}

/** @type {Scenario} */
async function opensAtASection(page) {
  assert.ok((await names(page)).length > 0);
  assert.equal(await zoomedFrame(page), "all");
  assert.ok(Math.abs(await top(page, "#c1-flame")) < 2);
}

/** @type {Scenario} */
async function marksWhatItCounts(page) {
  const marked = () =>
    page.$$eval("#flame1 .match", (all) => all.map((e) => e.ariaLabel.split(":")[0]));
  await search(page, "#flame1", "PortalRun");
  assert.deepEqual(new Set(await marked()), new Set(["PortalRun"]));
  await search(page, "#flame1", "PortalRu");
  assert.match(await text(page, "#flame1 .matches"), /^\d+ functions, in \d+ frames: /);
  await search(page, "#flame1", "no such frame");
  assert.equal(await text(page, "#flame1 .matches"), "No frame matches.");

  await click(page, "#functions1", "Total");
  for (const name of await page.evaluate(rarestFunctions)) {
    for (const wanted of [name.slice(0, -1), name]) {
      await search(page, "#flame1", wanted);
      assert.notDeepEqual(await marked(), [], wanted);
    }
    await search(page, "#functions1", name);
    const levels = await text(page, `tr:has([data-focus="fn ${name}"]) .minor`);
    assert.ok((await text(page, "#flame1 .matches")).includes(`: ${levels} `), name);
  }
}

/** @returns {string[]} the last few in the page's data, whose frames are the narrowest */
function rarestFunctions() {
  const { names: all, rows } = JSON.parse(document.querySelector("script[type$=json]").text);
  return all.slice(rows.length - 3, rows.length).map(([name]) => name);
}

/** @type {Scenario} */
async function givesEachQuantityOneValue(page) {
  const status = await text(page, "#flame1 .status");
  assert.match(status, /19\.7 → 24\.1 us per transaction, \+22% \[\+12, \+34\]$/);
  await click(page, "#functions1", "CountDirtyBuffers");
  assert.deepEqual(await texts(page, ".parts tr:has(a) .figure"), ["0 → 3.5"]);
}

/** @type {Scenario} */
async function chartsWhatIsBlamed(page) {
  const charted = () => text(page, ".parts > div:has(.frame) > .label");
  await click(page, "#functions1", "f1");
  assert.equal(await charted(), "Self, in each round");
  await click(page, ".parts", "main");
  assert.equal(await charted(), "Total, in each round");
  assert.ok(parseFloat(await text(page, ".parts .frame text")) > 25);
  await click(page, "#functions1", "Self");
  assert.equal(await charted(), "Total, in each round");
}

/** @type {Scenario} */
async function linksToTheMeasureShown(page) {
  await click(page, "figure", "DoCopy");
  assert.equal(await text(page, '#functions1 [aria-pressed="true"]'), "Total");
  assert.equal(await text(page, ".selected .minor"), "2.40 → 1.10");
}

/** @type {Scenario} */
async function keepsARecordingsCosts(page) {
  const cells = await texts(page, "#functions1 .figure");
  assert.deepEqual(cells.slice(0, 4), ["us/tx", "% of profile", "2.1", "5.7% ±0.7"]);
}

/** @type {Scenario} */
async function printsWholeLines(page) {
  await page.$eval(".line", (line) => line.append(" && a_long_condition(x)".repeat(8)));
  const cut = await page.$$eval("pre", (all) => all.filter((e) => e.scrollWidth > e.clientWidth));
  assert.equal(cut.length, 0);
  assert.deepEqual(await page.evaluate(layoutProblems), []);
}

/** @type {Scenario} */
async function showsWhatOneSideLacks(page) {
  const looks = (/** @type {string} */ name) =>
    page.$$eval(`#flame2 [aria-label^="${name}:"]`, (all) => all.map((e) => e.className));
  assert.deepEqual(await looks("AllocSetSizeClass"), ["better vanished"]);
  await click(page, "#flame2", "New");
  assert.deepEqual(await looks("AllocSetSizeClass"), []);
  assert.equal((await looks("AllocSetFreeIndex")).length, 1);
  assert.deepEqual(await looks("_bt_compare"), ["plain"]);

  await click(page, "#flame3", "Off CPU");
  assert.match(await text(page, "#flame3 .graph"), /XactLockTableWait/);
  assert.match(await text(page, "#flame2"), /small frames are merged/);

  await click(page, ".waterfall", "LWLockAcquire");
  assert.match(await text(page, ".panel"), /LockBuffer0.06 → 0.93/);
  assert.match(await text(page, ".panel"), /1\.41193 +for \(volatile/);
}

/** @type {Scenario} */
async function readsWithoutScript(page) {
  assert.match(await text(page, "#flame1"), /needs JavaScript/);
  assert.match(await text(page, ".word"), /^[A-Z]+$/);
  for (const part of [".gauge", ".lead", ".frame > svg", "#functions1 tbody .plot svg"])
    assert.ok(await page.$eval(part, (e) => e.getBoundingClientRect().width > 0), part);
}

/** @type {Scenario} */
async function keepsHostileTextAsText(page) {
  await page.click("#functions1 .name");
  assert.match(await text(page, ".panel"), /<\/script><img src=x/);
  assert.equal(await page.$("img"), null);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

/** @type {Scenario} */
async function isLaidOutWell(page) {
  assert.deepEqual(await page.evaluate(layoutProblems), []);
}

const given = process.env.TPSDIFF_TEST_PAGE;
const main = given ? pathToFileURL(given).href : fixture("function").url;
const ON_PHONE = { viewport: PHONE };
const ANY_FRAGMENT = "#1.zoom=1e9&1.sort=constructor&1.measure=__proto__&1.more=x&at=%22";

/** @typedef {[scenario: Scenario, url: () => string, look?: Look]} Case */
/** @type {Case[]} */
const OF_ANY_PAGE = [
  [sortsSearchesAndGroups, () => main],
  [selectsAndFollowsLinks, () => main],
  [keepsASecondFunctionInPlace, () => main],
  [zoomsAndInverts, () => main],
  [goesBackAfterASectionLink, () => main],
  [opensAtASection, () => `${main}#c1-flame`],
];

/** @type {Case[]} */
const OF_SAMPLES = [
  [marksWhatItCounts, () => released("").url, ON_PHONE],
  [chartsWhatIsBlamed, () => simulated("compare").url],
  [keepsARecordingsCosts, () => released("record").url],
  [printsWholeLines, () => `${main}#1.fn=LWLockAcquire`, { viewport: PAPER, print: true }],
  [isLaidOutWell, () => simulated("track").url, ON_PHONE],
  [keepsHostileTextAsText, () => fixture("hostile", "tiny").url + ANY_FRAGMENT, ON_PHONE],
];

/** @type {Case[]} what does not depend on the browser, or takes long */
const ONCE = [
  [givesEachQuantityOneValue, () => released("").url],
  [linksToTheMeasureShown, () => fixture("command", "tiny").url],
  [isAccessible, () => main],
  [isAccessible, () => main, { ...ON_PHONE, dark: true }],
  [readsWithoutScript, () => main, { script: false }],
  [showsWhatOneSideLacks, () => fixture("several", "largest").url],
];

const IN_BOTH = [...OF_ANY_PAGE, ...OF_SAMPLES];
const SUITES = given
  ? { chromium: OF_ANY_PAGE }
  : { chromium: [...IN_BOTH, ...ONCE], firefox: IN_BOTH };

for (const [name, cases] of Object.entries(SUITES)) {
  describe(`the page in ${name}`, () => {
    let browser;
    before(async () => (browser = await launch(name)));
    after(() => browser?.close());
    for (const [scenario, url, look = {}] of cases)
      it(scenario.name, () => visit(browser, url(), look, scenario));
  });
}
