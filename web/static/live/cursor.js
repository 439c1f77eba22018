// The table's live buttons: which one the keyboard is on, and a pause before new ones can be hit.

import { DOUBLE_TAP } from "../shared/dom.js";
import { dialog } from "./dialogs.js";

let guardedUntil = 0;
let lastKey = "";
/** @type {HTMLElement | undefined} */
let likeliest;

/** In the order in which the arrows visit them. */
function liveButtons() {
  const found = document.querySelectorAll("main [data-key]:enabled:not([data-key=h]), #review");
  return [.../** @type {NodeListOf<HTMLButtonElement>} */ (found)];
}

function focusLikeliest() {
  if (!dialog.open) likeliest?.focus({ preventScroll: true, focusVisible: lastKey !== "" });
}

/**
 * Call it once the table is drawn.
 * @param {string | undefined} key Where the cursor starts.
 * @param {boolean} guarded Whether the buttons must wait for a double tap to pass.
 */
export function placeCursor(key, guarded) {
  const choices = liveButtons();
  const arm = () => {
    for (const choice of choices) choice.disabled = false;
    focusLikeliest();
  };
  likeliest = choices.find((choice) => choice.dataset.key === key) ?? choices[0];
  guardedUntil = guarded ? performance.now() + DOUBLE_TAP : 0;
  if (!guarded) return arm();
  for (const choice of choices) choice.disabled = true;
  setTimeout(arm, DOUBLE_TAP);
}

/** @param {number} step */
export function moveCursor(step) {
  const choices = liveButtons();
  const at = choices.indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
  choices.at((at + step) % choices.length)?.focus();
}

/**
 * Whether this is the second half of a double press.
 * @param {string} key
 * @param {boolean} anyKey Whether even a different key must wait.
 */
export function comesTooSoon(key, anyKey) {
  const again = key === lastKey;
  lastKey = key;
  return performance.now() < guardedUntil && (again || anyKey);
}

dialog.addEventListener("close", focusLikeliest);
