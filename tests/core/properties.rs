//! Properties that hold for any input. The seed is fixed, so a run always tries the same cases.

use offprint::{Options, Source};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::support::{documents, flags_of, good_fixtures, offprint};

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn rendered(files: Vec<String>) -> String {
    let sources = files.into_iter().enumerate().map(|(index, text)| Source::new(index.to_string(), text));
    offprint::render(sources, &Options::default()).unwrap_or_else(|refused| panic!("{refused}")).to_yaml()
}

fn shuffle<T>(items: &mut [T], rng: &mut impl Rng) {
    (1..items.len()).for_each(|index| items.swap(index, rng.next_u32() as usize % (index + 1)));
}

fn shuffle_keys(value: &mut Json, rng: &mut impl Rng) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| shuffle_keys(item, rng)),
        // The order of an encrypted document is part of what SOPS signs.
        Json::Object(map) if !map.contains_key("sops") => {
            let mut entries: Vec<_> = std::mem::take(map).into_iter().collect();
            shuffle(&mut entries, rng);
            map.extend(entries);
            map.values_mut().for_each(|value| shuffle_keys(value, rng));
        }
        _ => {}
    }
}

/// Text that leans towards what YAML gives a meaning to.
fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = vec![
        "\n", "\n", " ", " ", "\t", "\r", "-", "---", "...", ":", ": ", " #", "#", "'", "\"", "\\", "|", ">", "?",
        "<<", "=", "~", "*", "&", "!", "%", "@", "`", "{", "[", ",", "0", "1", "9", ".", "_", "e", "x", "y", "no",
        "null", "inf", "a", "é", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\u{7f}", "\0",
    ];
    let joined = prop::collection::vec(prop::sample::select(pieces), 0..7).prop_map(|pieces| pieces.concat());
    prop_oneof![8 => joined, 1 => any::<String>(), 1 => "[a \n\u{1}]{120,200}"]
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn the_order_of_files_documents_and_keys_changes_nothing(mut rng in Just(()).prop_perturb(|(), rng| rng)) {
        for path in good_fixtures() {
            let text = std::fs::read_to_string(&path).unwrap();
            if flags_of(&text).is_empty() {
                let mut objects: Vec<Json> = documents(&text);
                let expected = rendered(objects.iter().map(Json::to_string).collect());
                shuffle(&mut objects, &mut rng);
                objects.iter_mut().for_each(|object| shuffle_keys(object, &mut rng));
                let files = objects.chunks(2).map(|pair| pair.iter().map(|it| format!("--- # comment\r\n{it:#}\r\n")).collect());
                prop_assert!(rendered(files.collect()) == expected, "{}", path.display());
            }
        }
    }
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn any_string_survives_as_a_key_a_value_and_an_item(text in awkward_text()) {
        let spec = json!({"keyed": {&text: [&text, [&text], {"k": &text}]}, "last": &text});
        let input = json!({"apiVersion": "example.com/v1", "kind": "Holder", "metadata": {"name": "h"}, "spec": spec});
        let output = rendered(vec![input.to_string()]);
        prop_assert_eq!(&documents(&output)[0]["spec"], &spec);
        prop_assert_eq!(rendered(vec![output.clone()]), output);
    }
}

#[test]
fn rendering_the_output_gives_it_back() {
    for path in good_fixtures() {
        let text = std::fs::read_to_string(&path).unwrap();
        let arguments = [&["render", "-"], &*flags_of(&text)].concat();
        let first = offprint(&arguments, &text);
        let json = offprint(&[&arguments[..], &["-o", "json"]].concat(), &text);
        for output in [first.success(), json.success()] {
            assert!(offprint(&arguments, output).success() == first.stdout, "{}", path.display());
        }
    }
}
