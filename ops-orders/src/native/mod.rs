//! Sortie's own XML.
//!
//! Text becomes XML (`xml`), then a tree that fits the `grammar` (`element`). One [`Reader`] makes the model
//! from that tree, and goes on past each problem so that all are reported together.

mod element;
mod grammar;
mod lift;
mod order;
mod overlay;
mod roster;
mod script;
mod settings;
mod survey;
mod units;
mod xml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use element::{Element, Value};

use crate::text::spelling::{keyword, name_key, same_word, suggest, tidy};
use crate::text::{Log, Mistake, Problem, Problems, Source, Spot, quantity};
use crate::{Moment, PlatformId, Reading};

const ORDER_FILE: [&grammar::Form; 2] = [&grammar::OPORD, &grammar::FRAGO];
const LONGEST_NAME: usize = 64;
const MOST_ORDER_FILES: usize = 1000;
/// Each use of a name copies what it stands for, so a small file could otherwise ask for any amount of memory.
const MOST_MENTIONS: usize = 2_000_000;

/// Reads `files` into `so_far`. With nothing so far, the first of them may be a scenario.
pub(crate) fn read(
    so_far: Option<Reading>,
    files: impl IntoIterator<Item = (Result<Arc<Source>, Problem>, PathBuf)>,
) -> Result<Reading, Problems> {
    let mut log = Log::default();
    let (mut scenario, mut order_files) = (None, Vec::new());
    for (at, (source, path)) in files.into_iter().enumerate() {
        let may_be_scenario = at == 0 && so_far.is_none();
        let forms: &[_] = if may_be_scenario { &[&grammar::SCENARIO, &grammar::OPORD] } else { &ORDER_FILE };
        match log.keep(source).and_then(|source| Element::root(&source, forms, &mut log)) {
            Some(root) if root.name == "scenario" => scenario = Some((root, path)),
            Some(root) => order_files.push(root),
            // The orders would be judged without the scenario that they lean on.
            None if may_be_scenario => break,
            None => {}
        }
    }
    let folder = scenario.as_ref().and_then(|(_, path)| path.parent()).unwrap_or(Path::new(""));
    let scenario = scenario.as_ref().map(|(root, _)| root);
    let included = scenario.map(|root| included_orders(root, folder, &mut log)).unwrap_or_default();

    let mut included = included.iter();
    let own_orders = scenario.iter().flat_map(|root| &root.children).filter_map(|child| match child.name {
        "opord" => Some(child),
        "order" => included.next()?.as_ref(),
        _ => None,
    });
    let (orders, fragos): (Vec<&Element>, Vec<_>) =
        own_orders.chain(&order_files).partition(|element| element.name == "opord");

    let reading = so_far.unwrap_or_else(|| Reading { orders_only: scenario.is_none(), ..Reading::default() });
    let mut reader = Reader { reading, log, ..Reader::default() };
    reader.recall_units();
    reader.gather_measures(&orders);
    let added = scenario.map(|root| {
        reader.settings(root, folder);
        reader.units(root)
    });
    reader.orders(&orders);
    if let Some((root, added)) = scenario.zip(added) {
        reader.script(root, added);
    }
    for frago in fragos {
        let time = reader.moment(frago.get("time"));
        reader.timed_frago(frago, time);
    }
    reader.log.finish().map(|()| reader.reading)
}

pub(crate) fn is_scenario(source: &Arc<Source>) -> bool {
    xml::parse(source)
        .is_ok_and(|(document, _)| same_word(document.root_element().tag_name().name(), "scenario"))
}

/// The root of each `<order src>`, or `None` where it cannot be read.
fn included_orders(scenario: &Element, folder: &Path, log: &mut Log) -> Vec<Option<Element>> {
    if let Some(extra) = scenario.all("order").nth(MOST_ORDER_FILES) {
        let cause = format!("there are more order files than the limit of {MOST_ORDER_FILES}");
        log.add(&extra.spot, cause, "write the orders in the scenario");
        return Vec::new();
    }
    let mut opened = Vec::new();
    let mut include = |src: &Value| {
        let path = src.path_from(folder);
        if opened.contains(&path) {
            log.add(&src.spot, format!("{} is named twice", src.text), "remove one");
            return None;
        }
        let source = log.keep(Source::open(&path, Some(&src.spot)));
        opened.push(path);
        Element::root(&source?, &ORDER_FILE, log)
    };
    scenario.all("order").map(|order| include(order.get("src")?)).collect()
}

impl Value {
    /// A path typed on Windows works too.
    fn path_from(&self, folder: &Path) -> PathBuf {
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
