// The replay: steps through the frames that Python made of a game.

import { button, byId, control, fill, html, pageData } from "../shared/dom.js";
import { Felt } from "../shared/felt.js";
import { drawGraph } from "./graph.js";
import { drawNote } from "./notes.js";

/**
 * @typedef {object} Frame The table just after a deal or a move.
 * @property {number} move How many moves have been made.
 * @property {Omit<import("../shared/felt.js").Table, "players">} table
 * @property {number[]} open Each seat's drawing with its cards face up, as a place in `players`.
 * @property {number[]} hidden The same, as the other seats see it.
 * @property {string} says
 * @property {string} [headline]
 * @property {string} [verdict]
 * @property {import("./notes.js").Note} [note]
 */
/**
 * @type {{
 *   about: string, seats: import("../shared/felt.js").Seat[], front: number, only?: number,
 *   players: import("../shared/felt.js").Player[], frames: Frame[], start: number,
 *   lines: import("./graph.js").Line[],
 * }}
 */
const game = pageData();
const { frames, seats } = game;
const last = frames.length - 1;
const felt = new Felt(byId("felt"));
const [slider, speed, viewer] = ["slider", "speed", "viewer"].map(control);
const PACE = { move: 1100, showdown: 3500, flight: 450 }; // In milliseconds, at normal speed.

let now = 0;
let timer = 0;
let moveCursor = (/** @type {number} */ _frame) => {};

const canSee = (/** @type {number} */ seat) =>
  viewer.value === "all" || Number(viewer.value) === seat;
const opensHand = (/** @type {number} */ at) =>
  frames[at].table.hand !== frames[at - 1]?.table.hand;
const handStart = (/** @type {number} */ hand) =>
  frames.findIndex((frame) => frame.table.hand === hand);
const mistakes = () =>
  frames.flatMap(({ note }, at) => (note?.cost && canSee(note.seat) ? [at] : []));

/** @param {number} at @param {boolean} [gliding] */
function show(at, gliding = Math.abs(at - now) === 1) {
  now = at;
  const frame = frames[at];
  const players = seats.map(
    (_, seat) => game.players[(canSee(seat) ? frame.open : frame.hidden)[seat]],
  );
  const front = viewer.value === "all" ? game.front : Number(viewer.value);
  felt.say(frame);
  felt.draw(
    { ...frame.table, players },
    seats,
    front,
    gliding ? PACE.flight / Number(speed.value) : 0,
  );
  showNote();
  moveCursor(at);

  const where = `Hand ${frame.table.hand} · move ${frame.move} of ${frames[last].move}`;
  byId("where").textContent = slider.ariaValueText = where;
  slider.value = `${at}`;
  const list = byId("moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const entry = /** @type {HTMLElement} */ (list.children[at]);
  entry.ariaCurrent = "step";
  // Unlike scrollIntoView, this never moves the page, or the notebook around it.
  const bottom = entry.offsetTop + entry.offsetHeight * 2 - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, bottom), entry.offsetTop - 28);
}

/** A note stays until the next one in its hand, so that there is time to read it. */
function showNote() {
  const soFar = frames.slice(handStart(frames[now].table.hand), now + 1);
  const noted = soFar.findLast(({ note }) => note && canSee(note.seat));
  const heading = noted === frames[now] ? noted.says : `Move ${noted?.move}: ${noted?.says}`;
  const none = frames[now].note
    ? "The notes on this move would show hidden cards."
    : "Step forward, and the notes on each move appear here.";
  fill(
    byId("note"),
    ...(noted?.note ? drawNote(heading, noted.note) : [html("p", { class: "muted" }, none)]),
  );
}

/** Go to a frame, and name it in the address. @param {number} at */
function goTo(at) {
  const target = Math.max(0, Math.min(at, last));
  if (target === now) return;
  show(target);
  const { move, table } = frames[now];
  if (window.top !== window) return; // In a notebook there is no address to keep.
  history.replaceState(null, "", opensHand(now) ? `#hand=${table.hand}` : `#move=${move}`);
}

/** @param {number} at */
function stopAt(at) {
  setPlaying(false);
  goTo(at);
}

