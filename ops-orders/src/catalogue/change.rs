//! Changes to single fields of the catalogue's entries.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Catalogue;
use crate::change::{Changes, Holder};
use crate::text::{Log, Mistake, quantity};

/// What a path calls each of a weapon's chances to kill.
const PROTECTIONS: [&str; 3] = ["none", "light", "heavy"];

/// An entry's section, and its place there.
type Entry = (&'static str, usize);
/// For each of a holder's values, a JSON pointer into its entry.
type Pointers = BTreeMap<String, String>;

impl Catalogue {
    pub(crate) fn apply(&mut self, changes: &mut Changes, log: &mut Log) {
        if changes.is_empty() {
            return;
        }
        let (mut holders, mut addresses) = (Vec::new(), Vec::new());
        let platforms = (0..self.platforms.len()).map(|at| ("platform", at));
        for entry in platforms.chain((0..self.weapons.len()).map(|at| ("weapon", at))) {
            let (fields, mut found) = (self.fields(entry), Vec::new());
            let words = ["catalogue", entry.0, fields["name"].as_str().unwrap_or_default()].map(String::from);
            self.gather(&fields, &words, "", &mut found);
            for (holder, pointers) in found {
                holders.push(holder);
                addresses.push((entry, pointers));
            }
        }
        let mut changed = BTreeMap::new();
        for (at, name, change) in changes.claim(holders, log) {
            let (entry, pointers) = &addresses[at];
            let mut fields = self.fields(*entry);
            let Some(field) = fields.pointer_mut(&pointers[&*name]) else { continue };
            let stored = like(field, &name, &change.value.text).map(|value| *field = value);
            let stored = stored.and_then(|()| self.store(*entry, fields));
            log.keep(stored.map_err(|mistake| change.value.spot.problem(mistake)));
            changed.insert(*entry, change);
        }
        // Only now, since one figure can bound another.
        for ((section, at), change) in changed {
            let (name, rules) = match section {
                "platform" => (&self.platforms[at].name, self.platforms[at].rules()),
                _ => (&self.weapons[at].name, self.weapons[at].rules()),
            };
            for mistake in rules.iter().filter_map(|rule| rule.breach(name)) {
                log.add_with(&change.value.spot, || mistake);
            }
        }
    }

    fn fields(&self, (section, at): Entry) -> Value {
        if section == "platform" { json!(self.platforms[at]) } else { json!(self.weapons[at]) }
    }

    fn store(&mut self, (section, at): Entry, fields: Value) -> Result<(), Mistake> {
        let stored = match section {
            "platform" => serde_json::from_value(fields).map(|platform| self.platforms[at] = platform),
            _ => serde_json::from_value(fields).map(|weapon| self.weapons[at] = weapon),
        };
        stored.map_err(|error| Mistake::new(error, "`sortie catalogue` prints every field, as it is written"))
    }

    /// The holders of a table and of the tables in it. `words` and `pointer` both lead to it.
    fn gather(&self, table: &Value, words: &[String], pointer: &str, found: &mut Vec<(Holder, Pointers)>) {
        let fields: Vec<(String, String, &Value)> = match table {
            Value::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), key.clone(), it)).collect(),
            Value::Array(items) => {
                let name = |at: usize, item: &Value| match item["weapon"].as_u64() {
                    Some(weapon) => Some(self.weapons.get(weapon as usize)?.name.clone()),
                    None => PROTECTIONS.get(at).filter(|_| item.is_number()).map(|&name| name.into()),
                };
                items
                    .iter()
                    .enumerate()
                    .filter_map(|(at, it)| Some((name(at, it)?, at.to_string(), it)))
                    .collect()
            }
            _ => return,
        };
        let mut pointers = Pointers::new();
        for (name, key, field) in fields {
            let pointer = format!("{pointer}/{key}");
            if field.is_object() || field.is_array() {
                self.gather(field, &[words, &[name]].concat(), &pointer, found);
            } else if !field.is_null() && !["name", "weapon"].contains(&name.as_str()) {
                pointers.insert(name, pointer);
            }
        }
        let values = pointers.keys().map(|name| name.clone().into()).collect();
        let holder =
            Holder { words: words.into(), own_from: words.len() - 1, path: words[2..].join("."), values };
        found.push((holder, pointers));
    }
}

/// `text` as a value of the same kind as `old`. A number can carry any unit of the kind that its name ends in.
fn like(old: &Value, name: &str, text: &str) -> Result<Value, Mistake> {
    if old.is_boolean() {
        let wrong = |_| Mistake::new(format!("\"{text}\" is not true or false"), "write one of those");
        return text.to_lowercase().parse().map(Value::Bool).map_err(wrong);
    } else if !old.is_number() {
        return Ok(text.to_lowercase().into());
    }
    let number = match (text.parse().ok().filter(|number: &f64| number.is_finite()), name.rsplit('_').next())
    {
        (Some(number), _) => number,
        (_, Some("m")) => quantity::metres(text)?,
        (_, Some("s")) if !name.ends_with("per_s") => quantity::seconds(text)?,
        (_, Some("mps")) => quantity::metres_per_second(text)?,
        (_, Some("deg")) => quantity::degrees(text)?,
        _ if text.ends_with('%') && old.is_f64() => quantity::share(text)?,
        _ => return Err(Mistake::new(format!("\"{text}\" is not a number"), format!("it is {old} now"))),
    };
    if old.is_f64() {
        Ok(json!(number))
    } else if number.fract() == 0.0 && (0.0..=f64::from(u16::MAX)).contains(&number) {
        Ok(json!(number as u16))
    } else {
        Err(Mistake::new(
            format!("{name} cannot be {text}"),
            format!("write a whole number from 0 to {}", u16::MAX),
        ))
    }
}
