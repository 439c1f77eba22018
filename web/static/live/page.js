// The live table. It draws the state that the server sends, and sends back keys.

import { drawAdvice } from "../shared/advice.js";
import { button, byId, DOUBLE_TAP, fill, html, pageData } from "../shared/dom.js";
import { Felt } from "../shared/felt.js";
import { addressOf, ask, explained } from "./api.js";
import { stayConnected } from "./connection.js";
import { comesTooSoon, moveCursor, placeCursor } from "./cursor.js";
import { dialog, showLinks, showRules } from "./dialogs.js";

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
 * @property {string} [stopped]
 * @property {string} [unsaved]
 */

const FLIGHT = 380; // Milliseconds.
/** Entering or leaving these stages puts a new button where a finger may already be. */
const GUARDED = ["cover", "showdown", "over"];
const offersLinks = Boolean(pageData().links);
const felt = new Felt(byId("felt"));

/** @type {State | undefined} */
let state;
let drawn = "";
let drawnAt = 0;
let pressing = false;

/** @param {State} next */
function onState(next) {
  const before = state;
  state = next;
  const retry = next.stopped && button({}, rejoin, "Try again");
  showTrouble(next.stopped ?? next.unsaved, retry);
  byId("pace").textContent = next.fast ? "Slower" : "Faster";
  byId("pace").hidden = next.seats.every((seat) => seat.person);
  byId("phones").hidden = !offersLinks;
  const home = next.screen && localStorage.getItem("thirtyone-home");
  byId("leave").hidden = !home;
  if (home) byId("leave").setAttribute("href", home);
  if (offersLinks) offerLinks(next, before);

  const picture = JSON.stringify({ ...next, fast: null, phones: null });
  if (picture === drawn) return;
  drawn = picture;
  drawnAt = performance.now();
  pressing = false;
  draw(next, before ? FLIGHT : 0);
  const sudden = [before?.stage, next.stage].some((stage) => stage && GUARDED.includes(stage));
  placeCursor(next.cursor, sudden);
}

/** The links open by themselves before a game among several people. @param {State} now @param {State} [before] */
function offerLinks({ seats, phones, position }, before) {
  const people = seats.filter((seat) => seat.person).length;
  const showing = dialog.open && dialog.ariaLabel === "Phones";
  const wanted = showing
    ? phones.length !== before?.phones.length
    : !before && people > 1 && position.startsWith("0-0-");
  if (wanted && phones.length === people) dialog.close();
  else if (wanted) attempt(() => showLinks(seats, phones));
}

/** @param {State} now @param {number} duration */
function draw(now, duration) {
  const { stage, table, seats, front, keys = [] } = now;
  document.body.dataset.stage = stage;
  document.body.dataset.position = now.position;
  document.title = stage === "turn" ? "Your turn · Thirty-One" : "Thirty-One";
  byId("about").textContent = `Hand ${table.hand}`;
  byId("hint").hidden = true;
  byId("felt").inert = stage === "cover";
  felt.say(now);
  felt.draw(table, seats, front, duration, { keys, press, refuse });
  const waiting = now.ready ? "Waiting for the others…" : "";
  prompt(now.warning ?? now.prompt ?? waiting, now.warning && "warning");
  if (now.warning && !keys.includes("d")) byId("prompt").append(` ${now.prompt}`);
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
  return button(attributes, () => (key === "h" ? toggleHint() : press(key)), label, name);
}

/** @param {State} now */
function actionsFor({ stage, keys = [], show, ready }) {
  if (stage === "cover") return [];
  if (stage === "showdown") return [keyButton("enter", "Continue", !ready)];
  if (stage === "over") {
    const href = addressOf("/replay", { review: "1" });
    return [
      keyButton("n", "Rematch", true),
      html("a", { id: "review", class: "button", href, target: "_blank" }, "Review"),
    ];
  }
  const call = show
    ? keyButton("d", "Show hands", true)
    : keyButton("k", "Knock", keys.includes("k"));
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

/** @param {string} text @param {string} [kind] */
function prompt(text, kind = "") {
  byId("prompt").textContent = text;
  byId("prompt").className = kind;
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
  attempt(() => ask(addressOf("/api/press"), { key, position }));
}

/** @param {string} key */
function refuse(key) {
  const why = state?.refusals?.[key];
  if (why && performance.now() > drawnAt + DOUBLE_TAP) prompt(why, "refusal");
}

function toggleHint() {
  const panel = byId("hint");
  if (state?.stage !== "turn") return;
  panel.hidden = !panel.hidden;
  if (panel.hidden) return;
  const [{ position }, asked] = [state, drawn];
  fill(panel, html("p", {}, "The coach is thinking…"));
  attempt(async () => {
    const advice = await ask(addressOf("/api/hint"), { position }).catch((error) => {
      panel.hidden = true;
      throw error;
    });
    if (asked !== drawn) return;
    fill(panel, html("h2", {}, `The coach would ${advice.moves[0].move}`), drawAdvice(advice));
    const advised = /** @type {HTMLElement} */ (
      document.querySelector(`[data-key="${advice.key}"]`)
    );
    advised.classList.add("advised");
    advised.focus();
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (!state || dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key === " " ? "enter" : event.key.toLowerCase();
  const step = { arrowleft: -1, arrowup: -1, arrowright: 1, arrowdown: 1 }[key];
  const early = comesTooSoon(key, state.stage === "cover");
  if (step) moveCursor(step);
  else if (key === "tab") return;
  else if (event.repeat || early) return event.preventDefault();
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

const rejoin = stayConnected(onState, (trouble) => {
  showTrouble(trouble);
  pressing = false;
});
addEventListener("keydown", onKey);
byId("hint").addEventListener("click", toggleHint);
byId("pace").addEventListener("click", () => press("f"));
byId("rules").addEventListener("click", () => attempt(async () => state && showRules(state.rules)));
byId("phones").addEventListener("click", () =>
  attempt(async () => state && showLinks(state.seats, state.phones)),
);
