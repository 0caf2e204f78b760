//! One leg's deeds as Sortie's tasks, with the overlay and the enemy that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use sortie_terrain::LatLon;

use super::Cast;
use super::deed::Deed;
use super::step::{Role, Step};
use crate::c2sim::message::Order;
use crate::foreign::{Graphic, Namer, Profile};
use crate::native::Style;
use crate::text::Tag;
use crate::{MeasureKind, Member, Shape};

/// An enemy this near one of an attack's points is what the attack is about.
const ON_POINT_M: f64 = 1500.0;
/// The share of the enemy to destroy for each effect. Any other gets the usual share.
pub const EFFECTS: [(&str, f64); 2] = [("NUTRLD", 0.3), ("SUPRSD", 0.1)];

pub struct Sketch<'a> {
    cast: &'a Cast<'a>,
    /// Sortie wrote the order, so nothing need be added to it.
    is_ours: bool,
    namer: Namer,
    /// By the graphic's id and its own name.
    names: BTreeMap<(String, String), String>,
    overlay: Vec<Tag>,
    reported: BTreeSet<&'a str>,
    enemy: Vec<Tag>,
    tasks: Vec<Tag>,
}

fn is_route(graphic: &&Graphic) -> bool {
    graphic.measure.kind == MeasureKind::Route
}

fn areas<'s>(steps: impl IntoIterator<Item = &'s Step<'s>>) -> Vec<&'s Graphic> {
    let graphics = steps.into_iter().flat_map(|step| &step.graphics);
    graphics.filter(|graphic| !matches!(graphic.measure.shape, Shape::Line(_))).collect()
}

fn distinct(points: &[LatLon]) -> Vec<LatLon> {
    let mut points = points.to_vec();
    points.dedup();
    points
}

impl<'a> Sketch<'a> {
    pub fn new(cast: &'a Cast<'a>, is_ours: bool) -> Self {
        let (namer, names, reported) = Default::default();
        Self {
            cast,
            is_ours,
            namer,
            names,
            reported,
            overlay: Vec::new(),
            enemy: Vec::new(),
            tasks: Vec::new(),
        }
    }

    /// Everything that the order draws.
    pub fn take_in(&mut self, order: &Order) {
        let is_drawn = |graphic: &&Graphic| !graphic.measure.name.is_empty() || graphic.measure.is_airspace();
        order.graphics.iter().filter(is_drawn).for_each(|graphic| _ = self.name(graphic));
        let catalogue = &self.cast.scenario.catalogue;
        for seen in &order.sightings {
            let named = order
                .graphics
                .iter()
                .find(|it| Some(&it.measure.name) == seen.name.as_ref() && !is_route(it));
            let at = named.map(|graphic| self.name(graphic)).or(seen.at.map(|at| Style::Exact.place(at)));
            if let Some((platform, at)) = seen.platform(catalogue).zip(at) {
                self.report(&catalogue[platform].name, seen.quantity, &at);
            }
        }
    }

