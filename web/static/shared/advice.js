// The coach's figures for one decision, as a hint and a review both show them.

import { grid, html } from "./dom.js";

/** @typedef {{ move: string, wins: string, risk: string, note: string, played?: boolean }} Valued */
/** @typedef {{ moves: Valued[], reason: string }} Advice */

/** @param {string} percent Such as "59.2%". */
export function meter(percent) {
  return html("span", { class: "meter", style: `--share: ${percent}` }, percent);
}

/** @param {string} move @param {boolean} [played] */
export function moveLabel(move, played) {
  const tick = html("span", { role: "img", "aria-label": "played", title: "Played" }, " ◂");
  return played ? html("span", { class: "played" }, move, tick) : move;
}

/** @param {Advice} advice */
export function drawAdvice({ moves, reason }) {
  const rows = moves.map((each) => [
    moveLabel(each.move, each.played),
    meter(each.wins),
    each.risk,
    each.note,
  ]);
  const table = grid(["Move", "Wins game", "Loses life", "Verdict"], rows);
  return html("div", { class: "advice" }, table, html("p", { class: "reason" }, reason));
}
