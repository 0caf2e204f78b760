// Where each entity was at any time.

import { GONE, REMOTE, flies } from "sortie/common/symbols.js";

const TRAIL_S = 150;

/**
 * Each point is six numbers, given as differences from the point before.
 * @param {Omit<Track, "platform" | "fixes"> & {platform: number, points: number[]}} stored @param {Platform[]} platforms
 * @returns {Track}
 */
export function unpack({ points, ...track }, platforms) {
  /** @type {Fix[]} */
  const fixes = [];
  for (let at = 0; at < points.length; at += 6) {
    for (let field = at; at && field < at + 6; field++) points[field] += points[field - 6];
    const [time, lat, lon, msl, agl, state] = points.slice(at, at + 6);
    fixes.push({ time, at: [lat / 1e5, lon / 1e5], msl, agl, state });
  }
  return { ...track, name: track.name || track.id, platform: platforms[track.platform], fixes };
}

/** How many of `items` are at or before `time`. @param {{time: number}[]} items @param {number} time */
export function countUntil(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Nothing, if it was not there. @param {Track} track @param {number} time @returns {Fix | undefined} */
export function fixAt({ fixes }, time) {
  const count = countUntil(fixes, time);
  const [last, next] = [fixes[count - 1], fixes[count] ?? fixes[count - 1]];
  if (!last || last.state & GONE) return undefined;
  const share = next.time > last.time ? (time - last.time) / (next.time - last.time) : 0;
  const east = ((next.at[1] - last.at[1] + 540) % 360) - 180;
  return { ...last, at: [last.at[0] + (next.at[0] - last.at[0]) * share, last.at[1] + east * share] };
}

/** The selected one's trail goes back to the start. @param {Track[]} tracks @param {number} time @param {string} [selected] @returns {Mark[]} */
export function marksAt(tracks, time, selected) {
  return tracks.flatMap((track) => {
    const fix = fixAt(track, time);
    if (!fix) return [];
    const since = track.id === selected ? 0 : countUntil(track.fixes, time - TRAIL_S);
    const past =
      flies(track.platform) || track.id === selected
        ? track.fixes.slice(since, countUntil(track.fixes, time))
        : [];
    const trail = past.length ? [...past.map((it) => it.at), fix.at] : undefined;
    return { ...track, at: fix.at, state: fix.state | (track.unit === null ? REMOTE : 0), trail };
  });
}

/** From when to when it has this bit of state. @param {Track} track @param {number} bit */
export const spells = ({ fixes }, bit) =>
  fixes.flatMap((fix, at) => (fix.state & bit ? [[fix.time, (fixes[at + 1] ?? fix).time]] : []));
