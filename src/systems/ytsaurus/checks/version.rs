//! Checks `requiresOperatorVersion` against the version that offprint stands in for.
//!
//! The syntax is that of Go's Masterminds/semver. Cargo's differs: it has no `||` or `A - B`, and
//! reads a bare version as a caret range.

use std::cmp::Ordering;

use crate::diagnostic::quoted;
use crate::input::Place;
use crate::model::Context;
use crate::systems::ytsaurus::codes;

const OPERATOR: [u64; 3] = [0, 36, 0];

/// Longer ones first, so that the first to match is the whole operator.
const OPERATORS: [&str; 12] = ["!=", ">=", "=>", "<=", "=<", "~>", ">", "<", "=", "~", "^", ""];

pub(super) fn check(cx: &mut Context<'_, '_>, range: &str, at: Place<'_>) {
    if range.is_empty() {
        return;
    }
    let (complaint, hint) = match allows(range) {
        Some(true) => return,
        Some(false) => (
            "does not include 0.36.0, the operator version that offprint follows",
            "check that the spec suits 0.36.0, and widen the range",
        ),
        None => ("is not a range of versions", "write it like `~0.36.0` or `>= 0.30, < 1`"),
    };
    cx.flag(codes::OPERATOR_VERSION, at, format!("`requiresOperatorVersion` {} {complaint}", quoted(range)), hint);
}

/// `None` if it does not parse.
fn allows(range: &str) -> Option<bool> {
    range.split("||").try_fold(false, |any, terms| Some(any | allows_all(terms)?))
}

fn allows_all(terms: &str) -> Option<bool> {
    let is_gap = |c: char| c == ',' || c.is_whitespace();
    let mut words = terms.split(is_gap).filter(|word| !word.is_empty()).peekable();
    words.peek()?;
    let mut all = true;
    while let Some(word) = words.next() {
        let operator = OPERATORS.into_iter().find(|operator| word.starts_with(operator))?;
        let version = Some(&word[operator.len()..]).filter(|rest| !rest.is_empty()).or_else(|| words.next())?;
        all &= match words.next_if_eq(&"-") {
            Some(_) if operator.is_empty() => holds(">=", version)? & holds("<=", words.next()?)?,
            Some(_) => return None,
            None => holds(operator, version)?,
        };
    }
    Some(all)
}

fn holds(operator: &str, version: &str) -> Option<bool> {
    let version = version.strip_prefix('v').unwrap_or(version).split('+').next()?;
    let (numbers, is_prerelease) = version.split_once('-').map_or((version, false), |(numbers, _)| (numbers, true));
    let parse = |part: &str| if matches!(part, "x" | "X" | "*") { Some(None) } else { part.parse().ok().map(Some) };
    let parts: Vec<Option<u64>> = numbers.split('.').map(parse).collect::<Option<_>>()?;
    let ours = OPERATOR.get(..parts.len())?;
    // What follows a wildcard, or is left out, matches anything.
    let given: Vec<u64> = parts.into_iter().map_while(|part| part).collect();
    let after_prerelease = if is_prerelease && given.len() == 3 { Ordering::Greater } else { Ordering::Equal };
    let order = ours[..given.len()].cmp(&given).then(after_prerelease);
    Some(match operator {
        "!=" => order.is_ne(),
        ">" => order.is_gt(),
        "<" => order.is_lt(),
        ">=" | "=>" => order.is_ge(),
        "<=" | "=<" => order.is_le(),
        // While the major version is 0, a caret fixes the minor one as a tilde does.
        "~" | "~>" | "^" => order.is_ge() && ours.starts_with(&given[..given.len().min(2)]),
        _ => order.is_eq(),
    })
}

#[cfg(test)]
mod tests {
    use super::allows;

    #[test]
    fn reads_ranges_as_the_operator_does() {
        for range in [
            "0.36.0",
            "v0.36",
            "0.x",
            "*",
            "~0.36.0",
            "^0.36",
            "^0",
            "<1.0.0",
            ">= 0.30, < 1",
            ">=0.30 <0.37",
            "<=0.36",
            "0.30 - 0.36",
            "0.1 || 0.36",
            "!=0.35.0",
            ">0.36.0-rc.1",
            "=0.36.0+build",
        ] {
            assert_eq!(allows(range), Some(true), "{range}");
        }
        for range in
            ["0.35.0", "~0.35.2", "^0.30", ">0.36", ">=0.36.1", "<0.36", "0.30 - 0.35", "!=0.36.x", ">0.1, <0.2"]
        {
            assert_eq!(allows(range), Some(false), "{range}");
        }
        for range in [" ", "latest", ">=", "0.36.0.1", "0.36 ||", "0.30 -", "> 1 - 2", "0..1"] {
            assert_eq!(allows(range), None, "{range}");
        }
    }
}
