//! The model as Sortie's own XML, which reads back as the same model.
//!
//! Every struct is taken apart by name and every match is exhaustive, so nothing can be added to the model
//! without being added here. What has its usual value is left out.

mod order;
mod style;

use std::collections::BTreeMap;
use std::path::Path;

use sortie_terrain::Geoid;
pub use style::Style;
use style::{ANGLE, DISTANCE, FREQUENCY, SHARE, SPEED, TIME, word};

use super::grammar::FORMAT;
use super::settings::{LIGHTS, SIDES};
use super::units::COMMITMENTS;
use crate::text::Tag;
use crate::text::spelling::name_key;
use crate::{
    Action, Agreement, Crew, Environment, Force, Measure, Member, Moment, Net, Reading, RemoteUnit, Scenario,
    TerrainSource, Unit,
};

impl Reading {
    /// As one file of Sortie's XML. Paths are whole, or relative if they lie in `folder`, where it will be saved.
    pub fn to_native(&self, folder: Option<&Path>) -> String {
        let mut root = self.tree(Style::Exact, folder);
        if let ("orders", [_]) = (root.name, root.children.as_slice()) {
            root = root.children.remove(0);
        }
        root.with("format", FORMAT).to_string()
    }

    /// A `<scenario>`, or else `<orders>`.
    pub(crate) fn tree(&self, style: Style, folder: Option<&Path>) -> Tag {
        let Scenario {
            name,
            start,
            terrain,
            catalogue: _,
            doctrine,
            environment,
            hostility: crate::Hostility { exceptions },
            agreement,
            nets,
            units,
            remote_units,
            overlay,
            orders,
            script,
        } = &self.scenario;
        let writer = Writer::new(&self.scenario, style, folder);
        let orders =
            writer.overlay(overlay).into_iter().chain(orders.iter().map(|order| writer.order(order)));
        let script = script.iter().map(|(time, action)| writer.action(*time, action));
        if self.orders_only {
            return Tag::new("orders").children(orders).children(script);
        }
        let net = |Net { name, frequency_hz }: &Net| {
            Tag::new("net").with("name", name).with("frequency", FREQUENCY.write(*frequency_hz as f64))
        };
        let remote = |RemoteUnit { name, force, remote }: &RemoteUnit| {
            (*force, Tag::new("unit").with("name", name).with("remote", remote))
        };
        let own = units.iter().map(|unit| (unit.force, writer.unit(unit)));
        Tag::new("scenario")
            .maybe("name", Some(name).filter(|name| !name.is_empty()))
            .maybe("start", *start)
            .children(writer.terrain(terrain))
            .children(
                self.catalogue_path.iter().map(|path| Tag::new("catalogue").with("src", writer.path(path))),
            )
            .children(
                doctrine.iter().map(|it| Tag::new("doctrine").with("src", writer.path(it.file.as_ref()))),
            )
            .children(weather(environment))
            .children(exceptions.iter().copied().map(hostility))
            .children(figures(agreement))
            .children(nets.iter().map(net))
            .children(forces(own.chain(remote_units.iter().map(remote))))
            .children(orders)
            .children(Tag::new("umpire").children(script).unless_empty())
    }
}

struct Writer<'a> {
    scenario: &'a Scenario,
    style: Style,
    folder: Option<&'a Path>,
    /// Every control measure that an overlay names.
    drawn: BTreeMap<String, Vec<&'a Measure>>,
    /// The entities are numbered from 1 in the order written, as they are when nothing is said.
    has_usual_numbers: bool,
}

impl<'a> Writer<'a> {
    fn new(scenario: &'a Scenario, style: Style, folder: Option<&'a Path>) -> Self {
        let mut drawn = BTreeMap::<_, Vec<_>>::new();
        let fragos = scenario.script.iter().flat_map(|(_, action)| match action {
            Action::Frago(frago) => frago.overlay.as_slice(),
            _ => &[],
        });
        for measure in
            scenario.orders.iter().flat_map(|order| &order.overlay).chain(&scenario.overlay).chain(fragos)
        {
            drawn.entry(name_key(&measure.name)).or_default().push(measure);
        }
        let members = scenario.all_units().flat_map(|unit| &unit.members);
        let has_usual_numbers = members.zip(1..).all(|(member, number)| member.entity_number == number);
        Self { scenario, style, folder, drawn, has_usual_numbers }
    }

