//! A tree of the elements that fit the grammar, under their proper spellings. The rest are reported.

use std::ops::Range;
use std::sync::Arc;

use roxmltree::Node;

use super::grammar::{FORMAT, Form};
use crate::text::spelling::{closest, same_word, suggest, tidy};
use crate::text::{Log, Mistake, Source, Spot, Tag, xml};

/// Its attributes point editors to a schema.
const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

pub struct Element {
    pub name: &'static str,
    pub spot: Spot,
    pub text: Option<Value>,
    pub children: Vec<Element>,
    attributes: Vec<(&'static str, Value)>,
    /// An attribute or a child was refused, so what seems to be missing may only be misspelt.
    pub is_flawed: bool,
    /// Another system wrote it, so what is wrong with it is no reason to refuse the rest.
    pub is_foreign: bool,
}

/// Trimmed, and never empty.
#[derive(Clone)]
pub struct Value {
    pub text: String,
    pub spot: Spot,
}

impl Value {
    /// The stretch `part` of `text`, which was written at `spot`.
    fn within(text: &str, spot: &Spot, part: Range<usize>) -> Option<Self> {
        let trimmed = text[part.clone()].trim();
        let start = spot.range.start + part.end - text[part].trim_start().len();
        // An escape such as &amp; shifts what follows it, and then the whole is marked.
        let range =
            if text.len() == spot.range.len() { start..start + trimmed.len() } else { spot.range.clone() };
        (!trimmed.is_empty()).then(|| Self { text: trimmed.into(), spot: spot.source.spot(range) })
    }

    /// A list of one without its trailing separator; a longer list as it is.
    pub fn only_item(&self) -> Value {
        let mut items = self.items();
        items.next().filter(|_| items.next().is_none()).unwrap_or_else(|| self.clone())
    }

    /// The items of a list.
    pub fn items(&self) -> impl Iterator<Item = Value> {
        let mut start = 0;
        self.text.split(';').filter_map(move |item| {
            start += item.len() + 1;
            Self::within(&self.text, &self.spot, start - 1 - item.len()..start - 1)
        })
    }
}

impl Element {
    /// The root of a file, which must have one of `forms`.
    pub fn root(source: &Arc<Source>, forms: &[&'static Form], log: &mut Log) -> Option<Self> {
        let (document, start) = log.keep(xml::parse(source))?;
        let mut builder = Builder { source, start, log };
        let root = document.root_element();
        let name = root.tag_name().name();
        let Some(form) = forms.iter().find(|form| same_word(form.name, name)) else {
            let expected =
                forms.iter().map(|form| format!("<{}>", form.name)).collect::<Vec<_>>().join(" or ");
            let cure = format!(
                "this file must start with {expected}, or be C2SIM, MSDL, KML or GeoJSON; only the first file can be a scenario"
            );
            let mistake = Mistake::new(format!("<{name}> cannot start this file"), cure);
            builder.log.add_with(&builder.name_spot(root), || mistake);
            return None;
        };
        // Checked first, since nothing else in a newer format can be judged.
        let format = root.attributes().find(|attribute| same_word(attribute.name(), "format"));
        if let Some(format) = format.filter(|format| format.value().trim().parse() != Ok(FORMAT)) {
            let cause =
                format!("the format is \"{}\", and this Sortie reads only format {FORMAT}", format.value());
            builder.log.add(&builder.spot(format.range_value()), cause, "use a newer Sortie");
            return None;
        }
        Some(builder.element(root, form))
    }

    /// From another format. `outer` is where the element around it was written.
    pub fn translated(tag: Tag, outer: &Spot, is_foreign: bool) -> Self {
        let spot = tag.spot.unwrap_or_else(|| outer.clone());
        let value = |text: String| (!text.is_empty()).then(|| Value { text, spot: spot.clone() });
        Self {
            name: tag.name,
            text: tag.text.and_then(value),
            attributes: tag
                .attributes
                .into_iter()
                .filter_map(|(name, text)| Some((name, value(text)?)))
                .collect(),
            children: tag
                .children
                .into_iter()
                .map(|child| Self::translated(child, &spot, is_foreign))
                .collect(),
            is_flawed: false,
            is_foreign,
            spot,
        }
    }

    pub fn get(&self, attribute: &str) -> Option<&Value> {
        self.attributes.iter().find(|(name, _)| *name == attribute).map(|(_, value)| value)
    }

    pub fn set(&mut self, attribute: &'static str, value: Value) {
        self.attributes.retain(|(name, _)| *name != attribute);
        self.attributes.push((attribute, value));
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &'static str) -> Option<&Element> {
        self.all(name).next()
    }
}

struct Builder<'a> {
    source: &'a Arc<Source>,
    start: usize,
    log: &'a mut Log,
}

impl Builder<'_> {
    fn spot(&self, range: Range<usize>) -> Spot {
        self.source.spot(self.start + range.start..self.start + range.end)
    }

