//! offprint inside Argo CD, Flux, kustomize and Helm, and as a package.

mod annotations;

use serde_json::Value as Json;

use crate::support::{Run, flags_of, good_fixtures, offprint, starter, systems};

/// An input that renders, with the flags that it asks for.
struct Case {
    name: String,
    text: String,
}

impl Case {
    /// `offprint ARGUMENTS FLAGS`, with the case on stdin.
    fn run(&self, arguments: &[&str]) -> Run {
        offprint(&[arguments, &flags_of(&self.text)].concat(), &self.text)
    }
}

/// Each system's starter.
fn starters() -> Vec<Case> {
    systems().into_iter().map(|name| Case { text: starter(&name), name }).collect()
}

/// The starters, and every good fixture.
fn cases() -> Vec<Case> {
    let fixtures = good_fixtures().into_iter();
    let fixtures =
        fixtures.map(|path| Case { name: path.display().to_string(), text: std::fs::read_to_string(path).unwrap() });
    starters().into_iter().chain(fixtures).collect()
}

fn annotation<'a>(object: &'a Json, key: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][key].as_str()
}
