// What a person does on the page, and must see.

import assert from "node:assert/strict";
/** @import { Page } from "playwright-core" */

/**
 * @typedef {object} Person
 * @property {Page} page
 * @property {(selector: string, text: string | RegExp) => Promise<void>} sees
 * @property {(...keys: string[]) => Promise<void>} press
 * @property {(changes: object) => void} hook Sends the hook Claude Code's call of `echo live`, with these changes.
 * @property {(...words: string[]) => string} run
 */

export const scenarios = { basics, longSession, rules, search, provedHere, provedElsewhere, times, hiddenTab, empty };

/** The texts that do not fit their boxes, or the window. @param {Page} page @param {string} selector */
async function cutOff(page, selector) {
  assert.notEqual(await page.locator(selector).count(), 0);
  return page.locator(selector).evaluateAll((elements) =>
    elements.filter((it) => it.scrollWidth > it.clientWidth || it.getBoundingClientRect().right > innerWidth).map((it) => it.textContent),
  );
}

/** @param {Person} person */
async function basics({ page, sees, press, hook }) {
  await sees("#totals div", /^Calls4$/);
  await sees("#rules li", "1 of 2 approved");
  await page.locator("#chart").focus();
  await press("End");
  await sees("#reading", /\d+ calls?, \d+ asks?, \d+ denials?/);
  await sees("#health summary", /Claude Code.*not enforcing/);
  await page.locator("#health summary").first().press("Enter");
  await sees("#health .finding", "disableAllHooks");

  // Markup in a command or a session's id is shown, and makes no element.
  await press("/");
  await page.keyboard.type("<SCRIPT>");
  await sees("#calls-status", /^1 shown$/);
  await press("ArrowDown");
  await sees(".call:focus", "<script>");
  await press("Enter");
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
  await press("ArrowDown");
  await sees(".call:focus", /cat \.env.*stopped$/);
  await press("j", "Enter");
  await sees(".step:focus", /asked, no result.*write~\/\.bashrc/);
  assert.deepEqual(await page.locator(".step .badge").allTextContents(), ["ask", "ask", "deny"]);
  await press("k");
  await sees(".step:focus .outcome", /^ran$/);
  await press("Escape");

  // A new call and then its outcome arrive, and the focus stays where it is.
  hook({});
  await sees("#calls li:first-child", /echo live.*no signal/);
  await sees(".call:focus", ".bashrc");
  await press("k", "k");
  hook({ hook_event_name: "PostToolUse", tool_response: {} });
  await sees(".call:focus", /echo live.*ran$/);
  await sees("#totals div", /^Calls5$/);

  // A report of a call that the hook never judged raises the alarm.
  assert.equal(await page.locator("#contradictions").isVisible(), false);
  hook({ hook_event_name: "SessionStart", session_id: "unjudged" });
  hook({ hook_event_name: "PostToolUse", tool_use_id: "unjudged", session_id: "unjudged" });
  await sees("#contradictions", /Enforcement failed once.*a call ran with no decision: echo live/);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await page.setViewportSize({ width: 380, height: 700 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
}

/** @param {Person} person */
async function longSession({ page, sees, hook }) {
  await page.getByText("Deny", { exact: true }).first().click();
  await page.getByText("30 days").click();
  await sees("#calls-status", /^1 shown$/);
  await page.locator(".call").click();
  const opened = async () => {
    await sees(".step[aria-current]", /Step 700.*cat \.env/);
    await sees("#session-status", "Steps 675 to 725 of 2,000");
  };
  await opened();
  await sees(".step[aria-current] + .step", "echo 701");
  await sees("#summary", "2,000, with 0 asks and 1 denial");
  await page.locator("#files summary", { hasText: "cart.rs" }).click();
  await sees(".diff", /-old <b>\s+\+new/);
  await sees("#undo", "interlock undo --session one");
  assert.doesNotMatch((await page.locator("#changes").textContent()) ?? "", /made-up/);

  await page.locator("#later").click();
  await sees(".step:focus", "echo 726");
  await page.locator("#earlier").click();
  await sees("#session-status", "Steps 575 to 825 of 2,000");
  await page.locator("#first").click();
  await sees(".step:focus", /Step 1\d\d:.*cart\.rs/);
  await page.locator("#latest").click();
  await sees(".step:focus", "echo 2000");
  hook({});
  await sees(".step:last-child", /Step 2,001.*echo live/);

  await page.reload();
  await sees(".step[aria-current]", "Step 700");
  await page.goBack();
  await page.locator("#session").waitFor({ state: "hidden" });
  assert.deepEqual(await page.locator("input:checked").evaluateAll((all) => all.map((it) => it.getAttribute("value"))), ["month", "deny"]);
  await page.goBack();
  await page.goBack();
  await sees("#calls-status", "The newest 50 shown");
}

/** @param {Person} person */
async function rules({ page, sees, press }) {
  await sees("#rules li:nth-child(1)", /git\.force-push5.*0 of 5 approved/);
  await sees("#rules li:nth-child(2)", /secret\.show4/);
  await sees("#rules li:nth-child(3)", /saved 3 prompts: interlock allow team\.\S+ --command tool1/);
  assert.equal(await page.locator("#rules li").count(), 15);

  await page.evaluate(() => (document.body.style.fontFamily = "DejaVu Sans"));
  assert.deepEqual(await cutOff(page, ".call .badge"), []);
  await page.setViewportSize({ width: 390, height: 800 });
  assert.deepEqual(await cutOff(page, ".call :is(.badge, .about, .name), .rule code"), []);

  await page.locator(".rule").first().click();
  await sees("#calls-status", /^5 shown$/);
  await page.locator(".call", { hasText: "stopped" }).first().click();
  await sees(".step:focus", /Advice: Push without force.*interlock approve \w{10}.*interlock allow \w{10} --reason/);
  await press("Escape");
}

/** @param {Person} person */
async function search({ page, sees, press }) {
  /** @param {string} words @param {RegExp} only */
  const finds = async (words, only) => {
    await page.locator("#search").fill(words);
    await page.waitForURL((url) => new URLSearchParams(url.hash.slice(1)).get("words") === words);
    await sees("#calls[aria-busy=false] li:only-child", only);
  };
  await finds("~/notes/todo.md", /todo\.md/);
  await finds('"green red"', /echo green red/);
  await finds("unjudged", /\.\/unjudged.*ran with no decision/);

  await page.locator("#content a", { hasText: "1 masked" }).click();
  await sees("#calls li:only-child", "secret file, masked");
  await page.locator("#contradictions strong a").click();
  await sees("#calls li:only-child", "./unjudged");
  await page.locator("#contradictions p a").click();
  await sees(".step[aria-current]", /Step 2.*\.\/unjudged.*never asked/);
  await press("Escape");
  await page.getByText("Show all").click();
  await sees("#calls-status", /^5 shown$/);

  // Enter before the results have come.
  await page.locator("#search").focus();
  await page.keyboard.insertText("todo");
  await press("Enter");
  await sees("#calls li:only-child .call:focus", "todo.md");
  await page.locator("#search").fill("nothing has this");
  await press("Enter");
  await sees("#calls-status", "No call in this period matches.");
  assert.equal(await page.locator("#search:focus").count(), 1);
}

/** @param {Person} person */
async function provedHere({ page, sees }) {
  await page.locator("#health summary", { hasText: "Codex" }).click();
  await sees("#health p", /^Last proof, in this project: enforced, /);
  await sees("#health summary", /^Logintact$/);
}

/** @param {Person} person */
async function provedElsewhere({ page, sees }) {
  await page.locator("#health summary", { hasText: "Codex" }).click();
  await sees("#health p", /^Not proved here\. The last proof was in \S+\/shop: enforced/);
  await sees("#health summary", /^Lognewest 1,000 intact$/);
}

/** @param {Person} person */
async function times({ page, sees, press, run }) {
  for (const { label, since, count } of [
    { label: "24 hours", since: "24h", count: 2 },
    { label: "7 days", since: "7d", count: 4 },
    { label: "30 days", since: "30d", count: 5 },
  ]) {
    assert.equal(JSON.parse(run("report", "--since", since, "--json")).calls, count);
    await page.getByText(label).click();
    await sees("#totals div", new RegExp(`^Calls${count}$`));
    await sees("#calls-status", new RegExp(`^${count} shown$`));
  }

  await sees("#reading", "A bar is 1 day");
  await page.locator("#chart").focus();
  await press("End");
  const newest = (await page.locator(".call time").first().getAttribute("datetime")) ?? "";
  const day = new Date(newest).toLocaleDateString("en-US", { dateStyle: "medium", timeZone: "Pacific/Kiritimati" });
  if (!(await page.locator("#reading").textContent())?.startsWith(day)) await press("ArrowLeft");
  await sees("#reading", new RegExp(`^${day}: [12] calls?,`));

  await page.locator("#period").getByText("All").click();
  await sees("#calls li:last-child time", "Mar 2, 2020, 10:00:00");
  await page.clock.fastForward("24:00:00");
  await sees("#calls li:first-child time", day);
}

/** @param {Person} person */
async function hiddenTab({ page, sees, hook }) {
  await page.locator("#older").click();
  await sees("#calls-status", "The newest 100 shown");
  /** @param {boolean} value */
  const setHidden = (value) => page.evaluate((hidden) => void Object.defineProperty(document, "hidden", { value: hidden, configurable: true }), value);
  await setHidden(true);
  for (let call = 0; call < 60; call += 1) hook({ tool_use_id: `new-${call}` });
  await setHidden(false);
  await sees("#calls-status", "The newest 160 shown");
  await sees("#calls li:last-child", "echo 21");
}

/** @param {Person} person */
async function empty({ sees, hook }) {
  await sees("#chart .scale", /^0 calls0 stopped$/);
  await sees("#calls-status", "No call has been recorded");
  hook({});
  await sees("#chart .scale", /^1 call0 stopped$/);
}
