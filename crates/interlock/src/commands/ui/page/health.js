// What `doctor` finds, in the folder where the viewer was started.

import { get } from "./api.js";
import { fill, find, make, number, say, when } from "./dom.js";
/** @import { Agent, Finding } from "./api.js" */
/** @typedef {{name: string, state: string, tone: string, facts: string[], findings: Finding[]}} Part */

const STANDINGS = {
  "not-found": { state: "not found", tone: "quiet" },
  "not-installed": { state: "not installed", tone: "deny" },
  "not-enforcing": { state: "not enforcing", tone: "deny" },
  "in-doubt": { state: "in doubt", tone: "ask" },
  enforcing: { state: "enforcing", tone: "pass" },
};
const TONES = { off: "deny", doubt: "ask", note: "quiet" };

export async function refreshHealth() {
  const { diagnosis, titles } = await get("health");
  const { project, runtimes, policy, ledger } = diagnosis;
  const agents = runtimes.filter(({ standing }) => standing !== "not-found");
  /** @type {Part[]} */
  const parts = agents.map((agent) => ({
    name: titles[agent.runtime] ?? agent.runtime,
    ...STANDINGS[agent.standing],
    facts: factsOf(agent),
    findings: agent.findings,
  }));
  if (parts.length === 0) parts.push({ name: "Agents", state: "none found", tone: "ask", facts: ["Run: interlock install"], findings: [] });
  const layers = ["built-in", ...policy.files].join(", ");
  const receipts = ledger.receipts === null ? "It cannot be relied on" : `${number(ledger.receipts)} receipts`;
  parts.push(
    own("Policy", `${policy.mode} mode`, `${policy.rules} rules (${layers})`, policy.findings),
    own("Ledger", "fine", `${receipts} (${ledger.folder})`, ledger.findings),
  );
  say(find("health-place", HTMLElement), `in ${project}`);
  fill(find("health", HTMLElement), parts, ({ name }) => name, draw);
}

/** @param {string} name @param {string} state @param {string} fact @param {Finding[]} findings @returns {Part} */
function own(name, state, fact, findings) {
  const isFine = findings.every(({ severity }) => severity === "note");
  return { name, facts: [fact], findings, ...(isFine ? { state, tone: "quiet" } : { state: "needs mending", tone: "ask" }) };
}

/** @param {Agent} agent */
function factsOf({ runtime, standing, client, last_fired, not_fired_after, last_proved, blind_spots }) {
  if (standing === "not-installed") return [`Run: interlock install ${runtime}`];
  const unfired = not_fired_after ? `Has not fired after ${not_fired_after}` : "Has never fired";
  const changed = last_proved?.client_changed ? "; the client has changed since" : "";
  return [
    ...(standing === "enforcing" ? ["Enforcing by its settings. Only a proof witnesses it."] : []),
    ...(client?.version ? [`Version ${client.version}`] : []),
    last_fired ? `Last fired ${when(last_fired)}` : unfired,
    last_proved ? `Last proof: ${last_proved.verdict}, ${when(last_proved.time)}${changed}` : `Never proved. Run: interlock prove ${runtime}`,
    ...blind_spots.filter(({ closed }) => !closed).map(({ text }) => `Blind spot: ${text}`),
  ];
}

/** @param {Part} part */
function draw({ name, state, tone, facts, findings }) {
  const found = findings.map(({ severity, source, key, problem, fix }) => {
    const where = make("code", "faint", key ? `${source}: ${key}` : source);
    return make("div", `finding ${TONES[severity]}`, where, make("p", "", problem), make("p", "faint", fix));
  });
  const summary = make("summary", "", make("span", "", name), make("span", `badge ${tone}`, state));
  return make("details", "", summary, make("div", "", ...found, ...facts.map((fact) => make("p", "faint", fact))));
}