/** @param {boolean} playing */
function setPlaying(playing) {
  clearTimeout(timer);
  const pause = frames[now].headline ? PACE.showdown : PACE.move;
  timer = playing && now < last ? setTimeout(playOn, pause / Number(speed.value)) : 0;
  byId("play").classList.toggle("playing", timer > 0);
  byId("play").ariaLabel = timer ? "Pause" : "Play";
}

function playOn() {
  goTo(now < last ? now + 1 : 0);
  setPlaying(true);
}

function changeViewer() {
  moveCursor = drawGraph(
    byId("graph"),
    game.lines.filter((line) => canSee(line.seat)),
    last,
    stopAt,
  );
  control("mistake").disabled = mistakes().length === 0;
  const entries = frames.map(({ move, says, headline, verdict, note }, at) =>
    button(
      { class: opensHand(at) && "deal" },
      () => stopAt(at),
      !opensHand(at) && html("span", { class: "number" }, move > frames[at - 1].move && `${move}`),
      html("span", {}, says, headline && html("small", {}, `${headline} — ${verdict}`)),
      note?.cost && canSee(note.seat) && html("span", { class: "cost" }, `−${note.cost}`),
    ),
  );
  fill(byId("moves"), ...entries);
  show(now, false);
}

/** @param {HTMLInputElement} element A select. @param {(at: number, count: number) => number} next */
function turn(element, next) {
  const select = /** @type {HTMLSelectElement} */ (/** @type {unknown} */ (element));
  select.selectedIndex = next(select.selectedIndex, select.length);
  select.dispatchEvent(new Event("change"));
}

/** @type {Record<string, () => void>} */
const BUTTONS = {
  play: () => (timer ? setPlaying(false) : playOn()),
  back: () => stopAt(now - 1),
  forward: () => stopAt(now + 1),
  "hand-back": () => stopAt(handStart(frames[Math.max(now - 1, 0)].table.hand)),
  "hand-forward": () =>
    stopAt(
      frames[now].table.hand < frames[last].table.hand
        ? handStart(frames[now].table.hand + 1)
        : last,
    ),
  mistake: () => stopAt(mistakes().find((at) => at > now) ?? mistakes()[0] ?? now),
};
const faster = () => turn(speed, (at, count) => Math.min(at + 1, count - 1));
/** @type {Record<string, () => void>} */
const KEYS = {
  " ": BUTTONS.play,
  p: BUTTONS.play,
  arrowleft: BUTTONS.back,
  arrowright: BUTTONS.forward,
  pageup: BUTTONS["hand-back"],
  pagedown: BUTTONS["hand-forward"],
  "shift+arrowleft": BUTTONS["hand-back"],
  "shift+arrowright": BUTTONS["hand-forward"],
  home: () => stopAt(0),
  end: () => stopAt(last),
  m: BUTTONS.mistake,
  v: () => turn(viewer, (at, count) => (at + 1) % count),
  "+": faster,
  "=": faster,
  "-": () => turn(speed, (at) => Math.max(at - 1, 0)),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const key = event.key.toLowerCase();
  const action = (event.shiftKey && KEYS[`shift+${key}`]) || KEYS[key];
  const itsOwn = key === " " && /** @type {Element} */ (event.target).matches("button, select");
  if (!action || itsOwn || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

/** The frame that the address names, as in #move=12 or #hand=3. */
function namedFrame() {
  const [, kind, number] = location.hash.match(/^#(move|hand)?[=-]?(\d+)$/) ?? [];
  const wanted = Number(number ?? game.start);
  const at = frames.findIndex(
    (frame) => (kind === "hand" ? frame.table.hand : frame.move) >= wanted,
  );
  return at < 0 ? last : at;
}

byId("about").textContent = byId("about").title = game.about;
byId("review").hidden = game.lines.length === 0;
byId("note").hidden = !frames.some((frame) => frame.note);
slider.max = `${last}`;
fill(
  viewer,
  game.only === undefined && new Option("All hands", "all"),
  ...seats.map(
    ({ name }, seat) => (game.only ?? seat) === seat && new Option(`Seen by ${name}`, `${seat}`),
  ),
);
for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action);
slider.addEventListener("input", () => stopAt(Number(slider.value)));
speed.addEventListener("change", () => setPlaying(timer > 0));
viewer.addEventListener("change", changeViewer);
addEventListener("keydown", onKey);
addEventListener("hashchange", () => stopAt(namedFrame()));
now = namedFrame();
changeViewer();
