//! An order's tasks, and the graphics that they refer to.
//!
//! A task's name is `ORDER; FROM; UNIT; KIND`, and then any troops: C2SIM has no other place for these words.

use std::collections::BTreeSet;

use sortie_terrain::LatLon;

use crate::c2sim::elements::{location, state, symbol, types};
use crate::c2sim::orders::EFFECTS;
use crate::c2sim::{ids, time};
use crate::foreign::{graphic_code, outline};
use crate::text::Tag;
use crate::{EnemyReport, Measure, MeasureKind, Moment, OnContact, Order, Reading, Shape, Start, Task};

const GRAPHIC: &str = "Entity/PhysicalEntity/MapGraphic";
/// Codes of 1.0.1 that Sortie cannot carry out, and passes on as they came.
const CODES: &str = "ADVANC AIRDEF AIRLND AMBUSH ARASLT ASSMBL ATTACK ATTMN ATTSPT BLOCK BREACH BYPASS CAPTUR CLRLND \
    CLROBS CONTAN COVER CROSS CTRATK CTRFIR DEBARK DEFEAT DEFEND DELAY DENY DEPLOY DESTRY DISENG DISRPT EMBARK ENGAGE \
    ESCRT EVACT FIX FOLASS FOLSPT GUARD HARASS HoldInPlace INFILT INTDCT ISOLAT MEDEVC MOVE MoveToLocation OBSRV \
    Observe OCCUPY OrientToLocation PATROL PENTRT PURSUE RECCE REFUEL REINF ReportPosition RESCUE RESUPL RETAIN RETIRE \
    RLFPLC SCOUT SCREEN SECURE SEIZE SUPPRS SUPPRT SURVEL TRANS TURN WITHDR AssistOtherUnit";

#[derive(Default)]
pub struct Written {
    pub tasks: Vec<Tag>,
    pub ids: Vec<String>,
    pub entities: Vec<Tag>,
}

/// One `<ManeuverWarfareTask>`.
#[derive(Default)]
struct Draft<'a> {
    id: String,
    unit: &'a str,
    kind: &'a str,
    code: &'a str,
    measures: Vec<&'a Measure>,
    points: Vec<LatLon>,
    affected: Option<&'a str>,
    effect: Option<&'a str>,
    on_contact: Option<OnContact>,
    /// Each code, and the task that it refers to.
    relations: Vec<(&'a str, String)>,
    is_first: bool,
}

struct Scribe<'a> {
    order: &'a Order,
    reading: &'a Reading,
    drawn: BTreeSet<String>,
    written: Written,
}

pub fn write(order: &Order, reading: &Reading) -> Written {
    let mut scribe = Scribe { order, reading, drawn: BTreeSet::new(), written: Written::default() };
    // Only a closed area's symbol tells a dead target from one to fly to.
    for task in &order.tasks {
        let Task::Survey(survey) = task else { continue };
        for area in &survey.dead {
            scribe.draw(&Measure { kind: MeasureKind::ClosedArea, ..area.clone() });
        }
    }
    order.overlay.iter().for_each(|measure| _ = scribe.draw(measure));
    order.enemy.iter().enumerate().for_each(|(at, report)| scribe.sighting(at, report));
    for unit in order.units() {
        for (at, task) in order.tasks.iter().enumerate() {
            let relations = match at {
                0 => scribe.prerequisites(),
                _ => vec![("STREND", ids::of_task(&order.id, unit, at - 1))],
            };
            let id = ids::of_task(&order.id, unit, at);
            scribe.task(task, Draft { id, unit, relations, is_first: at == 0, ..Draft::default() });
        }
    }
    scribe.written
}

impl<'a> Scribe<'a> {
    fn prerequisites(&self) -> Vec<(&'a str, String)> {
        let Order { id, start, after, .. } = self.order;
        let earlier = self.reading.scenario.orders.iter().filter(|order| after.orders.contains(&order.id));
        let last_tasks = earlier.flat_map(|order| {
            order
                .units()
                .map(|unit| ("STREND", ids::of_task(&order.id, unit, order.tasks.len().saturating_sub(1))))
        });
        last_tasks.chain((*start == Start::OnOrder).then(|| ("STRSTR", ids::of_release(id)))).collect()
    }

