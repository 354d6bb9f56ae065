//! Records what the decoder finds wrong, and what a failed attempt teaches the next.

use std::cell::RefCell;
use std::fmt;

use serde::de;

use super::{Decoded, Unknown};
use crate::diagnostic::{Problem, Span, codes};
use crate::input::Node;

/// Only a type knows that it needs a field or refuses a value, and it says so by failing.
#[derive(Debug, PartialEq)]
pub(super) enum Lesson {
    Requires { of: &'static str, field: &'static str },
    Refuses { node: *const Node, problem: Problem },
}

#[derive(Debug)]
pub(super) enum Failure {
    /// Straight from a type, and not yet tied to a place.
    Missing(&'static str),
    Refused(String),
    Learnt(Box<Lesson>),
}

impl Failure {
    pub fn lesson(self) -> Lesson {
        match self {
            Failure::Learnt(lesson) => *lesson,
            other => {
                let problem =
                    Problem::new(codes::INVALID_VALUE, Span::NOWHERE, other.to_string(), "see `offprint schema`");
                Lesson::Refuses { node: std::ptr::null(), problem }
            }
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Missing(field) => write!(out, "missing field `{field}`"),
            Failure::Refused(reason) => out.write_str(reason),
            Failure::Learnt(_) => out.write_str("a value is not valid"),
        }
    }
}

impl std::error::Error for Failure {}

/// serde's own wording quotes the value, which may be a password.
impl de::Error for Failure {
    fn custom<T: fmt::Display>(reason: T) -> Failure {
        Failure::Refused(format!("{:.200}", reason.to_string()))
    }

    fn invalid_type(_: de::Unexpected<'_>, expected: &dyn de::Expected) -> Failure {
        Failure::Refused(match expected.to_string().as_str() {
            "IntOrString" | "a 32-bit integer" => "write a whole number or a string".to_owned(),
            expected => format!("write {expected}"),
        })
    }

    fn invalid_value(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Failure {
        Failure::invalid_type(found, expected)
    }

    fn missing_field(field: &'static str) -> Failure {
        Failure::Missing(field)
    }
}

/// The findings of one attempt.
pub(super) struct Notes<'a> {
    lessons: &'a [Lesson],
    problems: RefCell<Vec<Problem>>,
    damaged: RefCell<Vec<Span>>,
    pub unknown: RefCell<Vec<Unknown>>,
}

impl<'a> Notes<'a> {
    pub fn new(lessons: &'a [Lesson]) -> Notes<'a> {
        let refusals = lessons.iter().filter_map(|lesson| match lesson {
            Lesson::Refuses { problem, .. } => Some(problem.clone()),
            Lesson::Requires { .. } => None,
        });
        let problems: Vec<Problem> = refusals.collect();
        let damaged = problems.iter().map(|problem| problem.span).collect();
        Notes { lessons, problems: RefCell::new(problems), damaged: RefCell::new(damaged), unknown: RefCell::default() }
    }

    pub fn report(&self, problem: Problem, holder: Span) {
        self.damaged.borrow_mut().extend([problem.span, holder]);
        self.problems.borrow_mut().push(problem);
    }

    /// Whether `node` is already reported, and is to be left out.
    pub fn is_refused(&self, node: &Node) -> bool {
        self.lessons
            .iter()
            .any(|lesson| matches!(lesson, Lesson::Refuses { node: refused, .. } if std::ptr::eq(*refused, node)))
    }

    pub fn learnt_fields(&self, name: &'static str) -> impl Iterator<Item = &'static str> {
        self.lessons.iter().filter_map(move |lesson| match lesson {
            Lesson::Requires { of, field } if *of == name => Some(*field),
            _ => None,
        })
    }

    pub fn into_decoded<T>(self, value: Option<T>) -> Decoded<T> {
        let (damaged, unknown) = (self.damaged.into_inner(), self.unknown.into_inner());
        Decoded { value, problems: self.problems.into_inner(), damaged, unknown }
    }
}
