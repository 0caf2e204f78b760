// What the XML means to the editor: its units, control measures and orders, and how new ones are made.

import { distanceM, written } from "sortie/common/chart.js";
import { sideOf } from "sortie/common/symbols.js";
import { add, children, ensure, get, is, isSameName, items, key, remove, set } from "sortie/served/xml.js";

/** Each kind's name in the binary, its first names, and its usual radius. @type {Record<string, [string, string, string?]>} */
export const MEASURES = {
  route: ["Route", "RED BLUE GOLD SILVER"],
  point: ["Point", "ALPHA DELTA ECHO KILO"],
  "holding-area": ["HoldingArea", "BRAVO TANGO", "400 m"],
  "battle-position": ["BattlePosition", "CAIRO LIMA OSLO", "700 m"],
  "engagement-area": ["EngagementArea", "HORNET WASP MANTIS", "1000 m"],
  "landing-zone": ["LandingZone", "HAWK OWL ROBIN", "450 m"],
  "closed-area": ["ClosedArea", "TOWN RANGE", "1200 m"],
  area: ["Area", "OAK ELM", "800 m"],
  line: ["Line", "AMBER JADE"],
};

/** Its side, its first names, its platform and how many. @type {Record<string, [string, string[], string, number]>} */
export const UNITS = {
  "Attack helicopters": ["friendly", ["A CO", "B CO", "C CO"], "AH-64D", 8],
  Transports: ["friendly", ["HMM"], "CH-46E", 4],
  Troops: ["friendly", ["K CO", "L CO"], "infantry", 40],
  UAVs: ["friendly", ["UAV"], "RQ-7", 3],
  "Enemy tanks": ["opposing", ["TANK CO"], "T-72", 10],
  "Enemy air defence": ["opposing", ["AD"], "ZSU-23-4", 2],
};

/** The attributes that can hold a name. */
const REFERENCES = "at to from into route link-up alternate troops escort aboard unit entity".split(" ");

/** @param {Element} element */
export const kindOf = (element) =>
  is(element.parentElement ?? element, "overlay")
    ? Object.keys(MEASURES).find((it) => is(element, it))
    : undefined;

/** @param {Element} element */
export const nameOf = (element) => get(element, is(element, "opord") ? "id" : "name");

/** @param {Element} unit */
export function forceOf(unit) {
  const force = unit.parentElement ?? undefined;
  return (
    Number(get(force, "id")) ||
    ["friendly", "opposing", "neutral"].indexOf(key(get(unit, "side") || get(force, "side"))) + 1
  );
}

export class Scenario {
  /** @param {Element} root @param {Pick<Verdict, "places" | "metres">} meanings @param {Platform[]} platforms */
  constructor(root, meanings, platforms) {
    this.root = root;
    this.meanings = meanings;
    this.platforms = platforms;
    this.units = children(root, "force").flatMap((force) => children(force, "unit"));
    this.orders = children(root, "opord");
    const overlays = [root, ...this.orders].flatMap((parent) => children(parent, "overlay"));
    this.measures = overlays.flatMap((overlay) => [...overlay.children]).filter(kindOf);
  }

  /** Plain degrees are read here, and every other spelling by the binary. @param {string} text @returns {Place | undefined} */
  place(text, depth = 0) {
    const named = this.measures.find((it) => isSameName(nameOf(it), text));
    if (named && depth < 4) {
      const points = this.points(named, depth + 1);
      const mean = (/** @type {number} */ axis) =>
        points.reduce((sum, it) => sum + it[axis], 0) / points.length;
      return points.length ? [mean(0), mean(1)] : undefined;
    }
    const [, lat, lon] = text.match(/^(-?\d+\.\d+), ?(-?\d+\.\d+)$/) ?? [];
    if (lat) return Math.abs(Number(lat)) <= 90 ? [Number(lat), Number(lon)] : undefined;
    return Object.hasOwn(this.meanings.places, text) ? this.meanings.places[text] : undefined;
  }

  /** @param {Element} element @returns {Place[]} */
  points(element, depth = 0) {
    const places = items(get(element, "at") || get(element, "#text")).map((text) => this.place(text, depth));
    return places.filter((place) => place !== undefined);
  }

  /** @param {Element} element @returns {Measure} */
  measure(element) {
    const [kind, radius] = [MEASURES[kindOf(element) ?? "area"][0], get(element, "radius")];
    const radius_m = Number(radius.match(/^(\d+) m$/)?.[1] ?? this.meanings.metres[radius]) || 0;
    const points = this.points(element);
    const shape = is(element, "route", "line")
      ? "line"
      : points.length > 1
        ? "polygon"
        : radius_m
          ? "circle"
          : "point";
    return { name: nameOf(element), kind, shape, points, radius_m };
  }

  /** Its first. @param {Element} unit */
  platform(unit) {
    return this.platforms.find((it) => key(it.name) === key(get(children(unit, "platform")[0], "type")));
  }

  /** The names that a field offers. @param {string} sort */
  names(sort) {
    if (sort === "platform") return this.platforms.map((it) => it.name);
    if (sort === "unit") return this.units.map(nameOf);
    const measures = this.measures.filter((it) => is(it, "route") === (sort === "route"));
    return measures.toSorted((a, b) => Number(is(b, sort)) - Number(is(a, sort))).map(nameOf);
  }

