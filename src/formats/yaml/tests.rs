//! Checks that the YAML of any value reads back as its tree.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{document, encode};
use crate::input::parse_text;

/// Those that come first, that are dropped when empty or always, that look like booleans, and ordinary ones.
const FIELDS: &[&str] =
    &["apiVersion", "kind", "metadata", "name", "resources", "status", "on", "y", "emptyDir", "spec", "items"];

/// Any value of a type that has a form in JSON. Fields and keys come in the order that they stand in.
#[derive(Clone, Debug)]
enum Typed {
    Absent,
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(String),
    List(Vec<Typed>),
    Map(Vec<(String, Typed)>),
    Struct(Vec<(&'static str, Typed)>),
}

impl Serialize for Typed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Typed::Absent => serializer.serialize_none(),
            Typed::Bool(value) => value.serialize(serializer),
            Typed::Signed(number) => number.serialize(serializer),
            Typed::Unsigned(number) => number.serialize(serializer),
            Typed::Float(number) => number.serialize(serializer),
            Typed::Text(text) => text.serialize(serializer),
            Typed::List(items) => serializer.collect_seq(items),
            Typed::Map(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
            Typed::Struct(fields) => {
                let mut out = serializer.serialize_struct("Typed", fields.len())?;
                fields.iter().try_for_each(|(name, value)| out.serialize_field(name, value))?;
                out.end()
            }
        }
    }
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![3 => select(FIELDS).prop_map(str::to_owned), 5 => "[a1é :#\n-]{0,5}", 1 => "[a ]{126,132}"]
}

fn a_struct(value: impl Strategy<Value = Typed>) -> impl Strategy<Value = Typed> {
    btree_map(select(FIELDS), value, 0..5).prop_map(Vec::from_iter).prop_shuffle().prop_map(Typed::Struct)
}

fn any_value() -> impl Strategy<Value = Typed> {
    let scalar = prop_oneof![
        Just(Typed::Absent),
        any::<bool>().prop_map(Typed::Bool),
        any::<i64>().prop_map(Typed::Signed),
        any::<u64>().prop_map(Typed::Unsigned),
        prop_oneof![Just(2.0), Just(1e30), -9.0..9.0].prop_map(Typed::Float),
        text().prop_map(Typed::Text),
    ];
    scalar.prop_recursive(4, 32, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Typed::List),
            btree_map(text(), inner.clone(), 0..4).prop_map(Vec::from_iter).prop_shuffle().prop_map(Typed::Map),
            a_struct(inner),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_yaml_of_a_value_reads_back_as_its_tree(value in a_struct(any_value())) {
        let tree = encode(&value);
        prop_assert_eq!(parse_text(&document(&tree)), Some(tree));
    }
}
