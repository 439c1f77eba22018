// The start page's lists of games, and the player's progress.

import { addressOf, ask } from "../live/api.js";
import { button, byId, fill, grid, html } from "../shared/dom.js";

/** @typedef {{ id: string, played: string, result: string, table: string, resumable: boolean }} Saved */
/**
 * @typedef {object} Progress
 * @property {string | null} name
 * @property {number} games
 * @property {{ opponent: string, players: number, games: number, wins: number, win_rate: number, ci95: number[] }[]} opponents
 * @property {{ date: string, cost: number }[]} reviewed
 * @property {{ description: string, count: number, cost: number }[]} mistakes
 */

const FIRST_FEW = 4;
const MOST_BARS = 60;
const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(0)}%`;
/** A game's costs are added up, so they can pass 100. */
const points = (/** @type {number} */ cost) => (100 * cost).toFixed(1);

/** @param {string} id @param {string} title @param {Saved[]} games @param {(game: Saved) => (Node | false)[]} actions */
function listGames(id, title, games, actions, shown = FIRST_FEW) {
  const entries = games.slice(0, shown).map((game) => {
    const about = html(
      "div",
      {},
      html("p", {}, game.table),
      html("p", { class: "muted" }, `${game.result} · `, html("time", {}, game.played)),
    );
    return html("li", {}, about, ...actions(game));
  });
  const more = () => listGames(id, title, games, actions, shown + 25);
  fill(
    byId(id),
    html("h2", {}, title),
    games.length
      ? html("ul", { class: "games" }, ...entries)
      : html("p", { class: "muted" }, "Finish a game, and you can replay and review it here."),
    games.length > shown && button({}, more, `Show more (${games.length - shown})`),
  );
}

/** @param {Progress} progress */
function drawMistakes({ reviewed, mistakes }) {
  if (!reviewed.length)
    return [
      html(
        "p",
        { class: "muted" },
        "Review a finished game, and what its mistakes cost shows here.",
      ),
    ];
  const latest = reviewed.slice(-MOST_BARS);
  const top = Math.max(...latest.map((game) => game.cost), 0.01);
  const bars = latest.map(({ date, cost }) =>
    html("i", {
      style: `height: ${percent(cost / top)}`,
      title: `${date.slice(0, 10)}: ${points(cost)} points`,
    }),
  );
  const legend = `A bar is one reviewed game, oldest first. The tallest is ${points(top)}, and the latest ${points(latest[latest.length - 1].cost)}.`;
  const rows = mistakes.map((each) => [
    each.description,
    `${each.count}`,
    points(each.cost / reviewed.length),
  ]);
  return [
    html("h3", {}, "Points of winning chance lost to mistakes"),
    html("div", { class: "bars", "aria-hidden": "true" }, ...bars),
    html("p", { class: "muted" }, legend),
    rows.length > 0 && grid(["Mistake", "Times", "Points a game"], rows),
  ];
}

/** @param {Progress} progress @param {string[]} names */
function drawProgress(progress, names) {
  const options = names.map((name) => new Option(name, name, false, name === progress.name));
  const whose = html(
    "select",
    { "aria-label": "Whose progress" },
    new Option("All games with one person", ""),
    ...options,
  );
  whose.addEventListener("change", async () => {
    drawProgress((await ask(addressOf("api/games", { name: whose.value }))).progress, names);
    byId("progress").querySelector("select")?.focus();
  });
  const rows = progress.opponents.map((each) => [
    each.opponent,
    `${each.games}`,
    `${each.wins}`,
    percent(each.win_rate),
    each.ci95.map((end) => percent(end)).join(" to "),
    percent(1 / each.players),
  ]);
  const figures = [
    grid(["Opponent", "Games", "Wins", "Rate", "95% interval", "Equal player"], rows),
    ...drawMistakes(progress),
  ];
  byId("progress").hidden = names.length === 0;
  fill(
    byId("progress"),
    html("h2", {}, "Progress"),
    names.length > 1 && whose,
    ...(progress.games ? figures : []),
  );
}

/** @param {(id: string) => void} resume */
export async function showPast(resume) {
  /** @type {{ games: Saved[], damaged: string[], names: string[], progress: Progress }} */
  const { games, damaged, names, progress } = await ask(addressOf("api/games"));
  const link = (/** @type {string} */ label, /** @type {Record<string, string>} */ query) =>
    html("a", { class: "button", href: addressOf("replay", query) }, label);
  const unfinished = games.filter((game) => game.resumable);
  byId("unfinished").hidden = unfinished.length === 0;
  listGames("unfinished", "Unfinished games", unfinished, ({ id }) => [
    button({ class: "primary" }, () => resume(id), "Resume"),
  ]);
  const finished = games.filter((game) => !game.resumable);
  listGames("finished", "Finished games", finished, ({ id }) => [
    link("Replay", { game: id }),
    link("Review", { game: id, review: "1" }),
  ]);
  byId("finished").append(
    ...damaged
      .slice(0, FIRST_FEW)
      .map((problem) => html("p", { class: "muted" }, `Skipped ${problem}`)),
  );
  drawProgress(progress, names);
}
