// What opens over a page: the rules, and the seats' links.

import { button, byId, fill, grid, html } from "../shared/dom.js";
import { addressOf, ask } from "./api.js";

export const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());

/** @param {string} title @param {import("../shared/dom.js").Child[]} content */
function openDialog(title, ...content) {
  const heading = html(
    "div",
    { class: "heading" },
    html("h2", {}, title),
    button({}, () => dialog.close(), "Close"),
  );
  fill(dialog, heading, html("div", { class: "content", tabindex: 0 }, ...content));
  dialog.ariaLabel = title;
  if (!dialog.open) dialog.showModal();
}

/** @param {object} rules */
export async function showRules(rules) {
  /** @type {{ sections: Record<string, (string | string[])[]> }} */
  const { sections } = await ask(addressOf("/api/help"), rules);
  const parts = Object.entries(sections).flatMap(([heading, points]) => {
    const rows = points.filter((point) => typeof point !== "string");
    const sentences = points.filter((point) => typeof point === "string");
    const body = rows.length
      ? [grid([], rows)]
      : sentences.map((sentence) => html("p", {}, sentence));
    return [html("h3", {}, heading), ...body];
  });
  openDialog("How to play", ...parts);
}

/** @param {{ name: string }[]} seats @param {number[]} phones Seats that a phone has taken. */
export async function showLinks(seats, phones) {
  /** @type {{ seat: number, link: string, code: string }[]} */
  const links = await ask(addressOf("/api/links"));
  const invitations = links.map(({ seat, link, code }) => {
    const { name } = seats[seat];
    const takeBack = () => ask(addressOf("/api/take-back"), { seat });
    const details = phones.includes(seat)
      ? [html("p", {}, "✓ Plays on a phone"), button({}, takeBack, "Play on this screen")]
      : [
          html("img", { src: code, alt: `QR code for ${name}'s seat` }),
          html("a", { href: link, target: "_blank" }, link),
        ];
    return html("li", {}, html("h3", {}, name), ...details);
  });
  openDialog(
    "Phones",
    html(
      "p",
      {},
      "Each person scans their own code, on the same network as this computer. Anyone without a phone plays on this screen.",
    ),
    html("ul", { class: "invitations" }, ...invitations),
  );
}