  /** @param {string[]} names */
  #unused(names) {
    const isFree = (/** @type {string} */ name) =>
      ![...this.units, ...this.measures, ...this.orders].some((it) => isSameName(nameOf(it), name));
    let name = names.find(isFree);
    for (let number = 2; !name; number++) name = [`${names[0].replace(/-1$/, "")}-${number}`].find(isFree);
    return name;
  }

  /** @param {string} side */
  force(side) {
    const found = children(this.root, "force").find((it) => key(get(it, "side")) === side);
    return found ?? add(this.root, "force", { side }, children(this.root, "overlay", "opord")[0]);
  }

  /** @param {string} preset @param {Place} at */
  addUnit(preset, at) {
    const [side, names, type, count] = UNITS[preset];
    const unit = add(this.force(side), "unit", { name: this.#unused(names), at: written(at) });
    add(unit, "platform", { type, count: String(count) });
    return unit;
  }

  /** Every order can use it. @param {string} kind @param {Place[]} points */
  addMeasure(kind, points) {
    const [, names, radius = ""] = MEASURES[kind];
    const overlay =
      children(this.root, "overlay").find((it) => !get(it, "src")) ??
      add(this.root, "overlay", {}, this.orders[0]);
    const where = points.map(written).join("; ");
    const name = this.#unused(names.split(" "));
    return add(overlay, kind, points.length > 1 ? { name, "#text": where } : { name, at: where, radius });
  }

  /** It takes the likeliest unit and measures of those on the map. @param {"Attack" | "Lift" | "Survey"} mission */
  addOrder(mission) {
    const latest = (/** @type {string} */ kind) => this.measures.findLast((it) => is(it, kind));
    const named = (/** @type {Element | undefined} */ element) => (element ? nameOf(element) : "");
    const isTasked = (/** @type {Element} */ unit) =>
      this.orders.some((it) => isSameName(get(it, "to"), nameOf(unit)));
    const friend = (/** @type {(platform: Platform) => unknown} */ suits) => {
      const all = this.units.filter(
        (it) => sideOf(forceOf(it)) === "friendly" && [this.platform(it)].some((it) => it && suits(it)),
      );
      return named(all.find((unit) => !isTasked(unit)) ?? all[0]);
    };
    const gunships = friend((it) => it.class === "helicopter" && !it.seats && !it.unmanned);
    const to = { Attack: gunships, Lift: friend((it) => it.seats), Survey: friend((it) => it.unmanned) }[
      mission
    ];
    const order = add(this.root, "opord", { id: this.#unused(["ORD-1"]), to });
    const execution = add(order, "execution");
    const route = named(latest("route"));
    if (mission === "Attack") {
      const [into, via] = [latest("engagement-area"), named(latest("holding-area"))];
      if (route || via) add(execution, "move", { route, to: via });
      add(execution, "attack-by-fire", { from: named(latest("battle-position")), into: named(into) });
      if (into) this.#reportEnemy(order, this.measure(into));
    } else if (mission === "Lift") {
      const troops = friend((it) => it.class === "infantry");
      add(execution, "lift", { troops, escort: gunships, route, into: named(latest("landing-zone")) });
    } else {
      const survey = add(execution, "survey");
      this.measures
        .filter((it) => is(it, "point"))
        .forEach((it) => add(survey, "hard-target", { at: nameOf(it) }));
    }
    add(execution, "return");
    return order;
  }

  /** @param {Element} order @param {Measure} area */
  #reportEnemy(order, { name, points, radius_m }) {
    const isThere = (/** @type {Element} */ unit) =>
      this.points(unit).some((at) => points.some((it) => distanceM(at, it) < (radius_m || 1000)));
    const enemies = this.units.filter((unit) => sideOf(forceOf(unit)) === "opposing" && isThere(unit));
    for (const platform of enemies.flatMap((unit) => children(unit, "platform"))) {
      const situation = ensure(order, "situation", order.children[0]);
      add(situation, "enemy", { type: get(platform, "type"), count: get(platform, "count"), at: name });
    }
  }

  /** Whatever named it follows. @param {Element} element @param {string} name */
  rename(element, name) {
    const [old, isOrder] = [nameOf(element), is(element, "opord")];
    const isShared = [...this.units, ...this.measures].filter((it) => isSameName(nameOf(it), old)).length > 1;
    set(element, isOrder ? "id" : "name", name);
    if (!old || !name.trim()) return;
    // Where two have the name, only the order that holds this one means it.
    const scope = isShared ? this.orders.filter((order) => order.contains(element)) : [this.root];
    const renamed = (/** @type {string} */ item) => {
      const [, stem, member = ""] = item.match(/^(.*?)(\/\d+)?$/s) ?? [];
      return isSameName(item, old) ? name : isSameName(stem, old) ? name + member : item;
    };
    for (const other of scope.flatMap((it) => [...it.getElementsByTagName("*")])) {
      for (const field of isOrder
        ? ["order", "after"]
        : [...REFERENCES, ...(kindOf(other) ? ["#text"] : [])]) {
        const list = items(get(other, field));
        if (list.some((item) => renamed(item) !== item)) set(other, field, list.map(renamed).join("; "));
      }
    }
  }

  /** With the force or the overlay that it leaves empty. @param {Element} element */
  remove(element) {
    const parent = element.parentElement;
    remove(element);
    const isEmpty = parent && [...parent.childNodes].every((it) => it instanceof Text && !it.data.trim());
    if (isEmpty && is(parent, "force", "overlay") && !get(parent, "src")) remove(parent);
  }
}
