// The coach's figures for one decision, as a hint and a review both show them.

import { grid, html } from "./dom.js";

/**
 * A move without figures is in the first move's group, and shares its range.
 * @typedef {{ move: string, wins?: string, risk?: string, note: string, played?: boolean }} Valued
 */
/** @typedef {{ moves: Valued[], reason: string }} Advice */

/** @param {string} percent Such as "59.2%", or a range, whose low end fills the bar. */
export function meter(percent) {
  const share = `--share: ${Number.parseFloat(percent)}%`;
  return html("span", { class: "meter", style: share }, percent);
}

/** @param {string} move @param {boolean} [played] */
export function moveLabel(move, played) {
  const tick = html("span", { role: "img", "aria-label": "played", title: "Played" }, " ◂");
  return played ? html("span", { class: "played" }, move, tick) : move;
}

/** @param {Advice} advice */
export function drawAdvice({ moves, reason }) {
  const rows = moves.map(({ move, wins, risk, note, played }) => [
    moveLabel(move, played),
    ...(wins ? [meter(wins), risk] : []),
    note,
  ]);
  const table = grid(["Move", "Wins game", "Loses life", "Verdict"], rows);
  const group = 1 + moves.filter((each) => !each.wins).length;
  if (group > 1) {
    const shared = [...table.querySelectorAll("tbody tr")].slice(0, group);
    for (const row of shared) row.classList.add("grouped");
    for (const cell of table.querySelectorAll("tbody tr:first-child td:not(:last-child)")) {
      cell.setAttribute("rowspan", String(group));
    }
  }
  return html("div", { class: "advice" }, table, html("p", { class: "reason" }, reason));
}
