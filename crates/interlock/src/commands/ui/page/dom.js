// The only way in which the page makes elements. A string becomes a text node, and is never parsed.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...(Node | string | null)} children
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children.filter((child) => child !== null));
  return element;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`The page has no #${id}.`);
  return element;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Gives `parent` one child for each item. A child whose key stays keeps the focus, and is replaced only if its item changed.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => HTMLElement} draw
 */
export function fill(parent, items, keyOf, draw) {
  const before = [...parent.children].filter((child) => child instanceof HTMLElement);
  const byKey = new Map(before.map((child) => [child.dataset["key"], child]));
  const focused = before.find((child) => child.contains(document.activeElement))?.dataset["key"];
  const children = items.map((item) => {
    const key = keyOf(item);
    const source = JSON.stringify(item);
    const old = byKey.get(key);
    if (old && drawnFrom.get(old) === source) return old;
    const child = draw(item);
    child.dataset["key"] = key;
    drawnFrom.set(child, source);
    if (old instanceof HTMLDetailsElement) child.toggleAttribute("open", old.open);
    return child;
  });
  const kept = new Set(children);
  for (const child of before) if (!kept.has(child)) child.remove();
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
  if (focused === undefined) return;
  // If the row that had the focus has gone, the first takes it.
  const heir = children.find((child) => child.dataset["key"] === focused) ?? children[0];
  if (heir && !heir.contains(document.activeElement)) focusTarget(heir).focus({ preventScroll: true });
}

/** @param {HTMLElement} row */
export function focusTarget(row) {
  const inner = row.querySelector(":scope > :is(button, summary)");
  return inner instanceof HTMLElement ? inner : row;
}

/** Leaves equal text alone, so that a screen reader does not say it again. @param {Element} element @param {string} text */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {HTMLElement} group */
export const chosen = (group) => group.querySelector(":checked")?.getAttribute("value") ?? "";

/** @param {HTMLElement} group @param {string} value */
export function choose(group, value) {
  for (const input of group.querySelectorAll("input")) input.checked = input.value === value;
}

/** @param {number} count */
export const number = (count) => count.toLocaleString(undefined, { maximumFractionDigits: 1 });

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A command, which one click selects. @param {string} purpose @param {string} text */
export const command = (purpose, text) => make("p", "command", make("span", "faint", `${purpose}:`), " ", make("code", "", text));

/** @param {string} time */
export function dated(time) {
  const date = new Date(time);
  const day = date.toLocaleDateString(undefined, { year: "numeric", month: "short", day: "numeric" });
  return `${day}, ${date.toLocaleTimeString(undefined, { hourCycle: "h23" })}`;
}

/** Today's times have no date. @param {string} time */
function when(time) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString(undefined, { hourCycle: "h23" }) : dated(time);
}

/** @param {string} time */
export function timeOf(time) {
  const element = make("time", "", when(time));
  element.dateTime = time;
  return element;
}

let today = new Date().toDateString();

/** Gives yesterday's times their date. */
export function noticeMidnight() {
  if (today === new Date().toDateString()) return;
  today = new Date().toDateString();
  for (const element of document.querySelectorAll("time")) say(element, when(element.dateTime));
}
