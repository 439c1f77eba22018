// The game, as Python put it in the page.

import { pageData } from "../shared/dom.js";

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
export const game = pageData();
export const { frames, seats } = game;

/** Names that differ in their first few letters, which is all that a closed menu may show. */
export const menuNames = seats
  .map(({ name, shared = "" }) => {
    const rest = shared.length > 4 && name.slice(shared.length);
    return rest ? `${[...name].slice(0, 3).join("")}…${rest}` : name;
  })
  .map((name, seat, all) => (new Set(all).size < all.length ? `${seat + 1} ${name}` : name));
export const last = frames.length - 1;

/** The first frame of a hand. @param {number} hand */
export const handStart = (hand) => frames.findIndex((frame) => frame.table.hand === hand);

/** @param {number} at */
export const opensHand = (at) => frames[at].table.hand !== frames[at - 1]?.table.hand;

/** @param {number} at @param {(seat: number) => boolean} faceUp */
export function tableAt(at, faceUp) {
  const { table, open, hidden } = frames[at];
  const players = seats.map((_, seat) => game.players[(faceUp(seat) ? open : hidden)[seat]]);
  return { ...table, players };
}
