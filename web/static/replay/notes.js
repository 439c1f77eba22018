// What stands beside a move: the coach's verdict, an agent's probabilities, a model's replies.

import { drawAdvice, meter, moveLabel } from "../shared/advice.js";
import { grid, html } from "../shared/dom.js";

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
