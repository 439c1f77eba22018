// What stands beside a move: the coach's verdict, an agent's probabilities, a model's replies.

import { drawAdvice, meter, moveLabel } from "../shared/advice.js";
import { fill, grid, html } from "../shared/dom.js";

/**
 * @typedef {object} Note
 * @property {number} seat
 * @property {string} position What the mover held.
 * @property {string} [grade]
 * @property {string} [cost] Only for a clear mistake.
 * @property {import("../shared/advice.js").Advice} [advice]
 * @property {{ move: string, probability: string, played?: boolean }[]} [probabilities]
 * @property {{ text: string, problem?: string }[]} [replies]
 * @property {boolean} [fellBack]
 * @property {string} [fault]
 */

const ROOM_FOR_REPLIES = 320; // Pixels. A longer reply scrolls.

/**
 * Makes the panel as tall as its tallest note, so that no reason is cut off, and nothing below it
 * moves from one note to the next.
 * @param {HTMLElement} panel
 * @param {[string, Note][]} notes Each with its heading.
 */
export function makeRoom(panel, notes) {
  const shown = [...panel.childNodes];
  const samples = notes.map(([says, note]) =>
    html("div", { class: "note" }, ...drawNote(says, { ...note, replies: [], fault: "" })),
  );
  panel.style.height = "";
  fill(panel, ...samples);
  const heights = samples.map((sample) => sample.offsetHeight + 1);
  if (notes.some(([, note]) => note.replies || note.fault)) heights.push(ROOM_FOR_REPLIES);
  panel.style.height = `${Math.max(0, ...heights)}px`;
  fill(panel, ...shown);
}

/** @param {string} says @param {Note} note */
export function drawNote(
  says,
  { position, grade, cost, advice, probabilities, replies = [], fellBack, fault },
) {
  const rows = probabilities?.map((each) => [
    moveLabel(each.move, each.played),
    meter(each.probability),
  ]);
  return [
    html("h2", {}, says),
    html(
      "p",
      { class: "muted" },
      position,
      grade && html("strong", { class: cost && "mistake" }, grade),
    ),
    fault && html("blockquote", { class: "problem" }, fault),
    advice && drawAdvice(advice),
    rows && grid(["Move", "The agent's probability"], rows),
    ...replies.flatMap(({ text, problem }, at) => [
      html("h3", {}, replies.length > 1 ? `Reply ${at + 1}` : "Reply"),
      html("blockquote", { dir: "auto" }, text),
      problem && html("p", { class: "problem muted" }, `Not accepted: ${problem}`),
    ]),
    fellBack &&
      html("p", { class: "problem" }, "No reply gave a legal move, so the fallback moved."),
  ];
}