    fn path(&self, path: &Path) -> String {
        let whole =
            |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.into());
        if ["flat", "demo"].iter().any(|name| path == Path::new(name)) {
            return path.display().to_string();
        }
        let path = whole(path);
        let within = self.folder.and_then(|folder| path.strip_prefix(whole(&folder.join("."))).ok());
        within.map_or(path.clone(), |within| Path::new(".").join(within)).display().to_string()
    }

    fn terrain(&self, TerrainSource { paths, geoid, outside_is_sea }: &TerrainSource) -> Vec<Tag> {
        let geoid = match geoid {
            Geoid::Egm96 => None,
            Geoid::Constant(separation_m) => Some(format!("{separation_m} m")),
        };
        let terrain = |path| Tag::new("terrain").with("src", self.path(path)).maybe("geoid", geoid.as_ref());
        paths.iter().map(|path| terrain(path).maybe("outside", outside_is_sea.then_some("sea"))).collect()
    }

    fn unit(&self, Unit { name, force: _, at, radius_m, aboard, crew, members }: &Unit) -> Tag {
        let list = |item: fn(&Member) -> String| members.iter().map(item).collect::<Vec<_>>().join("; ");
        let is_marked = members.iter().any(|member| member.marking != member.name);
        let runs =
            members.chunk_by(|one, next| (one.platform, one.dis_type) == (next.platform, next.dis_type));
        let platforms = runs.map(|run| {
            let Member { name: _, marking: _, entity_number: _, platform, dis_type } = &run[0];
            let platform = &self.scenario.catalogue[*platform];
            let line = Tag::new("platform").with("type", &platform.name).with("count", run.len());
            line.maybe("dis-type", unusual(*dis_type, platform.dis_type))
        });
        let (Crew { commitment, reconsider_s, fatigue }, usual) = (*crew, Crew::default());
        let crew = Tag::new("crew")
            .maybe("commitment", unusual(commitment, usual.commitment).map(|it| word(&COMMITMENTS, it)))
            .maybe("reconsider", unusual(reconsider_s, usual.reconsider_s).map(|it| TIME.write(it)))
            .maybe("fatigue", unusual(fatigue, usual.fatigue).map(|it| SHARE.write(it)));
        Tag::new("unit")
            .with("name", name)
            .maybe("at", aboard.is_none().then(|| self.style.place(*at)))
            .maybe("aboard", aboard.as_ref())
            .maybe("radius", unusual(*radius_m, 0.0).map(|it| DISTANCE.write(it)))
            .maybe("markings", is_marked.then(|| list(|member| member.marking.clone())))
            .maybe(
                "entity-numbers",
                (!self.has_usual_numbers).then(|| list(|it| it.entity_number.to_string())),
            )
            .children(platforms)
            .children(crew.unless_empty())
    }

    fn action(&self, time: Moment, action: &Action) -> Tag {
        let on = |verb, names: &[String]| self.whom(Tag::new(verb), names);
        let tag = match action {
            Action::Kill(names) => on("kill", names),
            Action::Revive(names) => on("revive", names),
            Action::Move(names, to) => on("move", names).with("to", self.style.place(*to)),
            Action::Remove(names) => on("remove", names),
            Action::Invulnerable(names) => on("invulnerable", names),
            Action::Disarm(names) => on("disarm", names),
            Action::Resupply(names) => on("resupply", names),
            Action::Mute(names) => on("mute", names),
            Action::SplitNet(names) => on("split-net", names),
            Action::RejoinNet(names) => on("rejoin-net", names),
            Action::SilenceController(names) => on("silence-controller", names),
            Action::RestoreController(names) => on("restore-controller", names),
            Action::Add(units) => {
                Tag::new("add").children(forces(units.iter().map(|it| (it.force, self.unit(it)))))
            }
            Action::RadioLoss(share) => Tag::new("radio-loss").with("rate", SHARE.write(*share)),
            Action::Release(order) => Tag::new("release").with("order", order),
            Action::Approve(order) => Tag::new("approve").with("order", order),
            Action::Reject(order) => Tag::new("reject").with("order", order),
            Action::Frago(frago) => self.frago(frago),
        };
        tag.with("time", self.style.moment(time))
    }

    /// Whole units come before single entities, as they are read.
    fn whom(&self, tag: Tag, mut names: &[String]) -> Tag {
        let mut units = Vec::new();
        let is_whole = |unit: &Unit, names: &[String]| {
            unit.members.iter().map(|member| &member.name).eq(names.iter().take(unit.members.len()))
        };
        while let Some(unit) =
            self.scenario.all_units().find(|it| !it.members.is_empty() && is_whole(it, names))
        {
            units.push(unit.name.as_str());
            names = &names[unit.members.len()..];
        }
        tag.maybe("unit", (!units.is_empty()).then(|| units.join("; ")))
            .maybe("entity", (!names.is_empty()).then(|| names.join("; ")))
    }
}

