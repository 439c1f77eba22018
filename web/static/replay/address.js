// The end of the address, as in #move=12&seat=1. It holds all that a reload or a link must keep.

import { frames, game, last, opensHand } from "./game.js";

// Safari throws at more than 100 changes in 10 seconds. After the first 40, one waits for a lull,
// of which 50 at most fit into that time.
const WRITES = { window: 10_000, atOnce: 40, lull: 200 };
/** When the latest changes were made. @type {number[]} */
let writtenAt = [];
let lateWrite = 0;

/** @param {number} at A frame. @param {{ seat?: string, practise?: string }} rest */
export function writeAddress(at, rest) {
  if (window.top !== window) return; // In a notebook there is no address to keep.
  const { move, table } = frames[at];
  const parts = Object.entries({ ...(opensHand(at) ? { hand: table.hand } : { move }), ...rest });
  const hash = `#${parts.flatMap((part) => (part[1] === undefined ? [] : part.join("="))).join("&")}`;
  const write = () => {
    if (hash === location.hash) return;
    writtenAt.push(performance.now());
    history.replaceState(null, "", hash);
  };
  clearTimeout(lateWrite);
  writtenAt = writtenAt.filter((time) => time > performance.now() - WRITES.window);
  if (writtenAt.length < WRITES.atOnce) write();
  else lateWrite = setTimeout(write, WRITES.lull);
}

export function readAddress() {
  clearTimeout(lateWrite);
  const [, kind, number] = location.hash.match(/[#&](move|hand)?[=-]?(\d+)(?:&|$)/) ?? [];
  const wanted = Number(number ?? game.start);
  const at = frames.findIndex(
    (frame) => (kind === "hand" ? frame.table.hand : frame.move) >= wanted,
  );
  const named = new URLSearchParams(location.hash.slice(1));
  return { at: at < 0 ? last : at, seat: named.get("seat"), practise: named.get("practise") };
}
