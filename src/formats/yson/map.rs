//! Keeps a map's entries sorted, so that the order in which keys were written changes no byte of a file.

use compact_str::CompactString;

use super::Yson;

/// Made whole and then only read, so a list serves better than a tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Map(Vec<(CompactString, Yson)>);

impl Map {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&Yson> {
        self.position(key).map(|at| &self.0[at].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Yson)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut Yson)> {
        self.0.iter_mut().map(|(key, value)| (key.as_str(), value))
    }

    /// Key by key, as [`Yson::merge`] does.
    pub(super) fn merge(&mut self, over: &Map) {
        let mut added = Vec::new();
        for (key, other) in &over.0 {
            match self.position(key) {
                Some(at) => self.0[at].1.merge(other),
                None => added.push((key.clone(), other.clone())),
            }
        }
        *self = std::mem::take(&mut self.0).into_iter().chain(added).collect();
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.0.binary_search_by(|(other, _)| other.as_str().cmp(key)).ok()
    }
}

/// Of entries with one key, the last stays.
impl From<Vec<(CompactString, Yson)>> for Map {
    fn from(mut entries: Vec<(CompactString, Yson)>) -> Map {
        entries.sort_by(|one, other| one.0.cmp(&other.0));
        entries.dedup_by(|later, kept| {
            let is_repeat = later.0 == kept.0;
            if is_repeat {
                std::mem::swap(later, kept);
            }
            is_repeat
        });
        Map(entries)
    }
}

impl<Key: Into<CompactString>> FromIterator<(Key, Yson)> for Map {
    fn from_iter<Entries: IntoIterator<Item = (Key, Yson)>>(entries: Entries) -> Map {
        Vec::from_iter(entries.into_iter().map(|(key, value)| (key.into(), value))).into()
    }
}
