// Each reviewed seat's chance of winning through the game, with its mistakes marked.

import { button, fill, html, svg } from "../shared/dom.js";

/**
 * @typedef {object} Mistake
 * @property {number} frame
 * @property {number} chance
 * @property {string} says
 * @property {import("./practice.js").Exercise} exercise
 */
/**
 * @typedef {object} Line
 * @property {number} seat
 * @property {string} summary
 * @property {[number, number][]} points A frame, and the chance there.
 * @property {Mistake[]} mistakes The costliest first.
 */

const REACH = 14; // Pixels. A tap this near to a dot was meant for it.

/**
 * @param {HTMLElement} root
 * @param {Line[]} lines
 * @param {number} last The last frame.
 * @param {(frame: number) => void} goTo
 * @returns {(frame: number) => void} What moves the cursor.
 */
export function drawGraph(root, lines, last, goTo) {
  const x = (/** @type {number} */ frame) => (100 * frame) / Math.max(last, 1);
  const y = (/** @type {number} */ chance) => 100 - 100 * chance;
  const cursor = svg("path", { d: "M0 0V100" });
  const curves = lines.map(({ seat, points }) =>
    svg("polyline", {
      class: `line-${seat}`,
      points: points.map(([at, chance]) => `${x(at)},${y(chance)}`).join(" "),
    }),
  );
  const frame = { viewBox: "0 0 100 100", preserveAspectRatio: "none" };
  const label = {
    role: "img",
    "aria-label": "The chance of winning, from the first move to the last",
  };
  const plot = svg(
    "svg",
    { ...frame, ...label },
    svg("path", { class: "rule", d: "M0 50H100" }),
    ...curves,
    cursor,
  );
  const mistakes = lines.flatMap((line) => line.mistakes).sort((a, b) => a.frame - b.frame);
  const worst = lines.flatMap((line) => line.mistakes.slice(0, 1));
  /**
   * Dots overlap, so a tap goes to the nearest, and not to the topmost.
   * @param {MouseEvent} event
   * @param {Mistake[]} among
   */
  const onTap = ({ clientX, clientY }, among) => {
    const { left, top, width, height } = plot.getBoundingClientRect();
    const away = (/** @type {Mistake} */ { frame, chance }) =>
      Math.hypot(
        left + (width * x(frame)) / 100 - clientX,
        top + (height * y(chance)) / 100 - clientY,
      );
    const [nearest] = among.filter((it) => away(it) <= REACH).sort((a, b) => away(a) - away(b));
    goTo(nearest?.frame ?? Math.round((last * (clientX - left)) / width));
  };
  plot.addEventListener("click", (event) => onTap(event, mistakes));
  const ticks = [0, 50, 100].map((at) =>
    html("span", { class: "tick", style: `top: ${100 - at}%` }, `${at}%`),
  );
  const marks = mistakes.map((mistake) => {
    const { frame, chance, says } = mistake;
    const costliest = worst.includes(mistake);
    const name = `${costliest ? "Costliest mistake" : "Mistake"} at ${says}`;
    const dot = html("button", {
      type: "button",
      class: costliest ? "blunder costliest" : "blunder",
      style: `left: ${x(frame)}%; top: ${y(chance)}%`,
      title: name,
      "aria-label": name,
    });
    // The costliest lies over the others. A click by the keyboard has no detail, and no place.
    dot.addEventListener("click", (event) =>
      event.detail ? onTap(event, costliest ? worst : mistakes) : goTo(frame),
    );
    return dot;
  });
  const legend = lines.map(({ seat, summary, mistakes: [first] }) => {
    const sample = svg(
      "svg",
      { class: `line-${seat}`, "aria-hidden": "true" },
      svg("path", { d: "M0 4H22" }),
    );
    const named = first && button({}, () => goTo(first.frame), `Costliest: ${first.says}`);
    return html("li", {}, sample, summary, named);
  });
  fill(
    root,
    html("div", { class: "plot" }, plot, ...ticks, ...marks),
    html("ul", { class: "legend" }, ...legend),
  );
  return (at) => cursor.setAttribute("transform", `translate(${x(at)})`);
}
