// What the binary hands the pages. docs/api.md describes it.

/** Latitude and longitude, in degrees. */
type Place = [number, number];
type Box = { south: number; west: number; north: number; east: number };
type Grid = Box & { columns: number; rows: number; values: string; flat?: boolean };

interface Platform {
  name: string;
  class: "helicopter" | "aeroplane" | "vehicle" | "infantry" | "ship";
  dis_type: number[];
  seats: number;
  unmanned: boolean;
  ground_reach_m: number;
  air_reach_m: number;
}

interface Measure {
  name: string;
  kind: string;
  shape: "point" | "line" | "circle" | "polygon";
  points: Place[];
  radius_m: number;
  from_s?: number;
  until_s?: number | null;
}

interface Plan {
  order: string;
  unit: string;
  text: string;
  track: [number, Place][];
  stands: { name: string; at: Place; radius_m: number }[];
  set_out_s?: number;
}

/** A line of events.jsonl. */
type Happening = { time: number; event: string; entity?: string; [field: string]: any };

/** An entity, as the map draws it at one moment. */
interface Mark {
  id: string;
  name: string;
  force: number;
  platform: Platform;
  at: Place;
  state: number;
  trail?: Place[];
}

interface Run {
  name: string;
  seed: number;
  start: string;
  duration_s: number;
  step_s: number;
  orders: { id: string; unit: string; outcome: string; reason: string }[];
  units: { name: string; started: number; lost: number; crashed: number; troops_delivered: number }[];
  radio_messages: number;
  shots: number;
  platforms: Platform[];
  bounds: Place[];
  relief: Grid;
  measures: Measure[];
  plans: Plan[];
  left_out: { entities: number; events: number };
}

type Fix = { time: number; at: Place; msl: number; agl: number; state: number };

interface Track {
  id: string;
  name: string;
  unit: string | null;
  force: number;
  platform: Platform;
  exposed_s: number | null;
  fixes: Fix[];
}

interface OrderState {
  id: string;
  source: string;
  unit: string;
  stage: string;
  held_until: number | null;
  outcome: string;
  reason: string;
  plan: Plan | null;
}

type EntityRow = [string, string, number, number, number, number, number, number, number, number];

interface State {
  time: number;
  exercise_time: string;
  paused: boolean;
  speed: number | null;
  slipped_s: number;
  last_event: number;
  links: ({ kind: string } & Record<string, any>)[];
  notices: string[];
  units: {
    name: string;
    force: number;
    started: number;
    alive: number;
    leader: string | null;
    ceased_fire: boolean;
  }[];
  entities: EntityRow[];
}

interface Crew {
  name: string;
  unit: string;
  platform: string;
  leads: boolean;
  alive: boolean;
  damage: string;
  at: Place;
  height_agl_m: number;
  speed_mps: number;
  fuel: number | null;
  troops: number;
  rounds: { weapon: string; left: number }[];
  doing: { what: string; why: string }[];
  waiting: { what: string; since_s: number; deadline_s: number } | null;
  enemy: { platform: string; at: Place; destroyed: boolean; age_s: number; seen: boolean }[];
  routes: Place[][];
}

type Problem = { element: number | null; cause: string; cure: string };

interface Verdict {
  problems: Problem[];
  notes: Problem[];
  places: Record<string, Place>;
  metres: Record<string, number>;
  measures: Measure[];
  platforms: Platform[] | null;
  version: string;
}
