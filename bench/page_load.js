// Prints how many milliseconds the page takes to show its functions and flame graph, five times.
import { pathToFileURL } from "node:url";
import { launch } from "../tests/reports/browsers.js";

/** @returns {Promise<number>} the time at which the next frame has been drawn */
function afterNextFrame() {
  return new Promise((resolve) =>
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))),
  );
}

const browser = await launch("chromium");
/** @type {number[]} */
const times = [];
for (let run = 0; run < 5; run++) {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(process.argv[2]).href);
  times.push(Math.round(await page.evaluate(afterNextFrame)));
  await page.waitForSelector('#flame1 .graph [tabindex="0"]', { timeout: 1000 });
  await page.close();
}
await browser.close();
console.log(times.join(", "));
