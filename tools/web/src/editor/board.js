// The scenario on the map: drawing, choosing and dragging.

import {
  Circle,
  Dot,
  Draw,
  Feature,
  Icon,
  LineString,
  Modify,
  Point,
  Polygon,
  Stroke,
  Style,
  Translate,
  VectorLayer,
  VectorSource,
} from "sortie/vendor.js";
import { distanceM, project, stretch, unproject, written } from "sortie/common/chart.js";
import { caption, measureFeature } from "sortie/common/measures.js";
import { symbol } from "sortie/common/symbols.js";
import { forceOf, nameOf } from "sortie/editor/scenario.js";
import { get, items, set } from "sortie/served/xml.js";

/** @typedef {import("sortie/editor/scenario.js").Scenario} Scenario */

export class Board {
  #source = new VectorSource();
  /** Only the selected measure has handles. */
  #handled = new VectorSource();
  /** @type {Draw | undefined} */
  #drawing;
  /** @type {Scenario | undefined} */
  #scenario;
  isDragging = false;

  /**
   * @param {import("sortie/common/chart.js").Chart} chart
   * @param {{edit: (change: () => void) => void, choose: (element?: Element) => void}} actions
   */
  constructor(chart, { edit, choose }) {
    this.chart = chart;
    const layer = new VectorLayer({ source: this.#source, zIndex: 5, updateWhileInteracting: true });
    const [translate, modify] = [
      new Translate({ layers: [layer], hitTolerance: 4 }),
      new Modify({ source: this.#handled }),
    ];
    this.movers = [translate, modify];
    /** @type {string} */
    let before;
    const shapes = (/** @type {{features: import("ol/Collection.js").default<any>}} */ { features }) =>
      features
        .getArray()
        .map((it) => it.getGeometry().getFlatCoordinates())
        .join();
    const begin = (/** @type {any} */ event) => ([this.isDragging, before] = [true, shapes(event)]);
    const end = (/** @type {any} */ event) => {
      const feature = event.features.item(0);
      this.isDragging = false;
      if (shapes(event) !== before) edit(() => this.#write(feature));
      choose(feature.get("element"));
    };
    translate.on("translatestart", begin);
    translate.on("translateend", end);
    modify.on("modifystart", begin);
    modify.on("modifyend", end);
    chart.map.addLayer(layer);
    this.movers.forEach((mover) => chart.map.addInteraction(mover));
    new MutationObserver(() =>
      this.movers.forEach((it) => it.setActive(!chart.element.matches(".picking"))),
    ).observe(chart.element, { attributes: true });
  }

  /** @param {Scenario} scenario @param {Element | undefined} selected */
  show(scenario, selected) {
    if (this.isDragging) return;
    this.#scenario = scenario;
    const measures = scenario.measures.map((element) => ({ element, measure: scenario.measure(element) }));
    const features = [
      ...measures
        .filter(({ measure }) => measure.points.length)
        .map(({ element, measure }) => ({ element, feature: measureFeature(measure, element === selected) })),
      ...scenario.units.flatMap((element) =>
        scenario
          .points(element)
          .map((at) => ({ element, feature: unitFeature(element, at, scenario, element === selected) })),
      ),
    ];
    features.forEach(({ element, feature }) => feature.set("element", element));
    [this.#source, this.#handled].forEach((source) => source.clear());
    this.#source.addFeatures(features.map((it) => it.feature));
    this.#handled.addFeatures(
      features
        .filter((it) => it.element === selected && !(it.feature.getGeometry() instanceof Point))
        .map((it) => it.feature),
    );
  }

  /** Without a shape, it stops drawing. @param {"Point" | "LineString" | "Polygon"} [type] @param {(points: Place[]) => void} [done] */
  draw(type, done) {
    if (this.#drawing) this.chart.map.removeInteraction(this.#drawing);
    this.chart.element.classList.toggle("picking", Boolean(type));
    this.#drawing = type && new Draw({ type, stopClick: true });
    // Later, so that the second click of a double click still finds it there, and does not zoom.
    this.#drawing?.on("drawend", ({ feature }) => setTimeout(() => done?.(pointsOf(feature))));
    if (this.#drawing) this.chart.map.addInteraction(this.#drawing);
  }

  /** A place that has not moved stays as it was written, which may be a name. @param {Feature} feature */
  #write(feature) {
    const [element, shape, points] = [feature.get("element"), feature.getGeometry(), pointsOf(feature)];
    const field = get(element, "at") ? "at" : "#text";
    const old = items(get(element, field));
    const spelling = (/** @type {Place} */ at) =>
      old.find((text) => [this.#scenario?.place(text)].some((it) => it && distanceM(it, at) < 0.5)) ??
      written(at);
    const radiusM =
      shape instanceof Circle
        ? shape.getRadius() / stretch(this.#scenario?.points(element)[0] ?? points[0])
        : 0;
    if (radiusM && Math.abs(radiusM - (this.#scenario?.measure(element).radius_m ?? 0)) > 1)
      set(element, "radius", `${Math.ceil(radiusM / 10) * 10} m`);
    set(element, field, points.map(spelling).join("; "));
  }
}

/** @param {Feature} feature */
function pointsOf(feature) {
  const shape = feature.getGeometry();
  if (shape instanceof Circle) return [unproject(shape.getCenter())];
  if (shape instanceof Polygon) return shape.getCoordinates()[0].slice(0, -1).map(unproject);
  if (shape instanceof LineString) return shape.getCoordinates().map(unproject);
  return shape instanceof Point ? [unproject(shape.getCoordinates())] : [];
}

/** @param {Element} unit @param {Place} at @param {Scenario} scenario @param {boolean} isSelected */
function unitFeature(unit, at, scenario, isSelected) {
  const { canvas, x, y } = symbol(scenario.platform(unit) ?? scenario.platforms[0], forceOf(unit), 24);
  const image = new Icon({
    img: canvas,
    scale: 0.5,
    anchor: [2 * x, 2 * y],
    anchorXUnits: "pixels",
    anchorYUnits: "pixels",
  });
  const halo = new Style({
    image: new Dot({ radius: 26, stroke: new Stroke({ color: "#ffd84d", width: 4 }) }),
  });
  const feature = new Feature(new Point(project(at)));
  feature.setStyle([
    ...(isSelected ? [halo] : []),
    new Style({
      image,
      zIndex: 1,
      text: caption(nameOf(unit), undefined, { textAlign: "left", offsetX: 24 }),
    }),
  ]);
  return feature;
}
