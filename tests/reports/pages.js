// Makes the pages that the browser tests open, each with its JSON. The environment names the
// programs: TPSDIFF, RENDER_FIXTURE, and BENCH_STUDIES for studies on simulated rounds.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** @typedef {{url: string, json: () => any}} Report */

/** With this one, every simulated study has findings. */
const SEED = "10";

const directory = mkdtempSync(join(tmpdir(), "tpsdiff-pages-"));
process.on("exit", () => rmSync(directory, { recursive: true }));
let isSimulated = false;

/**
 * @param {string} variable
 * @param {string[]} words
 */
function run(variable, ...words) {
  const options = { maxBuffer: Infinity, cwd: directory, stdio: "pipe" };
  return execFileSync(process.env[variable], words, options);
}

/**
 * @param {string} name
 * @param {(format: string) => Buffer} render
 * @returns {Report}
 */
function rendered(name, render) {
  const path = join(directory, `${name}.html`);
  writeFileSync(path, render("html"));
  return { url: pathToFileURL(path).href, json: () => JSON.parse(render("json")) };
}

/** @param {string} path from the folder of all tests */
const sample = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** @type {(name: string, size?: string) => Report} */
export const fixture = (name, size = "usual") =>
  rendered(`${name}-${size}`, (format) => run("RENDER_FIXTURE", name, size, format));

/** @param {string} path of a result, or of another tool's file */
export const reportOn = (path) =>
  rendered("report", (format) => run("TPSDIFF", "report", sample(path), "--format", format));

/** @param {string} kind */
export const released = (kind) => reportOn(`released/format-1${kind && `-${kind}`}.tpsdiff`);

/** Three runs a side, as folded stacks, in which one rise is clear and a larger one is not. */
export function diff() {
  /** @type {(side: string, extra: number) => string[]} */
  const files = (side, extra) =>
    [0, 1, 2].map((i) => {
      const counts = { scan: 4000 + 31 * i, lock: 900 + extra - 17 * i, sort: 310 + 2 * extra * i };
      const lines = Object.entries(counts).map(([name, n]) => `main;${name} ${Math.round(n)}\n`);
      writeFileSync(join(directory, `${side}${i}.folded`), lines.join(""));
      return `${side}${i}.folded`;
    });
  const sides = [...files("base", 0), "--vs", ...files("new", 700)];
  return rendered("diff", (format) => run("TPSDIFF", "diff", ...sides, "--format", format));
}

/** @param {string} study */
export function simulated(study) {
  if (!isSimulated) run("BENCH_STUDIES", directory, SEED);
  isSimulated = true;
  return rendered(study, (format) => readFileSync(join(directory, `${study}-${SEED}.${format}`)));
}
