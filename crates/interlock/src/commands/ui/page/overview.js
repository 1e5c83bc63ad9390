// The figures of the chosen period: totals, activity over time, and rules by approval rate.

import { explain, get } from "./api.js";
import { restart, search } from "./calls.js";
import { chosen, fill, find, make, number, say, when } from "./dom.js";
/** @import { Bar, Overview, Rule } from "./api.js" */

const MAX_RULES = 12;
const MAX_TICKS = 7;

const period = find("period", HTMLFieldSetElement);
const chart = find("chart", HTMLElement);
const reading = find("reading", HTMLElement);

/** @type {Overview | null} */
let shown = null;
/** The bar that is being read. @type {number | null} */
let cursor = null;

/** A long record is counted in stages, and drawn as it comes. */
export async function refreshOverview() {
  const asked = chosen(period);
  do {
    const overview = await get("overview", { period: asked });
    if (asked !== chosen(period) || JSON.stringify(overview) === JSON.stringify(shown)) return;
    shown = overview;
    draw(overview);
  } while (!shown.is_complete);
}

/** @param {Overview} overview */
function draw(overview) {
  const { total, interruptions_per_100, damage, is_complete } = overview;
  const spared = total.would_hold + total.would_deny;
  const totals = find("totals", HTMLElement);
  totals.replaceChildren(
    figure(is_complete ? "Calls" : "Calls, still counting…", total.calls, "dot"),
    figure("Held for a person", total.held, "dot ask"),
    figure("Denied", total.denied, "dot deny"),
    figure("Interruptions per 100 calls", interruptions_per_100, ""),
  );
  if (spared > 0) totals.append(figure("Would have interrupted", spared, ""));
  const notice = find("damage", HTMLElement);
  notice.hidden = damage === null;
  say(notice, `Part of the record could not be read, and is left out: ${damage}`);
  const content = find("content", HTMLElement);
  content.hidden = overview.content.length === 0;
  say(content, overview.content.join(" "));
  drawChart(overview);
  drawRules(overview.rules);
  drawContradictions(overview);
}

/** @param {Overview} overview */
function drawContradictions({ contradictions, latest_contradictions }) {
  const alarm = find("contradictions", HTMLElement);
  // Drawing it again would make a screen reader repeat it.
  const shows = `${contradictions} ${latest_contradictions[0]?.receipt}`;
  if (alarm.dataset["shows"] === shows) return;
  alarm.dataset["shows"] = shows;
  alarm.hidden = contradictions === 0;
  const times = contradictions === 1 ? "once" : `${number(contradictions)} times`;
  alarm.replaceChildren(
    make("strong", "", `Enforcement failed ${times} in this period. Check what ran, then run interlock doctor.`),
    ...latest_contradictions.map(({ receipt, time, runtime, text }) => make("p", "", `${when(time)} · ${runtime} · ${text} (${receipt})`)),
  );
}

/** @param {string} name @param {number} value @param {string} classes */
const figure = (name, value, classes) => make("div", "", make("dt", classes, name), make("dd", "", number(value)));

/** Interruptions are rare, so they hang below the line on a scale of their own. @param {Overview} overview */
function drawChart({ bars, bar_hours }) {
  const mostCalls = Math.max(1, ...bars.map(({ calls }) => calls));
  const mostStopped = Math.max(1, ...bars.map(({ held, denied }) => held + denied));
  const columns = bars.map(({ calls, held, denied }, index) => {
    const below = make("div", "", block("ask", held / mostStopped), block("deny", denied / mostStopped));
    const column = make("div", "bar", make("div", "", block("", calls / mostCalls)), below);
    column.addEventListener("pointerenter", () => read(index));
    return column;
  });
  const stride = bar_hours > 1 && bar_hours < 24 ? 24 / bar_hours : Math.ceil(bars.length / MAX_TICKS);
  const axis = make("div", "axis");
  axis.style.gridTemplateColumns = `repeat(${bars.length}, minmax(0, 1fr))`;
  bars.forEach((bar, index) => {
    if (index % stride !== 0) return;
    const tick = make("span", "", dateOf(bar, bar_hours === 1 ? "hour" : "day"));
    tick.style.gridColumn = String(index + 1);
    axis.append(tick);
  });
  const scale = make("div", "scale", make("span", "", `${number(mostCalls)} calls`), make("span", "", `${number(mostStopped)} stopped`));
  chart.replaceChildren(make("div", "plot", scale, make("div", "bars", ...columns), axis));
  read(cursor);
}

