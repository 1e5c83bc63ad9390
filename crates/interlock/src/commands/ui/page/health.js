// What `doctor` finds, in the folder where the viewer was started.

import { get } from "./api.js";
import { counted, dated, fill, find, make, number, say } from "./dom.js";
/** @import { Agent, Diagnosis, Finding } from "./api.js" */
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
  parts.push(
    own("Policy", `${policy.mode} mode`, `${policy.rules} rules (${layers})`, policy.findings),
    logPart(ledger),
  );
  say(find("health-place", HTMLElement), `in ${project}`);
  fill(find("health", HTMLElement), parts, ({ name }) => name, draw);
}

/** Only its newest receipts are checked here. @param {Diagnosis["ledger"]} ledger */
function logPart({ folder, receipts, checked, findings }) {
  if (receipts === null) return own("Log", "damaged", `It cannot be relied on (${folder})`, findings);
  const size = `${counted(receipts, "receipt")} (${folder})`;
  if (receipts === 0) return own("Log", "empty", size, findings);
  if (checked === receipts) return own("Log", "intact", size, findings);
  return own("Log", `newest ${number(checked)} intact`, `${size}. To check them all, run: interlock verify`, findings);
}

/** @param {string} name @param {string} state @param {string} fact @param {Finding[]} findings @returns {Part} */
function own(name, state, fact, findings) {
  const isFine = findings.every(({ severity }) => severity === "note");
  return { name, facts: [fact], findings, ...(isFine ? { state, tone: "quiet" } : { state: "needs fixing", tone: "ask" }) };
}

/** @param {Agent} agent */
function factsOf({ runtime, standing, client, last_fired, not_fired_after, last_proved, blind_spots }) {
  if (standing === "not-installed") return [`Run: interlock install ${runtime}`];
  const unfired = not_fired_after ? `Has not fired after ${not_fired_after}` : "Has made no call of its own yet";
  return [
    ...(standing === "enforcing" ? ["Enforcing by its settings. Only a proof witnesses it."] : []),
    ...(client?.version ? [`Version ${client.version}`] : []),
    last_fired ? `Last fired ${dated(last_fired)}` : unfired,
    proofOf(runtime, last_proved),
    ...blind_spots.filter(({ closed }) => !closed).map(({ text }) => `Blind spot: ${text}`),
  ];
}

/** Another project's settings can give another result. @param {string} runtime @param {Agent["last_proved"]} proof */
function proofOf(runtime, proof) {
  const again = `Run: interlock prove ${runtime}`;
  if (!proof) return `Never proved. ${again}`;
  const result = `${proof.verdict.replaceAll("-", " ")}, ${dated(proof.time)}`;
  if (!proof.in_this_project) return `Not proved here. The last proof was in ${proof.project}: ${result}. ${again}`;
  return `Last proof, in this project: ${result}${proof.client_changed ? `. The agent has changed since. ${again}` : ""}`;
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
