//! XML that Sortie makes: every export, and other formats once they are put into Sortie's words.

use std::fmt::{self, Display};
use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::Spot;

/// An element. It is displayed as a whole document, with its text escaped.
#[derive(Clone, Debug, Default)]
pub struct Tag {
    pub name: &'static str,
    pub attributes: Vec<(&'static str, String)>,
    pub text: Option<String>,
    pub children: Vec<Tag>,
    /// What it was translated from. Without one, that is what its parent was.
    pub spot: Option<Spot>,
}

impl Tag {
    pub fn new(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn leaf(name: &'static str, text: impl Display) -> Self {
        Self::new(name).text(text)
    }

    pub fn text(self, text: impl Display) -> Self {
        Self { text: Some(text.to_string()), ..self }
    }

    pub fn with(mut self, attribute: &'static str, value: impl Display) -> Self {
        self.attributes.push((attribute, value.to_string()));
        self
    }

    pub fn maybe(self, attribute: &'static str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |tag, value| tag.with(attribute, value))
    }

    pub fn child(self, child: Tag) -> Self {
        self.children([child])
    }

    pub fn children(mut self, children: impl IntoIterator<Item = Tag>) -> Self {
        self.children.extend(children);
        self
    }

    /// Wrapped in the elements of a path such as `Outer/Inner`.
    pub fn inside(self, path: &'static str) -> Self {
        path.rsplit('/').fold(self, |inner, name| Self::new(name).child(inner))
    }

    pub fn from(self, spot: &Spot) -> Self {
        Self { spot: Some(spot.clone()), ..self }
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| *name == attribute).map(|(_, value)| value.as_str())
    }

    /// `None` if there is nothing in it.
    pub fn unless_empty(self) -> Option<Self> {
        (!self.attributes.is_empty() || self.text.is_some() || !self.children.is_empty()).then_some(self)
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let element =
            self.attributes.iter().fold(writer.create_element(self.name), |element, (name, value)| {
                element.with_attribute((*name, allowed(value).as_str()))
            });
        match &self.text {
            Some(text) => element.write_text_content(BytesText::new(&allowed(text))),
            None if self.children.is_empty() => element.write_empty(),
            None => element
                .write_inner_content(|writer| self.children.iter().try_for_each(|child| child.write(writer))),
        }
        .map(drop)
    }
}

/// XML cannot hold these characters, even escaped.
fn allowed(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ")
}

impl Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
        let declaration = Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None));
        writer.write_event(declaration).and_then(|()| self.write(&mut writer)).map_err(|_| fmt::Error)?;
        writeln!(f, "{}", String::from_utf8_lossy(writer.get_ref()))
    }
}
