//! The catalogue's TOML form. A user's file adds entries to the built-in ones, or changes their fields.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::rules::Rule;
use super::{Catalogue, Load, Platform, Weapon};
use crate::text::spelling::{same_word, suggest};
use crate::text::{Log, Mistake, Problems, Source};

const FORMAT: u32 = 1;
const MOST_ENTRIES: usize = 2000;
const SEE_THE_CATALOGUE: &str = "`sortie catalogue` prints every field, as it is written";

type Value<'a> = Spanned<DeValue<'a>>;

impl Catalogue {
    /// The text of the built-in catalogue.
    pub const BUILT_IN: &'static str = include_str!("../../catalogue.toml");

    /// The built-in catalogue with the changes in `text`. Problems are reported under `name`.
    pub fn with_changes(name: &str, text: &str) -> Result<Self, Problems> {
        let mut log = Log::default();
        let catalogue = Self::changed_by(&Source::from_text(name, text)?, &mut log);
        log.finish().map(|()| catalogue)
    }

    pub(crate) fn changed_by(source: &Arc<Source>, log: &mut Log) -> Self {
        let mut catalogue = Self::default();
        File { source, log }.apply_to(&mut catalogue);
        catalogue
    }
}

impl Default for Catalogue {
    fn default() -> Self {
        Self::built_in().clone()
    }
}

impl Catalogue {
    pub(crate) fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Catalogue> = LazyLock::new(|| {
            let source = Arc::new(Source { name: "catalogue.toml".into(), text: Catalogue::BUILT_IN.into() });
            let (mut catalogue, mut log) =
                (Catalogue { platforms: Vec::new(), weapons: Vec::new() }, Log::default());
            File { source: &source, log: &mut log }.apply_to(&mut catalogue);
            log.finish().expect("the built-in catalogue is sound");
            catalogue
        });
        &BUILT_IN
    }
}

static BUILT_IN_TABLE: LazyLock<DeTable> =
    LazyLock::new(|| DeTable::parse_recoverable(Catalogue::BUILT_IN).0.into_inner());

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NamedLoad {
    weapon: Spanned<String>,
    rounds: u16,
}

struct File<'a> {
    source: &'a Arc<Source>,
    log: &'a mut Log,
}

impl<'a> File<'a> {
    fn apply_to(&mut self, catalogue: &mut Catalogue) -> Option<()> {
        let table = DeTable::parse(&self.source.text)
            .map_err(|error| self.refuse(&error, "mend the TOML here"))
            .ok()?;
        let table = table.into_inner();
        for key in table.keys() {
            let sections = ["format", "platform", "weapon"];
            if !sections.contains(&key.get_ref().as_ref()) {
                let cure = suggest(key.get_ref(), sections);
                self.complain(key.span(), format!("a catalogue has no \"{}\"", key.get_ref()), cure);
            }
        }
        if let Some(format) = table.get("format")
            && self.typed::<u32>(format.clone())? != FORMAT
        {
            self.complain(
                format.span(),
                format!("this Sortie reads only format {FORMAT}"),
                "use a newer Sortie",
            );
            return None;
        }
        for (own, whole) in self.entries(&table, "weapon") {
            let Some(weapon) = self.typed::<Weapon>(whole) else { continue };
            self.check(&own, &weapon.name, weapon.rules());
            match catalogue.weapon_named(&weapon.name) {
                Some(id) => catalogue.weapons[usize::from(id.0)] = weapon,
                None => catalogue.weapons.push(weapon),
            }
        }
        for (own, whole) in self.entries(&table, "platform") {
            let Some(platform) = self.platform(whole, catalogue) else { continue };
            self.check(&own, &platform.name, platform.rules());
            match catalogue.platform_named(&platform.name) {
                Some(id) => catalogue.platforms[usize::from(id.0)] = platform,
                None => catalogue.platforms.push(platform),
            }
        }
        Some(())
    }