/** @param {string} tone @param {number} share */
function block(tone, share) {
  if (share === 0) return null;
  const element = make("i", tone);
  element.style.height = `${share * 100}%`;
  return element;
}

/** @param {Bar} bar @param {"hour" | "day"} precision */
function dateOf({ start }, precision) {
  /** @type {Intl.DateTimeFormatOptions} */
  const format = precision === "day" ? { month: "short", day: "numeric" } : { weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  return new Date(start).toLocaleString(undefined, format);
}

/** @param {number | null} index */
function read(index) {
  if (!shown) return;
  const { bars, bar_hours, total } = shown;
  cursor = index === null ? null : Math.max(0, Math.min(index, bars.length - 1));
  chart.querySelectorAll(".bar").forEach((column, at) => column.classList.toggle("chosen", at === cursor));
  const bar = cursor === null ? undefined : bars[cursor];
  const note = total.would_hold + total.would_deny > 0 ? ", counting “would have”" : "";
  if (!bar) return say(reading, `A bar is ${bar_hours > 24 ? `${bar_hours / 24} days` : `${bar_hours} h`}${note}`);
  const counts = `${number(bar.calls)} ${bar.calls === 1 ? "call" : "calls"}, ${number(bar.held)} held, ${number(bar.denied)} denied`;
  say(reading, `${dateOf(bar, bar_hours < 24 ? "hour" : "day")}: ${counts}${note}`);
}

/** A rule that held nothing has no rate, and comes last. @param {Rule} rule */
const rate = ({ allowed, held }) => (held > 0 ? allowed / held : -1);

/** @param {Rule[]} rules */
function drawRules(rules) {
  const ranked = rules.toSorted((one, other) => rate(other) - rate(one) || other.calls - one.calls);
  const isCut = ranked.length > MAX_RULES;
  fill(find("rules", HTMLElement), ranked.slice(0, MAX_RULES), ({ rule }) => rule, ruleRow);
  const advice = isCut ? `interlock report lists all ${ranked.length}, and how to quiet them.` : "interlock report tells how to quiet a noisy rule.";
  say(find("rules-note", HTMLElement), ranked.length === 0 ? "No rule has objected in this period." : advice);
}

/** @param {Rule} rule */
function ruleRow(rule) {
  const { held, allowed, unwitnessed, denied, would_hold, would_deny } = rule;
  const facts = [
    held > 0 && `${number(allowed)} of ${number(held)} allowed`,
    unwitnessed > 0 && `${number(unwitnessed)} ran with no witness`,
    denied > 0 && `${number(denied)} denied`,
    would_hold > 0 && `would have held ${number(would_hold)}`,
    would_deny > 0 && `would have denied ${number(would_deny)}`,
  ];
  const about = make("span", "faint", facts.filter(Boolean).join(", "));
  const button = make("button", "rule", make("code", "", rule.rule));
  if (held > 0) {
    const level = make("i", "");
    level.style.width = `${rate(rule) * 100}%`;
    button.append(make("strong", "", `${Math.round(rate(rule) * 100)}%`), make("span", "meter", level));
  }
  button.append(about);
  button.title = "List its decisions";
  button.addEventListener("click", () => {
    search.value = rule.rule;
    search.focus();
    restart();
  });
  return make("li", "", button);
}

period.addEventListener("change", () => void refreshOverview().catch((error) => say(reading, explain(error))));
chart.addEventListener("pointerleave", () => read(null));
chart.addEventListener("blur", () => read(null));
chart.addEventListener("keydown", (event) => {
  const last = (shown?.bars.length ?? 0) - 1;
  const next = { ArrowLeft: (cursor ?? last + 1) - 1, ArrowRight: (cursor ?? -1) + 1, Home: 0, End: last }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  read(next);
});
