// Making elements, and reading what a person does. Strings become text nodes, so that no name or
// reply is ever read as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes Those that are false or missing are left out.
 * @param {Child[]} children
 */
function furnished(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : `${value}`);
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return furnished(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return furnished(element, attributes, children);
}

/** @param {Element} element @param {Child[]} children Those that are false or empty are left out. */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** @param {Attributes} attributes @param {() => void} action @param {Child[]} children */
export function button(attributes, action, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string[]} headings @param {Child[][]} rows The first cell of each names its row. */
export function grid(headings, rows) {
  const row = (/** @type {Child[]} */ [name, ...cells]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      ...cells.map((cell) => html("td", {}, cell)),
    );
  const top = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
  return html(
    "table",
    {},
    headings.length > 0 && html("thead", {}, top),
    html("tbody", {}, ...rows.map(row)),
  );
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** An input, a select or a button. @param {string} id */
export function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** What Python put in the page. */
export function pageData() {
  return JSON.parse(byId("data").textContent ?? "");
}

/** What this browser kept. It is `null` where storage is blocked. @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null;
  }
}

/** @param {string} name @param {string} value */
export function remember(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {
    // Storage is blocked or full, and every page works without it.
  }
}

/**
 * Which of the `wanted` keys was pressed, on any layout, or "". They are named as `event.key` names
 * them, in lower case. A key of the digit row, or of another alphabet, also counts by its place.
 * @param {KeyboardEvent} event
 * @param {string[]} wanted
 */
export function keyOf({ key, code, ctrlKey, metaKey, altKey }, wanted) {
  if (ctrlKey || metaKey || altKey) return "";
  const [, digit, letter] = code.match(/^Digit(\d)$|^Key([A-Z])$/) ?? [];
  const byPlace = digit ?? (/[^ -~]/.test(key) ? letter : undefined);
  return (
    [key, byPlace].map((each) => each?.toLowerCase() ?? "").find((each) => wanted.includes(each)) ??
    ""
  );
}

/** Milliseconds. A tap or a key that follows another this soon is part of the same gesture. */
export const DOUBLE_TAP = 600;
const FINGER = 36; // Pixels between the taps of one gesture, at most.

/**
 * From now on, the rest of a double tap, a double click, or a doubled or held Enter or Space cannot
 * act on a control that has just come under it. A control that stays put can be pressed at any rate.
 */
export function guardGestures() {
  const controlOf = (/** @type {any} */ node) => node?.closest?.("button, a") ?? node;
  const swallow = (/** @type {Event} */ event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  /** @type {{ time: number, x: number, y: number, on: Element } | undefined} */
  let tap;
  /** @type {{ time: number, on: Element | null } | undefined} */
  let stroke;
  /** @type {Element | undefined} */
  let touched;

  /** @param {MouseEvent} event */
  function onClick(event) {
    if (!event.detail) return; // A key or a script made it.
    const { timeStamp: time, clientX: x, clientY: y } = event;
    if (touched && !touched.isConnected) return swallow(event); // It went while the finger was down.
    const again = tap && time - tap.time < DOUBLE_TAP && Math.hypot(x - tap.x, y - tap.y) < FINGER;
    if (tap && again && controlOf(document.elementFromPoint(tap.x, tap.y)) !== tap.on) {
      if (tap.on.matches("button, a")) tap.time = time; // A third tap is no better meant.
      return swallow(event);
    }
    tap = { time, x, y, on: controlOf(event.target) };
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const [time, on, first] = [event.timeStamp, document.activeElement, stroke];
    stroke = ["Enter", " "].includes(event.key) ? { time, on } : undefined;
    if (stroke && first && first.on !== on && (event.repeat || time - first.time < DOUBLE_TAP)) {
      stroke.on = first.on;
      swallow(event);
    }
  }

  /** @param {PointerEvent} event */
  function onTouch(event) {
    touched = controlOf(event.target);
    stroke = undefined;
  }

  addEventListener("pointerdown", onTouch, true);
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKey, true);
}
