// The searchable list of calls.

import { go, link, view, watch } from "./address.js";
import { choose, chosen, fill, find, focusTarget, make, number, say, timeOf } from "./dom.js";
import { Feed } from "./feed.js";
import { badge, outcome, remarks } from "./step.js";
/** @import { Call } from "./api.js" */

const TYPING_PAUSE = 150;
/** @type {Record<string, string>} */
const FINDINGS = {
  contradiction: "Only calls that ran against the guard's answer.",
  secrets: "Only calls with a secret in their output.",
  threats: "Only calls that matched a threat rule.",
};

export const search = find("search", HTMLInputElement);
export const list = find("calls", HTMLOListElement);
const verdicts = find("verdict", HTMLFieldSetElement);
const older = find("older", HTMLButtonElement);
const newest = find("newest", HTMLButtonElement);

let feed = new Feed({}, draw);
let loading = Promise.resolve();
let typing = 0;

function restart() {
  const { period, words, verdict, finding } = view();
  if (search.value !== words) search.value = words;
  choose(verdicts, verdict);
  const note = find("finding", HTMLElement);
  note.hidden = !finding;
  note.replaceChildren(`${FINDINGS[finding]} `, link({ finding: "" }, "Show all"));
  feed.close();
  feed = new Feed({ period, words, verdict, finding }, draw);
  loading = feed.extend();
}

/** One search is one step back, however many letters it took. */
function searchNow() {
  clearTimeout(typing);
  go({ words: search.value }, view().words && search.value ? "replace" : "push");
}

/** Waits for the results, since the rows that are shown until then are about to go. */
export async function enterList() {
  searchNow();
  const awaited = loading;
  await awaited;
  const first = list.firstElementChild;
  if (awaited === loading && document.activeElement === search && first instanceof HTMLElement) focusTarget(first).focus();
}

export const refreshCalls = () => feed.catchUp();

/** @param {string} since */
export const dropCallsBefore = (since) => feed.dropBefore(since);

function draw() {
  const hadFocus = list.contains(document.activeElement);
  // The last search's rows stay until this one has some, so that typing does not make the page jump.
  if (feed.calls.length > 0 || !feed.isSearching) fill(list, feed.calls, (call) => call.id, row);
  if (hadFocus && list.children.length === 0) search.focus();
  list.ariaBusy = String(feed.isSearching);
  older.hidden = feed.older === null;
  newest.hidden = !feed.isBehind;
  say(find("calls-status", HTMLElement), status());
}

function status() {
  if (feed.failure) return feed.failure;
  if (feed.isSearching) return "Searching…";
  if (feed.calls.length > 0) return `${feed.older === null ? "" : "The newest "}${number(feed.calls.length)} shown`;
  const { period, words, verdict, finding } = view();
  const where = period === "all" ? "" : " in this period";
  return words || verdict || finding ? `No call${where} matches.` : `No call has been recorded${where}.`;
}

/** @param {Call} call */
function row(call) {
  const about = make("span", "about faint", [call.agent, call.project].filter(Boolean).join(" · "));
  const objection = call.decision?.rules[0];
  if (objection && objection.verdict !== "pass") about.append(" · ", make("span", `name toned ${objection.verdict}`, objection.rule));
  for (const remark of remarks(call)) about.append(" · ", make("span", "toned ask", remark));
  const action = make("code", "", call.action.replaceAll("\n", " ↵ "));
  const button = make("button", "call", badge(call), action, timeOf(call.time), about, outcome(call));
  button.addEventListener("click", () => go({ call: call.id }));
  return make("li", "", button);
}

search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = window.setTimeout(searchNow, TYPING_PAUSE);
});
verdicts.addEventListener("change", () => go({ words: search.value, verdict: chosen(verdicts) }));
older.addEventListener("click", () => void feed.extend());
newest.addEventListener("click", restart);
watch(["period", "words", "verdict", "finding"], restart);
