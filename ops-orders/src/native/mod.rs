//! Sortie's own XML.
//!
//! Text becomes XML, then a tree that fits the `grammar` (`element`). One [`Reader`] makes the model
//! from that tree, and goes on past each problem so that all are reported together.
//! `write` goes the other way, and `schema` gives the grammar to editors.

mod change;
mod element;
mod grammar;
mod lift;
mod order;
mod overlay;
mod roster;
mod schema;
mod script;
mod settings;
mod survey;
mod units;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use element::{Element, Value};
pub(crate) use overlay::{KINDS, MOST_CORNERS};
pub(crate) use roster::is_marking;
pub use schema::schema;
pub(crate) use settings::START_SECONDS;
pub(crate) use write::{Style, hostility};

use crate::change::Changes;
use crate::text::spelling::{keyword, name_key, suggest, tidy};
use crate::text::{Log, Mistake, Problems, Source, Spot, quantity};
use crate::{Moment, PlatformId, Reading};

pub(crate) const LONGEST_NAME: usize = 64;
/// Each use of a name copies what it stands for, so a small file could otherwise ask for any amount of memory.
const MOST_MENTIONS: usize = 2_000_000;

/// The root of a file. Only the first can be a scenario, and a frago cannot be the first.
pub(crate) fn root(source: &Arc<Source>, is_first: bool, log: &mut Log) -> Option<Element> {
    let barred = if is_first { "frago" } else { "scenario" };
    Element::root(source, &Vec::from_iter(grammar::ROOTS.into_iter().filter(|form| form.name != barred)), log)
}

/// Reads the `roots` of some files into `reading`. The first may be a scenario, whose paths start from `folder`.
pub(crate) fn read(
    mut reading: Reading,
    roots: &mut [Element],
    folder: &Path,
    changes: &mut Changes,
    mut log: Log,
) -> Result<Reading, Problems> {
    change::apply(roots, changes, &mut log);
    let roots = &*roots;
    let scenario = roots.first().filter(|root| root.name == "scenario");
    let parts = roots.iter().flat_map(|root| match root.name {
        "scenario" | "orders" => root.children.as_slice(),
        _ => std::slice::from_ref(root),
    });
    let named = |name| Vec::from_iter(parts.clone().filter(|part| part.name == name));
    let orders = named("opord");
    reading.orders_only &= scenario.is_none();

    let mut reader = Reader { reading, log, ..Reader::default() };
    reader.recall_units();
    reader.gather_measures(&orders);
    let common = reader.gather_common(&named("overlay"));
    let mut added = scenario.map(|root| {
        reader.settings(root, folder);
        reader.reading.scenario.catalogue.apply(changes, &mut reader.log);
        reader.units(root)
    });
    reader.common_overlay(common);
    reader.orders(&orders);
    for root in roots {
        if root.name == "frago" {
            let time = reader.moment(root.get("time"));
            reader.timed_frago(root, time);
        } else if matches!(root.name, "scenario" | "orders") {
            reader.script(root, added.take().unwrap_or_default());
        }
    }
    reader.log.finish().map(|()| reader.reading)
}

impl Value {
    /// A path typed on Windows works too.
    pub fn path_from(&self, folder: &Path) -> PathBuf {
        folder.join(self.text.replace('\\', "/"))
    }
}

/// Where a method returns `None`, the value was left out, or its problem is in the log.
#[derive(Default)]
struct Reader<'e> {
    reading: Reading,
    log: Log,
    units: Names<units::Known>,
    measures: overlay::Measures<'e>,
    /// Whether each order waits to be released.
    order_ids: Names<bool>,
    mentions: usize,
}

