// What the server answers. Addresses are relative, so each carries the token in the page's own.

/**
 * @typedef {"pass" | "ask" | "deny"} Verdict
 * @typedef {{kind: string, target: string, facts: string}} Effect
 * @typedef {{rule: string, verdict: Verdict, reason: string, instead: string | null}} Objection
 * @typedef {object} Decision
 * @property {Verdict} verdict
 * @property {Verdict} answer
 * @property {string} answer_text
 * @property {boolean} queued
 * @property {Effect[]} effects
 * @property {Objection[]} rules
 * @property {string[]} remarks
 * @typedef {{outcome: string, contradiction: string | null, remarks: string[]}} Report
 * @typedef {object} Call
 * @property {string} id
 * @property {string} time
 * @property {string} agent
 * @property {string} session
 * @property {string | null} project
 * @property {string} action
 * @property {Decision | null} decision
 * @property {Report | null} report
 * @property {boolean} shortened
 * @typedef {{calls: Call[], older: string | null, end: string, reports: Record<string, Report>}} Calls
 *
 * @typedef {Call & {number: number, commands: [string, string][]}} Step
 * @typedef {Counts & {first: string | null, last: string | null, lists: [string, string[]][]}} Summary
 * @typedef {{agent: string, session: string, project: string | null, summary: Summary, count: number, chosen: number, steps: Step[]}} Timeline
 * @typedef {{path: string, diff: string[], note: string | null}} ChangedFile
 * @typedef {{files: ChangedFile[], files_left_out: number, undo: string | null}} Changes
 *
 * @typedef {{calls: number, held: number, denied: number}} Activity
 * @typedef {Activity & {would_hold: number, would_deny: number}} Counts
 * @typedef {{command: string, prompts_saved: number}} Suggestion
 * @typedef {Counts & {rule: string, allowed: number, unwitnessed: number, suggestion: Suggestion | null}} Rule
 * @typedef {object} Overview
 * @property {boolean} is_complete
 * @property {string} since
 * @property {string} now
 * @property {Counts} total
 * @property {number} interruptions_per_100
 * @property {Record<string, Activity>} activity
 * @property {Rule[]} rules
 * @property {number} contradictions
 * @property {{receipt: string, time: string, runtime: string, text: string}[]} latest_contradictions
 * @property {string | null} secrets
 * @property {string | null} threats
 * @property {number} incomplete_scans
 * @property {string | null} damage
 *
 * @typedef {{severity: "note" | "doubt" | "off", source: string, key: string | null, problem: string, fix: string}} Finding
 * @typedef {object} Agent
 * @property {string} runtime
 * @property {"not-found" | "not-installed" | "not-enforcing" | "in-doubt" | "enforcing"} standing
 * @property {{version: string | null} | null} client
 * @property {string | null} last_fired
 * @property {string | null} not_fired_after
 * @property {{time: string, verdict: string, project: string, in_this_project: boolean, client_changed: boolean | null} | null} last_proved
 * @property {{text: string, closed: boolean}[]} blind_spots
 * @property {Finding[]} findings
 * @typedef {object} Diagnosis
 * @property {string} project
 * @property {Agent[]} runtimes
 * @property {{mode: string, rules: number, files: string[], findings: Finding[]}} policy
 * @property {{folder: string, receipts: number | null, checked: number, findings: Finding[]}} ledger
 * @typedef {{diagnosis: Diagnosis, titles: Record<string, string>}} Health
 */

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {Record<string, string | number | null>} query
 * @returns {Promise<Answers[Name]>}
 */
export async function get(name, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== "");
  const response = await fetch(`api/${name}?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @typedef {{overview: Overview, calls: Calls, session: Timeline, changes: Changes, health: Health}} Answers */

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof TypeError) return "Disconnected. Run interlock ui again, and open its new address.";
  return error instanceof Error ? error.message : String(error);
}
