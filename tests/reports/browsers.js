import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 740 };

/** Starts the Chromium that is on PATH. */
export function launchChromium() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((directory) => ["chromium", "chromium-browser"].map((name) => join(directory, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error("chromium is not on PATH. Run scripts/setup --checks.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