fn unusual<T: PartialEq>(value: T, usual: T) -> Option<T> {
    (value != usual).then_some(value)
}

fn forces(units: impl Iterator<Item = (Force, Tag)>) -> Vec<Tag> {
    let mut forces: Vec<(Force, Tag)> = Vec::new();
    for (force, unit) in units {
        match forces.last_mut().filter(|(last, _)| *last == force) {
            Some((_, tag)) => tag.children.push(unit),
            None if force.0 <= 3 => {
                forces.push((force, Tag::new("force").with("side", word(&SIDES, force)).child(unit)))
            }
            None => forces.push((force, Tag::new("force").with("id", force.0).child(unit))),
        }
    }
    forces.into_iter().map(|(_, tag)| tag).collect()
}

pub fn hostility((one, other, hostile): (Force, Force, bool)) -> Tag {
    Tag::new("hostility")
        .with("between", one.0)
        .with("and", other.0)
        .with("hostile", if hostile { "yes" } else { "no" })
}

fn weather(environment: &Environment) -> Option<Tag> {
    let (Environment { visibility_m, light, wind_mps, wind_from_deg }, usual) =
        (*environment, Environment::default());
    Tag::new("environment")
        .maybe("visibility", unusual(visibility_m, usual.visibility_m).map(|it| DISTANCE.write(it)))
        .maybe("light", unusual(light, usual.light).map(|it| word(&LIGHTS, it)))
        .maybe("wind", unusual(wind_mps, usual.wind_mps).map(|it| SPEED.write(it)))
        .maybe("wind-from", unusual(wind_from_deg, usual.wind_from_deg).map(|it| ANGLE.write(it)))
        .unless_empty()
}

fn figures(agreement: &Agreement) -> Option<Tag> {
    let Agreement {
        position_threshold_m,
        attitude_threshold_deg,
        heartbeat_s,
        transmitter_heartbeat_s,
        moving_aircraft_expiry_s,
        other_expiry_s,
    } = *agreement;
    let usual = Agreement::default();
    let figures = [
        ("position-threshold", DISTANCE, unusual(position_threshold_m, usual.position_threshold_m)),
        ("attitude-threshold", ANGLE, unusual(attitude_threshold_deg, usual.attitude_threshold_deg)),
        ("heartbeat", TIME, unusual(heartbeat_s, usual.heartbeat_s)),
        ("transmitter-heartbeat", TIME, unusual(transmitter_heartbeat_s, usual.transmitter_heartbeat_s)),
        ("aircraft-expiry", TIME, unusual(moving_aircraft_expiry_s, usual.moving_aircraft_expiry_s)),
        ("expiry", TIME, unusual(other_expiry_s, usual.other_expiry_s)),
    ];
    let add = |tag: Tag, (name, units, figure): (_, style::Units, Option<f64>)| {
        tag.maybe(name, figure.map(|it| units.write(it)))
    };
    figures.into_iter().fold(Tag::new("agreement"), add).unless_empty()
}
