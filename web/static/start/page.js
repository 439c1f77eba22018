// The start page: who plays, and by which rules.

import { addressOf, ask, explained, Refusal, settleHome } from "../live/api.js";
import { showRules } from "../live/dialogs.js";
import { drawCard } from "../shared/cards.js";
import { byId, control, fill, guardGestures, html, pageData } from "../shared/dom.js";
import { showPast } from "./past.js";

/**
 * @type {{
 *   agents: { agent: string, label: string, about: string }[],
 *   seats: { name: string, agent: string | null }[],
 *   rules: Record<string, unknown>, presets: Record<string, Record<string, unknown>>,
 *   house: [string, string, unknown, [unknown, string][]][],
 *   limits: { seats: number, name: number }, home: string,
 * }}
 */
const { agents, seats, presets, house, limits, home, rules: lastRules } = pageData();
const [PERSON, EMPTY, HOUSE] = ["person", "empty", "house"];
let rules = lastRules;
let retry = 0;

/** @param {() => Promise<unknown>} request */
async function attempt(request) {
  try {
    await request();
  } catch (error) {
    byId("problem").textContent = explained(error);
    byId("problem").scrollIntoView({ block: "nearest" });
    if (!(error instanceof Refusal)) waitForServer();
  }
}

/** Once it answers, the page stops saying that it does not, and catches up. */
function waitForServer() {
  const back = () => {
    byId("problem").textContent = "";
    load();
  };
  const failed = (/** @type {unknown} */ error) =>
    error instanceof Refusal ? back() : waitForServer();
  clearTimeout(retry);
  retry = setTimeout(() => ask(addressOf("api/ready")).then(back, failed), 1000);
}

function load() {
  rulesChanged();
  attempt(waitForEngine);
  attempt(() => showPast((game) => sitDown("api/resume", { game })));
}

/** @param {number} at */
function seatRow(at) {
  const seat = seats[at];
  const computers = html(
    "optgroup",
    { label: "Computer" },
    ...agents.map(({ agent, label }) => new Option(label, agent)),
  );
  const kind = html(
    "select",
    { id: `seat-${at}` },
    new Option("Person", PERSON),
    computers,
    at > 1 && new Option("Empty", EMPTY),
  );
  const name = html("input", {
    type: "text",
    placeholder: "Name",
    "aria-label": `Name in seat ${at + 1}`,
    maxlength: limits.name,
    value: seat?.name,
  });
  const about = html("p", { class: "muted" });
  kind.value = seat ? (seat.agent ?? PERSON) : EMPTY;
  kind.addEventListener("change", seatsChanged);
  const label = html("label", { for: kind.id }, `Seat ${at + 1}`);
  const row = byId("seats").appendChild(html("div", { class: "row" }, label, kind, name, about));
  return { row, kind, name, about };
}

/** One empty seat is on offer after the last that is taken, and each computer is described once. */
function seatsChanged() {
  const kinds = rows.map(({ kind }) => kind.value);
  const offered = kinds.map((kind) => kind !== EMPTY).lastIndexOf(true) + 1;
  rows.forEach(({ row, kind, name, about }, at) => {
    const play = agents.find(({ agent }) => agent === kind.value)?.about;
    row.hidden = at > offered;
    name.hidden = kind.value !== PERSON;
    about.textContent = (kinds.indexOf(kind.value) === at && play) || "";
    if (at === offered) about.textContent = `Up to ${limits.seats} can play.`;
  });
}

/** @param {(typeof house)[number]} rule */
function houseRule([field, caption, , choices]) {
  const options = choices.map(([value, label]) => new Option(label, `${value}`));
  const choice = html("select", { id: field }, ...options);
  choice.addEventListener("change", () => {
    rules = { ...rules, [field]: choices[choice.selectedIndex][0] };
    rulesChanged();
  });
  return html("label", {}, caption, choice);
}

function rulesChanged() {
  byId("house").hidden = control("preset").value !== HOUSE;
  for (const [field, , usual] of house) control(field).value = `${rules[field] ?? usual}`;
  const asked = rules;
  attempt(async () => {
    const { about } = await ask(addressOf("api/help"), asked);
    if (asked === rules) byId("about-rules").textContent = about;
  });
}

/** @param {string} route @param {object} body */
async function sitDown(route, body) {
  if (control("deal").disabled) return;
  control("deal").disabled = true;
  byId("deal").textContent = "Dealing…";
  byId("problem").textContent = "";
  await attempt(async () => {
    const { key } = await ask(addressOf(route), body);
    location.assign(addressOf("table", { key }));
    await new Promise((leaving) => addEventListener("pagehide", leaving)); // A second tap deals nothing.
  });
  control("deal").disabled = false;
  byId("deal").textContent = "Play";
}

async function waitForEngine() {
  while (!(await ask(addressOf("api/ready"))).ready) {
    byId("getting-ready").hidden = false;
    await new Promise((later) => setTimeout(later, 500));
  }
  byId("getting-ready").hidden = true;
}

settleHome(home);
guardGestures();
fill(byId("fan"), ...["AH", "KH", "QH"].map(drawCard));
const rows = Array.from({ length: limits.seats }, (_, at) => seatRow(at));
seatsChanged();
fill(byId("house"), ...house.map(houseRule));
fill(byId("preset"), ...[...Object.keys(presets), HOUSE].map((name) => new Option(name)));
control("preset").value =
  Object.keys(presets).find((name) => JSON.stringify(presets[name]) === JSON.stringify(rules)) ??
  HOUSE;

byId("preset").addEventListener("change", () => {
  rules = presets[control("preset").value] ?? rules;
  rulesChanged();
});
byId("help").addEventListener("click", () => attempt(() => showRules(rules)));
byId("setup").addEventListener("submit", (event) => {
  event.preventDefault();
  const taken = rows.filter(({ kind }) => kind.value !== EMPTY);
  const asked = taken.map(({ kind, name }) =>
    kind.value === PERSON ? { name: name.value } : { agent: kind.value },
  );
  sitDown("api/deal", { seats: asked, rules });
});
addEventListener("pageshow", (event) => event.persisted && load());
load();
