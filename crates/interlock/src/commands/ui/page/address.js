// The view is kept in the address, so that reload, Back and a copied link all work.

/** @typedef {{period: string, words: string, verdict: string, finding: string, call: string}} View */

/** @type {View} */
const DEFAULTS = { period: "week", words: "", verdict: "", finding: "", call: "" };
/** @type {Partial<Record<keyof View, string[]>>} */
const CHOICES = {
  period: ["day", "week", "month", "all"],
  verdict: ["ask", "deny"],
  finding: ["contradiction", "secrets", "threats"],
};
const KEYS = /** @type {(keyof View)[]} */ (Object.keys(DEFAULTS));

export function view() {
  const given = new URLSearchParams(location.hash.slice(1));
  const current = { ...DEFAULTS };
  for (const key of KEYS) {
    const value = given.get(key);
    if (value !== null && (CHOICES[key]?.includes(value) ?? true)) current[key] = value;
  }
  return current;
}

/** The address of this view with some changes. @param {Partial<View>} changes */
export function addressOf(changes) {
  const wanted = { ...view(), ...changes };
  const stated = KEYS.filter((key) => wanted[key] !== DEFAULTS[key]);
  return `#${new URLSearchParams(stated.map((key) => [key, wanted[key]]))}`;
}

/** @param {Partial<View>} changes @param {"push" | "replace"} how */
export function go(changes, how = "push") {
  const address = addressOf(changes);
  if (address === addressOf({})) return;
  if (how === "push") history.pushState(null, "", address);
  else history.replaceState(null, "", address);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Calls `changed` now, and whenever one of these parts of the view changes. @param {(keyof View)[]} keys @param {(view: View) => void} changed */
export function watch(keys, changed) {
  let seen = "";
  const check = () => {
    const current = view();
    const parts = JSON.stringify(keys.map((key) => current[key]));
    if (parts === seen) return;
    seen = parts;
    changed(current);
  };
  addEventListener("hashchange", check);
  check();
}

/** A link to this view with some changes, whatever else it has by then. @param {Partial<View>} changes @param {string} text */
export function link(changes, text) {
  const element = document.createElement("a");
  element.append(text);
  element.href = addressOf(changes);
  element.addEventListener("click", (event) => {
    element.href = addressOf(changes);
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  });
  return element;
}
