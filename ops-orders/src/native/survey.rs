//! A survey and its targets.

use super::{Element, Names, Reader, Value};
use crate::text::quantity;
use crate::text::spelling::{same_word, tidy};
use crate::{Measure, MeasureKind, Scenario, Shape, Survey, Target, TargetKind};

/// How far the flight keeps from a dead target that is only a point.
const DEAD_POINT_M: f64 = 500.0;

impl Reader<'_> {
    pub(super) fn survey(&mut self, element: &Element, to: &str) -> Survey {
        let (dead, live): (Vec<_>, Vec<_>) =
            element.children.iter().partition(|child| child.name == "dead-target");
        if live.is_empty() {
            self.note(&element.spot, "this survey has no target to fly to".into(), "add a <hard-target>");
        }
        let read: Vec<_> = live.into_iter().filter_map(|child| Some((child, self.target(child)?))).collect();
        let places = dead.len() + read.iter().map(|(_, target)| target.places.len()).sum::<usize>();
        if places > Survey::MOST_PLACES {
            let cause = format!("this survey has {places} places, and the limit is {}", Survey::MOST_PLACES);
            self.log.add(&element.spot, cause, "share them among several units");
            return Survey::default();
        }
        let dead: Vec<_> = dead.into_iter().filter_map(|child| self.dead_target(child)).collect();
        read.iter().for_each(|(child, target)| self.doubt(child, target, &dead, to));
        Survey {
            targets: self.in_sequence(read),
            dead,
            height_agl_m: self.positive(element.get("height"), quantity::metres),
            within_s: self.positive(element.get("within"), quantity::seconds),
        }
    }

    /// Notes a target that the order itself puts out of reach. The flight reports it, and serves the rest.
    fn doubt(&mut self, element: &Element, target: &Target, dead: &[Measure], to: &str) {
        let Scenario { units, catalogue, .. } = &self.reading.scenario;
        let members = units
            .iter()
            .filter(|unit| to.split("; ").any(|name| name == unit.name))
            .flat_map(|unit| &unit.members);
        let is_suited =
            members.map(|member| target.suits(&catalogue[member.platform])).reduce(|one, other| one || other);
        let closed = |place: &Measure| dead.iter().find(|area| area.shape.contains(place.shape.centre()));
        let closures: Option<Vec<_>> = target.places.iter().map(closed).collect();
        let why = match (closures.as_deref(), &target.payload) {
            (Some([area, ..]), _) => format!("lies inside {}", area.name),
            (_, Some(payload)) if is_suited == Some(false) => {
                format!("needs the payload \"{payload}\", which {to} lacks")
            }
            _ => return,
        };
        self.note(&element.spot, format!("{} {why}", target.name), "it will not be served");
    }

    fn target(&mut self, element: &Element) -> Option<Target> {
        let kind = match element.name {
            "hard-target" => TargetKind::Hard,
            "soft-target" => TargetKind::Soft,
            _ => TargetKind::MultiSoft,
        };
        let places = if kind == TargetKind::MultiSoft {
            self.alternatives(element)?
        } else {
            vec![self.ground(element)?]
        };
        // An action other than looking needs the payload of its own name, unless another is given.
        let action = element.get("action").filter(|action| !same_word(&action.text, "observe"));
        let payload = self.name(element.get("payload").or(action));
        let name = self.name(element.get("name")).or_else(|| Some(places.first()?.name.clone()))?;
        Some(Target { name, kind, places, payload, after: Vec::new() })
    }

    fn alternatives(&mut self, element: &Element) -> Option<Vec<Measure>> {
        self.positive(element.get("radius"), quantity::metres);
        let listed = [element.get("at"), element.text.as_ref()].into_iter().flatten().flat_map(Value::items);
        let mut places: Vec<_> = listed.map(|item| self.area(Some(&item))).collect();
        places.extend(element.children.iter().map(|child| self.ground(child)));
        if places.is_empty() {
            self.lacks(element, "its places", "list them in at=\"…; …\", or give it <soft-target>s");
        }
        places.into_iter().collect()
    }

    /// A named measure, a place with or without a radius, or a list of corners.
    fn ground(&mut self, element: &Element) -> Option<Measure> {
        let radius_m = self.positive(element.get("radius"), quantity::metres);
        let written = element.get("at").or(element.text.as_ref());
        if written.is_none() {
            self.lacks(element, "its place", "add at=\"lat,lon\"");
        }
        let measure = self.area(written)?;
        Some(match radius_m {
            Some(radius_m) => circle(measure, radius_m),
            None => measure,
        })
    }

    fn dead_target(&mut self, element: &Element) -> Option<Measure> {
        let mut area = self.ground(element)?;
        if matches!(area.shape, Shape::Point(_)) {
            let doubt = format!("this dead target is a point, so the flight keeps {DEAD_POINT_M} m from it");
            self.note(&element.spot, doubt, "give it a radius");
            area = circle(area, DEAD_POINT_M);
        }
        // A measure of the overlay keeps its name, by which a frago can redraw it.
        if let Some(name) =
            self.name(element.get("name")).filter(|_| !element.get("at").is_some_and(|at| self.is_named(at)))
        {
            area.name = name;
        }
        Some(area)
    }

    /// Gives each target those that it comes `after`.
    fn in_sequence(&mut self, read: Vec<(&Element, Target)>) -> Vec<Target> {
        let (elements, mut targets): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        let mut names = Names::default();
        for (at, (element, target)) in elements.iter().zip(&targets).enumerate() {
            match element.get("name") {
                Some(name) => {
                    _ = names.declare(&target.name, at, "a target named", &name.spot, &mut self.log)
                }
                None if names.get(&target.name).is_none() => names.set(&target.name, at),
                None => {}
            }
        }
        for (element, target) in elements.iter().zip(&mut targets) {
            let earlier = element.get("after").into_iter().flat_map(Value::items);
            target.after =
                earlier.filter_map(|name| Some(names.find(&name, "target", &mut self.log)?.1)).collect();
            target.after.sort_unstable();
            target.after.dedup();
        }
        if let Some((at, after)) = in_a_circle(&targets).and_then(|at| Some((at, elements[at].get("after")?)))
        {
            let cause = format!(
                "{} would have to come after itself, by way of {}",
                targets[at].name,
                tidy(&after.text)
            );
            self.log.add(&after.spot, cause, "remove one of the links");
        }
        targets
    }
}

fn circle(measure: Measure, radius_m: f64) -> Measure {
    Measure {
        kind: MeasureKind::Area,
        shape: Shape::Circle { centre: measure.shape.centre(), radius_m },
        ..measure
    }
}

/// A target that waits, however indirectly, for itself.
fn in_a_circle(targets: &[Target]) -> Option<usize> {
    let links = targets
        .iter()
        .enumerate()
        .flat_map(|(at, target)| target.after.iter().map(move |&first| (first, at)));
    let graph = petgraph::graph::DiGraph::<(), (), usize>::from_edges(links);
    let is_circle = |group: &Vec<_>| group.len() > 1 || graph.contains_edge(group[0], group[0]);
    petgraph::algo::kosaraju_scc(&graph).into_iter().find(is_circle).map(|group| group[0].index())
}
