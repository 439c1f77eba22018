// What opens over a page: the rules, and the seats' links.

import { button, byId, fill, grid, html, pageData } from "../shared/dom.js";
import { addressOf, ask, BASE } from "./api.js";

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
  const scroller = html("div", { class: "content", tabindex: 0 }, ...content);
  const scrolled = dialog.open ? (dialog.querySelector(".content")?.scrollTop ?? 0) : 0;
  fill(dialog, heading, scroller);
  dialog.ariaLabel = title;
  if (!dialog.open) dialog.showModal();
  scroller.scrollTop = scrolled; // A phone that joins must not move the code that the next one is scanning.
  scroller.focus({ focusVisible: false }); // The keys scroll what has the focus.
}

/** @param {object} rules */
export async function showRules(rules) {
  /** @type {{ sections: Record<string, (string | string[])[]> }} */
  const { sections } = await ask(addressOf("api/help"), rules);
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

/** Where a phone may reach the server, the likeliest first. */
export function phoneBases() {
  const { links, origins = [] } = pageData();
  const local = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);
  return links ? [...new Set([...(local ? [] : [BASE.slice(0, -1)]), ...origins])] : [];
}

let chosenBase = "";

/**
 * @param {{ name: string }[]} seats
 * @param {number[]} phones Seats that a phone has taken.
 * @param {(request: () => Promise<unknown>) => void} attempt
 */
export async function showLinks(seats, phones, attempt) {
  const bases = phoneBases();
  const base = chosenBase || bases[0];
  /** @type {{ seat: number, link?: string, code?: string }[]} */
  const links = base
    ? await ask(addressOf("api/links", { base }))
    : phones.map((seat) => ({ seat }));
  const invitations = links.map(({ seat, link, code }) => {
    const [{ name }, taken] = [seats[seat], phones.includes(seat)];
    const takeBack = () => attempt(() => ask(addressOf("api/take-back"), { seat }));
    return html(
      "li",
      {},
      html("h3", {}, name),
      code && html("img", { src: code, alt: `QR code for ${name}'s seat` }),
      link && html("a", { href: link, target: "_blank" }, link),
      taken && html("p", {}, "✓ Plays on a phone"),
      taken && button({}, takeBack, "Play on this screen"),
    );
  });
  const choice = html(
    "select",
    {},
    ...bases.map((each) => new Option(each, each, false, each === base)),
  );
  choice.addEventListener("change", () => {
    chosenBase = choice.value;
    attempt(() => showLinks(seats, phones, attempt));
  });
  const advice = base
    ? "Each person scans their own code, and scans it again to come back. Anyone without a phone plays on this screen."
    : "No phone can reach this server. Start it with --host, or play these seats here.";
  openDialog(
    "Phones",
    html("p", {}, advice),
    html("ul", { class: "invitations" }, ...invitations),
    bases.length > 1 &&
      html(
        "label",
        {},
        "If a phone cannot connect, try another of this computer's addresses: ",
        choice,
      ),
  );
}
