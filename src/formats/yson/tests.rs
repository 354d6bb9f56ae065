//! Checks that YSON is read and written as YTsaurus does it.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Serialize;

use super::read::MOST_DEPTH;
use super::{Format, Map, Segment, Yson, locate};

fn read(text: &str) -> Yson {
    Yson::parse(text).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

fn any_value() -> impl Strategy<Value = Yson> {
    let text = || vec(any::<char>(), 0..6).prop_map(String::from_iter);
    let key = move || prop_oneof![text(), "[a-z_][a-z0-9_.-]{0,5}"];
    let scalar = prop_oneof![
        Just(Yson::Entity),
        any::<bool>().prop_map(Yson::Bool),
        any::<i64>().prop_map(Yson::Int),
        any::<u64>().prop_map(Yson::Uint),
        any::<u64>()
            .prop_map(f64::from_bits)
            .prop_filter("NaN equals nothing", |it| !it.is_nan())
            .prop_map(Yson::Double),
        (-9..9).prop_map(|whole| Yson::Double(f64::from(whole))),
        text().prop_map(Yson::String),
        vec(any::<u8>(), 0..6).prop_map(|bytes| Yson::Bytes([bytes, vec![0xff]].concat())),
    ];
    scalar.prop_recursive(4, 32, 4, move |inner| {
        let attributed = (btree_map(key(), inner.clone(), 1..3).prop_map(Map::from_iter), inner.clone()).prop_map(
            |(attributes, value)| match value {
                Yson::Attributed(_, value) => Yson::Attributed(attributes, value),
                value => Yson::Attributed(attributes, Box::new(value)),
            },
        );
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Yson::List),
            btree_map(key(), inner, 0..4).prop_map(Map::from_iter).prop_map(Yson::Map),
            attributed
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_reads_back(value in any_value()) {
        prop_assert_eq!(&read(&value.to_pretty()), &value);
        prop_assert_eq!(&read(&value.to_string()), &value);
    }

    #[test]
    fn each_value_is_found_where_it_was_written(mut value in any_value()) {
        let text = value.to_pretty();
        value.walk(&mut |path, inner| match read(&text[locate(&text, path)]) {
            Yson::Attributed(_, bare) if *bare == *inner => {}
            found => assert_eq!(found, *inner),
        });
    }

    #[test]
    fn an_error_points_into_damaged_text(value in any_value(), at: prop::sample::Index, with in "[\\[\\]{}<>;=\"\\\\%#é1]?") {
        let mut text = value.to_string();
        let at = at.index(text.len());
        text.replace_range(at..=at, &with);
        if let Err(error) = Yson::parse(&text) {
            prop_assert!(text.get(error.range).is_some());
        }
    }
}

#[test]
fn reads_each_spelling() {
    for (text, written) in [
        ("[2; +2; -2; 2u; 2.; 2e0; -.5; 1E+30]", "[2; 2; -2; 2u; 2.0; 2.0; -0.5; 1e30]"),
        ("[%true;%false;%nan;%+inf;%-inf;#;]", "[%true; %false; %nan; %inf; %-inf; #]"),
        ("{b=1;\r\n\"a\"=_x.y-z;b=true}", r#"{a = "_x.y-z"; b = "true"}"#),
        ("<> <", ""),
        ("<>1", "1"),
        ("<a=<b=1>2>{\"\"=[]}", r#"<a = <b = 1> 2> {"" = []}"#),
        (r#""\x41\101\u0041\U00000041\q\xZ\a\477é""#, r#""AAAAqxZ\007'7\303\251""#),
    ] {
        assert_eq!(Yson::parse(text).map(|value| value.to_string()).unwrap_or_default(), written, "{text}");
    }
}

#[test]
fn an_error_says_what_is_wrong_and_where() {
    for (text, marked, message) in [
        ("{a = 1, b = 2}", ",", "expected `;` or `}`"),
        ("{a: 1}", ":", "expected `=`"),
        ("{1 = a}", "1", "expected a key"),
        ("{a = é}", "é", "expected a value"),
        ("{a = [1;\n", ";", "the text ends where `]` belongs"),
        ("{a = \"b}", "\"", "no closing quote"),
        ("{a = %yes}", "%yes", "expected `%true`"),
        ("[100ms]", "100ms", "neither a number"),
        ("[9223372036854775808]", "9223372036854775808", "64 bits"),
        ("[-1u]", "-1u", "64 bits"),
        ("[1e999]", "1e999", "64 bits"),
        ("{} x", "x", "expected nothing after the value"),
        ("", "", "the text ends where a value belongs"),
    ] {
        let error = Yson::parse(text).unwrap_err();
        assert_eq!(&text[error.range], marked, "{text}");
        assert!(error.message.contains(message) && !error.is_limit, "{text}: {}", error.message);
    }
}

#[test]
fn nesting_has_a_limit() {
    read(&("[".repeat(MOST_DEPTH) + &"]".repeat(MOST_DEPTH)));
    for opening in ["[", "{a=", "<a="] {
        let error = Yson::parse(&opening.repeat(100_000)).unwrap_err();
        assert!(error.is_limit && error.range.start == opening.len() * MOST_DEPTH, "{error:?}");
    }
}

#[test]
fn a_path_that_leads_nowhere_gives_its_nearest_parent() {
    let text = "{a = 1; a = [2; 3]}";
    assert_eq!(&text[locate(text, &[Segment::Key("a".into()), Segment::Index(5)])], "[2; 3]");
}

#[test]
fn keys_are_sorted_and_the_last_of_one_name_stays() {
    assert_eq!(
        read(r#"{b = 1; ab = 2; b = 3; "" = 4; a = 5; b = 6}"#).to_string(),
        r#"{"" = 4; a = 5; ab = 2; b = 6}"#
    );
}

#[test]
fn maps_merge_and_all_else_replaces() {
    let mut base = read("{kept = 1; map = {a = 1; b = 2}; list = [1; 2]; gone = {a = 1}; marked = {a = 1}}");
    base.merge(&read("{map = {b = 2u; c = {d = 1}}; list = [3]; gone = #; marked = <x = 1> {b = 2}}"));
    let merged = "{gone = #; kept = 1; list = [3]; map = {a = 1; b = 2u; c = {d = 1}}; marked = <x = 1> {b = 2}}";
    assert_eq!(base.to_string(), merged);
}

#[test]
fn a_rust_type_decides_the_yson_type() {
    #[derive(Serialize)]
    struct Inner {
        absent: Option<bool>,
        tag: u16,
    }
    #[derive(Serialize)]
    struct Outer {
        #[serde(flatten)]
        inner: Inner,
        numbers: (i32, f32, Option<i32>),
    }
    let outer = Outer { inner: Inner { absent: None, tag: 2 }, numbers: (2, 2.0, None) };
    assert_eq!(Yson::of(&outer).to_pretty(), "{\n  numbers = [\n    2;\n    2.0;\n    #;\n  ];\n  tag = 2u;\n}\n");
}

#[test]
fn other_formats_keep_what_they_can_say() {
    let value = read(r#"{gone = #; whole = 2.0; "a.b" = {size = 3u; none = {}}}"#);
    assert_eq!(Format::Toml.write(&value), "whole = 2.0\n\n[\"a.b\"]\nsize = 3\n\n[\"a.b\".none]\n");
    let module = Format::Module.write(&value).replace([' ', '\n'], "");
    assert_eq!(module, r#"module.exports={"a.b":{"none":{},"size":3},"gone":null,"whole":2}"#);
    for (format, text) in [(Format::Toml, "[#]"), (Format::Json, "%nan"), (Format::Yaml, "<a = 1> 1")] {
        assert!(format.lacks(&read(text)).is_some() && Format::Yson.lacks(&read(text)).is_none(), "{text}");
    }
}
