//! Holds the bodies of the targets in `fuzz/`. Each panics at a fault, and otherwise tells whether the bytes were valid
//! input. Only `cargo fuzz` and the tests compile this.

#[cfg(test)]
mod tests;

use serde_json::{Value as Json, json};

use crate::formats::properties::Properties;
use crate::formats::yson::{self, Format, Yson};
use crate::k8s::quantity::Amount;
use crate::{Options, Source};

/// A file is rendered or refused. What is rendered, as YAML or as JSON, renders to itself.
pub fn decoder(bytes: &[u8]) -> bool {
    let render = |bytes: &[u8]| crate::render([Source::new("input", bytes)], &Options::default());
    match render(bytes) {
        Ok(rendered) => {
            let yaml = rendered.to_yaml();
            // Patches may delete every object, and no object is no input.
            for output in [&yaml, &rendered.to_json()].into_iter().filter(|_| !yaml.is_empty()) {
                let again = render(output.as_bytes()).unwrap_or_else(|refused| panic!("{refused}"));
                assert_eq!(again.to_yaml(), yaml);
            }
            crate::output::diagnostics::text(rendered.warnings(), false);
            true
        }
        Err(refused) => {
            assert!(refused.diagnostics().iter().any(|it| it.severity == crate::Severity::Error));
            assert!(refused.to_string().contains("error["));
            false
        }
    }
}

/// The same for the text of `offprint.dev/patches` on a small cluster.
pub fn patches(bytes: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(bytes) else { return false };
    let cluster = json!({
        "apiVersion": "starrocks.com/v1",
        "kind": "StarRocksCluster",
        "metadata": {"name": "c", "annotations": {"offprint.dev/patches": text}},
        "spec": {"starRocksFeSpec": {"image": "fe:1"}},
    });
    decoder(cluster.to_string().as_bytes())
}

/// Both ways to write a value read back as that value, each part is found in the text, and other formats parse.
pub fn yson(bytes: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(bytes) else { return false };
    let mut value = match Yson::parse(text) {
        Ok(value) => value,
        Err(error) => {
            assert!(text.get(error.range).is_some());
            return false;
        }
    };
    // Compared as text, since `%nan` equals nothing.
    let debugged = format!("{value:?}");
    for written in [value.to_string(), value.to_pretty()] {
        assert_eq!(format!("{:?}", Yson::parse(&written).expect("what we write is YSON")), debugged);
    }
    serde_json::from_str::<Json>(&Format::Json.write(&value)).expect("what we write is JSON");
    let mut depth = 0;
    value.walk(&mut |path, _| {
        depth = depth.max(path.len());
        assert!(Yson::parse(&text[yson::locate(text, path)]).is_ok());
    });
    // The TOML reader has a lower limit of its own.
    if depth < 50 {
        Format::Toml.write(&value).parse::<toml::Table>().expect("what we write is TOML");
    }
    true
}

/// Each key is found, and the place of its value holds that value.
pub fn properties(bytes: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(bytes) else { return false };
    let properties = Properties::parse(text);
    for key in properties.written().keys() {
        let property = properties.find(key).expect("a key that is written is found");
        let alone = Properties::parse(&format!("key={}", &text[property.range.clone()]));
        assert_eq!(alone.written()["key"], property.raw);
        properties.value(property);
    }
    !properties.written().is_empty()
}

/// The canonical form is the same amount, and is its own canonical form.
pub fn quantities(bytes: &[u8]) -> bool {
    let Some(amount) = str::from_utf8(bytes).ok().and_then(Amount::parse) else { return false };
    let canonical = amount.to_string();
    let again = Amount::parse(&canonical).expect("what we write is a quantity");
    assert_eq!((again.nanos, again.to_string()), (amount.nanos, canonical));
    true
}
