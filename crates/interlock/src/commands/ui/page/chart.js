// Calls over time, by the hours and days of the browser's own time zone.

import { counted, find, make, number, say } from "./dom.js";
/** @import { Activity, Overview } from "./api.js" */
/** @typedef {Activity & {start: Date}} Bar */

const MAX_BARS = 60;
const MAX_TICKS = 7;
const HOUR = 3_600_000;
/** @type {Record<string, number>} */
const BAR_HOURS = { day: 1, week: 3, month: 24 };

const chart = find("chart", HTMLElement);
const reading = find("reading", HTMLElement);

/** @type {{bars: Bar[], hours: number, note: string}} */
let shown = { bars: [], hours: 1, note: "" };
/** The bar that is being read. @type {number | null} */
let cursor = null;

/** @param {Overview} overview @param {string} period */
export function drawChart({ activity, since, now, total }, period) {
  const quarters = Object.entries(activity).map(([second, counts]) => ({ time: Number(second) * 1000, ...counts }));
  const end = Date.parse(now);
  const start = period === "all" ? quarters.reduce((first, { time }) => Math.min(first, time), end - 6 * 24 * HOUR) : Date.parse(since);
  const hours = BAR_HOURS[period] ?? 24 * Math.ceil((end - start) / (24 * HOUR) / MAX_BARS);
  const bars = emptyBars(start, end, hours);
  for (const { time, calls, held, denied } of quarters) {
    // What a wrong clock dated later goes into the last bar.
    const bar = bars.findLast((each) => each.start.getTime() <= time) ?? bars[0];
    if (!bar) continue;
    bar.calls += calls;
    bar.held += held;
    bar.denied += denied;
  }
  const next = { bars, hours, note: total.would_hold + total.would_deny > 0 ? ", counting “would have”" : "" };
  if (JSON.stringify(next) === JSON.stringify(shown)) return;
  shown = next;
  chart.replaceChildren(plot(bars, hours));
  read(cursor);
}

/** By the clock on the wall, so that a day still starts at midnight after the clocks change. @param {number} start @param {number} end @param {number} hours */
function emptyBars(start, end, hours) {
  const first = new Date(start);
  const firstHour = first.getHours() - (first.getHours() % Math.min(hours, 24));
  /** @type {Bar[]} */
  const bars = [];
  for (let hour = firstHour; ; hour += hours) {
    const time = new Date(first.getFullYear(), first.getMonth(), first.getDate(), hour);
    if (time.getTime() > end) return bars;
    if (time.getTime() !== bars.at(-1)?.start.getTime()) bars.push({ start: time, calls: 0, held: 0, denied: 0 });
  }
}

/** Interruptions are rare, so they hang below the line on a scale of their own. @param {Bar[]} bars @param {number} hours */
function plot(bars, hours) {
  const mostCalls = Math.max(...bars.map(({ calls }) => calls));
  const mostStopped = Math.max(...bars.map(({ held, denied }) => held + denied));
  const columns = bars.map(({ calls, held, denied }, index) => {
    const below = make("div", "", block("ask", held, mostStopped), block("deny", denied, mostStopped));
    const column = make("div", "bar", make("div", "", block("", calls, mostCalls)), below);
    column.addEventListener("pointerenter", () => read(index));
    return column;
  });
  const scale = make("div", "scale", make("span", "", counted(mostCalls, "call")), make("span", "", `${number(mostStopped)} stopped`));
  return make("div", "plot", scale, make("div", "bars", ...columns), axis(bars, hours));
}

/** @param {Bar[]} bars @param {number} hours */
function axis(bars, hours) {
  const element = make("div", "axis");
  element.style.gridTemplateColumns = `repeat(${bars.length}, minmax(0, 1fr))`;
  const isByMidnight = hours > 1 && hours < 24;
  const stride = Math.ceil(bars.length / MAX_TICKS);
  /** @type {Intl.DateTimeFormatOptions} */
  const format = hours === 1 ? { weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" } : { month: "short", day: "numeric" };
  if (bars[0]?.start.getFullYear() !== bars.at(-1)?.start.getFullYear() && hours >= 24) format.year = "numeric";
  for (const [index, { start }] of bars.entries()) {
    if (isByMidnight ? start.getHours() >= hours : index % stride !== 0) continue;
    const tick = make("span", "", start.toLocaleString(undefined, format));
    tick.style.gridColumn = String(index + 1);
    // It would run off the card.
    if (index >= bars.length * 0.94) tick.className = "last";
    element.append(tick);
  }
  return element;
}

/** @param {string} tone @param {number} count @param {number} most */
function block(tone, count, most) {
  if (count === 0) return null;
  const element = make("i", tone);
  element.style.height = `${(count / most) * 100}%`;
  return element;
}

/** @param {number | null} index */
function read(index) {
  const { bars, hours, note } = shown;
  cursor = index === null ? null : Math.max(0, Math.min(index, bars.length - 1));
  for (const [at, column] of chart.querySelectorAll(".bar").entries()) column.classList.toggle("chosen", at === cursor);
  const bar = cursor === null ? undefined : bars[cursor];
  if (!bar) return say(reading, `A bar is ${hours >= 24 ? counted(hours / 24, "day") : counted(hours, "hour")}${note}`);
  /** @type {Intl.DateTimeFormatOptions} */
  const clock = hours < 24 ? { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } : {};
  const date = bar.start.toLocaleString(undefined, { year: "numeric", month: "short", day: "numeric", ...clock });
  say(reading, `${date}: ${counted(bar.calls, "call")}, ${counted(bar.held, "ask")}, ${counted(bar.denied, "denial")}${note}`);
}

chart.addEventListener("pointerleave", () => read(null));
chart.addEventListener("blur", () => read(null));
chart.addEventListener("keydown", (event) => {
  const last = shown.bars.length - 1;
  const next = { ArrowLeft: (cursor ?? last + 1) - 1, ArrowRight: (cursor ?? -1) + 1, Home: 0, End: last }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  read(next);
});
