// The figures of the chosen period, and the banners above them.

import { go, link, view, watch } from "./address.js";
import { explain, get } from "./api.js";
import { dropCallsBefore } from "./calls.js";
import { drawChart } from "./chart.js";
import { choose, chosen, counted, fill, find, make, number, say, timeOf } from "./dom.js";
import { drawRules } from "./rules.js";
/** @import { Overview } from "./api.js" */

const periods = find("period", HTMLFieldSetElement);

/** The period whose whole figures are shown. */
let complete = "";

/** A long log is counted in stages. The first count is drawn as it comes. */
export async function refreshOverview() {
  const { period } = view();
  for (;;) {
    const overview = await get("overview", { period });
    if (period !== view().period) return;
    if (overview.is_complete || complete !== period) {
      draw(overview, period);
      complete = overview.is_complete ? period : "";
    }
    if (overview.is_complete) return;
  }
}

/** @param {Overview} overview @param {string} period */
function draw(overview, period) {
  drawTotals(overview);
  drawChart(overview, period);
  drawRules(overview.rules);
  drawContradictions(overview);
  drawNotices(overview);
  dropCallsBefore(overview.since);
}

/** @param {Overview} overview */
function drawTotals({ total, interruptions_per_100, is_complete }) {
  const figures = [
    { name: is_complete ? "Calls" : "Calls, still counting…", value: total.calls, classes: "dot" },
    { name: "Asks", value: total.held, classes: "dot ask" },
    { name: "Denials", value: total.denied, classes: "dot deny" },
    { name: "Interruptions per 100 calls", value: interruptions_per_100, classes: "" },
  ];
  const spared = total.would_hold + total.would_deny;
  if (spared > 0) figures.push({ name: "Would have interrupted", value: spared, classes: "" });
  fill(find("totals", HTMLElement), figures, ({ name }) => name, ({ name, value, classes }) =>
    make("div", "", make("dt", classes, name), make("dd", "", number(value))),
  );
}

/** @param {string} finding @param {string} text */
const linkTo = (finding, text) => link({ finding, words: "", verdict: "" }, text);

/** @param {Overview} overview */
function drawNotices({ damage, secrets, threats, incomplete_scans }) {
  const notice = find("damage", HTMLElement);
  notice.hidden = damage === null;
  say(notice, `Part of the log could not be read, and is left out: ${damage}. To check it, run: interlock verify`);
  const parts = [
    { finding: "secrets", text: secrets },
    { finding: "threats", text: threats },
    { finding: "", text: incomplete_scans > 0 ? `${counted(incomplete_scans, "scan")} for threats did not finish.` : null },
  ].filter(({ text }) => text !== null);
  const content = find("content", HTMLElement);
  content.hidden = parts.length === 0;
  fill(content, parts, ({ finding }) => finding, ({ finding, text }) => (finding ? linkTo(finding, `${text}`) : make("span", "", text)));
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
  const headline = linkTo("contradiction", `Enforcement failed ${times} in this period.`);
  alarm.replaceChildren(make("strong", "", headline, " Check what ran, then run interlock doctor."));
  for (const { receipt, time, runtime, text } of latest_contradictions) {
    alarm.append(make("p", "", timeOf(time), ` · ${runtime} · `, link({ call: receipt }, text)));
  }
}

periods.addEventListener("change", () => go({ period: chosen(periods) }));
watch(["period"], ({ period }) => {
  choose(periods, period);
  void refreshOverview().catch((error) => say(find("reading", HTMLElement), explain(error)));
});
