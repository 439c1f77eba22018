// Practising: a seat's mistakes again, the costliest first, each as that seat saw it.

import { drawAdvice } from "../shared/advice.js";
import { button, byId, control, fill, html } from "../shared/dom.js";
import { frames, game, handStart, seats, tableAt } from "./game.js";

/**
 * @typedef {object} Exercise
 * @property {string} [says] What the others did since the seat's last turn.
 * @property {string} asks
 * @property {boolean} [show] Whether D shows the hands.
 * @property {Record<string, { right?: boolean, says: string, why?: string }>} tries By their keys.
 * @property {Record<string, string>} refusals Why each other key makes no move.
 */

/** How an exercise went. The address keeps one of these letters for each. */
const MARK = { first: "a", later: "b", shown: "c", trying: "x" };

/** Those of the graph's lines that have something to practise. */
export const practisable = game.lines.filter((line) => line.mistakes.length > 0);

export class Practice {
  #felt;
  #line;
  #marks;
  #at;
  #tell;

  /**
   * @param {import("../shared/felt.js").Felt} felt
   * @param {import("./graph.js").Line} line
   * @param {string} marks Of the exercises that were done before a reload.
   * @param {{ changed: () => void, leave: () => void }} tell
   */
  constructor(felt, line, marks, tell) {
    this.#felt = felt;
    this.#line = line;
    this.#tell = tell;
    this.#marks = [...marks].slice(0, line.mistakes.length);
    this.#at = this.#marks.filter((mark) => mark !== MARK.trying).length;
    control("whose").value = `${line.seat}`;
    this.#pose();
  }

  /** The seat and its marks, as in "1aacx". */
  get progress() {
    return `${this.#line.seat}${this.#marks.join("")}`;
  }

  /** Missing once they are all done. @returns {import("./graph.js").Mistake | undefined} */
  get #mistake() {
    return this.#line.mistakes[this.#at];
  }

  get #answered() {
    return (this.#marks[this.#at] ?? MARK.trying) !== MARK.trying;
  }

  /** What each key does now. A tap on the table counts as its key. @returns {Record<string, () => void>} */
  get keys() {
    const { tries = {}, refusals = {}, show } = this.#mistake?.exercise ?? {};
    /** @type {Record<string, () => void>} */
    const keys = { escape: this.#tell.leave };
    if (!this.#mistake) return keys;
    if (this.#answered) return { ...keys, n: () => this.#next() };
    for (const key in refusals) keys[key] = () => this.#say(html("p", {}, refusals[key]));
    for (const key in tries) keys[key] = () => this.#judge(tries[key]);
    if (show) keys.k = keys.d;
    return { ...keys, a: () => this.#answer(MARK.shown, html("h3", {}, "The answer")) };
  }

  /** @param {Exercise["tries"][string]} tried */
  #judge({ right, says, why }) {
    const words = [html("h3", { class: right ? "right" : "mistake" }, says), html("p", {}, why)];
    if (right) return this.#answer(this.#marks[this.#at] ? MARK.later : MARK.first, ...words);
    this.#marks[this.#at] = MARK.trying;
    this.#say(...words);
    this.#tell.changed();
  }

  /** @param {string} mark @param {Node[]} words */
  #answer(mark, ...words) {
    this.#marks[this.#at] = mark;
    const { says, note } = frames[this.#line.mistakes[this.#at].frame];
    const played = html("p", { class: "muted" }, `In the game: ${says}`);
    const advice = note?.advice && drawAdvice(note.advice);
    // The answer's reason may be the one that the right move has just been given.
    if (words.some((each) => each.textContent === note?.advice?.reason))
      advice?.querySelector(".reason")?.remove();
    this.#draw();
    this.#say(...words, advice, played);
    this.#tell.changed();
  }

  #next() {
    this.#at += 1;
    this.#pose();
  }

  #again() {
    [this.#marks, this.#at] = [[], 0];
    this.#pose();
    this.#tell.changed();
  }

  #pose() {
    const { length } = this.#line.mistakes;
    const exercise = this.#mistake?.exercise;
    byId("count").textContent = exercise ? `Mistake ${this.#at + 1} of ${length}` : "All done";
    this.#draw();
    scrollTo(0, 0);
    if (exercise) return this.#say(html("p", {}, exercise.asks));
    const count = (/** @type {string} */ kind) => this.#marks.filter((it) => it === kind).length;
    const [first, later] = [count(MARK.first), count(MARK.later)];
    this.#say(
      html("h3", {}, `You found ${first + later} of ${length}.`),
      later > 0 && html("p", {}, `${later} of those took more than one try.`),
    );
  }

  /** The table before the move, its hand so far, and the buttons. */
  #draw() {
    const { seat, mistakes } = this.#line;
    const { frame, exercise } = this.#mistake ?? mistakes[mistakes.length - 1];
    const trying = Boolean(this.#mistake) && !this.#answered;
    const press = (/** @type {string} */ key) => this.keys[key]?.();
    const table = tableAt(frame - 1, (each) => each === seat);
    // A darkened card would point at the one to throw.
    const own = table.players[seat];
    table.players[seat] = { ...own, cards: own.cards.map((card) => ({ ...card, idle: false })) };
    const keys = trying ? Object.keys(exercise.tries) : [];
    this.#felt.say(exercise);
    this.#felt.draw(table, seats, seat, 0, { keys, press, refuse: press });
    const soFar = frames.slice(handStart(table.hand), frame);
    fill(byId("so-far"), ...soFar.map(({ says }) => html("li", {}, says)));

    const keyed = (/** @type {string} */ key, /** @type {string} */ label, primary = true) =>
      button(
        { class: primary && "primary", "data-key": key, "aria-keyshortcuts": key },
        () => press(key),
        `${label} `,
        html("kbd", { "aria-hidden": "true" }, key.toUpperCase()),
      );
    const call = exercise.show
      ? keyed("d", "Show hands")
      : keys.includes("k") && keyed("k", "Knock");
    if (trying) fill(byId("choices"), call, keyed("a", "See the answer", false));
    else if (!this.#mistake)
      fill(
        byId("choices"),
        button({}, () => this.#again(), "Practise again"),
      );
    else fill(byId("choices"), keyed("n", this.#at + 1 < mistakes.length ? "Next" : "Finish"));
    // What had the focus is gone. Nothing that makes a move gets it, since that would be a hint.
    const onward = this.#answered ? byId("choices").querySelector("button") : byId("count");
    onward?.focus({ preventScroll: true });
  }

  /** @param {import("../shared/dom.js").Child[]} words */
  #say(...words) {
    fill(byId("feedback"), ...words);
    // On a small phone the words may end below the screen. Unlike scrollIntoView, this leaves a
    // notebook around the page alone.
    const said = /** @type {Element} */ (
      document.querySelector("#feedback > :is(h3, p):not(:has(+ p))")
    );
    scrollBy(0, Math.max(said.getBoundingClientRect().bottom + 8 - innerHeight, 0));
  }
}
