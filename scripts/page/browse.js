// The browser's half of the page's test in crates/interlock/tests/binary/ui.rs, which records the receipts.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { json } from "node:stream/consumers";
import { chromium } from "playwright-core";

const setting = /** @type {{url: string, browser: string, binary: string, event: object}} */ (await json(process.stdin));
const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
const browser = await chromium.launch({ executablePath: setting.browser, args });
try {
  const page = await browser.newPage({ colorScheme: "light", locale: "en-US" });
  // The limit only turns a hang into a failure.
  page.setDefaultTimeout(90_000);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(setting.url) || faults.push(request.url()));
  /** @param {string} selector @param {string | RegExp} hasText */
  const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  /** @param {string[]} keys */
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  /** @param {object} event */
  const hook = (event) => execFileSync(setting.binary, ["hook", "claude-code"], { input: JSON.stringify(event) });
  await page.goto(setting.url);

  await sees("#totals div", /^Calls4$/);
  await sees("#rules li", /50%.*1 of 2 allowed/);
  await page.locator("#chart").focus();
  await press("End");
  await sees("#reading", /\d+ calls?, \d+ held, \d+ denied/);
  await sees("#health summary", /Claude Code.*not enforcing/);
  await page.locator("#health summary").first().press("Enter");
  await sees("#health .finding", "disableAllHooks");

  // Markup in a command or a session's id is shown, and makes no element.
  await press("/");
  await page.keyboard.type("<SCRIPT>");
  await sees("#calls-status", /^1 shown$/);
  await press("ArrowDown", "Enter");
  await sees("#steps pre", "<script>document.title=1</script><img src=x onerror=document.title=1>\\u{202e}");
  await sees("#session-about", "<img src=x>");
  assert.equal(await page.locator("#steps > li").count(), 1);
  assert.equal(await page.locator("main :is(script, img), dialog :is(script, img)").count(), 0);
  assert.equal(await page.title(), "interlock");
  await press("Escape");
  await sees(".call:focus", "<script>");

  // A timeline, by keyboard.
  await page.locator("#search").fill("");
  await sees("#calls-status", /^4 shown$/);
  await press("ArrowDown", "j", "Enter");
  await sees(".step:focus", /no signal.*write~\/\.bashrc/);
  assert.deepEqual(await page.locator(".step .badge").allTextContents(), ["ask", "ask", "deny"]);
  await press("k");
  await sees(".step:focus .outcome", /^ran$/);
  await press("Escape");

  // A new call and then its outcome arrive, and the focus stays where it is.
  hook(setting.event);
  await sees("#calls li:first-child", /echo live.*no signal/);
  await sees(".call:focus", ".bashrc");
  await press("k", "k");
  hook({ ...setting.event, hook_event_name: "PostToolUse", tool_response: {} });
  await sees(".call:focus", /echo live.*ran$/);
  await sees("#totals div", /^Calls5$/);

  // A report of a call that the hook never judged raises the alarm.
  assert.equal(await page.locator("#contradictions").isVisible(), false);
  hook({ ...setting.event, hook_event_name: "SessionStart", session_id: "unjudged" });
  hook({ ...setting.event, hook_event_name: "PostToolUse", tool_use_id: "unjudged", session_id: "unjudged" });
  await sees("#contradictions", /Enforcement failed once.*a call ran with no decision: echo live/);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await page.setViewportSize({ width: 380, height: 700 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  assert.deepEqual(faults, []);

  // The browser itself would stop a script that tried to parse markup.
  const parse = () => page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b></b>"));
  await assert.rejects(parse, /TrustedHTML/);
  process.stdout.write("done\n");
} finally {
  await browser.close();
}
