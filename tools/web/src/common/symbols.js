// Military symbols. A side shows in the frame's shape as well as in its colour.

import { ms } from "sortie/vendor.js";

/** The bits of an entity's state. */
export const [DESTROYED, GONE, EXPOSED, FIRING, REMOTE, IN_RANGE] = [1, 2, 4, 8, 16, 32];

/** @param {number} force A DIS force id. */
export const sideOf = (force) => (force > 30 ? "neutral" : ["neutral", "friendly", "opposing"][force % 3]);

/** @type {Record<string, string>} */
export const SIDE_COLOURS = { friendly: "#0b5cad", opposing: "#b91c1c", neutral: "#15803d" };

/** @param {Platform} platform */
export const flies = (platform) => platform.class === "helicopter" || platform.class === "aeroplane";

/** Its battle dimension and its function, in MIL-STD-2525C. @param {Platform} platform */
function code(platform) {
  const [, , , category] = platform.dis_type;
  switch (platform.class) {
    case "helicopter":
      return ["A", platform.unmanned ? "MHQ" : platform.seats ? "MHU" : "MHA"];
    case "aeroplane":
      return ["A", platform.unmanned ? "MFQ" : "MFF"];
    case "ship":
      return ["S", "CALA"];
    case "infantry":
      return ["G", platform.air_reach_m > 2000 ? "EWMA" : "UCI"];
    default:
      return ["G", { 1: "EVAT", 2: "EVAA", 28: "EWA" }[category] ?? "EVU"];
  }
}

/** @type {Map<string, {canvas: HTMLCanvasElement, x: number, y: number, width: number, height: number}>} */
const drawn = new Map();

/** `x` and `y` are where its place is. @param {Platform} platform @param {number} force @param {number} size */
export function symbol(platform, force, size, isDestroyed = false) {
  const key = `${platform.name} ${force} ${size} ${isDestroyed}`;
  let picture = drawn.get(key);
  if (!picture) {
    const [dimension, purpose] = code(platform);
    const identity = { friendly: "F", opposing: "H" }[sideOf(force)] ?? "N";
    const sidc = `S${identity}${dimension}P${purpose}`.padEnd(15, "-");
    const made = new ms.Symbol(sidc, { size, strokeWidth: 5, ...(isDestroyed && { fillColor: "#b9b9b9" }) });
    const canvas = made.asCanvas(2);
    const pen = canvas.getContext("2d");
    if (isDestroyed && pen) {
      pen.resetTransform();
      Object.assign(pen, { strokeStyle: "#111", lineWidth: 3 });
      pen.stroke(new Path2D(`M0 0L${canvas.width} ${canvas.height}M${canvas.width} 0L0 ${canvas.height}`));
    }
    picture = { canvas, ...made.getAnchor(), ...made.getSize() };
    drawn.set(key, picture);
  }
  return picture;
}
