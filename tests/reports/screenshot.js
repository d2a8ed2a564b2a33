// Takes a picture of a report. The page may end in a fragment, such as '#1.fn=LWLockAcquire'.
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { DESKTOP, PAPER, PHONE, launch, visit } from "./browsers.js";

const flags = ["phone", "dark", "print", "full", "firefox"];
const { values, positionals } = parseArgs({
  options: Object.fromEntries(flags.map((flag) => [flag, { type: "boolean" }])),
  allowPositionals: true,
});
if (positionals.length !== 2) {
  console.error(`usage: node screenshot.js PAGE.html OUT.png [--${flags.join("] [--")}]`);
  process.exit(2);
}

const [file, fragment = ""] = positionals[0].split("#");
const { phone, dark, print, full, firefox } = values;
const look = { viewport: phone ? PHONE : print ? PAPER : DESKTOP, dark, print };
const browser = await launch(firefox ? "firefox" : "chromium");
try {
  await visit(browser, `${pathToFileURL(file)}#${fragment}`, look, (page) =>
    page.screenshot({ path: positionals[1], fullPage: full }),
  );
} finally {
  await browser.close();
}
