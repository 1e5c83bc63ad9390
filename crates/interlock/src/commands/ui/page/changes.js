// The files that a session changed, and how to put them back.

import { view } from "./address.js";
import { explain, get } from "./api.js";
import { command, counted, fill, find, make, say } from "./dom.js";
/** @import { ChangedFile } from "./api.js" */

/** @type {Record<string, string>} */
const TONES = { "+": "pass", "-": "deny", "@": "quiet" };

const title = find("changes-title", HTMLElement);
const files = find("files", HTMLElement);
const undo = find("undo", HTMLElement);

export function resetChanges() {
  say(title, "Changed files");
  files.replaceChildren();
  undo.replaceChildren();
}

/** @param {string} call */
export async function refreshChanges(call) {
  try {
    const changes = await get("changes", { call });
    if (call !== view().call) return;
    const count = changes.files.length + changes.files_left_out;
    say(title, count === 0 ? "No changed files" : `${counted(count, "changed file")}, from before the session to now`);
    fill(files, changes.files, ({ path }) => path, draw);
    undo.replaceChildren();
    if (changes.files_left_out > 0) undo.append(make("p", "faint", `${counted(changes.files_left_out, "more file")} not shown.`));
    if (changes.undo) undo.append(command("To put them back", changes.undo));
  } catch (error) {
    say(title, explain(error));
  }
}

/** @param {ChangedFile} file */
function draw({ path, diff, note }) {
  const sum = (/** @type {string} */ sign) => diff.filter((line) => line.startsWith(sign)).length;
  const size = diff.length > 0 ? make("span", "faint", `+${sum("+")} −${sum("-")}`) : null;
  const lines = diff.map((line) => make("span", `toned ${TONES[line.charAt(0)] ?? "same"}`, `${line}\n`));
  const body = make("div", "", lines.length > 0 ? make("pre", "diff", ...lines) : null, note ? make("p", "faint", `(${note})`) : null);
  return make("details", "", make("summary", "", make("code", "", path), size), body);
}
