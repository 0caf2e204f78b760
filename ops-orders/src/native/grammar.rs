//! Which elements and attributes Sortie's XML has, and where.

/// The form of one element.
#[derive(PartialEq)]
pub struct Form {
    pub name: &'static str,
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
    pub children: &'static [&'static Form],
    pub has_text: bool,
    pub repeats: bool,
}

impl Form {
    pub fn attributes(&self) -> impl Iterator<Item = &'static str> {
        self.required.iter().chain(self.optional).copied()
    }

    const fn holding(self, children: &'static [&'static Form]) -> Self {
        Self { children, ..self }
    }

    const fn with_text(self) -> Self {
        Self { has_text: true, ..self }
    }

    const fn once(self) -> Self {
        Self { repeats: false, ..self }
    }
}

const fn form(
    name: &'static str,
    required: &'static [&'static str],
    optional: &'static [&'static str],
) -> Form {
    Form { name, required, optional, children: &[], has_text: false, repeats: true }
}

pub const FORMAT: u32 = 1;

/// What a file can start with. Only the first file can be a scenario.
pub const ROOTS: [&Form; 5] = [&SCENARIO, &OPORD, &FRAGO, &ORDERS, &OVERLAY];

const ORDERS: Form =
    form("orders", &[], &["format"]).holding(&[&OVERLAY, &OPORD, &FRAGO, &RELEASE, &APPROVE, &REJECT]);

const SCENARIO: Form = form("scenario", &[], &["name", "start", "format"]).holding(&[
    &form("terrain", &["src"], &["geoid", "outside"]),
    &form("catalogue", &["src"], &[]).once(),
    &form("doctrine", &["src"], &[]).once(),
    &form("environment", &[], &["visibility", "light", "wind", "wind-from"]).once(),
    &form("hostility", &["between", "and"], &["hostile"]),
    &AGREEMENT.once(),
    &form("net", &["name", "frequency"], &[]),
    &FORCE,
    &OVERLAY,
    &OPORD,
    &form("order", &["src"], &[]),
    &UMPIRE,
    &RELEASE,
    &APPROVE,
    &REJECT,
    &FRAGO,
]);

const AGREEMENT: Form = form(
    "agreement",
    &[],
    &[
        "position-threshold",
        "attitude-threshold",
        "heartbeat",
        "transmitter-heartbeat",
        "aircraft-expiry",
        "expiry",
    ],
);

const FORCE: Form = form("force", &[], &["side", "id"]).holding(&[&UNIT]);

const UNIT: Form = form(
    "unit",
    &[],
    &["name", "side", "at", "radius", "aboard", "remote", "markings", "entity-numbers", "dis-type"],
)
.holding(&[
    &form("platform", &["type"], &["count", "dis-type"]),
    &form("crew", &[], &["commitment", "reconsider", "fatigue"]).once(),
]);

const RELEASE: Form = form("release", &["order", "time"], &[]);
const APPROVE: Form = form("approve", &["order", "time"], &[]);
const REJECT: Form = form("reject", &["order", "time"], &[]);

const fn action(name: &'static str) -> Form {
    form(name, &["time"], &["entity", "unit"])
}

const UMPIRE: Form = form("umpire", &[], &[]).holding(&[
    &action("kill"),
    &action("revive"),
    &form("move", &["time", "to"], &["entity", "unit"]),
    &action("remove"),
    &action("invulnerable"),
    &action("disarm"),
    &action("resupply"),
    &action("mute"),
    &action("split-net"),
    &action("rejoin-net"),
    &form("silence-controller", &["time", "unit"], &[]),
    &form("restore-controller", &["time", "unit"], &[]),
    &form("add", &["time"], &["side", "id"]).holding(&[&UNIT, &FORCE]),
    &form("radio-loss", &["time", "rate"], &[]),
    &RELEASE,
    &APPROVE,
    &REJECT,
    &FRAGO,
]);

const OPORD: Form = form("opord", &["id", "to"], &["from", "format"]).holding(&[
    &SITUATION,
    &MISSION,
    &EXECUTION,
    &form("sustainment", &[], &["bingo-fuel"]).once(),
    &form("signal", &[], &["net", "talk"]).once(),
    &OVERLAY,
]);

/// Its tasks can stand in an `<execution>`, or on their own.
const FRAGO: Form = form("frago", &["id", "order"], &["time", "format"]).holding(&[
    &SITUATION,
    &MISSION,
    &form("execution", &[], &[]).once().holding(&[&MOVE, &ATTACK, &LIFT, &SURVEY, &RECONNOITRE, &RETURN]),
    &MOVE,
    &ATTACK,
    &LIFT,
    &SURVEY,
    &RECONNOITRE,
    &RETURN,
    &OVERLAY,
]);

const SITUATION: Form =
    form("situation", &[], &[]).with_text().once().holding(&[&form("enemy", &["type", "at"], &["count"])]);
const MISSION: Form = form("mission", &[], &[]).with_text().once();
const MOVE: Form = form("move", &[], &["route", "to", "speed", "mode", "on-contact"]);
const ATTACK: Form = form("attack-by-fire", &["into"], &["from", "until"]);
const LIFT: Form =
    form("lift", &["troops", "into"], &["escort", "from", "link-up", "route", "alternate", "speed", "mode"]);
const RECONNOITRE: Form = form("reconnoitre", &["route"], &["speed", "mode"]);
const RETURN: Form = form("return", &[], &["route", "speed", "mode", "on-contact"]);
/// What `convert` makes of a task that Sortie has no word for.
const UNSUPPORTED: Form = form("unsupported", &["name"], &[]).with_text();

const fn target(name: &'static str) -> Form {
    form(name, &[], &["name", "at", "radius", "action", "payload", "after"]).with_text()
}

const SURVEY: Form = form("survey", &[], &["height", "within"]).holding(&[
    &target("hard-target"),
    &target("soft-target"),
    &target("multi-soft-target").holding(&[&form("soft-target", &[], &["name", "at", "radius"]).with_text()]),
    &form("dead-target", &[], &["name", "at", "radius", "action"]).with_text(),
]);

const EXECUTION: Form = form("execution", &[], &["start", "after", "delay", "approval"]).once().holding(&[
    &MOVE,
    &ATTACK,
    &RETURN,
    &LIFT,
    &SURVEY,
    &RECONNOITRE,
    &UNSUPPORTED,
]);

const fn area(name: &'static str) -> Form {
    form(name, &["name"], &["at", "radius", "floor", "ceiling", "active-from", "active-until"]).with_text()
}

const OVERLAY: Form = form("overlay", &[], &["src", "format"]).holding(&[
    &form("point", &["name"], &["at"]).with_text(),
    &form("route", &["name"], &["floor", "ceiling", "active-from", "active-until"]).with_text(),
    &form("line", &["name"], &[]).with_text(),
    &area("area"),
    &area("closed-area"),
    &area("holding-area"),
    &area("battle-position"),
    &area("engagement-area"),
    &area("landing-zone"),
]);
