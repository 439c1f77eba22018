// The card table, as the replay and the live game both draw it. Python decides all that is on it.

import { drawCard, spoken } from "./cards.js";
import { button, fill, html } from "./dom.js";
import { fly, spotsIn } from "./flight.js";

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {string} [shared] The start of the name, if another name starts so too.
 * @property {string} [level]
 * @property {boolean} [person]
 */
/** @typedef {{ card?: string, idle?: boolean, mark?: string }} Card */
/**
 * @typedef {object} Player
 * @property {Card[]} cards
 * @property {string} lives In words.
 * @property {number} [coins]
 * @property {number} [hearts] Lives, at a table that does not count in coins.
 * @property {string} [last] Its latest turn, at a crowded table.
 * @property {string} [total]
 * @property {number} [paid]
 */
/**
 * @typedef {object} Table
 * @property {number} hand
 * @property {Player[]} players
 * @property {number} stock
 * @property {string[]} pile The top few cards, the top one last.
 * @property {number} dealer
 * @property {number} [mover] Missing at a showdown.
 * @property {number} [knocker]
 * @property {number} [winner]
 */
/**
 * @typedef {object} Moves
 * @property {string[]} keys Those that make a move now.
 * @property {(key: string) => void} press
 * @property {(key: string) => void} refuse For a tap on anything else.
 */

const MOST_AROUND = 4; // At a larger table, the rivals sit in two columns.
const MOST_TOKENS = 5;
const FEW_LETTERS = 2;

/** @param {Player} player */
function drawLives({ coins = 0, hearts = 0, lives }) {
  const count = coins + hearts > MOST_TOKENS ? 1 : coins + hearts;
  const tokens = Array.from({ length: count }, () =>
    html("i", { class: coins ? "coin" : "heart" }),
  );
  return html(
    "span",
    { class: "lives" },
    count > 0 && html("span", { class: "tokens" }, ...tokens),
    lives,
  );
}

/** A place for cards, which is a button while `key` makes a move.
 * @param {string} key @param {string} label @param {Moves | undefined} moves @param {Node[]} cards
 */
function slot(key, label, moves, ...cards) {
  if (!moves?.keys.includes(key)) {
    const place = html("span", { class: "slot" }, ...cards);
    place.addEventListener("click", () => moves?.refuse(key));
    return place;
  }
  const attributes = {
    class: "slot",
    "data-key": key,
    "aria-label": label,
    "aria-keyshortcuts": key,
  };
  return button(attributes, () => moves.press(key), ...cards, html("kbd", {}, key.toUpperCase()));
}

/** @param {Card} held @param {number} seat */
function drawHeld({ card, idle, mark }, seat) {
  const element = drawCard(card);
  element.dataset.zone = `${seat}`;
  element.classList.toggle("idle", Boolean(idle));
  if (mark) {
    element.classList.add(mark.toLowerCase());
    element.append(html("span", { class: "mark" }, mark));
    element.ariaLabel += `, ${mark}`;
  }
  return element;
}

/** Where room is short, what tells two names apart is the last to go. @param {Seat} who */
function drawName({ name, shared = "" }) {
  const rest = shared.length > FEW_LETTERS && name.slice(shared.length);
  return html(
    "bdi",
    { class: "name" },
    rest && html("span", { class: "shared" }, shared),
    html("span", {}, rest || name),
  );
}

