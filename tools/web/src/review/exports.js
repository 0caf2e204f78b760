// The review's tracks and events, for other programs. In each format a name stays text.

import { inWords } from "sortie/common/events.js";
import { DESTROYED, EXPOSED, GONE, flies, sideOf } from "sortie/common/symbols.js";

/** @typedef {{run: Run, tracks: Track[], events: Happening[]}} Review */

/** @param {string} text */
const oneLine = (text) => text.replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ");

/** @param {Run} run @param {number} seconds */
const utc = (run, seconds) =>
  new Date(Date.parse(run.start) + 1000 * seconds).toISOString().replace(".000", "");

/** @param {Track} track */
const present = (track) => track.fixes.filter((fix) => !(fix.state & GONE));

/** A spreadsheet takes text after an apostrophe for text. @param {(string | number)[][]} rows */
function csv(rows) {
  const cell = (/** @type {string | number} */ value) =>
    typeof value === "number"
      ? value
      : `"${oneLine(value)
          .replace(/^\s*[=+\-@]/, "'$&")
          .replaceAll('"', '""')}"`;
  return `\uFEFF${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}

/** @param {Review} review */
const tracksCsv = ({ tracks }) =>
  csv([
    "time,id,name,unit,side,platform,lat,lon,height_msl_m,height_agl_m,destroyed,exposed".split(","),
    ...tracks.flatMap((track) => {
      const who = [track.id, track.name, track.unit ?? "", sideOf(track.force), track.platform.name];
      const bits = (/** @type {Fix} */ fix) => [DESTROYED, EXPOSED].map((bit) => Math.sign(fix.state & bit));
      return present(track).map((fix) => [fix.time, ...who, ...fix.at, fix.msl, fix.agl, ...bits(fix)]);
    }),
  ]);

/** @param {Review} review */
const eventsCsv = ({ events }) =>
  csv([
    ["time", "event", "entity", "words"],
    ...events.map((it) => [it.time, it.event, it.entity ?? "", inWords(it)]),
  ]);

/** @param {Review} review */
function kml({ run, tracks }) {
  // Viewers show a name as HTML, so markup must not survive the XML parser either.
  const text = (/** @type {string} */ name) =>
    oneLine(name).replaceAll("&", "&amp;").replaceAll("<", "‹").replaceAll(">", "›");
  const styles = Object.entries({ friendly: "ffffa030", opposing: "ff3030ff", neutral: "ff50c050" }).map(
    ([side, colour]) =>
      `<Style id="${side}"><IconStyle><color>${colour}</color></IconStyle><LineStyle><color>${colour}</color><width>2</width></LineStyle></Style>`,
  );
  const placemarks = tracks.map((track) => [
    `<Placemark><name>${text(track.name)}</name><styleUrl>#${sideOf(track.force)}</styleUrl><gx:Track>`,
    `<altitudeMode>${flies(track.platform) ? "absolute" : "clampToGround"}</altitudeMode>`,
    ...present(track).map((fix) => `<when>${utc(run, fix.time)}</when>`),
    ...present(track).map((fix) => `<gx:coord>${fix.at[1]} ${fix.at[0]} ${fix.msl}</gx:coord>`),
    "</gx:Track></Placemark>",
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">',
    `<Document><name>${text(run.name)}</name>`,
    ...styles,
    ...placemarks.flat(),
    "</Document></kml>\n",
  ].join("\n");
}

const ACMI_TYPES = {
  helicopter: "Air+Rotorcraft",
  aeroplane: "Air+FixedWing",
  vehicle: "Ground+Vehicle",
  infantry: "Ground+Light+Human+Infantry",
  ship: "Sea+Watercraft",
};

/** @param {Review} review */
function acmi({ run, tracks, events }) {
  const text = (/** @type {string} */ name) => oneLine(name).replace(/[\\|]/g, "/").replaceAll(",", "\\,");
  const numbers = new Map(tracks.map((track, at) => [track, (at + 1).toString(16)]));
  /** @type {[number, string][]} */
  const lines = [];
  for (const [{ fixes, name, unit, force, platform }, id] of numbers) {
    const colour = { friendly: "Blue", opposing: "Red" }[sideOf(force)] ?? "Green";
    const about = `,Type=${ACMI_TYPES[platform.class]},Name=${text(platform.name)},CallSign=${text(name)},Group=${text(unit ?? "")},Coalition=${sideOf(force)},Color=${colour}`;
    fixes.forEach(({ time, at: [lat, lon], msl, state }, at) => {
      const before = fixes[at - 1]?.state ?? GONE;
      if (!(state & GONE)) lines.push([time, `${id},T=${lon}|${lat}|${msl}${before & GONE ? about : ""}`]);
      else if (!(before & GONE)) lines.push([time, `-${id}`]);
      if (state & ~before & DESTROYED) lines.push([time, `0,Event=Destroyed|${id}|`]);
    });
  }
  for (const event of events.filter((it) => /^(fired|order-ended|plan-repaired|frago)$/.test(it.event))) {
    lines.push([event.time, `0,Event=Message|${text(`${event.entity ?? "HQ"}: ${inWords(event)}`)}`]);
  }
  lines.sort((a, b) => a[0] - b[0]);
  return [
    "FileType=text/acmi/tacview",
    "FileVersion=2.2",
    `0,ReferenceTime=${utc(run, 0)},DataSource=Sortie,Title=${text(run.name)}`,
    ...lines.map(([time, line], at) => (time === lines[at - 1]?.[0] ? line : `#${time}\n${line}`)),
    "",
  ].join("\n");
}

/** Each one's title, the end of its file's name, and its writer. @type {[string, string, (review: Review) => string][]} */
export const EXPORTS = [
  ["Tacview", ".txt.acmi", acmi],
  ["KML", ".kml", kml],
  ["Tracks CSV", "-tracks.csv", tracksCsv],
  ["Events CSV", "-events.csv", eventsCsv],
];