    fn task(&mut self, task: &'a Task, draft: Draft<'a>) {
        let measures = task.measures().collect();
        let draft = match task {
            Task::Move { on_contact, .. } => {
                Draft { kind: "move", code: "MOVE", on_contact: *on_contact, measures, ..draft }
            }
            Task::AttackByFire { until, .. } => {
                let effect =
                    EFFECTS.iter().find(|(_, share)| share == until).map_or("DSTRYK", |(effect, _)| effect);
                let on_contact = Some(OnContact::Destroy);
                Draft {
                    kind: "attack-by-fire",
                    code: "ENGAGE",
                    effect: Some(effect),
                    on_contact,
                    measures,
                    ..draft
                }
            }
            Task::Return { on_contact, .. } => {
                let home = self
                    .reading
                    .scenario
                    .all_units()
                    .find(|unit| unit.name == draft.unit)
                    .map(|unit| unit.at);
                let (points, on_contact) = (Vec::from_iter(home), *on_contact);
                Draft { kind: "return", code: "MOVE", on_contact, points, measures, ..draft }
            }
            Task::Lift(lift) => return self.lift(lift, draft),
            Task::Survey(_) => Draft { kind: "survey", code: "RECCE", measures, ..draft },
            Task::Reconnoitre { .. } => Draft { kind: "reconnoitre", code: "RECCE", measures, ..draft },
            Task::Unsupported { name, points } => {
                let code = CODES.split_whitespace().find(|code| code == name).unwrap_or("UseCapability");
                Draft { kind: name, code, points: points.clone(), ..draft }
            }
        };
        self.add(draft);
    }

    fn lift(&mut self, lift: &'a crate::Lift, mut draft: Draft<'a>) {
        let (unit, affected) = (draft.unit, Some(lift.troops.as_str()));
        let part = |what: &str| ids::id(&self.order.id, &format!("{what};{}", draft.id));
        let (embark_id, escort_id) = (part("embark"), part("escort"));
        if let Some(zone) = &lift.from {
            let relations = std::mem::replace(&mut draft.relations, vec![("STREND", embark_id.clone())]);
            let is_first = std::mem::take(&mut draft.is_first);
            let embark = Draft {
                id: embark_id,
                unit,
                kind: "lift",
                code: "EMBARK",
                relations,
                is_first,
                ..Draft::default()
            };
            self.add(Draft { affected, measures: vec![zone], ..embark });
        }
        let on_the_way = || lift.link_up.iter().chain(&lift.route).chain([&lift.into]);
        let relations = vec![("STRSTR", draft.id.clone())];
        let measures = on_the_way().chain(&lift.alternates).collect();
        self.add(Draft { kind: "lift", code: "ARASLT", affected, measures, ..draft });
        if let Some(escort) = &lift.escort {
            let escort = Draft {
                id: escort_id,
                unit: escort,
                kind: "escort",
                code: "ESCRT",
                relations,
                ..Draft::default()
            };
            self.add(Draft { affected: Some(unit), measures: on_the_way().collect(), ..escort });
        }
    }

