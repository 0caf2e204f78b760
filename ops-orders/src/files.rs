//! Files of any format, read together into one model.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::c2sim::message::Messages;
use crate::c2sim::{self, init};
use crate::change::{Change, Changes};
use crate::foreign::{Forces, Namer, Notes, Ownership, with_root};
use crate::gis::{self, geojson, kml};
use crate::native::{self, Element, Value};
use crate::text::spelling::same_word;
use crate::text::{Log, Mistake, Problem, Problems, Source, Spot, Tag, xml};
use crate::{Action, Reading, msdl};

const MOST_NAMED_FILES: usize = 1000;
const MOST_NAMED_MEGABYTES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Native { is_scenario: bool },
    C2sim { is_scenario: bool },
    Msdl,
    Kml,
    GeoJson,
}

impl Format {
    /// By how the text opens. What is nothing else is taken for Sortie's own, whose reader says what is wrong.
    fn of(source: &Source) -> Self {
        let opening = xml::opening(&source.text);
        let is = |names: &str, name: &String| names.split('|').any(|known| known.eq_ignore_ascii_case(name));
        match opening.first() {
            _ if source.text.trim_start().starts_with('{') => Format::GeoJson,
            Some(root) if is(kml::ROOT, root) => Format::Kml,
            Some(root) if is(msdl::ROOT, root) => Format::Msdl,
            Some(root) if is(c2sim::message::ROOTS, root) || is(init::BODY, root) => {
                Format::C2sim { is_scenario: opening.iter().any(|name| is(init::BODY, name)) }
            }
            root => Format::Native { is_scenario: root.is_some_and(|root| same_word(root, "scenario")) },
        }
    }

    fn has_forces(self) -> bool {
        matches!(self, Format::C2sim { is_scenario: true } | Format::Msdl)
    }
}

pub fn is_scenario(source: &Source) -> bool {
    let format = Format::of(source);
    format.has_forces() || format == Format::Native { is_scenario: true }
}

/// A file, and the folder from which the paths in it start. Without one, it can name no other file.
pub type Input = (Result<Arc<Source>, Problem>, Option<PathBuf>);

/// Reads `files` into `so_far`, `now_s` into the exercise. With nothing so far, the first may be a scenario.
pub fn read(
    so_far: Option<Reading>,
    files: impl IntoIterator<Item = Input>,
    ownership: &Ownership,
    changes: &[Change],
    now_s: f64,
) -> Result<Reading, Problems> {
    let mut shelf = Shelf::default();
    for (at, (source, folder)) in files.into_iter().enumerate() {
        let is_first = at == 0 && so_far.is_none();
        let root =
            shelf.log.keep(source).and_then(|source| shelf.parse(&source, folder.as_deref(), is_first));
        // The orders would be judged without the scenario that they lean on.
        if root.is_none() && is_first {
            break;
        }
        if is_first {
            shelf.folder = folder.unwrap_or_default();
        }
        for root in root.into_iter().flatten() {
            let follows_c2sim =
                !shelf.messages.orders.is_empty() && !["scenario", "overlay"].contains(&root.name);
            if follows_c2sim { &mut shelf.later } else { &mut shelf.roots }.push(root);
        }
    }
    shelf.read(so_far, ownership, Changes::new(changes), now_s)
}

/// What has been parsed, and not yet understood.
#[derive(Default)]
struct Shelf {
    log: Log,
    notes: Notes,
    /// The scenario's.
    folder: PathBuf,
    roots: Vec<Element>,
    /// C2SIM's orders need the units first, and Sortie's own that follow them can refer to them.
    messages: Messages,
    later: Vec<Element>,
    /// With the top of the first file, if that is C2SIM's or MSDL's scenario.
    forces: Option<(Forces, Spot)>,
    opened: Vec<PathBuf>,
    named_bytes: usize,
}

impl Shelf {
    /// The file as Sortie's elements, unless what it holds has gone on the shelf. `None` if it is unreadable.
    fn parse(
        &mut self,
        source: &Arc<Source>,
        folder: Option<&Path>,
        is_first: bool,
    ) -> Option<Option<Element>> {
        let (format, top) = (Format::of(source), source.spot(0..0));
        if format.has_forces() && is_first {
            self.forces = Some((Forces::default(), top.clone()));
        } else if format.has_forces() && self.forces.is_none() {
            let cure = "only the first file can be a scenario, unless that is C2SIM or MSDL too";
            self.log.add(&top, "this file is a scenario", cure);
            return None;
        }
        let (log, notes, mut unused) = (&mut self.log, &mut self.notes, Forces::default());
        let forces = self.forces.as_mut().map_or(&mut unused, |(forces, _)| forces);
        let features = match format {
            Format::Native { .. } => {
                let mut root = native::root(source, is_first, log)?;
                self.include(&mut root, folder);
                return Some(Some(root));
            }
            Format::C2sim { .. } => {
                return log
                    .keep(with_root(source, |root| self.messages.read(root, forces, notes)))
                    .map(|()| None);
            }
            Format::Msdl => {
                return log.keep(with_root(source, |root| msdl::read(root, forces, notes))).map(|()| None);
            }
            Format::Kml => with_root(source, |root| kml::read(root, log, notes)),
            Format::GeoJson => geojson::read(source, log),
        };
        let features = log.keep(features)?;
        Some(Some(Element::translated(gis::overlay(features, log, notes), &top, false)))
    }

