// One call in full, and the parts of it that the list shows too.

import { command, make, number, timeOf } from "./dom.js";
/** @import { Call, Step } from "./api.js" */

/** @param {Call} call */
const toneOf = ({ decision, report }) => decision?.verdict ?? (report?.contradiction ? "deny" : "quiet");

/** @param {Call} call */
export const badge = (call) => make("span", `badge ${toneOf(call)}`, call.decision?.verdict ?? "none");

/** @param {Call} call */
export const remarks = ({ decision, report }) => [...(decision?.remarks ?? []), ...(report?.remarks ?? [])];

/** A call that was let go is said to have run only if the agent reported that. @param {Call} call */
export function outcome({ decision, report }) {
  if (report?.contradiction) return make("span", "outcome toned deny", report.contradiction);
  if (decision?.answer === "deny") return make("span", "outcome", decision.queued ? "queued" : "stopped");
  if (!report) return make("span", "outcome faint", decision?.answer === "ask" ? "asked, no result" : "no signal");
  const words = report.outcome.replaceAll("-", " ");
  if (!decision) return make("span", "outcome", `${words}, with no decision`);
  const wasLetThrough = decision.answer === "pass" && decision.verdict !== "pass";
  return make("span", "outcome", wasLetThrough ? `let through · ${words}` : words);
}

/** @param {Step} step @param {boolean} isChosen */
export function drawStep(step, isChosen) {
  const place = make("span", "number faint", `Step ${number(step.number)}`);
  const header = make("header", "", badge(step), place, timeOf(step.time), make("code", "faint", step.id), outcome(step));
  const item = make("li", `step ${toneOf(step)}`, header, make("pre", "", step.action));
  const { decision } = step;
  const effects = (decision?.effects ?? []).map(({ kind, target, facts }) =>
    make("li", "effect", make("span", "faint", kind), make("code", "", target, " ", make("span", "faint", facts))),
  );
  if (effects.length > 0) item.append(make("ul", "", ...effects));
  for (const { rule, verdict, reason, instead } of decision?.rules ?? []) {
    const advice = instead && verdict !== "pass" ? make("span", "advice faint", `Advice: ${instead}`) : null;
    item.append(make("p", `finding ${verdict}`, make("code", "toned", rule), " ", reason, advice));
  }
  for (const remark of remarks(step)) item.append(make("p", "finding ask", remark));
  if (!decision) item.append(make("p", "faint", "The hook was never asked about this call. To find out why, run: interlock doctor"));
  else if (decision.verdict !== "pass") item.append(make("p", "faint", `Answer to the agent: ${decision.answer_text}.`));
  for (const [purpose, text] of step.commands) item.append(command(purpose, text));
  if (step.shortened) item.append(command("For all of it", `interlock why ${step.id} --json`));
  item.tabIndex = -1;
  if (isChosen) item.ariaCurrent = "step";
  return item;
}
