// The live table. It draws the state that the server sends, and sends back keys.

import { drawAdvice } from "../shared/advice.js";
import { button, byId, DOUBLE_TAP, fill, guardGestures, html, keyOf } from "../shared/dom.js";
import { Felt } from "../shared/felt.js";
import { addressOf, ask, explained, homeAddress, Refusal } from "./api.js";
import { stayConnected } from "./connection.js";
import { isGuarded, moveCursor, placeCursor } from "./cursor.js";
import { dialog, phoneBases, showLinks, showRules } from "./dialogs.js";

/**
 * @typedef {object} State
 * @property {"turn" | "waiting" | "cover" | "showdown" | "over"} stage
 * @property {string} position
 * @property {import("../shared/felt.js").Table} table
 * @property {import("../shared/felt.js").Seat[]} seats
 * @property {number} front
 * @property {object} rules
 * @property {number[]} phones Seats that a phone has taken.
 * @property {string[]} [keys] Those that make a move.
 * @property {string} [cursor] The likeliest of them.
 * @property {Record<string, string>} [refusals] Why each other key makes none.
 * @property {boolean} [show] Whether D shows the hands.
 * @property {boolean} [screen] Whether this is the host's page.
 * @property {boolean} [ready] Whether this page has finished with the showdown.
 * @property {boolean} [fast]
 * @property {string} [says]
 * @property {string} [headline]
 * @property {string} [verdict]
 * @property {string} [prompt]
 * @property {string} [warning]
 * @property {string} [knockNote] Why the knock button is off.
 * @property {string} [stopped]
 * @property {string} [unsaved]
 */

const FLIGHT = 380; // Milliseconds.
/** Entering or leaving these stages puts a new button where a finger may already be. */
const GUARDED = ["cover", "showdown", "over"];
/** @type {Record<string, number>} */
const STEPS = { arrowleft: -1, arrowup: -1, arrowright: 1, arrowdown: 1 };
const KEYS = [...Object.keys(STEPS), "enter", "escape", ..." ?dpkhfnr1234"];
const offersLinks = phoneBases().length > 0;
const felt = new Felt(byId("felt"));

/** @type {State | undefined} */
let state;
let drawn = "";
let drawnAt = 0;
let hintedAt = 0;
let pressing = false;

/** @param {State} next */
function onState(next) {
  const before = state;
  state = next;
  const retry = next.stopped && button({}, connection.join, "Try again");
  showTrouble(next.stopped ?? next.unsaved, retry);
  byId("pace").textContent = next.fast ? "Slower" : "Faster";
  byId("pace").hidden = next.seats.every((seat) => seat.person);
  byId("phones").hidden = !(offersLinks || (next.screen && next.phones.length));
  const home = next.screen && homeAddress();
  byId("leave").hidden = !home;
  if (home) byId("leave").setAttribute("href", home);
  offerLinks(next, before);

  const picture = JSON.stringify({ ...next, fast: null, phones: null });
  if (picture === drawn) return;
  drawn = picture;
  drawnAt = performance.now();
  pressing = false;
  draw(next, before ? FLIGHT : 0);
  placeCursor(next.cursor, pauseBefore(next, before));
}

/** How long the new buttons wait. @param {State} next @param {State} [before] */
function pauseBefore(next, before) {
  if (!before && document.referrer) return DOUBLE_TAP - performance.now(); // A tap opened the page.
  const moved = before?.stage !== next.stage || before.position !== next.position;
  const sudden = [before?.stage, next.stage].some((stage) => stage && GUARDED.includes(stage));
  return sudden && (moved || isGuarded()) ? DOUBLE_TAP : 0;
}

/** @param {unknown} error */
function onCutOff(error) {
  showTrouble(error instanceof Refusal ? explained(error) : "Connection lost. Reconnecting…");
  pressing = false;
  if (!(error instanceof Refusal && error.keyIsDead)) return;
  // The seat is someone else's now, so nothing of it stays.
  state = undefined;
  drawn = "";
  felt.clear();
  dialog.close();
  for (const id of ["hint", "cover"]) byId(id).hidden = true;
  for (const id of ["hint", "cover", "actions", "prompt", "about"]) fill(byId(id));
  document.body.dataset.stage = "closed";
  document.title = "Thirty-One";
}

/** The links open by themselves before a game among several people. @param {State} now @param {State} [before] */
function offerLinks({ seats, phones, position }, before) {
  const people = seats.filter((seat) => seat.person).length;
  const showing = dialog.open && dialog.ariaLabel === "Phones";
  const changed = phones.length !== before?.phones.length;
  const wanted = showing
    ? changed
    : offersLinks && !before && people > 1 && position.startsWith("0-0-");
  if (wanted && phones.length === (offersLinks ? people : 0)) dialog.close();
  else if (wanted) attempt(() => showLinks(seats, phones, attempt));
}

/** @param {State} now @param {number} duration */
function draw(now, duration) {
  const { stage, table, seats, front, keys = [] } = now;
  document.body.dataset.stage = stage;
  document.body.dataset.position = now.position;
  document.title = stage === "turn" ? "Your turn · Thirty-One" : "Thirty-One";
  byId("about").textContent = `Hand ${table.hand}`;
  byId("hint").hidden = true;
  fill(byId("hint"));
  byId("felt").inert = stage === "cover";
  felt.say(now);
  felt.draw(table, seats, front, duration, { keys, press, refuse });
  prompt(now.prompt);
  fill(byId("actions"), ...actionsFor(now));
  byId("cover").hidden = stage !== "cover";
  fill(byId("cover"), ...(stage === "cover" ? coverFor(now) : []));
}