    fn name_spot(&self, node: Node) -> Spot {
        let start = node.range().start + 1;
        self.spot(start..start + node.tag_name().name().len())
    }

    fn element(&mut self, node: Node, form: &Form) -> Element {
        let spot = self.name_spot(node);
        let text = self.text(node, form);
        let mut element = Element {
            name: form.name,
            spot,
            text,
            children: Vec::new(),
            attributes: Vec::new(),
            is_flawed: false,
            is_foreign: false,
        };
        self.add_attributes(node, form, &mut element);
        for child in node.children().filter(Node::is_element) {
            let name = child.tag_name().name();
            match form.children.iter().find(|known| known.name == name || same_word(known.name, name)) {
                Some(known) if known.repeats || element.child(known.name).is_none() => {
                    element.children.push(self.element(child, known));
                }
                Some(known) => {
                    let cause = format!("<{}> can have only one <{}>", form.name, known.name);
                    self.log.add(&self.name_spot(child), cause, "join the two");
                }
                None => {
                    element.is_flawed = true;
                    let cause = format!("<{}> has no element <{name}>", form.name);
                    self.unknown(
                        &self.name_spot(child),
                        name,
                        cause,
                        form.children.iter().map(|known| known.name),
                    );
                }
            }
        }
        element
    }

    fn add_attributes(&mut self, node: Node, form: &Form, element: &mut Element) {
        let mut accounted_for = Vec::new();
        for attribute in node.attributes().filter(|attribute| attribute.namespace() != Some(SCHEMA_INSTANCE))
        {
            let (typed, spot) = (attribute.name(), self.spot(attribute.range_qname()));
            let exact = form.attributes().find(|&name| name == typed);
            let Some(name) = exact.or_else(|| form.attributes().find(|name| same_word(name, typed))) else {
                element.is_flawed = true;
                if !self.log.is_full() {
                    accounted_for.extend(closest(typed, form.attributes()));
                }
                self.unknown(
                    &spot,
                    typed,
                    format!("<{}> has no attribute \"{typed}\"", form.name),
                    form.attributes(),
                );
                continue;
            };
            accounted_for.push(name);
            let text = attribute.value();
            match Value::within(text, &self.spot(attribute.range_value()), 0..text.len()) {
                Some(_) if element.get(name).is_some() => {
                    self.log.add(&spot, format!("{name} is given twice"), "remove one")
                }
                Some(value) => element.attributes.push((name, value)),
                None => {
                    element.is_flawed = true;
                    self.log.add(&spot, format!("{name} is empty"), "give it a value");
                }
            }
        }
        for name in form.required.iter().filter(|name| !accounted_for.contains(name)) {
            self.log.add(
                &element.spot,
                format!("<{}> lacks its \"{name}\"", form.name),
                format!("add {name}=\"…\""),
            );
        }
    }

    fn unknown<'k>(&mut self, spot: &Spot, typed: &str, cause: String, known: impl Iterator<Item = &'k str>) {
        self.log.add_with(spot, || Mistake::new(cause, suggest(typed, known)));
    }

    /// Comments and children become spaces, which keeps each word at its offset.
    fn text(&mut self, node: Node, form: &Form) -> Option<Value> {
        let mut words = node
            .children()
            .filter(|child| child.is_text() && child.text().is_some_and(|text| !text.trim().is_empty()));
        let first = words.next()?;
        let mut range = first.range();
        let mut text = first.text()?.to_owned();
        for next in words {
            text.extend(std::iter::repeat_n(' ', next.range().start.saturating_sub(range.end)));
            text.push_str(next.text()?);
            range.end = next.range().end;
        }
        let value = Value::within(&text, &self.spot(range), 0..text.len())?;
        if !form.has_text {
            let cause = format!("<{}> holds no text, but here is \"{}\"", form.name, tidy(&value.text));
            self.log.add(&value.spot, cause, "remove it, or make it a <!-- comment -->");
        }
        Some(value)
    }
}
