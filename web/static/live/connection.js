// Keeps a page at its table's present position, through sleep, reloads, lost networks and proxies.

import { addressOf, ask, Refusal } from "./api.js";

const SILENCE = 10_000; // The server's heartbeat comes every four seconds.
const RETRY = 1_500;
const OVERDUE = 1_000; // An event that takes longer is being held back on its way.
const POLL = 400;

/**
 * @param {(state: any) => void} onState
 * @param {(error: unknown) => void} onCutOff It lasts until the next state.
 */
export function stayConnected(onState, onCutOff) {
  /** @type {EventSource | undefined} */
  let events;
  let [silence, overdue, attempt, taken] = [0, 0, 0, 0];
  let polling = false;

  function hangUp() {
    attempt += 1;
    polling = false;
    events?.close();
    clearTimeout(silence);
    clearTimeout(overdue);
  }

  /** @param {unknown} [error] */
  function cutOff(error) {
    hangUp();
    onCutOff(error);
    silence = setTimeout(join, error instanceof Refusal ? 3 * RETRY : RETRY);
  }

  function heard() {
    clearTimeout(silence);
    silence = setTimeout(cutOff, SILENCE);
  }

  /** @param {object} state */
  function take(state) {
    taken += 1;
    heard();
    onState(state);
  }

  /** The answer is dropped if a state has overtaken it. @param {string} route @param {object} [body] */
  async function request(route, body) {
    const [mine, before] = [attempt, taken];
    const state = await ask(addressOf(route), body);
    if (mine === attempt && before === taken) take(state);
  }

  /** Whether the page is still connected afterwards. @param {string} route */
  async function fetchState(route) {
    const mine = attempt;
    await request(route).catch((error) => mine === attempt && cutOff(error));
    return mine === attempt;
  }

  function expectEvent() {
    clearTimeout(overdue);
    overdue = setTimeout(async () => {
      if (polling) return;
      polling = true;
      while (await fetchState("api/state")) await new Promise((later) => setTimeout(later, POLL));
    }, OVERDUE);
  }

  async function join() {
    hangUp();
    heard();
    if (!(await fetchState("api/table"))) return;
    // A browser allows few connections to one server, so tabs out of sight give theirs up.
    if (document.hidden) return hangUp();
    const opened = performance.now();
    let worked = false;
    events = new EventSource(addressOf("api/events"));
    expectEvent();
    events.addEventListener("beat", heard);
    events.addEventListener("error", () => {
      if (!worked) return events?.close(); // Polling takes over.
      hangUp();
      silence = setTimeout(join, opened + RETRY - performance.now());
    });
    events.addEventListener("message", (event) => {
      worked = true;
      clearTimeout(overdue);
      if (!polling) take(JSON.parse(event.data));
    });
  }

  /** The answer is the new state, so one's own move waits for no event. @param {object} press */
  function send(press) {
    expectEvent();
    return request("api/press", press);
  }

  addEventListener("online", join);
  addEventListener("offline", () => cutOff());
  addEventListener("pagehide", hangUp);
  addEventListener("pageshow", (event) => event.persisted && join());
  document.addEventListener("visibilitychange", () => (document.hidden ? hangUp() : join()));
  join();
  return { join, send, cutOff };
}