/** @param {string} key @param {string} label @param {boolean} live */
function keyButton(key, label, live, primary = true) {
  const attributes = {
    class: primary && "primary",
    "data-key": key,
    disabled: !live,
    "aria-keyshortcuts": key,
  };
  const name = key.length === 1 && html("kbd", { "aria-hidden": "true" }, key.toUpperCase());
  return button(attributes, () => (key === "h" ? tapHint() : press(key)), label, name);
}

/** @param {State} now */
function actionsFor({ stage, keys = [], show, ready, knockNote }) {
  if (stage === "cover") return [];
  if (stage === "showdown") return [keyButton("enter", "Continue", !ready)];
  if (stage === "over") {
    const href = addressOf("replay", { review: "1" });
    return [
      keyButton("n", "Rematch", !ready),
      html("a", { id: "review", class: "button", href, target: "_blank" }, "Review"),
    ];
  }
  const call = show
    ? keyButton("d", "Show hands", true)
    : keyButton("k", "Knock", keys.includes("k"));
  if (knockNote) call.append(html("small", {}, knockNote));
  return [call, keyButton("h", "Hint", stage === "turn", false)];
}

/** @param {State} now */
function coverFor({ seats, front, says }) {
  const { name } = seats[front];
  return [
    html("h2", {}, name === "You" ? "Your turn" : `${name}'s turn`),
    html("p", {}, says || "Nobody has moved yet in this hand."),
    keyButton("enter", "Show my cards", true),
    html("p", { class: "muted" }, "Everyone else, look away."),
  ];
}

/** The warning stays beside it. @param {string} [text] @param {string} [kind] */
function prompt(text, kind) {
  const warning = state?.warning && html("span", { class: "warning" }, state.warning);
  fill(
    byId("prompt"),
    warning,
    warning && text && " ",
    text && html("span", { class: kind }, text),
  );
}

/** @param {string} [text] @param {import("../shared/dom.js").Child} [remedy] */
function showTrouble(text, remedy) {
  byId("trouble").hidden = !text;
  fill(byId("trouble"), text, remedy);
}

/** @param {() => Promise<unknown>} request */
async function attempt(request) {
  const asked = drawn;
  try {
    await request();
  } catch (error) {
    // Only the connection knows when such trouble is over.
    if (!(error instanceof Refusal) || error.keyIsDead) return connection.cutOff(error);
    if (asked !== drawn) return;
    pressing = false;
    prompt(explained(error), "refusal");
  }
}

/** @param {string} key */
function press(key) {
  if (!state || pressing) return;
  const { position } = state;
  pressing = key !== "f";
  attempt(() => connection.send({ key, position }));
}

/** @param {string} key */
function refuse(key) {
  const why = state?.refusals?.[key];
  if (why && performance.now() > drawnAt + DOUBLE_TAP) prompt(why, "refusal");
}

/** The second half of a double tap does not put away a hint that has yet to be read. */
function tapHint() {
  if (byId("hint").hidden || performance.now() > hintedAt + DOUBLE_TAP) toggleHint();
}

function toggleHint() {
  const panel = byId("hint");
  if (state?.stage !== "turn") return;
  panel.hidden = !panel.hidden;
  if (panel.hidden) return;
  hintedAt = performance.now();
  const [{ position }, asked] = [state, drawn];
  fill(panel, html("p", {}, "The coach is thinking…"));
  attempt(async () => {
    const advice = await ask(addressOf("api/hint"), { position }).catch((error) => {
      panel.hidden = true;
      throw error;
    });
    if (asked !== drawn) return;
    fill(panel, html("h2", {}, `The coach would ${advice.moves[0].move}`), drawAdvice(advice));
    const advised = /** @type {HTMLElement} */ (
      document.querySelector(`[data-key="${advice.key}"]`)
    );
    advised.classList.add("advised");
    advised.focus({ preventScroll: true });
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const key = keyOf(event, KEYS).replace(" ", "enter");
  if (!state || dialog.open || !key) return;
  if (key in STEPS) moveCursor(STEPS[key]);
  else if (event.repeat || (key === "enter" && isGuarded())) return event.preventDefault();
  else if (key === "enter") {
    if (document.activeElement?.matches("button, a")) return; // The browser presses it.
    const cursor = state.stage === "over" ? "n" : (state.cursor ?? key);
    if (state.stage !== "waiting" && !state.ready) press(cursor);
  } else if (key === "h") toggleHint();
  else if (key === "escape") byId("hint").hidden = true;
  else if (key === "?") byId("rules").click();
  else if (key === "r") byId("review")?.click();
  else if (key === "k" && state.show) press("d");
  else if (key === "f" || state.keys?.includes(key) || (key === "n" && state.stage === "over"))
    press(key);
  else return refuse(key);
  event.preventDefault();
}

const connection = stayConnected(onState, onCutOff);
guardGestures();
addEventListener("keydown", onKey);
byId("hint").addEventListener("click", toggleHint);
byId("pace").addEventListener("click", () => press("f"));
byId("rules").addEventListener("click", () => attempt(async () => state && showRules(state.rules)));
byId("phones").addEventListener("click", () =>
  attempt(async () => state && showLinks(state.seats, state.phones, attempt)),
);
