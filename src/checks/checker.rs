//! Keeps the path while the checks walk an object, and collects their findings.

use std::collections::HashSet;
use std::hash::Hash;
use std::ops::RangeInclusive;

use super::findings::{Finding, What};
use crate::diagnostic::{Code, choices, codes, instead_of, quoted};
use crate::input::Segment;
use crate::k8s::names::Rule;
use crate::k8s::{given, items};

/// Tracing searches the spec, so an object that is wrong all over is only traced this often.
const MOST_FINDINGS: usize = 100;

#[derive(Default)]
pub(super) struct Checker {
    path: Vec<Segment<'static>>,
    pub findings: Vec<Finding>,
}

/// In every method, `key` is a field of the value being checked. An empty key is that value itself.
impl Checker {
    /// Checks values that are made from the resource's name. If that is refused, they would only say so again.
    pub fn made_from_name(&mut self, check: impl FnOnce(&mut Self)) {
        let first = self.findings.len();
        check(self);
        self.findings[first..].iter_mut().for_each(|finding| finding.is_made_from_name = true);
    }

    pub fn enter(&mut self, key: &'static str, check: impl FnOnce(&mut Self)) {
        self.enter_all(&[key], check);
    }

    pub fn enter_all(&mut self, keys: &[&'static str], check: impl FnOnce(&mut Self)) {
        self.path.extend(keys.iter().map(|&key| Segment::Key(key)));
        check(self);
        self.path.truncate(self.path.len() - keys.len());
    }

    pub fn within<T>(&mut self, key: &'static str, value: &Option<T>, check: impl FnOnce(&mut Self, &T)) {
        if let Some(value) = value {
            self.enter(key, |this| check(this, value));
        }
    }

    pub fn each<'v, T>(&mut self, key: &'static str, list: &'v Option<Vec<T>>, check: impl FnMut(&mut Self, &'v T)) {
        self.each_of(key, items(list), check);
    }

    pub fn each_of<'v, T>(&mut self, key: &'static str, list: &'v [T], mut check: impl FnMut(&mut Self, &'v T)) {
        for (index, item) in list.iter().enumerate() {
            self.path.extend([Segment::Key(key), Segment::Index(index)]);
            check(self, item);
            self.path.truncate(self.path.len() - 2);
        }
    }

    pub fn that(&mut self, holds: bool, key: &str, complaint: &str, hint: &str) {
        if !holds {
            self.flag(codes::INVALID_VALUE, key, complaint, hint);
        }
    }

    pub fn present(&mut self, is_present: bool, key: &str, hint: &str) {
        if !is_present {
            self.flag(codes::MISSING_FIELD, key, "is missing", hint);
        }
    }

    pub fn name(&mut self, key: &str, text: &str, rule: Rule) {
        if !(rule.accepts)(text) {
            self.flag(codes::INVALID_NAME, key, &format!("cannot be {}", quoted(text)), rule.hint);
        }
    }

    pub fn optional_name(&mut self, key: &str, text: &Option<String>, rule: Rule) {
        if let Some(text) = given(text) {
            self.name(key, text, rule);
        }
    }

    pub fn one_of(&mut self, key: &str, text: &str, allowed: &[&str]) {
        if !allowed.contains(&text) {
            let hint = instead_of(text, allowed.iter().copied());
            self.flag(codes::INVALID_VALUE, key, &format!("cannot be {}", quoted(text)), &hint);
        }
    }

    /// An empty string is the default.
    pub fn optional_one_of(&mut self, key: &str, text: &Option<String>, allowed: &[&str]) {
        if let Some(text) = given(text) {
            self.one_of(key, text, allowed);
        }
    }

    /// For a field that Go holds as a pointer, where an empty string is a value like any other.
    pub fn one_of_if_set(&mut self, key: &str, text: &Option<String>, allowed: &[&str]) {
        if let Some(text) = text {
            self.one_of(key, text, allowed);
        }
    }

    /// Likewise.
    pub fn name_if_set(&mut self, key: &str, text: &Option<String>, rule: Rule) {
        if let Some(text) = text {
            self.name(key, text, rule);
        }
    }

    pub fn filled(&mut self, key: &str, text: &str) {
        self.that(!text.is_empty(), key, "is empty", "give it a value");
    }

    /// `is_set` and the field `key` must not go with what `other` describes.
    pub fn not_with(&mut self, is_set: bool, key: &str, other: &str) {
        if is_set {
            self.flag(codes::INVALID_VALUE, key, &format!("cannot go with {other}"), "remove or change one of them");
        }
    }

    /// The field is valid, but only where Kubernetes has `gate` on.
    pub fn gated(&mut self, is_set: bool, key: &str, gate: &str) {
        if is_set {
            let hint = "Kubernetes 1.34 has it off by default, and then drops the field or refuses the object";
            self.flag(codes::FEATURE_GATE, key, &format!("needs the feature gate `{gate}`"), hint);
        }
    }

    pub fn between(&mut self, key: &str, number: Option<impl Into<i64>>, range: RangeInclusive<i64>) {
        if let Some(number) = number.map(Into::into).filter(|number| !range.contains(number)) {
            let hint = match range.into_inner() {
                (least, i64::MAX) => format!("use {least} or more"),
                (least, most) => format!("use a number from {least} to {most}"),
            };
            self.flag(codes::INVALID_VALUE, key, &format!("cannot be {number}"), &hint);
        }
    }

    pub fn at_least(&mut self, key: &str, number: Option<impl Into<i64>>, least: i64) {
        self.between(key, number, least..=i64::MAX);
    }

    /// `value` must not be in `seen` yet.
    pub fn first<T: Hash + Eq + std::fmt::Display>(&mut self, key: &str, value: T, seen: &mut HashSet<T>) {
        if let Some(value) = seen.replace(value) {
            self.flag(
                codes::DUPLICATE,
                key,
                &format!("repeats {}", quoted(&value.to_string())),
                "each must be different",
            );
        }
    }

    /// Exactly one of these fields must be set.
    pub fn exactly_one(&mut self, fields: &[(&str, bool)]) {
        let count = fields.iter().filter(|(_, is_set)| *is_set).count();
        if count != 1 {
            let complaint =
                if count == 0 { "needs one of its fields" } else { "has fields that cannot be used together" };
            self.flag(
                codes::INVALID_VALUE,
                "",
                complaint,
                &format!("set one of {}", choices(fields.iter().map(|(name, _)| *name))),
            );
        }
    }

    pub fn flag(&mut self, code: Code, key: &str, complaint: &str, hint: &str) {
        self.find(key, What::Fault { code, complaint: complaint.to_owned(), hint: hint.to_owned() });
    }

    pub fn find(&mut self, key: &str, what: What) {
        if self.findings.len() < MOST_FINDINGS || matches!(what, What::NodePort(..)) {
            self.findings.push(Finding {
                path: self.path.clone(),
                key: key.to_owned(),
                what,
                is_made_from_name: false,
            });
        }
    }
}