export class Felt {
  /** @type {Table | undefined} */
  #table;
  #root;
  #seats = html("div", { class: "seats" });
  #piles = html("div", { class: "piles" });
  #caption = html("div", { class: "caption", role: "status" });

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    const middle = html("div", { class: "middle" }, this.#piles, this.#caption);
    fill(root, html("div", { class: "cloth" }, middle, this.#seats));
  }

  /**
   * @param {Table} table
   * @param {Seat[]} seats
   * @param {number} front The seat that is drawn nearest.
   * @param {number} duration How long cards take to fly, in milliseconds. With 0 they just appear.
   * @param {Moves} [moves]
   */
  draw(table, seats, front, duration, moves) {
    const sameHand = table.hand === this.#table?.hand;
    const before = duration && sameHand ? spotsIn(this.#root) : null;
    const knock = sameHand && table.knocker !== undefined && this.#table?.knocker === undefined;
    this.#table = table;
    this.#root.dataset.seats = `${seats.length}`;
    this.#root.classList.toggle("around", seats.length <= MOST_AROUND);
    this.#root.classList.toggle("crowded", seats.length > MOST_AROUND);
    this.#root.style.setProperty("--rows", `${Math.floor(seats.length / 2)}`);
    this.#root.dataset.hand = `${table.hand}`;
    this.#root.classList.toggle("showdown", table.mover === undefined);
    this.#root.classList.toggle("knock", knock && duration > 0);
    fill(
      this.#seats,
      ...seats.map((who, seat) => {
        const place = (seat - front + seats.length) % seats.length;
        return this.#drawSeat(table, who, seat, place, place === 0 ? moves : undefined);
      }),
    );
    const stock = this.#drawPiles(table, moves);
    if (duration) fly(this.#root, stock, before, duration);
  }

  clear() {
    this.#table = undefined;
    for (const part of [this.#seats, this.#piles, this.#caption]) fill(part);
  }

  /** @param {{ headline?: string, says?: string, verdict?: string }} words */
  say({ headline, says, verdict }) {
    const line = (/** @type {string} */ kind, /** @type {string=} */ text) =>
      text && html("p", { class: kind }, text);
    fill(this.#caption, line("says", says), line("headline", headline), line("verdict", verdict));
  }

  /** @param {Table} table @param {Seat} who @param {number} seat @param {number} place @param {Moves} [moves] */
  #drawSeat(table, who, seat, place, moves) {
    const [{ name, level }, player] = [who, table.players[seat]];
    const last = place > 0 && player.last; // Beside it, a total has room only for its number.
    const badge = (/** @type {string} */ kind, /** @type {string} */ text) =>
      html("span", { class: `badge ${kind}` }, text);
    const plate = html(
      "div",
      { class: "plate" },
      html(
        "span",
        { class: "who", title: name },
        drawName(who),
        level && html("bdi", { class: "level" }, level),
      ),
      drawLives(player),
      html("strong", { class: "total" }, last ? player.total?.split(/[ ,]/)[0] : player.total),
      last && html("span", { class: "last" }, last),
      seat === table.knocker && badge("knocked", "Knocked"),
      seat === table.dealer &&
        html(
          "span",
          { class: "dealer", role: "img", "aria-label": "Dealer", title: "Dealer" },
          "D",
        ),
    );
    const badges = html(
      "div",
      { class: "badges" },
      Boolean(player.paid) && badge("paid", `Paid ${player.paid}`),
      seat === table.winner && badge("won", "Winner"),
    );
    const cards = player.cards.map((held, at) =>
      slot(
        `${at + 1}`,
        held.card ? `Throw the ${spoken(held.card)}` : "",
        moves,
        drawHeld(held, seat),
      ),
    );
    const attributes = {
      role: "group",
      "aria-label": name,
      "data-seat": seat,
      "data-place": place,
    };
    const element = html(
      "div",
      { class: "seat", ...attributes },
      plate,
      html("div", { class: "hand" }, ...cards, badges),
    );
    if (place > 0 && table.players.length > MOST_AROUND) {
      // Play goes clockwise: up the left column, and down the right.
      const rows = Math.floor(table.players.length / 2);
      element.classList.add("tile");
      element.dataset.side = place > rows ? "right" : "left";
      element.style.setProperty("--row", `${place > rows ? place - rows : rows + 1 - place}`);
    }
    element.classList.toggle("moving", seat === table.mover);
    element.classList.toggle("out", cards.length === 0);
    return element;
  }

  /** @param {Table} table @param {Moves} [moves] */
  #drawPiles({ stock, pile }, moves) {
    const thrown = pile.map((name, at) => {
      const element = drawCard(name);
      element.dataset.zone = at === pile.length - 1 ? "pile" : "buried";
      // Each card always falls at its own angle.
      element.style.rotate = `${((name.charCodeAt(0) * 7 + name.charCodeAt(name.length - 1) * 3) % 15) - 7}deg`;
      return element;
    });
    const top = pile.at(-1);
    const stockSlot = slot(
      "d",
      "Draw from the stock",
      stock ? moves : undefined,
      ...(stock ? [drawCard()] : []),
    );
    fill(
      this.#piles,
      html(
        "div",
        { class: "stock", "data-size": stock },
        stockSlot,
        html("span", { class: "label" }, `Stock · ${stock}`),
      ),
      html(
        "div",
        { class: "pile" },
        slot("p", top ? `Take the ${spoken(top)}` : "", moves, ...thrown),
        html("span", { class: "label" }, "Pile"),
      ),
    );
    return stockSlot;
  }
}