impl Reader<'_> {
    fn parsed<T>(
        &mut self,
        value: Option<&Value>,
        parse: impl FnOnce(&str) -> Result<T, Mistake>,
    ) -> Option<T> {
        let value = value?;
        self.log.keep(parse(&value.text).map_err(|mistake| value.spot.problem(mistake)))
    }

    fn keyword<T: Copy>(&mut self, value: Option<&Value>, what: &str, choices: &[(&str, T)]) -> Option<T> {
        self.parsed(value, |text| keyword(text, what, choices))
    }

    /// A quantity that makes no sense at zero.
    fn positive(&mut self, value: Option<&Value>, parse: fn(&str) -> Result<f64, Mistake>) -> Option<f64> {
        self.parsed(value, |text| match parse(text)? {
            0.0 => Err(Mistake::new(format!("\"{text}\" is too little"), "make it more than zero")),
            amount => Ok(amount),
        })
    }

    /// A whole number from 1 to `most`.
    fn number(&mut self, value: Option<&Value>, what: &str, most: u16) -> Option<u16> {
        self.parsed(value, |text| {
            let number = text.parse().ok().filter(|number| (1..=most).contains(number));
            number.ok_or_else(|| {
                Mistake::new(
                    format!("\"{text}\" is not {what}"),
                    format!("write a whole number from 1 to {most}"),
                )
            })
        })
    }

    /// A name that is being given.
    fn name(&mut self, value: Option<&Value>) -> Option<String> {
        self.parsed(value, |text| match tidy(text) {
            name if name.chars().count() > LONGEST_NAME => Err(Mistake::new(
                format!("this name is longer than the limit of {LONGEST_NAME} characters"),
                "shorten it",
            )),
            name if name.contains(|c: char| c == ';' || c.is_control()) => {
                Err(Mistake::new(format!("\"{name}\" has a ; or a control code in it"), "take that out"))
            }
            name => Ok(name),
        })
    }

    fn platform(&mut self, value: Option<&Value>) -> Option<PlatformId> {
        let (Value { text, spot }, catalogue) = (value?, &self.reading.scenario.catalogue);
        let platform = catalogue.platform_named(text);
        if platform.is_none() {
            let known = catalogue.platforms.iter().map(|platform| platform.name.as_str());
            let cause = format!("the catalogue has no platform type \"{text}\"");
            self.log.add_with(spot, || Mistake::new(cause, suggest(text, known)));
        }
        platform
    }

    fn moment(&mut self, value: Option<&Value>) -> Option<Moment> {
        let moment = self.parsed(value, str::parse)?;
        let Value { text, spot } = value?;
        match (moment, self.reading.scenario.start) {
            (Moment::At(_), Some(start)) if moment.seconds_after(start) > quantity::LONGEST_S => {
                self.log.add(
                    spot,
                    format!("{text} is more than a year after the scenario's start"),
                    "check the date",
                );
            }
            (Moment::At(time), Some(start)) if time < start => {
                self.note(spot, format!("{text} is before the scenario's start"), "it takes effect at once");
            }
            (Moment::At(_), None) if !self.reading.orders_only => {
                let cause = format!("{text} is a date, but the scenario has no start");
                self.note(spot, cause, "give <scenario start>, unless the exercise is live");
            }
            _ => {}
        }
        Some(moment)
    }

    fn note(&mut self, spot: &Spot, doubt: String, advice: &str) {
        const MOST_NOTES: usize = 100;
        if self.reading.notes.len() < MOST_NOTES {
            self.reading.notes.push(spot.problem(Mistake::new(doubt, advice)));
        }
    }

    /// Reports that `element` lacks something, unless a misspelling in it explains that.
    fn lacks(&mut self, element: &Element, what: &str, cure: &str) {
        if !element.is_flawed {
            self.log.add(&element.spot, format!("<{}> lacks {what}", element.name), cure);
        }
    }

    /// Counts places and entities against the limit.
    fn mention(&mut self, count: usize, spot: &Spot) -> Option<()> {
        if self.mentions <= MOST_MENTIONS {
            self.mentions += count;
            if self.mentions > MOST_MENTIONS {
                let cause =
                    format!("places and entities are mentioned more often than the limit of {MOST_MENTIONS}");
                self.log.add(spot, cause, "split the scenario");
            }
        }
        (self.mentions <= MOST_MENTIONS).then_some(())
    }
}

/// Things found by their names in any spelling, which remember the spelling that they were given.
struct Names<T>(BTreeMap<String, (String, T)>);

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Names<T> {
    fn get(&self, name: &str) -> Option<&(String, T)> {
        self.0.get(&name_key(name))
    }

    fn set(&mut self, name: &str, thing: T) {
        self.0.insert(name_key(name), (name.to_owned(), thing));
    }

    /// Reports a name that is taken.
    fn declare(&mut self, name: &str, thing: T, what: &str, spot: &Spot, log: &mut Log) -> Option<()> {
        if self.get(name).is_some() {
            log.add(spot, format!("there is already {what} \"{name}\""), "rename one of the two");
            return None;
        }
        self.set(name, thing);
        Some(())
    }

    /// Reports a name that is unknown.
    fn find(&self, name: &Value, what: &str, log: &mut Log) -> Option<&(String, T)> {
        let found = self.get(&name.text);
        if found.is_none() {
            let known = self.0.values().map(|(name, _)| name.as_str());
            let cause = format!("no {what} is named \"{}\"", name.text);
            log.add_with(&name.spot, || Mistake::new(cause, suggest(&name.text, known)));
        }
        found
    }
}
