// Keeps a page at its table's present position, through sleep, reloads and lost networks.

import { addressOf, ask, explained, Refusal } from "./api.js";

const SILENCE = 10_000; // The server's heartbeat comes every four seconds.
const RETRY = 1_500;

/**
 * @param {(state: any) => void} onState
 * @param {(trouble: string) => void} onCutOff It lasts until the next state.
 * @returns {() => void} What joins the table afresh.
 */
export function stayConnected(onState, onCutOff) {
  /** @type {EventSource | undefined} */
  let events;
  let timer = 0;
  let attempt = 0;

  function hangUp() {
    attempt += 1;
    events?.close();
    clearTimeout(timer);
  }

  /** @param {unknown} [error] */
  function cutOff(error) {
    hangUp();
    const refused = error instanceof Refusal;
    onCutOff(refused ? explained(error) : "Connection lost. Reconnecting…");
    timer = setTimeout(join, refused ? 3 * RETRY : RETRY);
  }

  function heard() {
    clearTimeout(timer);
    timer = setTimeout(cutOff, SILENCE);
  }

  async function join() {
    hangUp();
    heard();
    const mine = attempt;
    try {
      const state = await ask(addressOf("/api/table"));
      if (mine !== attempt) return;
      onState(state);
    } catch (error) {
      if (mine === attempt) cutOff(error);
      return;
    }
    // A browser allows few connections to one server, so tabs out of sight give theirs up.
    if (document.hidden) return hangUp();
    events = new EventSource(addressOf("/api/events"));
    events.addEventListener("beat", heard);
    events.addEventListener("error", () => cutOff());
    events.addEventListener("message", (event) => {
      heard();
      onState(JSON.parse(event.data));
    });
  }

  addEventListener("online", join);
  addEventListener("offline", () => cutOff());
  addEventListener("pagehide", hangUp);
  addEventListener("pageshow", (event) => event.persisted && join());
  document.addEventListener("visibilitychange", () => (document.hidden ? hangUp() : join()));
  join();
  return join;
}
