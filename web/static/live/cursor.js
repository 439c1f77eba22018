// The table's live buttons: which one the keyboard is on, and a pause before new ones can be hit.

import { dialog } from "./dialogs.js";

let guardedUntil = 0;
let byKeyboard = false;
/** @type {HTMLElement | undefined} */
let likeliest;

/** In the order in which the arrows visit them. */
function liveButtons() {
  const found = document.querySelectorAll("main [data-key]:enabled:not([data-key=h]), #review");
  return [.../** @type {NodeListOf<HTMLButtonElement>} */ (found)];
}

function focusLikeliest() {
  if (!dialog.open) likeliest?.focus({ preventScroll: true, focusVisible: byKeyboard });
}

/**
 * Call it once the table is drawn.
 * @param {string | undefined} key Where the cursor starts.
 * @param {number} pause How long the buttons must wait for a double tap to pass, in milliseconds.
 */
export function placeCursor(key, pause) {
  const choices = liveButtons();
  const arm = () => {
    for (const choice of choices) choice.disabled = false;
    focusLikeliest();
  };
  likeliest = choices.find((choice) => choice.dataset.key === key) ?? choices[0];
  guardedUntil = performance.now() + pause;
  if (pause <= 0) return arm();
  for (const choice of choices) choice.disabled = true;
  setTimeout(arm, pause);
}

/** @param {number} step */
export function moveCursor(step) {
  const choices = liveButtons();
  const at = choices.indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
  choices.at((at + step) % choices.length)?.focus();
}

/** Whether the buttons are still waiting. */
export function isGuarded() {
  return performance.now() < guardedUntil;
}

dialog.addEventListener("close", focusLikeliest);
addEventListener("keydown", () => {
  byKeyboard = true;
});
