// The replay: steps through the frames that Python made of a game.

import { button, byId, control, fill, guardGestures, html } from "../shared/dom.js";
import { Felt } from "../shared/felt.js";
import { readAddress, writeAddress } from "./address.js";
import { frames, game, handStart, last, menuNames, opensHand, seats, tableAt } from "./game.js";
import { drawGraph } from "./graph.js";
import { keyIsHeld, listenForKeys } from "./keys.js";
import { drawNote, makeRoom } from "./notes.js";
import { Practice, practisable } from "./practice.js";

const felt = new Felt(byId("felt"));
const slider = control("slider");
const [speed, viewer, whose] = /** @type {HTMLSelectElement[]} */ (
  ["speed", "viewer", "whose"].map(byId)
);
const PACE = { move: 1100, showdown: 3500, flight: 450 }; // In milliseconds, at normal speed.

let now = 0;
let timer = 0;
let nextPaint = 0;
/** @type {Element | undefined} */
let tappedEntry;
let moveCursor = (/** @type {number} */ _frame) => {};
/** @type {Practice | undefined} */
let practice;

const canSee = (/** @type {number} */ seat) =>
  viewer.value === "all" || Number(viewer.value) === seat;
const mistakes = () =>
  frames.flatMap(({ note }, at) => (note?.cost && canSee(note.seat) ? [at] : []));
const toPractise = () =>
  practisable.find((line) => line.seat === front()) ??
  practisable.find((line) => canSee(line.seat));
const front = () => (viewer.value === "all" ? game.front : Number(viewer.value));
const earlier = (/** @type {import("./game.js").Frame} */ { move, says }) =>
  `Move ${move}: ${says}`;

/** @param {number} at @param {boolean} gliding */
function show(at, gliding) {
  now = at;
  const frame = frames[at];
  const flight = gliding ? PACE.flight / Number(speed.value) : 0;
  felt.say(frame);
  felt.draw(tableAt(at, canSee), seats, front(), flight);
  showNote();
  moveCursor(at);

  const where = `Hand ${frame.table.hand} · move ${frame.move} of ${frames[last].move}`;
  byId("where").textContent = slider.ariaValueText = where;
  slider.value = `${at}`;
  slider.style.setProperty("--share", `${at / Math.max(last, 1)}`);
  const list = byId("moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const entry = /** @type {HTMLElement} */ (list.children[at]);
  entry.ariaCurrent = "step";
  if (entry === tappedEntry) return; // It stays under the finger.
  // Unlike scrollIntoView, this never moves the page, or the notebook around it.
  const bottom = entry.offsetTop + entry.offsetHeight * 2 - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, bottom), entry.offsetTop - 28);
}

/** A note stays until the next one in its hand, so that there is time to read it. */
function showNote() {
  const soFar = frames.slice(handStart(frames[now].table.hand), now + 1);
  const noted = soFar.findLast(({ note }) => note && canSee(note.seat));
  const none = frames[now].note
    ? "The notes on this move would show hidden cards."
    : "Step forward, and the notes on each move appear here.";
  const parts = noted?.note
    ? drawNote(noted === frames[now] ? noted.says : earlier(noted), noted.note)
    : [html("p", { class: "muted" }, none)];
  fill(byId("note"), html("div", { class: "note" }, ...parts));
}

let measuredWidth = 0;
function fitNotes() {
  const width = byId("side").offsetWidth;
  if (width === measuredWidth || width === 0) return;
  measuredWidth = width;
  makeRoom(
    byId("note"),
    frames.flatMap((frame) => (frame.note ? [[earlier(frame), frame.note]] : [])),
  );
}

function keepAddress() {
  const seat = viewer.selectedIndex > 0 ? viewer.value : undefined;
  writeAddress(now, { seat, practise: practice?.progress });
}

/** @param {number} at */
function goTo(at) {
  const target = Math.max(0, Math.min(at, last));
  if (target === now) return;
  cancelAnimationFrame(nextPaint);
  // A held key can ask for more tables than a browser can paint, so only the latest is drawn.
  if (keyIsHeld()) nextPaint = requestAnimationFrame(() => show(now, false));
  else show(target, Math.abs(target - now) === 1);
  now = target;
  keepAddress();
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

function drawReview() {
  moveCursor = drawGraph(
    byId("graph"),
    game.lines.filter((line) => canSee(line.seat)),
    last,
    stopAt,
  );
  control("mistake").disabled = control("practise").disabled = mistakes().length === 0;
  const entries = frames.map(({ move, says, headline, verdict, note }, at) =>
    button(
      { class: opensHand(at) && "deal" },
      () => {
        tappedEntry = entries[at];
        stopAt(at);
        tappedEntry = undefined;
      },
      !opensHand(at) && html("span", { class: "number" }, move > frames[at - 1].move && `${move}`),
      html("span", {}, says, headline && html("small", {}, `${headline} — ${verdict}`)),
      note?.cost && canSee(note.seat) && html("span", { class: "cost" }, `−${note.cost}`),
    ),
  );
  fill(byId("moves"), ...entries);
  show(now, false);
}

/** With no line, it goes back to the review. @param {import("./graph.js").Line} [line] */
function practise(line, marks = "") {
  setPlaying(false);
  cancelAnimationFrame(nextPaint);
  document.body.classList.toggle("practising", Boolean(line));
  byId("practice").hidden = !line;
  byId("side").hidden = byId("controls").hidden = byId("showing").hidden = Boolean(line);
  practice = line && new Practice(felt, line, marks, { changed: keepAddress, leave });
  if (line) return;
  fitNotes();
  drawReview();
}

/** @param {import("./graph.js").Line} [line] */
function begin(line) {
  practise(line);
  keepAddress();
}

function leave() {
  begin();
  byId("practise").focus();
}

function followAddress() {
  const { at, seat, practise: progress } = readAddress();
  const [, practising, marks] = progress?.match(/^(\d)([abc]*x?)$/) ?? [];
  now = at;
  viewer.value = seat ?? "";
  viewer.selectedIndex = Math.max(viewer.selectedIndex, 0);
  practise(
    practisable.find((line) => `${line.seat}` === practising),
    marks,
  );
}

/** @param {HTMLSelectElement} select @param {(at: number, count: number) => number} next */
function turn(select, next) {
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
  practise: () => begin(toPractise()),
  leave,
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

byId("about").textContent = byId("about").title = game.about;
byId("review").hidden = byId("tools").hidden = game.lines.length === 0;
byId("note").hidden = !frames.some((frame) => frame.note);
byId("where").style.minWidth =
  `${14 + `${frames[last].table.hand}`.length + 2 * `${last}`.length}ch`;
slider.max = `${last}`;
whose.hidden = practisable.length < 2;
fill(whose, ...practisable.map(({ seat }) => new Option(menuNames[seat], `${seat}`)));
fill(
  viewer,
  game.only === undefined && new Option("All hands", "all"),
  ...menuNames.map(
    (name, seat) =>
      (game.only ?? seat) === seat &&
      new Option(name === "You" ? "Your view" : `${name}'s view`, `${seat}`),
  ),
);
for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action);
slider.addEventListener("input", () => stopAt(Number(slider.value)));
speed.addEventListener("change", () => setPlaying(timer > 0));
viewer.addEventListener("change", () => {
  drawReview();
  keepAddress();
});
whose.addEventListener("change", () => begin(practisable[whose.selectedIndex]));
guardGestures();
listenForKeys(() => practice?.keys ?? KEYS);
addEventListener("resize", fitNotes);
addEventListener("hashchange", followAddress);
followAddress();
