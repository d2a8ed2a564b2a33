// Starts the browsers that are on PATH, and opens pages in them.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";

/** @import { Browser, Page, Viewport } from "puppeteer-core" */
/** @typedef {{viewport?: Viewport, dark?: boolean, print?: boolean, script?: boolean}} Look */

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 740 };
export const PAPER = { width: 720, height: 1000 };

// Pages are files, so neither browser needs to look up any host.
const BROWSERS = {
  chromium: {
    programs: ["chromium", "chromium-browser"],
    browser: "chrome",
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--host-resolver-rules=MAP * ~NOTFOUND",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  },
  firefox: {
    programs: ["firefox-esr", "firefox"],
    browser: "firefox",
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "dom.ipc.processPrelaunch.enabled": false,
      "browser.newtabpage.enabled": false,
      "browser.newtab.preload": false,
      "browser.sessionhistory.max_total_viewers": 0,
      "layout.frame_rate": 10,
    },
  },
};

/** @param {keyof typeof BROWSERS} name */
export async function launch(name) {
  const { programs, ...options } = BROWSERS[name];
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((directory) => programs.map((program) => join(directory, program)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error(`${name} is not on PATH. Run scripts/setup --checks.`);
  const browser = await puppeteer.launch({ executablePath, defaultViewport: DESKTOP, ...options });
  // In Firefox's first tab, the address bar keeps the keyboard.
  if (name === "firefox") await browser.newPage();
  return browser;
}

/**
 * Firefox cannot be told to pretend another medium, so this switches the page's own rules.
 * @param {Look} look
 */
function switchMediaRules({ dark, print }) {
  if (dark) document.documentElement.style.colorScheme = "dark";
  for (const { media } of document.styleSheets[0].cssRules) {
    if (media && print) media.mediaText = media.mediaText === "print" ? "all" : "not all";
    else if (dark && media?.mediaText.includes("dark")) media.mediaText = "all";
  }
}

let loads = 0;

/**
 * Loads a page anew, even if only its fragment differs from that of the page before.
 * @param {Page} page
 * @param {string} url
 */
export function load(page, url) {
  return page.goto(Object.assign(new URL(url), { search: String(++loads) }).href);
}

/**
 * Opens a page in the browser's last tab, since a new tab costs a process. It fails if the page
 * logs anything or asks for anything but itself.
 * @param {Browser} browser
 * @param {string} url
 * @param {Look} look
 * @param {(page: Page) => Promise<unknown>} act
 */
export async function visit(browser, url, look, act) {
  const page = (await browser.pages()).at(-1);
  await page.setViewport(look.viewport ?? DESKTOP);
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(String(error.stack)));
  page.on("request", (request) => {
    if (new URL(request.url()).pathname !== new URL(url).pathname) problems.push(request.url());
  });
  try {
    if (look.script === false) await page.setJavaScriptEnabled(false);
    await load(page, url);
    if (look.dark || look.print) await page.evaluate(switchMediaRules, look);
    await act(page);
    assert.deepEqual(problems, []);
  } finally {
    for (const type of ["console", "pageerror", "request"]) page.off(type);
    if (look.script === false) await page.setJavaScriptEnabled(true);
  }
}
