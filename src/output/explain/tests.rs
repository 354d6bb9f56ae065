use super::*;
use crate::diagnostic::codes::codes;
use crate::systems;

codes! {
    /// The first line,
    /// and the second.
    ///
    /// 1. Run this
    ///    command:
    ///    `kubectl get pods`
    ///    Then wait.
    /// 2. Add `a: b`, or
    ///    `c: d`.
    SAMPLE: Danger = "sample";
}

#[test]
fn a_command_has_a_line_of_its_own() {
    let expected = "\
sample: danger

  The first line, and the second.

  1. Run this command:
       kubectl get pods
     Then wait.
  2. Add `a: b`, or `c: d`.
";
    assert_eq!(code(ALL[0]), expected);
    let expected = "\
The first line, and the second.

1. Run this command:
   ```text
   kubectl get pods
   ```
   Then wait.
2. Add `a: b`, or `c: d`.
";
    assert_eq!(markdown(SAMPLE, 80, str::to_owned), expected);
}

#[test]
fn a_line_never_breaks_between_backticks() {
    assert_eq!(hanging("1. ", "run `a b c` now", 8), "1. run\n   `a b c`\n   now\n");
}

#[test]
fn every_code_has_a_meaning_and_numbered_steps() {
    let is_numbered = |line: &&str| line.split_once(". ").is_some_and(|(it, _)| it.trim().parse::<u8>().is_ok());
    let is_well_formed = |code: &Code| {
        let (found, lines) = (code.explanation(), code.text.split_once("\n\n").unwrap_or_default().1.lines());
        found.meaning.ends_with('.')
            && !found.steps.is_empty()
            && lines.clone().filter(is_numbered).count() == found.steps.len()
            && lines.clone().all(|line| is_numbered(&line) || line.starts_with("    "))
            && code.text.matches('`').count().is_multiple_of(2)
    };
    let malformed = Vec::from_iter(systems::all_codes().filter(|code| !is_well_formed(code)).map(|code| code.name));
    assert!(malformed.is_empty(), "write these as src/diagnostic/codes/mod.rs describes: {malformed:?}");
}
