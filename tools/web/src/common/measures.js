// Control measures and planned routes on the map.

import {
  Circle,
  Dot,
  Feature,
  Fill,
  LineString,
  Point,
  Polygon,
  Stroke,
  Style,
  Text,
  VectorLayer,
  VectorSource,
} from "sortie/vendor.js";
import { project, stretch } from "sortie/common/chart.js";

const INK = "#1c2733";
const PLANNED = "#a21caf";

/** What stands before its name, its colour and its dashes. @type {Record<string, [string, string, number[]?]>} */
const LOOKS = {
  HoldingArea: ["HA", INK],
  BattlePosition: ["BP", "#134e9b"],
  EngagementArea: ["EA", "#a11d1d"],
  LandingZone: ["LZ", "#14632f"],
  ClosedArea: ["CLOSED", "#8a3b00", [3, 6]],
  Route: ["RTE", INK],
  Line: ["", INK, [14, 5, 2, 5]],
  Planned: ["", PLANNED, [5, 9]],
};

/** @param {string} text @param {string} color @param {import("ol/style/Text.js").Options} more */
export const caption = (text, color = INK, more = {}) =>
  new Text({
    text,
    font: "600 12px system-ui, sans-serif",
    fill: new Fill({ color }),
    stroke: new Stroke({ color: "#ffffffd0", width: 3 }),
    overflow: true,
    ...more,
  });

/** @param {Measure} measure */
function geometry({ shape, points, radius_m }) {
  const coordinates = points.map(project);
  if (shape === "line") return new LineString(coordinates);
  if (shape === "polygon") return new Polygon([[...coordinates, coordinates[0]]]);
  return shape === "circle"
    ? new Circle(coordinates[0], radius_m * stretch(points[0]))
    : new Point(coordinates[0]);
}

/** @param {Measure} measure */
export function measureFeature(measure, isSelected = false) {
  const [prefix, color, lineDash] = LOOKS[measure.kind] ?? ["", INK];
  // A place that is written in line is named by its digits, which say nothing on a map.
  const name = `${prefix} ${measure.name.replace(/^[-\d.,; ]{12,}$/, "")}`.trim();
  const [stroke, fill] = [
    new Stroke({ color, width: color === PLANNED && measure.shape === "line" ? 4 : 2, lineDash }),
    new Fill({ color: `${color}14` }),
  ];
  const feature = new Feature(geometry(measure));
  const anchor = () => {
    const shape = feature.getGeometry();
    const [west, , east, north] = shape?.getExtent() ?? [];
    return new Point(shape instanceof LineString ? shape.getCoordinateAt(0.5) : [(west + east) / 2, north]);
  };
  const halo = new Stroke({ color: "#ffd84d", width: 8 });
  feature.setStyle([
    ...(isSelected ? [new Style({ stroke: halo, image: new Dot({ radius: 6, stroke: halo }) })] : []),
    new Style({ stroke, fill, image: new Dot({ radius: 5, stroke, fill }) }),
    new Style({
      geometry: anchor,
      text: caption(name, color, { offsetY: measure.shape === "point" ? -15 : -9 }),
    }),
  ]);
  return feature;
}

/** @param {Place[]} points @returns {Measure} */
export const plannedRoute = (points) => ({ name: "", kind: "Planned", shape: "line", points, radius_m: 0 });

/** Its route, and the ground that its commander chose. @param {Plan} plan @returns {Measure[]} */
export const planMeasures = ({ track, stands }) => [
  plannedRoute(track.map(([, place]) => place)),
  ...stands.map(({ at, radius_m }) => ({
    ...plannedRoute([at]),
    shape: /** @type {const} */ ("circle"),
    radius_m,
  })),
];

/** A layer, and the function that says what is on it. @param {import("sortie/common/chart.js").Chart} chart */
export function measureLayer(chart) {
  const source = new VectorSource();
  chart.map.addLayer(new VectorLayer({ source, updateWhileInteracting: true }));
  let shown = "";
  return (/** @type {Measure[]} */ measures) => {
    const key = JSON.stringify(measures);
    if (key === shown) return;
    shown = key;
    source.clear();
    source.addFeatures(measures.filter((it) => it.points.length).map((it) => measureFeature(it)));
  };
}
