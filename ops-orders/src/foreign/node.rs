//! Other systems' XML, read by local name, in any order and any letter case.

use std::str::FromStr;
use std::sync::Arc;

use sortie_terrain::LatLon;

use super::Notes;
use crate::text::{Problem, Source, Spot, xml};

/// An element. Where a method takes `names`, they are the spellings of one thing, separated by `|`.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    node: roxmltree::Node<'a, 'a>,
    source: &'a Arc<Source>,
    /// Where the document starts in the file.
    start: usize,
}

pub fn with_root<T>(source: &Arc<Source>, read: impl FnOnce(Node) -> T) -> Result<T, Problem> {
    let (document, start) = xml::parse(source)?;
    Ok(read(Node { node: document.root_element(), source, start }))
}

impl<'a> Node<'a> {
    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn is(self, names: &str) -> bool {
        let own = self.name().as_bytes();
        names.as_bytes().split(|&byte| byte == b'|').any(|name| name.eq_ignore_ascii_case(own))
    }

    pub fn spot(self) -> Spot {
        let start = self.start + self.node.range().start + 1;
        self.source.spot(start..start + self.name().len())
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(roxmltree::Node::is_element).map(move |node| Self { node, ..self })
    }

    pub fn each(self, names: &'a str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(names))
    }

    pub fn child(self, names: &'a str) -> Option<Self> {
        self.each(names).next()
    }

    /// Itself and everything in it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.node.descendants().filter(roxmltree::Node::is_element).map(move |node| Self { node, ..self })
    }

    /// At any depth.
    pub fn all(self, names: &'a str) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.is(names))
    }

    pub fn find(self, names: &'a str) -> Option<Self> {
        self.all(names).next()
    }

    /// Trimmed, and never empty.
    pub fn text(self) -> Option<&'a str> {
        let texts = self.node.children().filter(roxmltree::Node::is_text).filter_map(|node| node.text());
        texts.map(str::trim).find(|text| !text.is_empty())
    }

    /// The text of a child.
    pub fn own(self, names: &'a str) -> Option<&'a str> {
        self.each(names).find_map(Self::text)
    }

    /// The text of an element at any depth.
    pub fn value(self, names: &'a str) -> Option<&'a str> {
        self.all(names).find_map(Self::text)
    }

    pub fn number<T: FromStr>(self, names: &'a str) -> Option<T> {
        self.value(names)?.replace(',', ".").parse().ok()
    }

    /// An id, or a reference to one.
    pub fn as_id(self) -> Option<String> {
        Some(self.text()?.trim_matches(['{', '}']).to_lowercase())
    }

    pub fn id(self, names: &'a str) -> Option<String> {
        self.each(names).find_map(Self::as_id)
    }

    /// Its `Latitude` and `Longitude`. Tools write 0,0 for a place that they don't know.
    pub fn place(self, notes: &mut Notes) -> Option<LatLon> {
        let place =
            self.number("Latitude").zip(self.number("Longitude")).map(|(lat, lon)| LatLon::new(lat, lon));
        match place {
            Some(place) if place.lat_deg.abs() <= 90.0 && place.lon_deg.abs() <= 180.0 => {
                (place != LatLon::default()).then_some(place)
            }
            _ => {
                let [lat, lon] = ["Latitude", "Longitude"].map(|name| self.value(name).unwrap_or("nothing"));
                let doubt = format!("latitude {lat} and longitude {lon} are not a place");
                notes.add(&self.spot(), doubt, "it is left out; check whether the two are swapped");
                None
            }
        }
    }
}
