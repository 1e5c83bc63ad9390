// Keeps the page up to date, and gives it its keys.

import { explain } from "./api.js";
import { enterList, list, refreshCalls, search } from "./calls.js";
import { find, focusTarget, noticeMidnight, say } from "./dom.js";
import { refreshHealth } from "./health.js";
import { refreshOverview } from "./overview.js";
import { dialog, refreshSession, steps } from "./session.js";

/** @type {Map<() => Promise<void>, string>} */
const failures = new Map();

/** Waits for each answer before it asks again, and asks nothing for a hidden tab. @param {() => Promise<void>} refresh @param {number} pause */
async function keepFresh(refresh, pause) {
  if (document.hidden) return void setTimeout(keepFresh, 500, refresh, pause);
  try {
    await refresh();
    failures.delete(refresh);
  } catch (error) {
    failures.set(refresh, explain(error));
  }
  const [failure] = failures.values();
  const connection = find("connection", HTMLElement);
  connection.className = failure ? "deny" : "pass";
  say(connection, failure ?? "Live");
  setTimeout(keepFresh, pause, refresh, pause);
}

/** @param {HTMLElement} rows @param {number} step */
function move(rows, step) {
  const all = [...rows.children];
  const at = all.findIndex((row) => row.contains(document.activeElement));
  const next = all[at === -1 ? 0 : at + step];
  if (next instanceof HTMLElement) focusTarget(next).focus();
}

/** What a key does where the focus is, if anything. @param {string} key */
function commandFor(key) {
  const rows = dialog.open ? steps : list;
  if (document.activeElement === search) return key === "ArrowDown" || key === "Enter" ? () => void enterList() : null;
  const isInList = list.contains(document.activeElement);
  if (key === "j" || (isInList && key === "ArrowDown")) return () => move(rows, 1);
  if (key === "k" || (isInList && key === "ArrowUp")) return () => move(rows, -1);
  return key === "/" && !dialog.open ? () => search.focus() : null;
}

document.addEventListener("keydown", (event) => {
  const command = event.ctrlKey || event.metaKey || event.altKey || event.isComposing ? null : commandFor(event.key);
  if (!command) return;
  event.preventDefault();
  command();
});

setInterval(noticeMidnight, 1000);
void keepFresh(refreshCalls, 1000);
void keepFresh(refreshSession, 1000);
void keepFresh(refreshOverview, 2000);
void keepFresh(refreshHealth, 30_000);