    /// For each deed, which tasks it became.
    pub fn write(&mut self, deeds: &[Deed], steps: &[Step<'a>]) -> Vec<Range<usize>> {
        let mut written = Vec::new();
        for (index, deed) in deeds.iter().enumerate() {
            let (first, own) = (self.tasks.len(), Vec::from_iter(deed.steps.iter().map(|&at| &steps[at])));
            let step = own[0];
            let ends_away = match deed.role {
                Role::Move => self.travel(step),
                Role::Return => {
                    let route = step.graphics.iter().find(is_route).map(|route| self.name(route));
                    let route =
                        route.or_else(|| (step.points.len() > 1).then(|| Style::Exact.places(&step.points)));
                    self.add(step, self.on_contact(step, Tag::new("return").maybe("route", route)));
                    false
                }
                Role::Attack => self.attack(&own),
                Role::Carry => self.lift(&own),
                Role::Survey => self.survey(step),
                Role::Reconnoitre => {
                    let route = self.route(step, &step.points);
                    self.add(step, Tag::new("reconnoitre").maybe("route", route));
                    true
                }
                _ => {
                    let places = Some(Style::Exact.places(&step.waypoints())).filter(|list| !list.is_empty());
                    self.add(step, Tag { text: places, ..Tag::new("unsupported").with("name", step.word) });
                    false
                }
            };
            written.push(first..self.tasks.len());
            // C2SIM has no word for it, but aircraft don't stay where the enemy is.
            if ends_away && !self.is_ours && index + 1 == deeds.len() && step.has_only(|it| it.class.flies())
            {
                self.add(step, Tag::new("return"));
            }
        }
        written
    }

    pub fn paragraphs(self, execution: Tag) -> impl Iterator<Item = Tag> {
        let situation = Tag::new("situation").children(self.enemy);
        [situation, execution.children(self.tasks), Tag::new("overlay").children(self.overlay)]
            .into_iter()
            .filter_map(Tag::unless_empty)
    }

    fn add(&mut self, step: &Step, task: Tag) {
        self.tasks.push(task.from(&step.task.spot));
    }

    /// What a task calls a graphic, which is drawn when it is first called for.
    fn name(&mut self, graphic: &Graphic) -> String {
        let measure = &graphic.measure;
        if measure.name.is_empty() && !measure.is_airspace() && !matches!(measure.shape, Shape::Circle { .. })
        {
            return Style::Exact.places(measure.shape.points());
        }
        let entry = self.names.entry((graphic.id.clone(), measure.name.clone())).or_insert_with(|| {
            let name = self.namer.unique(graphic.name());
            self.overlay.push(graphic.tag(&name));
            name
        });
        entry.clone()
    }

    fn report(&mut self, platform: &str, count: usize, at: &str) {
        let count = count.clamp(1, Member::LAST_NUMBER.into());
        self.enemy.push(Tag::new("enemy").with("type", platform).with("count", count).with("at", at));
    }

    fn on_contact(&self, step: &Step, task: Tag) -> Tag {
        match step.task.rules.as_str() {
            "ROEFREE" if self.is_ours || step.has_only(|it| !it.loads.is_empty()) => {
                task.with("on-contact", "destroy")
            }
            "ROEHOLD" => task.with("on-contact", "bypass"),
            _ => task,
        }
    }

    /// The step's route, or else `points` if they make one.
    fn route(&mut self, step: &Step, points: &[LatLon]) -> Option<String> {
        match step.graphics.iter().filter(is_route).collect::<Vec<_>>()[..] {
            [] => (distinct(points).len() > 1).then(|| Style::Exact.places(points)),
            [route] => Some(self.name(route)),
            ref routes => Some(
                Style::Exact.places(&Vec::from_iter(routes.iter().flat_map(|it| it.measure.waypoints()))),
            ),
        }
    }

    /// A move through some points, if there are any.
    fn pass(&mut self, step: &Step, route: Option<String>, points: &[LatLon]) {
        let route = route.or_else(|| (distinct(points).len() > 1).then(|| Style::Exact.places(points)));
        let to = points.last().filter(|_| route.is_none()).map(|&point| Style::Exact.place(point));
        if let Some(task) = Tag::new("move").maybe("route", route).maybe("to", to).unless_empty() {
            self.add(step, task);
        }
    }

    fn travel(&mut self, step: &Step) -> bool {
        let (areas, has_route) = (areas([step]), step.graphics.iter().any(|it| is_route(&it)));
        let by_way_of = Vec::from_iter(areas.iter().map(|area| area.measure.shape.centre()));
        let route = self.route(step, if step.points.is_empty() { &by_way_of } else { &step.points });
        let last = step.points.last().filter(|_| has_route || route.is_none());
        let to = match (last, areas.last()) {
            (Some(&point), _) if step.points.len() == 1 || areas.is_empty() => {
                Some(Style::Exact.place(point))
            }
            (_, area) => area.map(|area| self.name(area)),
        };
        self.add(step, self.on_contact(step, Tag::new("move").maybe("route", route).maybe("to", to)));
        false
    }

    fn attack(&mut self, steps: &[&Step<'a>]) -> bool {
        let step = steps[steps.len() - 1];
        let areas = areas(steps.iter().copied());
        let is = |kind| move |area: &&Graphic| area.measure.kind == kind;
        let is_position = is(MeasureKind::BattlePosition);
        let ground = areas.iter().copied().rev();
        let drawn = match self.is_ours {
            true => areas.last().copied(),
            false => ground
                .clone()
                .find(is(MeasureKind::EngagementArea))
                .or(ground.clone().find(|it| !is_position(it))),
        };
        let from = match self.is_ours {
            true => areas.first().copied().filter(|_| areas.len() > 1),
            false => areas.iter().copied().find(is_position),
        };
        let route = step.graphics.iter().find(is_route);
        let points = match route {
            Some(route) if step.points.is_empty() => route.measure.waypoints(),
            _ => step.points.clone(),
        };
        let mut enemies: Vec<_> = step.enemies().filter(|enemy| enemy.at.is_some()).collect();
        let (mut before, mut beyond) = (&points[..], &points[..0]);
        let into = if let Some(area) = drawn {
            self.name(area)
        } else {
            let known = if enemies.is_empty() { self.enemies_on(step, &points) } else { enemies.clone() };
            let target = known.first().and_then(|enemy| enemy.at);
            let nearest = |target: LatLon| {
                (0..points.len()).rev().min_by_key(|&at| points[at].distance_m(target) as u64)
            };
            let on_target = target.map_or(points.len().checked_sub(1), |target| {
                nearest(target).filter(|&at| points[at].distance_m(target) <= ON_POINT_M)
            });
            if let Some(at) = on_target {
                (before, beyond) = (&points[..at], &points[at + 1..]);
            }
            enemies = known;
            let place = target.or(points.last().copied()).or(from.map(|from| from.measure.shape.centre()));
            Style::Exact.place(place.unwrap_or_default())
        };
        // The commander finds the last of the way, to a position from which the enemy can be seen but not reached.
        if let Some(area) = drawn.filter(|_| from.is_none()) {
            let shape = &area.measure.shape;
            let is_outside =
                |point: &LatLon| point.distance_m(shape.centre()) > shape.radius_m() + ON_POINT_M;
            before = &before[..before.iter().take_while(|point| is_outside(point)).count()];
        }
        self.pass(step, None, before);
        for enemy in enemies {
            let Some(at) = enemy.at.filter(|_| self.reported.insert(&enemy.name)) else { continue };
            for &(platform, count) in &enemy.platforms {
                self.report(&self.cast.scenario.catalogue[platform].name, count, &Style::Exact.place(at));
            }
        }
        let until = EFFECTS
            .iter()
            .find(|(effect, _)| *effect == step.task.effect)
            .map(|(_, share)| format!("{:.0}%", 100.0 * share));
        let attack = Tag::new("attack-by-fire").maybe("from", from.map(|area| self.name(area)));
        self.add(step, attack.with("into", into).maybe("until", until));
        self.pass(step, None, beyond);
        true
    }

    /// The hostile units at the point that has one nearest to it, that one first.
    fn enemies_on(&self, step: &Step, points: &[LatLon]) -> Vec<&'a Profile> {
        let hostile = self.cast.profiles.values().filter(|other| step.is_hostile(other));
        let off_m = |at: LatLon| points.iter().map(|point| point.distance_m(at)).fold(f64::MAX, f64::min);
        let mut near: Vec<_> =
            hostile.filter_map(|enemy| Some((off_m(enemy.at?), enemy.at?, enemy))).collect();
        near.retain(|&(off_m, ..)| off_m <= ON_POINT_M);
        near.sort_by(|one, other| one.0.total_cmp(&other.0));
        let first = near.first().map(|&(_, at, _)| at).unwrap_or_default();
        near.into_iter()
            .filter(|(_, at, _)| at.distance_m(first) <= ON_POINT_M)
            .map(|(.., enemy)| enemy)
            .collect()
    }

    fn lift(&mut self, steps: &[&Step<'a>]) -> bool {
        let having = |role: fn(Role) -> bool| steps.iter().copied().filter(move |step| role(step.role));
        let flight = || having(|role| !matches!(role, Role::Embark | Role::Escort));
        let escort = having(|role| role == Role::Escort).find(|escort| escort.can_be_ordered());
        let ground = |step: &Step, sketch: &mut Self| match areas([step]).last() {
            Some(area) => Some(sketch.name(area)),
            None => step.waypoints().last().map(|&point| Style::Exact.place(point)),
        };
        let from = having(|role| role == Role::Embark).next().and_then(|step| ground(step, self));
        let Some(last) = flight().rfind(|step| step.has_ground()) else { return false };
        let zones = areas([last]);
        let landing = zones.iter().position(|zone| zone.measure.kind == MeasureKind::LandingZone);
        let landing = landing.or(zones.len().checked_sub(1));
        let into = landing.map(|at| self.name(zones[at])).or_else(|| ground(last, self));
        let alternates =
            Vec::from_iter(zones.iter().skip(landing.map_or(0, |at| at + 1)).map(|zone| self.name(zone)));
        let before_landing = zones.first().filter(|_| landing > Some(0)).map(|area| self.name(area));
        let meeting = having(|role| role == Role::Move).next().and_then(|step| ground(step, self));
        let route =
            flight().filter(|step| step.role != Role::Move).find_map(|step| self.route(step, &step.points));
        let lift = Tag::new("lift")
            .with("troops", steps[0].troops().join("; "))
            .maybe("escort", escort.map(|escort| &escort.unit))
            .maybe("from", from)
            .maybe("link-up", meeting.or(before_landing))
            .maybe("route", route)
            .maybe("into", into)
            .maybe("alternate", (!alternates.is_empty()).then(|| alternates.join("; ")));
        self.add(steps[0], lift);
        true
    }

    fn survey(&mut self, step: &Step) -> bool {
        let mut survey = Tag::new("survey");
        let along = step.graphics.iter().filter(is_route).filter(|_| step.points.is_empty());
        let points = along.flat_map(|route| route.measure.waypoints()).chain(step.points.iter().copied());
        for point in distinct(&Vec::from_iter(points)) {
            survey = survey.child(Tag::new("hard-target").with("at", Style::Exact.place(point)));
        }
        for area in areas([step]) {
            let kind =
                if area.measure.kind == MeasureKind::ClosedArea { "dead-target" } else { "hard-target" };
            survey = survey.child(Tag::new(kind).with("at", self.name(area)));
        }
        self.add(step, survey);
        true
    }
}
