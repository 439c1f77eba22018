// Talking to the server. Every request carries the key from this page's address, and every address
// is relative to the page, which a proxy may have put under any path.

import { recall, remember } from "../shared/dom.js";

const keyIn = (/** @type {string} */ address) => new URL(address).searchParams.get("key") ?? "";
export const BASE = new URL(".", location.href).href;
const HOME = `thirtyone-home ${BASE}`;

/** The server answered, and said no. Any other error means that it could not be reached. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.keyIsDead = status === 403;
  }
}

/** @param {string} path @param {Record<string, string>} [query] */
export function addressOf(path, query = {}) {
  return `${BASE}${path}?${new URLSearchParams({ key: keyIn(location.href), ...query })}`;
}

/** A table's own key does not open the start page, so the way back is kept. @param {string} key */
export function settleHome(key) {
  history.replaceState(null, "", addressOf("", { key }));
  remember(HOME, location.href);
}

/** The start page, if this browser has been there. */
export function homeAddress() {
  return recall(HOME) ?? (document.referrer.startsWith(`${BASE}?`) ? document.referrer : null);
}

/** @param {string} address @param {object} [body] With one, the request is a POST. */
export async function ask(address, body) {
  const posted = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(address, posted);
  const answer = await response.json();
  if (response.status >= 500) throw new Error(response.statusText); // From a proxy.
  if (!response.ok) throw new Refusal(answer.error, response.status);
  return answer;
}

/** As a sentence. @param {unknown} error */
export function explained(error) {
  if (!(error instanceof Refusal)) return "The server cannot be reached. Is it still running?";
  return error.message.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");
}
