//! Flying a scenario under test, and asking what an observer could have seen.

use std::collections::BTreeMap;

use jiff::Timestamp;
use sortie_behaviors::interface::{Note, Outcome, Setting};
use sortie_behaviors::reasoning::learning::Experience;
use sortie_federate::record::{Event, Summary, UnitSummary, What};
use sortie_federate::world::{TICKS_PER_S, World, setting};
use sortie_ops_orders::{Action, Class, Doctrine, Reading, Scenario};
use sortie_terrain::{LatLon, Terrain};

use crate::checker::Checker;

/// No mission here has the fuel to go on for longer.
const LIMIT_S: f64 = 4.0 * 3600.0;

#[derive(Clone, Copy, Debug)]
pub enum When {
    At(f64),
    /// This many seconds after a team first begins a step whose words start so.
    Into(&'static str, f64),
    /// Once this many helicopters have been destroyed.
    Lost(usize),
}

#[derive(Clone)]
pub struct Mission {
    pub xml: String,
    pub terrain: Terrain,
    pub seed: u64,
    doctrine: Option<String>,
    experience: Experience,
    triggers: Vec<(When, Action)>,
}

impl Mission {
    pub fn new(xml: impl Into<String>, terrain: Terrain) -> Self {
        Self {
            xml: xml.into(),
            terrain,
            seed: 1,
            doctrine: None,
            experience: Experience::default(),
            triggers: Vec::new(),
        }
    }

    /// The shipped deep attack, on the built-in terrain.
    pub fn deep_attack() -> Self {
        Self::new(include_str!("../../scenarios/deep-attack.xml"), Terrain::demo())
    }

    #[track_caller]
    pub fn edit(self, old: &str, new: &str) -> Self {
        assert!(self.xml.contains(old), "the scenario has no {old}");
        Self { xml: self.xml.replacen(old, new, 1), ..self }
    }

    /// Adds elements to the scenario.
    pub fn with(self, elements: &str) -> Self {
        self.edit("</scenario>", &format!("{elements}</scenario>"))
    }

    pub fn over(self, terrain: Terrain) -> Self {
        Self { terrain, ..self }
    }

    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub fn doctrine(self, text: String) -> Self {
        Self { doctrine: Some(text), ..self }
    }

    pub fn experience(self, experience: Experience) -> Self {
        Self { experience, ..self }
    }

    pub fn on(mut self, when: When, action: Action) -> Self {
        self.triggers.push((when, action));
        self
    }

    /// Has the umpire do something to the members of A CO with these numbers.
    pub fn umpire(
        self,
        action: fn(Vec<String>) -> Action,
        members: impl IntoIterator<Item = u8>,
        when: When,
    ) -> Self {
        self.on(when, action(members.into_iter().map(|number| format!("A CO/{number}")).collect()))
    }

    pub fn begin(&self) -> (Scenario, Setting, World) {
        let mut scenario = Reading::from_text("mission.xml", &self.xml).unwrap().scenario;
        scenario.doctrine = self.doctrine.clone().map(|text| Doctrine { file: "doctrine.hddl".into(), text });
        let mut setting = setting(&scenario, self.terrain.clone(), Timestamp::UNIX_EPOCH).unwrap();
        setting.experience = self.experience.clone().into();
        let world = World::new(&scenario, &setting, self.seed, Default::default());
        (scenario, setting, world)
    }

    /// Flies it, and fails on any fault that the checker finds.
    #[track_caller]
    pub fn run(&self) -> Run {
        let run = self.fly();
        assert!(run.faults.is_empty(), "seed {}: {:#?}", self.seed, run.faults);
        run
    }

