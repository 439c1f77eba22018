// Cards fly from where they lay in one drawing to where they lie in the next.

import { drawCard } from "./cards.js";

/**
 * @typedef {object} Spot
 * @property {HTMLElement} element
 * @property {string | undefined} name
 * @property {string | undefined} zone A seat's number, "pile" for the top card, or "buried".
 * @property {number} x
 * @property {number} y
 * @property {number} width
 */

/** @param {HTMLElement} element @returns {Spot} */
function spotOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const { card: name, zone } = element.dataset;
  return {
    element,
    name,
    zone,
    x: left + width / 2,
    y: top + height / 2,
    width: element.offsetWidth,
  };
}

/** @param {HTMLElement} root */
export function spotsIn(root) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-zone]"))].map(
    spotOf,
  );
}

/** @param {Spot} to @param {Spot} from @param {KeyframeAnimationOptions} timing */
function glide(to, from, timing) {
  const far = Math.hypot(from.x - to.x, from.y - to.y) > to.width * 1.2;
  // A card lies inside the button that it flies to, which must not take a tap along the way.
  const above = { pointerEvents: "none", ...(far ? { zIndex: 5 } : {}) };
  const start = {
    translate: `${from.x - to.x}px ${from.y - to.y}px`,
    scale: from.width / to.width,
  };
  const keyframes = [
    { ...start, ...above },
    { translate: "0px 0px", scale: 1, ...above },
  ];
  if (from.name !== to.name) {
    to.element.animate(
      { transform: ["rotateY(80deg)", "none"] },
      { ...timing, easing: "ease-out" },
    );
  }
  return to.element.animate(keyframes, {
    easing: "cubic-bezier(.3,.1,.2,1)",
    fill: "backwards",
    ...timing,
  });
}

/**
 * @param {HTMLElement} root
 * @param {HTMLElement} stock
 * @param {Spot[] | null} before `null` deals every card afresh.
 * @param {number} duration In milliseconds.
 */
export function fly(root, stock, before, duration) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const [arrivals, departures] = [new Set(spotsIn(root)), new Set(before)];
  /** A face-down card has no name, so it is known by its seat or as the one left over. */
  const likeness = /** @type {((from: Spot, to: Spot) => boolean)[]} */ ([
    (from, to) => Boolean(to.name) && from.name === to.name,
    (from, to) => from.zone === to.zone && !(from.name && to.name),
    (from, to) => from.zone !== "buried" && to.zone !== "buried" && !(from.name && to.name),
  ]);
  for (const same of likeness) {
    for (const to of arrivals) {
      const from = [...departures].find((spot) => same(spot, to));
      if (!from) continue;
      arrivals.delete(to);
      departures.delete(from);
      glide(to, from, { duration });
    }
  }
  const source = spotOf(stock);
  [...arrivals]
    .filter((to) => to.zone !== "buried")
    .forEach((to, order) => {
      glide(to, source, { duration, delay: (order * duration) / 12 });
    });
  for (const from of departures) {
    if (from.zone === "buried") continue;
    const returned = stock.appendChild(drawCard()); // A draw that is taken back.
    glide(spotOf(returned), from, { duration }).onfinish = () => returned.remove();
  }
}
