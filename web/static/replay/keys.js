// The keyboard: which presses are the page's, and which belong to the control that has the focus.

import { keyOf } from "../shared/dom.js";

const REPEATING = ["arrowleft", "arrowright", "pageup", "pagedown"];

let repeating = false;
/** Whether what is being done now comes from a key that is held down. */
export const keyIsHeld = () => repeating;

/** @param {() => Record<string, () => void>} liveKeys By `keyOf`'s names, perhaps after "shift+". */
export function listenForKeys(liveKeys) {
  // A click moves the focus too, but only someone who tabbed to a control means Space for it.
  let pointing = false;
  addEventListener("pointerdown", () => (pointing = true), true);
  addEventListener("click", ({ detail, target }) => {
    if (detail) /** @type {Element} */ (target).closest("button")?.blur();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") pointing = false;
    const actions = liveKeys();
    const key = keyOf(event, Object.keys(actions));
    const focused = /** @type {HTMLElement} */ (event.target);
    if (!key || (key === " " && !pointing && focused.matches("button, select"))) return;
    event.preventDefault();
    if (key === " " && pointing) focused.blur();
    if (event.repeat && !REPEATING.includes(key)) return;
    repeating = event.repeat;
    ((event.shiftKey && actions[`shift+${key}`]) || actions[key])();
    repeating = false;
  });
}
