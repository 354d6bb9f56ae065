//! What holds for the procedures of every system. Each system's own tests run its scripts.

mod covers;
mod form;
pub mod suspension;

use serde_json::Value as Json;

use crate::diff::{all, report};

pub const IMAGE: &str = "--image=offprint=example.com/offprint:1";

pub fn procedure(object: &Json) -> Option<&str> {
    object["metadata"]["labels"]["offprint.dev/procedure"].as_str()
}

/// The value of a variable of a Job.
pub fn variable<'a>(job: &'a Json, name: &str) -> &'a Json {
    let variables = job["spec"]["template"]["spec"]["containers"][0]["env"].as_array().unwrap();
    variables.iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name} in {variables:?}"))
}

/// What `diff` says that the procedure will do.
fn said(old: &str, new: &str, name: &str) -> Vec<String> {
    let report = report(old, new);
    let lines = all(&report, "procedures").into_iter().filter(|it| it["name"] == name);
    lines.map(|it| it["message"].as_str().unwrap().to_owned()).collect()
}
