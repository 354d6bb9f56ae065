//! Hands serde the items of a list, the pairs of a map and the fields of a struct.

use std::cell::RefCell;

use serde::de::{DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess};

use super::Unknown;
use super::decoder::Decoder;
use super::notes::Failure;
use crate::diagnostic::{Problem, choices, closest, codes, quoted, suggestion};
use crate::input::Entry;
use crate::input::required::required_fields;

/// A hint lists the known fields only if there are no more than this.
const MOST_LISTED: usize = 8;

fn is_shared(field: &str) -> bool {
    field.starts_with("...")
}

fn value_of<'de, S: DeserializeSeed<'de>>(parent: &Decoder<'_>, entry: &Entry, seed: S) -> Result<S::Value, Failure> {
    let path = parent.path.key(&entry.key);
    let decoder = parent.child(&entry.node, entry.span(), &path);
    seed.deserialize(decoder).map_err(|failure| decoder.blame(failure))
}

pub(super) struct Items<'a> {
    list: Decoder<'a>,
    next: usize,
}

impl<'a> Items<'a> {
    pub fn new(list: Decoder<'a>) -> Items<'a> {
        Items { list, next: 0 }
    }
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Failure> {
        let Some(item) = self.list.node.items().get(self.next) else { return Ok(None) };
        let path = self.list.path.index(self.next);
        self.next += 1;
        let decoder = self.list.child(item, item.span, &path);
        let given = if self.list.notes.is_refused(item) { decoder.blank() } else { decoder };
        seed.deserialize(given).map(Some).map_err(|failure| decoder.blame(failure))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.list.node.items().len() - self.next)
    }
}

pub(super) struct Pairs<'a> {
    map: Decoder<'a>,
    rest: std::slice::Iter<'a, Entry>,
    current: Option<&'a Entry>,
}

impl<'a> Pairs<'a> {
    pub fn new(map: Decoder<'a>) -> Pairs<'a> {
        Pairs { map, rest: map.node.entries().iter(), current: None }
    }

    /// Null is absent, as it is for the API server.
    fn advance(&mut self, wanted: impl Fn(&str) -> bool) -> Option<&'a Entry> {
        let notes = self.map.notes;
        self.current =
            self.rest.find(|entry| !entry.node.is_null() && !notes.is_refused(&entry.node) && wanted(&entry.key));
        self.current
    }
}

impl<'de> MapAccess<'de> for Pairs<'_> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Failure> {
        self.advance(|_| true).map(|entry| seed.deserialize(entry.key.as_str().into_deserializer())).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Failure> {
        match self.current {
            Some(entry) => value_of(&self.map, entry, seed),
            None => seed.deserialize(self.map.blank()),
        }
    }
}

/// Gives the fields that were written, then the shared structs, then blanks for required fields
/// that are missing.
pub(super) struct Fields<'a> {
    pairs: Pairs<'a>,
    name: &'static str,
    fields: &'static [&'static str],
    /// The fields of the structs that share this map.
    known: &'a RefCell<Vec<&'static str>>,
    /// Shared and missing fields still to give. Set once the written ones are through.
    unwritten: Option<Vec<&'static str>>,
    giving_shared: bool,
}

impl<'a> Fields<'a> {
    pub fn new(
        map: Decoder<'a>,
        name: &'static str,
        fields: &'static [&'static str],
        known: &'a RefCell<Vec<&'static str>>,
    ) -> Fields<'a> {
        Fields { pairs: Pairs::new(map), name, fields, known, unwritten: None, giving_shared: false }
    }

    fn next_key(&mut self) -> Option<&'a str> {
        let fields = self.fields;
        if let Some(entry) = self.pairs.advance(|key| fields.contains(&key) && !is_shared(key)) {
            return Some(&entry.key);
        }
        let (map, name) = (self.pairs.map, self.name);
        let unwritten = self.unwritten.get_or_insert_with(|| {
            let absent = |field: &&str| map.node.get(field).is_none_or(|node| map.notes.is_refused(node));
            let missing = map.notes.learnt_fields(name).filter(absent);
            missing.chain(fields.iter().copied().filter(|field| is_shared(field))).collect()
        });
        let field = unwritten.pop()?;
        self.giving_shared = is_shared(field);
        Some(field)
    }

    /// Reports what is missing and, for the outermost of the structs that share a map, what is unknown.
    pub fn finish(&self, is_outermost: bool) {
        let map = &self.pairs.map;
        if map.is_blank() {
            return;
        }
        let is_own = |key: &str| self.fields.contains(&key) && !is_shared(key);
        let required = required_fields(self.name).iter().copied().chain(map.notes.learnt_fields(self.name));
        for field in required.filter(|field| is_own(field) && map.node.get(field).is_none()) {
            // A slip for the field is reported as that, and once is enough.
            if !map
                .node
                .entries()
                .iter()
                .any(|entry| !is_own(&entry.key) && closest(&entry.key, self.fields.iter().copied()) == Some(field))
            {
                let message = format!("missing field `{field}` in {}", map.subject());
                map.notes
                    .report(Problem::new(codes::MISSING_FIELD, map.span, message, format!("add `{field}`")), map.span);
            }
        }
        let own = self.fields.iter().copied().filter(|field| !is_shared(field));
        if !is_outermost {
            return self.known.borrow_mut().extend(own);
        }
        let others = self.known.borrow();
        for entry in
            map.node.entries().iter().filter(|entry| !is_own(&entry.key) && !others.contains(&entry.key.as_str()))
        {
            let known: Vec<&str> = own.clone().chain(others.iter().copied()).collect();
            let slip = suggestion(&entry.key, known.iter().copied());
            map.notes.unknown.borrow_mut().push(Unknown {
                key: entry.key.to_string(),
                key_span: entry.key_span,
                path: map.path.key(&entry.key).dotted(),
                is_slip: slip.is_some(),
            });
            let hint = match slip {
                Some(hint) => hint,
                None if (1..=MOST_LISTED).contains(&known.len()) => format!("use {}", choices(known)),
                None => "check its indentation; `offprint schema KIND` lists the fields".to_owned(),
            };
            let message = format!("unknown field {} in {}", quoted(&entry.key), map.subject());
            map.notes.report(Problem::new(codes::UNKNOWN_FIELD, entry.key_span, message, hint), map.span);
        }
    }
}

impl<'de> MapAccess<'de> for Fields<'_> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Failure> {
        Fields::next_key(self).map(|key| seed.deserialize(key.into_deserializer())).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Failure> {
        if self.giving_shared {
            return seed.deserialize(Decoder { shared: Some(self.known), ..self.pairs.map });
        }
        self.pairs.next_value_seed(seed)
    }
}
