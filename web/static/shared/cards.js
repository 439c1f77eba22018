// Playing cards, drawn on a face of 100 by 140.

import { html, svg } from "./dom.js";

/** Each shape fills a square of 100 about the origin. @type {Record<string, [string, string]>} */
const SUITS = {
  S: [
    "spades",
    "M0-50C10-30 46-12 46 12C46 34 18 40 5 22C6 36 11 44 19 50H-19C-11 44-6 36-5 22C-18 40-46 34-46 12C-46-12-10-30 0-50Z",
  ],
  H: ["hearts", "M0 48C-12 26-47 4-47-21C-47-50-9-55 0-24C9-55 47-50 47-21C47 4 12 26 0 48Z"],
  D: ["diamonds", "M0-52Q17-23 41 0Q17 23 0 52Q-17 23-41 0Q-17-23 0-52Z"],
  C: [
    "clubs",
    "M-12-8A23 23 0 1 1 12-8A23 23 0 1 1 5 20C6 36 11 44 19 50H-19C-11 44-6 36-5 20A23 23 0 1 1-12-8Z",
  ],
};
/** @type {Record<string, string>} */
const RANK_WORDS = { A: "ace", J: "jack", Q: "queen", K: "king" };
/** The heights of the pips in the side columns, and in the middle one. @type {Record<string, number[][]>} */
const PIPS = {
  2: [[], [30, 110]],
  3: [[], [30, 70, 110]],
  4: [[30, 110], []],
  5: [[30, 110], [70]],
  6: [[30, 70, 110], []],
  7: [[30, 70, 110], [50]],
  8: [
    [30, 70, 110],
    [50, 90],
  ],
  9: [[28, 56, 84, 112], [70]],
  10: [
    [28, 56, 84, 112],
    [42, 98],
  ],
};
/** The upper half of each figure, as classes and outlines. @type {Record<string, string[][]>} */
const COURTS = {
  K: [
    ["hair", "M39 31H61Q65 44 62 50H38Q35 44 39 31Z"],
    ["skin", "M42 31H58V42Q50 54 42 42Z"],
    ["hair", "M42 42Q46 44 50 42Q54 44 58 42Q58 52 50 57Q42 52 42 42Z"],
    ["gold", "M39 32L36 19L44 25L50 16L56 25L64 19L61 32Z"],
  ],
  Q: [
    ["gold", "M41 29H59Q66 38 65 54Q57 54 56 46H44Q43 54 35 54Q34 38 41 29Z"],
    ["skin", "M42.5 35Q48 34 50 30Q52 34 57.5 35V41Q55 49 50 49Q45 49 42.5 41Z"],
    ["robe", "M41 29L39 21L45 24L50 18L55 24L61 21L59 29Q50 26 41 29Z"],
  ],
  J: [
    ["gold", "M40 31H60Q65 42 61 47H39Q35 42 40 31Z"],
    ["skin", "M42.5 32H57.5V42Q55 49 50 49Q45 49 42.5 42Z"],
    ["hair", "M55 26Q58 16 70 17Q67 25 58 28Z"],
    ["robe", "M37 32Q36 22 50 22Q63 22 63 32Z"],
  ],
};
const ROBE = [
  ["robe", "M27 70Q27 55 42 49H58Q73 55 73 70Z"],
  ["cloak", "M42 49H58L54 70H46Z"],
  ["gold", "M42 49L47 70H42L37 51ZM58 49L53 70H58L63 51Z"],
];

/** @param {string} suit @param {number} x @param {number} y @param {number} size */
function pip(suit, x, y, size, upsideDown = false) {
  const transform = `translate(${x} ${y}) scale(${(upsideDown ? -size : size) / 100})`;
  return svg("path", { d: SUITS[suit][1], transform });
}

/** @param {string} rank @param {number} x @param {number} y @param {number} size */
function rankMark(rank, x, y, size) {
  const squeezed =
    rank === "10" ? { textLength: size * 0.95, lengthAdjust: "spacingAndGlyphs" } : {};
  return svg("text", { x, y, "font-size": size, ...squeezed }, rank);
}

/** A card reads the same from both ends. @param {SVGElement[]} parts */
function bothWays(...parts) {
  const turned = parts.map((part) => part.cloneNode(true));
  return [...parts, svg("g", { transform: "rotate(180 50 70)" }, ...turned)];
}

/** @param {string} rank @param {string} suit */
function picture(rank, suit) {
  if (rank === "A") return [pip(suit, 50, 70, 50)];
  if (rank in COURTS) {
    const figure = [...ROBE, ...COURTS[rank]].map(([paint, d]) => svg("path", { class: paint, d }));
    const face = svg("path", { class: "lines", d: "M45.5 37.5h2M52.5 37.5h2M48.5 44.5h3" });
    const frame = svg("rect", { class: "frame", x: 26, y: 13, width: 48, height: 114, rx: 3 });
    return [frame, ...bothWays(...figure, face)];
  }
  const [sides, middle] = PIPS[rank];
  const column = (/** @type {number} */ x, /** @type {number[]} */ heights) =>
    heights.map((y) => pip(suit, x, y, 18, y > 70));
  return [...column(33.5, sides), ...column(50, middle), ...column(66.5, sides)];
}

/** Such as "queen of hearts". @param {string} name */
export function spoken(name) {
  const rank = name.slice(0, -1);
  return `${RANK_WORDS[rank] ?? rank} of ${SUITS[name.slice(-1)][0]}`;
}

/** @param {string} [name] Such as "QH". A card without one lies face down. */
export function drawCard(name) {
  if (!name)
    return html("span", { class: "card back", role: "img", "aria-label": "face-down card" });
  const [rank, suit] = [name.slice(0, -1), name.slice(-1)];
  const corners = bothWays(rankMark(rank, 13, 24, 22), pip(suit, 13, 35, 14));
  const face = svg(
    "svg",
    { viewBox: "0 0 100 140", "aria-hidden": "true" },
    svg("g", { class: "full" }, ...picture(rank, suit), ...corners),
    svg(
      "g",
      { class: "bold" },
      rankMark(rank, 27, 44, 46),
      pip(suit, 27, 70, 34),
      pip(suit, 66, 106, 48),
    ),
  );
  const attributes = { role: "img", "aria-label": spoken(name), "data-card": name };
  return html("span", { class: `card ${SUITS[suit][0]}`, ...attributes }, face);
}