    pub fn fly(&self) -> Run {
        let (scenario, setting, mut world) = self.begin();
        let (mut events, mut summary, mut triggers) =
            (Vec::new(), Summary::new(self.seed), self.triggers.clone());
        let (mut checker, mut tracks) =
            (Checker::new(&scenario, &self.terrain), BTreeMap::<_, Vec<_>>::new());
        for tick in 0_u64.. {
            world.output.traffic.clear();
            for event in std::mem::take(&mut world.output.events) {
                if let What::Note(Note::TeamOperatorStarted { operator }) = &event.what {
                    for (when, _) in &mut triggers {
                        match *when {
                            When::Into(step, seconds) if operator.starts_with(step) => {
                                *when = When::At(event.time + seconds)
                            }
                            _ => {}
                        }
                    }
                }
                let body = event.entity.as_deref().and_then(|name| Some(world.entity(name)?.0));
                if matches!(event.what, What::Destroyed { .. })
                    && body.is_some_and(|it| it.class == Class::Helicopter)
                {
                    for (when, _) in &mut triggers {
                        match *when {
                            When::Lost(1) => *when = When::At(event.time),
                            When::Lost(count) => *when = When::Lost(count - 1),
                            _ => {}
                        }
                    }
                }
                summary.count(&event);
                checker.hear(&event, &world);
                events.push(event);
            }
            let now_s = world.now_s();
            for (_, action) in
                triggers.extract_if(.., |(when, _)| matches!(*when, When::At(at_s) if at_s <= now_s))
            {
                world.handle_action(&action, &setting);
            }
            if tick.is_multiple_of(5) {
                checker.watch(&world);
            }
            if tick.is_multiple_of(TICKS_PER_S) {
                for body in world.bodies().iter().filter(|body| body.is_alive() && body.class.flies()) {
                    let fix = Fix {
                        time_s: now_s,
                        place: body.at.place,
                        msl_m: body.at.height_msl_m,
                        agl_m: body.at.height_msl_m - body.ground_msl_m,
                    };
                    tracks.entry(body.name.to_string()).or_default().push(fix);
                }
                let is_pending = triggers.iter().any(|(when, _)| matches!(when, When::At(_)));
                if (world.is_over() && world.output.events.is_empty() && !is_pending) || now_s >= LIMIT_S {
                    break;
                }
            }
            world.step(&setting);
        }
        let faults = checker.conclude(&world, &summary);
        Run { world, events, summary, tracks, faults }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Fix {
    pub time_s: f64,
    pub place: LatLon,
    pub agl_m: f64,
    pub msl_m: f64,
}

pub struct Run {
    pub world: World,
    pub events: Vec<Event>,
    pub summary: Summary,
    /// Each aircraft's, second by second while it lives.
    pub tracks: BTreeMap<String, Vec<Fix>>,
    pub faults: Vec<String>,
}

/// What a repair did, in the words of its steps.
#[derive(Debug)]
pub struct Repair<'a> {
    pub kept: &'a [String],
    pub retracted: &'a [String],
    pub added: &'a [String],
}

impl Run {
    /// Of the first order.
    pub fn outcome(&self) -> Outcome {
        self.summary.orders[0].outcome
    }

    pub fn reason(&self) -> &str {
        &self.summary.orders[0].reason
    }

    pub fn unit(&self, name: &str) -> &UnitSummary {
        self.summary.units.iter().find(|unit| unit.name == name).unwrap()
    }

    /// With its time, and whose it is.
    pub fn notes(&self) -> impl Iterator<Item = (f64, &str, &Note)> {
        self.events.iter().filter_map(|event| match &event.what {
            What::Note(note) => Some((event.time, event.entity.as_deref().unwrap_or_default(), note)),
            _ => None,
        })
    }

    /// The first that was given.
    #[track_caller]
    pub fn backbrief(&self) -> &str {
        let mut notes = self.notes().map(|(.., note)| note);
        notes
            .find_map(|note| if let Note::Backbrief { text, .. } = note { Some(text) } else { None })
            .unwrap()
    }

    /// When a team first began a step whose words start so.
    pub fn began(&self, step: &str) -> Option<f64> {
        let is_it = |note: &Note| matches!(note, Note::TeamOperatorStarted { operator } if operator.starts_with(step));
        self.notes().find(|(.., note)| is_it(note)).map(|(time_s, ..)| time_s)
    }

    /// The first repair that has these words among its reasons.
    #[track_caller]
    pub fn repair(&self, words: &str) -> Repair<'_> {
        let repairs: Vec<_> =
            self.notes().filter(|(.., note)| matches!(note, Note::PlanRepaired { .. })).collect();
        let found = repairs.iter().find_map(|(.., note)| match note {
            Note::PlanRepaired { why, kept, retracted, added, .. } if why.contains(words) => {
                Some(Repair { kept, retracted, added })
            }
            _ => None,
        });
        found.unwrap_or_else(|| panic!("no repair was for \"{words}\": {repairs:#?}"))
    }

    pub fn longest_wait_s(&self) -> f64 {
        let waits = self.notes().filter_map(|(.., note)| {
            if let Note::Waited { seconds, .. } = note { Some(*seconds) } else { None }
        });
        waits.fold(0.0, f64::max)
    }

    /// The time, the shooter and the target of each shot.
    pub fn shots(&self) -> impl Iterator<Item = (f64, &str, &str)> {
        self.events.iter().filter_map(|event| match &event.what {
            What::Fired { target, .. } => Some((event.time, event.entity.as_deref()?, target.as_str())),
            _ => None,
        })
    }

    pub fn is_home(&self, name: &str) -> bool {
        self.world.entity(name).is_some_and(|(body, _)| {
            body.is_alive() && body.landed && body.at.place.distance_m(body.home) < 100.0
        })
    }

    pub fn nearest_m(&self, place: LatLon) -> f64 {
        self.tracks.values().flatten().map(|fix| fix.place.distance_m(place)).fold(f64::MAX, f64::min)
    }
}