    /// Each entry of a section: as written, and with the rest of the fields of its built-in namesake.
    fn entries(&mut self, table: &DeTable<'a>, section: &str) -> Vec<(Value<'a>, Value<'a>)> {
        let Some(list) = table.get(section) else { return Vec::new() };
        let Some(list) = list.get_ref().as_array().filter(|list| list.len() <= MOST_ENTRIES) else {
            let cause = format!("\"{section}\" is not a list of at most {MOST_ENTRIES} entries");
            self.complain(list.span(), cause, format!("start each entry with [[{section}]]"));
            return Vec::new();
        };
        let built_in = BUILT_IN_TABLE.get(section).and_then(|list| list.get_ref().as_array());
        let mut entries = Vec::new();
        for (at, own) in list.iter().enumerate() {
            let namesake =
                |other: &&Value| name_of(own).zip(name_of(other)).is_some_and(|(a, b)| same_word(a, b));
            if list[..at].iter().any(|earlier| namesake(&earlier)) {
                let cause = format!("two entries are named \"{}\"", name_of(own).unwrap_or_default());
                self.complain(own.span(), cause, "join them, or rename one");
            }
            let mut whole = own.clone();
            if let Some(base) = built_in.and_then(|list| list.iter().find(namesake)) {
                if let DeValue::Table(fields) = whole.get_mut() {
                    fields.remove("name");
                }
                fill_in(whole.get_mut(), base.get_ref());
            }
            entries.push((own.clone(), whole));
        }
        entries
    }

    fn platform(&mut self, mut entry: Value<'a>, catalogue: &Catalogue) -> Option<Platform> {
        let loads = match entry.get_mut() {
            DeValue::Table(fields) => fields.remove("loads"),
            _ => None,
        };
        let mut platform: Platform = self.typed(entry)?;
        for load in loads.and_then(|loads| self.typed::<Vec<NamedLoad>>(loads)).unwrap_or_default() {
            let name = load.weapon.get_ref();
            match catalogue.weapon_named(name) {
                Some(weapon) => platform.loads.push(Load { weapon, rounds: load.rounds }),
                None => self.log.add_with(&self.source.spot(load.weapon.span()), || {
                    let known = catalogue.weapons.iter().map(|weapon| weapon.name.as_str());
                    Mistake::new(format!("no weapon is named \"{name}\""), suggest(name, known))
                }),
            }
        }
        Some(platform)
    }

    /// A broken rule is reported at its field, or at the entry if the field is a built-in one.
    fn check(&mut self, own: &Value, name: &str, rules: Vec<Rule>) {
        for rule in rules {
            if let Some(Mistake { cause, cure }) = rule.breach(name) {
                let written = rule.field.split('.').try_fold(own, |table, key| table.get_ref().get(key));
                self.complain(written.unwrap_or(own).span(), cause, cure);
            }
        }
    }

    fn typed<T: DeserializeOwned>(&mut self, value: Value<'a>) -> Option<T> {
        T::deserialize(value.into_deserializer()).map_err(|error| self.refuse(&error, SEE_THE_CATALOGUE)).ok()
    }

    fn refuse(&mut self, error: &toml::de::Error, cure: &str) {
        self.complain(error.span().unwrap_or_default(), error.message().to_owned(), cure);
    }

    fn complain(&mut self, range: Range<usize>, cause: String, cure: impl std::fmt::Display) {
        self.log.add(&self.source.spot(range), cause, cure);
    }
}

fn name_of<'a>(entry: &'a Value) -> Option<&'a str> {
    entry.get_ref().get("name")?.get_ref().as_str()
}

fn fill_in<'a>(own: &mut DeValue<'a>, base: &DeValue<'a>) {
    let (DeValue::Table(own), DeValue::Table(base)) = (own, base) else { return };
    for (key, value) in base {
        fill_in(own.entry(key.clone()).or_insert_with(|| value.clone()).get_mut(), value.get_ref());
    }
}
