// Every rule that interrupted, the noisiest first.

import { go } from "./address.js";
import { search } from "./calls.js";
import { command, counted, fill, find, make, number, say } from "./dom.js";
/** @import { Rule } from "./api.js" */

/** @param {Rule[]} rules */
export function drawRules(rules) {
  const most = Math.max(...rules.map(({ calls }) => calls));
  const rows = rules.map((rule) => ({ rule, share: rule.calls / most }));
  fill(find("rules", HTMLElement), rows, ({ rule }) => rule.rule, ({ rule, share }) => row(rule, share));
  say(find("rules-note", HTMLElement), rules.length === 0 ? "No rule has objected in this period." : "Choose a rule to list its calls.");
}

/** @param {Rule} rule @param {number} share */
function row({ rule, calls, held, allowed, unwitnessed, denied, would_hold, would_deny, suggestion }, share) {
  const facts = [
    held > 0 && `${number(allowed)} of ${number(held)} approved`,
    unwitnessed > 0 && `${number(unwitnessed)} ran with no witness`,
    denied > 0 && `${number(denied)} denied`,
    would_hold > 0 && `would have asked about ${number(would_hold)}`,
    would_deny > 0 && `would have denied ${number(would_deny)}`,
  ];
  const level = make("i", "");
  level.style.width = `${share * 100}%`;
  const about = make("span", "faint", facts.filter(Boolean).join(", "));
  const button = make("button", "rule", make("code", "", rule), make("strong", "", number(calls)), make("span", "meter", level), about);
  button.addEventListener("click", () => {
    go({ words: rule, verdict: "", finding: "" });
    search.focus();
  });
  const advice = suggestion && command(`This would have saved ${counted(suggestion.prompts_saved, "prompt")}`, suggestion.command);
  return make("li", "", button, advice);
}
