//! Which elements and attributes Sortie's XML has, and where.

/// The form of one element.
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

/// Words that an author may know from other orders, and what to do without them.
pub const NOT_SUPPORTED: &[(&[&str], &str)] = &[
    (&["frago"], "write the change as another <opord>"),
    (&["approve", "reject"], "remove it: every backbrief is approved"),
    (&["floor", "ceiling"], "remove it: aircraft choose their height by their flight mode"),
    (
        &["active", "active-from", "active-until", "active-to"],
        "remove it: a control measure is always active",
    ),
];

pub const SCENARIO: Form = form("scenario", &[], &["name", "start", "format"]).holding(&[
    &form("terrain", &["src"], &["geoid", "outside"]),
    &form("catalogue", &["src"], &[]).once(),
    &form("environment", &[], &["visibility", "light", "wind", "wind-from"]).once(),
    &form("hostility", &["between", "and"], &["hostile"]),
    &AGREEMENT.once(),
    &form("net", &["name", "frequency"], &[]),
    &FORCE,
    &OPORD,
    &form("order", &["src"], &[]),
    &UMPIRE,
    &RELEASE,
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
    &form("add", &["time"], &["side", "id"]).holding(&[&UNIT, &FORCE]),
    &form("radio-loss", &["time", "rate"], &[]),
    &RELEASE,
]);

pub const OPORD: Form = form("opord", &["id", "to"], &["from", "format"]).holding(&[
    &form("situation", &[], &[]).with_text().once().holding(&[&form("enemy", &["type", "at"], &["count"])]),
    &form("mission", &[], &[]).with_text().once(),
    &EXECUTION,
    &form("sustainment", &[], &["bingo-fuel"]).once(),
    &form("signal", &[], &["net", "talk"]).once(),
    &OVERLAY,
]);

const fn target(name: &'static str) -> Form {
    form(name, &[], &["name", "at", "radius", "action"]).with_text()
}

const EXECUTION: Form = form("execution", &[], &["start", "approval"]).once().holding(&[
    &form("move", &[], &["route", "to", "speed", "mode", "on-contact"]),
    &form("attack-by-fire", &["into"], &["from", "until"]),
    &form("return", &[], &["route", "speed", "mode", "on-contact"]),
    &form("lift", &["troops", "into"], &["escort", "link-up", "route"]),
    &form("survey", &[], &[]).holding(&[
        &target("hard-target"),
        &target("soft-target"),
        &target("multi-soft-target"),
        &target("dead-target"),
    ]),
]);

const fn area(name: &'static str) -> Form {
    form(name, &["name"], &["at", "radius"]).with_text()
}

const OVERLAY: Form = form("overlay", &[], &[]).holding(&[
    &form("point", &["name"], &["at"]).with_text(),
    &form("route", &["name"], &[]).with_text(),
    &area("area"),
    &area("holding-area"),
    &area("battle-position"),
    &area("engagement-area"),
    &area("landing-zone"),
]);
