// Talking to the server. Every request carries the key from this page's address.

const ownKey = new URLSearchParams(location.search).get("key") ?? "";

/** The server answered, and said no. Any other error means that it could not be reached. */
export class Refusal extends Error {}

/** @param {string} path @param {Record<string, string>} [query] */
export function addressOf(path, query = {}) {
  return `${path}?${new URLSearchParams({ key: ownKey, ...query })}`;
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
  if (!response.ok) throw new Refusal(answer.error);
  return answer;
}

/** As a sentence. @param {unknown} error */
export function explained(error) {
  if (!(error instanceof Refusal)) return "The server cannot be reached. Is it still running?";
  return error.message.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");
}