    /// Puts what each `<order src>` and `<overlay src>` names in its place.
    fn include(&mut self, element: &mut Element, folder: Option<&Path>) {
        for mut child in std::mem::take(&mut element.children) {
            self.include(&mut child, folder);
            match child.get("src").filter(|_| child.name == "order") {
                Some(src) => element.children.extend(self.open(src, folder, true).into_iter().flat_map(
                    |root| {
                        if root.name == "orders" { root.children } else { vec![root] }
                    },
                )),
                None => element.children.push(child),
            }
        }
        let Some(src) = element.get("src").filter(|_| element.name == "overlay").cloned() else { return };
        match self.open(&src, folder, false) {
            Some(root) if root.name == "overlay" => element.children.extend(root.children),
            Some(_) => {
                self.log.add(&src.spot, format!("{} is not an overlay", src.text), "name it in <order src>")
            }
            None => {}
        }
    }

    fn open(&mut self, src: &Value, folder: Option<&Path>, is_order: bool) -> Option<Element> {
        let Some(path) = folder.map(|folder| src.path_from(folder)) else {
            self.log.add(
                &src.spot,
                "no other file can be named from here",
                "write what it holds in its place",
            );
            return None;
        };
        if is_order && self.opened.contains(&path) {
            self.log.add(&src.spot, format!("{} is named twice", src.text), "remove one");
            return None;
        } else if self.opened.len() >= MOST_NAMED_FILES || self.named_bytes > MOST_NAMED_MEGABYTES << 20 {
            let cause = format!(
                "there are more order files and overlays than the limit of {MOST_NAMED_FILES}, or {MOST_NAMED_MEGABYTES} MB"
            );
            self.log.add(&src.spot, cause, "write the orders in the scenario");
            return None;
        }
        self.opened.push(path.clone());
        let source = self.log.keep(Source::open(&path, Some(&src.spot)))?;
        self.named_bytes += source.text.len();
        // An overlay names no other file, and an order names only overlays.
        self.parse(&source, path.parent().filter(|_| is_order), false)?
    }

    fn read(
        mut self,
        so_far: Option<Reading>,
        ownership: &Ownership,
        mut changes: Changes,
        now_s: f64,
    ) -> Result<Reading, Problems> {
        let mut reading = so_far.unwrap_or_else(|| Reading { orders_only: true, ..Reading::default() });
        let news = (reading.scenario.orders.len(), reading.places.len());
        if matches!(ownership, Ownership::Only(names) if !names.is_empty()) && self.forces.is_none() {
            let cure = "in Sortie's own scenario, give another simulator's unit remote=\"MARKING\"";
            self.log.keep::<()>(Err(Problem::new(
                None,
                Mistake::new("--own is for C2SIM and MSDL scenarios", cure),
            )));
        }
        if let Some((forces, top)) = self.forces.take()
            && let Some((scenario, roll, graphics)) =
                self.log.keep(forces.scenario(ownership, &mut self.notes))
        {
            let mut namer = Namer::default();
            let named = graphics.iter().filter(|it| !it.measure.name.is_empty() || it.measure.is_airspace());
            let drawings = named.map(|it| it.tag(&namer.unique(it.name())));
            self.roots.insert(
                0,
                Element::translated(scenario.child(Tag::new("overlay").children(drawings)), &top, true),
            );
            reading
                .register
                .graphics
                .extend(graphics.into_iter().rev().map(|graphic| (graphic.id.clone(), graphic)));
            reading.register.roll = roll;
        }
        reading = native::read(reading, &mut self.roots, &self.folder, &mut changes, self.log)?;
        if !self.messages.is_empty() {
            reading = c2sim_orders(self.messages, reading, &mut changes, now_s, &mut self.notes)?;
        }
        if !self.later.is_empty() {
            reading = native::read(reading, &mut self.later, &self.folder, &mut changes, Log::default())?;
        }
        changes.finish()?;
        reading.add_doubts(news, &mut self.notes);
        reading.notes.extend(self.notes.finish());
        Ok(reading)
    }
}

fn c2sim_orders(
    messages: Messages,
    mut reading: Reading,
    changes: &mut Changes,
    now_s: f64,
    notes: &mut Notes,
) -> Result<Reading, Problems> {
    let translation = c2sim::orders::translate(messages, &mut reading, now_s, notes);
    let opords = translation.opords.into_iter().filter_map(|opord| {
        let spot = opord.spot.clone()?;
        Some(Element::translated(opord, &spot, true))
    });
    let mut reading =
        native::read(reading, &mut Vec::from_iter(opords), Path::new(""), changes, Log::default())?;
    let releases =
        translation.releases.into_iter().filter(|(_, order)| reading.order_spots.contains_key(order));
    reading.scenario.script.extend(releases.map(|(time, order)| (time, Action::Release(order))));
    reading.c2sim_orders.extend(translation.listed);
    Ok(reading)
}