    fn add(&mut self, mut draft: Draft) {
        let Order { id: order, from, start, after, .. } = self.order;
        // Most systems know only a task's own points, so places that were given in line stay there.
        if let [only] = draft.measures[..]
            && !self.is_named(only)
            && matches!(only.shape, Shape::Point(_) | Shape::Line(_))
            && draft.kind != "return"
        {
            (draft.points, draft.measures) = (only.waypoints(), Vec::new());
        }
        let relation = |(code, other): &(&str, String)| {
            let delay = (draft.is_first && *code == "STREND" && after.delay_s > 0.0).then_some(after.delay_s);
            Tag::new("ActionTemporalRelationship")
                .child(Tag::leaf("ActionTemporalAssociationCode", code))
                .children(delay.map(|delay_s| time::duration(delay_s).inside("Duration")))
                .child(Tag::leaf("TemporalAssociationWithAction", other))
        };
        let start = match start {
            Start::At(Moment::At(date)) => Some(time::date(Some(*date)).inside("StartTime/DateTime")),
            Start::At(Moment::SecondsIn(seconds)) => {
                Some(time::duration(*seconds).inside("StartTime/SimulationTime/DelayTimeAmount"))
            }
            Start::Now | Start::OnOrder => None,
        };
        let rules = match draft.on_contact {
            Some(OnContact::Destroy) => "ROEFree",
            Some(OnContact::Bypass) => "ROEHold",
            None => "ROETight",
        };
        let words: Vec<_> = [order, from, draft.unit, draft.kind].into_iter().chain(draft.affected).collect();
        let task = Tag::new("ManeuverWarfareTask")
            .children(draft.relations.iter().map(relation))
            .children(draft.points.iter().copied().map(location))
            .children(draft.measures.iter().map(|measure| Tag::leaf("MapGraphicID", self.draw(measure))))
            .children([Tag::leaf("Name", words.join("; ")), Tag::leaf("UUID", &draft.id)])
            .children(draft.affected.map(|unit| Tag::leaf("AffectedEntity", self.reading.c2sim_id(unit))))
            .children(draft.effect.map(|effect| Tag::leaf("DesiredEffectCode", effect)))
            .child(Tag::leaf("PerformingEntity", self.reading.c2sim_id(draft.unit)))
            .children(start.filter(|_| draft.is_first))
            .child(Tag::leaf("TaskActionCode", draft.code))
            .child(
                Tag::leaf("WeaponRuleOfEngagementCode", rules)
                    .inside("RuleOfEngagement/MipWeaponUseROE/WeaponROECode"),
            );
        self.written.tasks.push(task.inside("Task"));
        self.written.ids.push(draft.id);
    }

    fn is_named(&self, measure: &Measure) -> bool {
        !measure.name.contains(';')
            && (measure.name.parse::<LatLon>().is_err() || self.order.overlay.contains(measure))
    }

    /// Gives its id.
    fn draw(&mut self, measure: &Measure) -> String {
        let id = ids::id(&self.order.id, &format!("graphic;{};{:?}", measure.name, measure.shape));
        if self.drawn.insert(id.clone()) {
            self.written.entities.push(graphic(measure, &id, self.is_named(measure)));
        }
        id
    }

    /// A hostile symbol that holds so many of a platform, and is named for where it is.
    fn sighting(&mut self, index: usize, EnemyReport { platform, count, at }: &EnemyReport) {
        let platform = &self.reading.scenario.catalogue[*platform];
        let held = Tag::new("Resource")
            .children(types(platform, platform.dis_type))
            .child(Tag::leaf("Quantity", count));
        if self.is_named(at) {
            self.draw(at);
        }
        let seen = Tag::new("UnitSymbol")
            .child(symbol(format!("SH{}P-----------", if platform.class.flies() { 'A' } else { 'G' })))
            .children(self.is_named(at).then(|| Tag::leaf("Name", &at.name)))
            .child(Tag::leaf("UUID", ids::id(&self.order.id, &format!("enemy;{index}"))))
            .child(state([held.inside("EntityHealthStatus/Resources"), location(at.shape.centre())]));
        self.written.entities.push(seen.inside(GRAPHIC));
    }
}

pub fn graphic(measure: &Measure, id: &str, is_named: bool) -> Tag {
    let (name, path) = match (&measure.shape, measure.kind) {
        (Shape::Point(_), _) => ("Point", "TacticalGraphic"),
        (Shape::Line(_), MeasureKind::Route) => ("Route", "TacticalGraphic/Line"),
        (Shape::Line(_), _) => ("Boundary", "TacticalGraphic/Line"),
        (Shape::Circle { .. } | Shape::Polygon(_), _) => ("TacticalArea", "TacticalGraphic"),
    };
    Tag::new(name)
        .child(symbol(graphic_code(measure.kind)))
        .children(is_named.then(|| Tag::leaf("Name", &measure.name)))
        .child(Tag::leaf("UUID", id))
        .child(state(outline(&measure.shape).into_iter().map(location)))
        .inside(path)
        .inside(GRAPHIC)
}
