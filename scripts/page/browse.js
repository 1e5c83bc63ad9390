// The browser's half of the tests in crates/interlock/tests/binary/ui/browser.rs, which record the receipts.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { json } from "node:stream/consumers";
import { chromium } from "playwright-core";
import { scenarios } from "./scenarios.js";

const setting = /** @type {{scenario: keyof typeof scenarios, url: string, browser: string, binary: string, event: object}} */ (await json(process.stdin));
const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
const browser = await chromium.launch({ executablePath: setting.browser, args });
try {
  // The server's zone is UTC. This one is on another day for more than half of each.
  const page = await browser.newPage({ colorScheme: "light", locale: "en-US", timezoneId: "Pacific/Kiritimati" });
  // The limit only turns a hang into a failure.
  page.setDefaultTimeout(90_000);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(setting.url) || faults.push(request.url()));
  await page.clock.install();
  await page.goto(setting.url);

  await scenarios[setting.scenario]({
    page,
    sees: (selector, hasText) => page.locator(selector, { hasText }).first().waitFor(),
    press: async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    },
    hook: (changes) => void execFileSync(setting.binary, ["hook", "claude-code"], { input: JSON.stringify({ ...setting.event, ...changes }) }),
    run: (...words) => execFileSync(setting.binary, words, { encoding: "utf8" }),
  });
  assert.deepEqual(faults, []);

  // The browser itself would stop a script that tried to parse markup.
  const parse = () => page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b></b>"));
  await assert.rejects(parse, /TrustedHTML/);
  process.stdout.write("done\n");
} finally {
  await browser.close();
}
