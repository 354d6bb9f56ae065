//! Reads, merges and writes YSON, the format of YTsaurus's config files.

mod convert;
mod map;
mod read;
mod serialize;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use convert::Format;
pub(crate) use map::Map;
pub(crate) use read::{ReadError, locate};

/// YTsaurus tells `2`, `2u` and `2.0` apart, and so does this.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Yson {
    /// `#`
    Entity,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(String),
    /// A string that is not UTF-8, which escapes can spell.
    Bytes(Vec<u8>),
    List(Vec<Yson>),
    Map(Map),
    /// `<key = value> value`. There is at least one attribute, and the value has none of its own.
    Attributed(Map, Box<Yson>),
}

impl Yson {
    pub fn get(&self, key: &str) -> Option<&Yson> {
        if let Yson::Map(entries) = self { entries.get(key) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Yson::String(text) = self { Some(text) } else { None }
    }

    /// Two maps merge key by key. Anything else, a map with attributes too, replaces what was there.
    pub fn merge(&mut self, over: &Yson) {
        match (self, over) {
            (Yson::Map(entries), Yson::Map(others)) => entries.merge(others),
            (base, _) => *base = over.clone(),
        }
    }

    /// Calls `visit` on each value, parents first, with the path that [`locate`] takes.
    pub fn walk(&mut self, visit: &mut impl FnMut(&[Segment], &mut Yson)) {
        self.walk_from(&mut Vec::new(), visit);
    }

    fn walk_from(&mut self, path: &mut Vec<Segment>, visit: &mut impl FnMut(&[Segment], &mut Yson)) {
        visit(path, self);
        let mut descend = |segment: Segment, child: &mut Yson| {
            path.push(segment);
            child.walk_from(path, visit);
            path.pop();
        };
        match self {
            Yson::List(items) => items.iter_mut().enumerate().for_each(|(at, item)| descend(Segment::Index(at), item)),
            Yson::Map(entries) => {
                entries.iter_mut().for_each(|(key, value)| descend(Segment::Key(key.to_owned()), value))
            }
            Yson::Attributed(attributes, value) => {
                attributes.iter_mut().for_each(|(key, value)| descend(Segment::Attribute(key.to_owned()), value));
                value.walk_from(path, visit);
            }
            _ => {}
        }
    }
}

impl From<&str> for Yson {
    fn from(text: &str) -> Yson {
        Yson::String(text.to_owned())
    }
}

/// From a value to one inside it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Segment {
    Key(String),
    Attribute(String),
    Index(usize),
}
