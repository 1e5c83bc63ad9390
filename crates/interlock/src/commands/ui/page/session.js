// One session: its summary, and the steps around the call that was opened.

import { go, view, watch } from "./address.js";
import { explain, get } from "./api.js";
import { refreshChanges, resetChanges } from "./changes.js";
import { counted, dated, fill, find, make, number, say } from "./dom.js";
import { drawStep } from "./step.js";
/** @import { Summary, Timeline } from "./api.js" */
/** @typedef {{first: number, last: number}} Stretch */

const PAGE = 100;
/** The most that the server sends at once. */
const MAX_STEPS = 500;

export const dialog = find("session", HTMLDialogElement);
export const steps = find("steps", HTMLOListElement);
const status = find("session-status", HTMLElement);

/** @type {Timeline | null} */
let shown = null;
/** Only the answer to the latest request is drawn. */
let requests = 0;
let isLoading = false;

/** @returns {Stretch} */
const stretch = () => ({ first: shown?.steps[0]?.number ?? 1, last: shown?.steps.at(-1)?.number ?? 1 });

/** @param {Stretch | null} wanted null for the steps around the chosen one */
async function load(wanted) {
  const { call } = view();
  const request = ++requests;
  const timeline = await get("session", { call, ...wanted });
  if (request !== requests) return;
  const hasChanged = timeline.summary.last !== shown?.summary.last || timeline.steps.at(-1)?.report?.outcome !== shown?.steps.at(-1)?.report?.outcome;
  shown = timeline;
  draw(timeline);
  if (hasChanged) void refreshChanges(call);
}

/** Loads other steps, and goes to one of them. @param {Stretch | null} wanted @param {number | null} target null for the chosen one */
async function show(wanted, target) {
  isLoading = true;
  try {
    await load(wanted);
    const step = [...steps.children][(target ?? shown?.chosen ?? 1) - stretch().first];
    if (step instanceof HTMLElement) {
      step.focus({ preventScroll: true });
      step.scrollIntoView({ block: "center" });
    }
  } catch (error) {
    say(status, explain(error));
  }
  isLoading = false;
}

/** If the last step is shown, so are those that follow it. */
export async function refreshSession() {
  if (!shown || isLoading) return;
  const { first, last } = stretch();
  await load({ first, last: last === shown.count ? first + MAX_STEPS - 1 : last });
}

/** @param {Timeline} timeline */
function draw({ agent, session, project, summary, count, chosen, steps: loaded }) {
  say(find("session-title", HTMLElement), `${agent} session${project ? ` in ${project}` : ""}`);
  say(find("session-about", HTMLElement), session);
  drawSummary(summary);
  fill(steps, loaded, ({ id }) => id, (step) => drawStep(step, step.number === chosen));
  const { first, last } = stretch();
  say(status, `Steps ${number(first)} to ${number(last)} of ${number(count)}`);
  find("before", HTMLElement).hidden = first === 1;
  find("after", HTMLElement).hidden = last === count;
}

/** @param {Summary} summary */
function drawSummary({ first, last, calls, held, denied, lists }) {
  /** @type {[string, string[]][]} */
  const rows = [
    ["Time", [[first, last].flatMap((time) => (time ? [dated(time)] : [])).join(" to ")]],
    ["Calls", [`${number(calls)}, with ${counted(held, "ask")} and ${counted(denied, "denial")}`]],
    ...lists,
  ];
  fill(find("summary", HTMLElement), rows, ([name]) => name, ([name, values]) => make("div", "", make("dt", "faint", name), make("dd", "", values.join(", "))));
}

/** @param {string} id @param {(stretch: Stretch, count: number) => Promise<void>} turn */
function onClick(id, turn) {
  find(id, HTMLButtonElement).addEventListener("click", () => void turn(stretch(), shown?.count ?? 1));
}

onClick("first", () => show({ first: 1, last: PAGE }, 1));
onClick("latest", (_, count) => show({ first: Math.max(1, count - PAGE + 1), last: count }, count));
onClick("earlier", ({ first, last }) => {
  const start = Math.max(1, first - PAGE);
  return show({ first: start, last: Math.min(last, start + MAX_STEPS - 1) }, first - 1);
});
onClick("later", ({ first, last }) => {
  const end = last + PAGE;
  return show({ first: Math.max(first, end - MAX_STEPS + 1), last: end }, last + 1);
});
find("overview", HTMLButtonElement).addEventListener("click", () => dialog.scrollTo(0, 0));
dialog.addEventListener("close", () => {
  if (!dialog.open) go({ call: "" });
});
dialog.addEventListener("mousedown", (event) => {
  if (event.clientX < dialog.getBoundingClientRect().left) dialog.close();
});

watch(["call"], ({ call }) => {
  shown = null;
  requests += 1;
  if (!call) return dialog.close();
  for (const id of ["session-title", "session-about", "summary", "steps"]) find(id, HTMLElement).replaceChildren();
  for (const id of ["before", "after"]) find(id, HTMLElement).hidden = true;
  resetChanges();
  say(status, "Loading…");
  if (!dialog.open) dialog.showModal();
  void show(null, null);
});
