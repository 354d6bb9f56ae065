mod crashes;
mod operators;
mod refusals;
mod systems;

use crate::support::Run;

/// Stderr, of a run that must have failed with these errors.
#[track_caller]
fn refused<'a>(run: &'a Run, codes: &[&str]) -> &'a str {
    let errors = run.stderr.lines().filter_map(|line| line.strip_prefix("error[")?.split(']').next());
    assert_eq!((run.status, Vec::from_iter(errors).as_slice()), (Some(1), codes), "{}{}", run.stdout, run.stderr);
    &run.stderr
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}
