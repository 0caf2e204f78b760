//! Orders, fragos and their tasks.

use sortie_terrain::LatLon;

use super::style::{DISTANCE, SHARE, SPEED, TIME, word};
use super::{Style, Writer, unusual};
use crate::foreign::outline;
use crate::native::order::{HEADQUARTERS, MODES, REACTIONS, TALKS, USUAL_SHARE};
use crate::text::Tag;
use crate::text::spelling::name_key;
use crate::{
    After, EnemyReport, Frago, Lift, Measure, OnContact, Order, Pace, Shape, Start, Survey, Talk, Target,
    TargetKind, Task,
};

impl Writer<'_> {
    pub fn order(&self, order: &Order) -> Tag {
        let Order {
            id,
            from,
            to,
            enemy,
            mission,
            start,
            after,
            needs_approval,
            tasks,
            bingo_fuel,
            net,
            talk,
            overlay,
        } = order;
        let start = match start {
            Start::Now => None,
            Start::OnOrder => Some("on-order".into()),
            Start::At(moment) => Some(self.style.moment(*moment)),
        };
        let After { orders, delay_s } = after;
        let execution = Tag::new("execution")
            .maybe("start", start)
            .maybe("after", (!orders.is_empty()).then(|| orders.join("; ")))
            .maybe("delay", unusual(*delay_s, 0.0).map(|it| TIME.write(it)))
            .maybe("approval", needs_approval.then_some("required"));
        let signal = Tag::new("signal")
            .maybe("net", net.as_ref())
            .maybe("talk", unusual(*talk, Talk::default()).map(|it| word(&TALKS, it)));
        Tag::new("opord")
            .with("id", id)
            .maybe("from", unusual(from.as_str(), HEADQUARTERS))
            .with("to", to)
            .children(self.situation(enemy))
            .children((!mission.is_empty()).then(|| Tag::leaf("mission", mission)))
            .child(execution.children(tasks.iter().map(|task| self.task(task))))
            .children(bingo_fuel.map(|share| Tag::new("sustainment").with("bingo-fuel", SHARE.write(share))))
            .children(signal.unless_empty())
            .children(self.overlay(overlay))
    }

    pub fn frago(&self, Frago { id, order, enemy, tasks, overlay }: &Frago) -> Tag {
        let execution = Tag::new("execution").children(tasks.iter().map(|task| self.task(task)));
        let paragraphs = [self.situation(enemy), execution.unless_empty(), self.overlay(overlay)];
        Tag::new("frago").with("id", id).with("order", order).children(paragraphs.into_iter().flatten())
    }

    pub fn overlay(&self, measures: &[Measure]) -> Option<Tag> {
        Tag::new("overlay")
            .children(measures.iter().map(|measure| self.style.drawing(measure)))
            .unless_empty()
    }

    fn situation(&self, reports: &[EnemyReport]) -> Option<Tag> {
        let report = |EnemyReport { platform, count, at }: &EnemyReport| {
            let platform = &self.scenario.catalogue[*platform].name;
            Tag::new("enemy").with("type", platform).with("count", count).with("at", self.mention(at))
        };
        Tag::new("situation").children(reports.iter().map(report)).unless_empty()
    }

    fn task(&self, task: &Task) -> Tag {
        let given = |measure: &Option<Measure>| measure.as_ref().map(|measure| self.mention(measure));
        match task {
            Task::Move { route, to, pace, on_contact } => manner(
                Tag::new("move").maybe("route", given(route)).maybe("to", given(to)),
                *pace,
                *on_contact,
            ),
            Task::AttackByFire { from, into, until } => Tag::new("attack-by-fire")
                .maybe("from", given(from))
                .with("into", self.mention(into))
                .maybe("until", unusual(*until, USUAL_SHARE).map(|it| SHARE.write(it))),
            Task::Lift(lift) => {
                let Lift { troops, escort, from, link_up, route, into, alternates, pace } = &**lift;
                let alternates: Vec<_> = alternates.iter().map(|zone| self.mention(zone)).collect();
                let lift = Tag::new("lift")
                    .with("troops", troops)
                    .maybe("escort", escort.as_ref())
                    .maybe("from", given(from))
                    .maybe("link-up", given(link_up))
                    .maybe("route", given(route))
                    .with("into", self.mention(into))
                    .maybe("alternate", (!alternates.is_empty()).then(|| alternates.join("; ")));
                manner(lift, *pace, None)
            }
            Task::Return { route, pace, on_contact } => {
                manner(Tag::new("return").maybe("route", given(route)), *pace, *on_contact)
            }
            Task::Survey(survey) => self.survey(survey),
            Task::Reconnoitre { route, pace } => {
                manner(Tag::new("reconnoitre").with("route", self.mention(route)), *pace, None)
            }
            Task::Unsupported { name, points } => {
                let text = (!points.is_empty()).then(|| self.style.places(points));
                Tag { text, ..Tag::new("unsupported").with("name", name) }
            }
        }
    }

    fn survey(&self, Survey { targets, dead, height_agl_m, within_s }: &Survey) -> Tag {
        let target = |Target { name, kind, places, payload, after }: &Target| {
            let tag = match (kind, places.as_slice()) {
                (TargetKind::Hard, [place, ..]) => self.ground("hard-target", place),
                (TargetKind::Soft, [place, ..]) => self.ground("soft-target", place),
                (TargetKind::MultiSoft, _) | (_, []) => Tag::new("multi-soft-target")
                    .children(places.iter().map(|it| self.ground("soft-target", it))),
            };
            let earlier: Vec<_> =
                after.iter().filter_map(|&at| Some(targets.get(at)?.name.as_str())).collect();
            tag.maybe(
                "name",
                Some(name).filter(|&name| places.first().is_none_or(|first| first.name != *name)),
            )
            .maybe("payload", payload.as_ref())
            .maybe("after", (!earlier.is_empty()).then(|| earlier.join("; ")))
        };
        let dead_target = |area: &Measure| {
            let tag = self.ground("dead-target", area);
            let is_renamed = tag.get("at") != Some(&area.name) && !area.name.contains(',');
            tag.maybe("name", is_renamed.then_some(&area.name))
        };
        Tag::new("survey")
            .maybe("height", height_agl_m.map(|it| DISTANCE.write(it)))
            .maybe("within", within_s.map(|it| TIME.write(it)))
            .children(targets.iter().map(target))
            .children(dead.iter().map(dead_target))
    }

    /// A target can give any place a radius of its own.
    fn ground(&self, name: &'static str, measure: &Measure) -> Tag {
        match measure.shape {
            Shape::Circle { centre, radius_m } if !self.is_drawn(measure) => Tag::new(name)
                .with("at", self.spelling(&measure.name, &[centre]))
                .with("radius", DISTANCE.write(radius_m)),
            _ => Tag::new(name).with("at", self.mention(measure)),
        }
    }

    fn is_drawn(&self, measure: &Measure) -> bool {
        self.drawn.get(&name_key(&measure.name)).is_some_and(|namesakes| namesakes.contains(&measure))
    }

    /// Its name, if an overlay has it, and otherwise its places.
    fn mention(&self, measure: &Measure) -> String {
        match measure.shape {
            _ if self.is_drawn(measure) => measure.name.clone(),
            Shape::Circle { .. } => self.style.places(&outline(&measure.shape)),
            _ => self.spelling(&measure.name, measure.shape.points()),
        }
    }

    /// What was typed for some places, if that still means them.
    fn spelling(&self, typed: &str, places: &[LatLon]) -> String {
        let place = |item: &str| match self.drawn.get(&name_key(item)) {
            Some(namesakes) => {
                namesakes.iter().map(|it| it.shape.centre()).find(|centre| places.contains(centre))
            }
            None => item.parse().ok(),
        };
        let items = typed.split(';').filter(|item| !item.trim().is_empty());
        let mut meant: Vec<_> = items.map(place).collect::<Option<_>>().unwrap_or_default();
        meant.dedup();
        let is_ring = meant.len() > 3 && meant.first() == meant.last() && meant[..meant.len() - 1] == *places;
        if self.style == Style::Exact && (meant == places || is_ring) {
            typed.into()
        } else {
            self.style.places(places)
        }
    }
}

fn manner(task: Tag, Pace { speed_mps, mode }: Pace, on_contact: Option<OnContact>) -> Tag {
    task.maybe("speed", speed_mps.map(|it| SPEED.write(it)))
        .maybe("mode", mode.map(|it| word(&MODES, it)))
        .maybe("on-contact", on_contact.map(|it| word(&REACTIONS, it)))
}
