// Each reviewed seat's chance of winning through the game, with its mistakes marked.

import { button, fill, html, svg } from "../shared/dom.js";

/**
 * @typedef {object} Line
 * @property {number} seat
 * @property {string} summary
 * @property {[number, number][]} points A frame, and the chance there.
 * @property {{ frame: number, chance: number, says: string }[]} mistakes
 */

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
  plot.addEventListener("click", (event) => {
    const { left, width } = plot.getBoundingClientRect();
    goTo(Math.round((last * (event.clientX - left)) / width));
  });
  const ticks = [0, 50, 100].map((at) =>
    html("span", { class: "tick", style: `top: ${100 - at}%` }, `${at}%`),
  );
  const marks = lines
    .flatMap((line) => line.mistakes)
    .map(({ frame, chance, says }) => {
      const style = `left: ${x(frame)}%; top: ${y(chance)}%`;
      return button({ class: "blunder", style, title: says, "aria-label": says }, () =>
        goTo(frame),
      );
    });
  const legend = lines.map(({ seat, summary }) => {
    const sample = svg(
      "svg",
      { class: `line-${seat}`, "aria-hidden": "true" },
      svg("path", { d: "M0 4H22" }),
    );
    return html("li", {}, sample, summary);
  });
  fill(
    root,
    html("div", { class: "plot" }, plot, ...ticks, ...marks),
    html("ul", { class: "legend" }, ...legend),
  );
  return (at) => cursor.setAttribute("transform", `translate(${x(at)})`);
}
