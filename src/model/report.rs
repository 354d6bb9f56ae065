//! Collects the problems of one render. It drops the warnings that a document accepts, and the echoes of a mistake that
//! is already reported.

use std::collections::HashSet;

use super::absent_secrets::{AbsentSecrets, Remedy};
use super::annotations;
use crate::diagnostic::{Problem, Span, codes};
use crate::input::{Decoded, Document};

pub(crate) struct Report {
    problems: Vec<Problem>,
    /// Places where blanks stand in for what could not be decoded.
    damaged: HashSet<Span>,
    /// The roots of documents that have such places, and of those with any error.
    undecoded: HashSet<Span>,
    failed: HashSet<Span>,
    errors: HashSet<Span>,
    /// References to an absent ConfigMap. A system may say better than the passes what that means.
    absences: HashSet<Span>,
    absent_secrets: AbsentSecrets,
    input_is_partial: bool,
}

impl Report {
    pub fn new(problems: Vec<Problem>, input_is_partial: bool) -> Report {
        let (damaged, undecoded, failed, errors, absences, absent_secrets) = Default::default();
        Report { problems, damaged, undecoded, failed, errors, absences, absent_secrets, input_is_partial }
    }

    /// `document` is the one that the problem arose from, wherever its span points.
    pub fn add(&mut self, document: &Document, problem: Problem) {
        if self.admits(document, &problem) {
            self.problems.push(problem);
        }
    }

    /// For an error that arose from no one document.
    pub fn add_error(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// A resource gets one warning for all the Secrets that it lacks.
    pub fn add_absent_secret(&mut self, document: &Document, name: &str, remedy: Remedy, warning: Problem) {
        if self.admits(document, &warning) {
            self.absent_secrets.add(document, name, remedy, warning);
        }
    }

    fn admits(&mut self, document: &Document, problem: &Problem) -> bool {
        let misses = [codes::MISSING_REFERENCE, codes::MISSING_CONFIG_MAP, codes::MISSING_SECRET];
        if self.damaged.contains(&problem.span) || (self.input_is_partial && misses.contains(&problem.code)) {
            return false;
        }
        if problem.code == codes::MISSING_CONFIG_MAP && !self.absences.insert(problem.span) {
            return false;
        }
        if problem.is_error() {
            self.failed.insert(document.root.span);
            self.errors.insert(problem.span);
            return true;
        }
        !self.undecoded.contains(&document.root.span) && !annotations::allows(document, problem.code)
    }

    /// Takes the problems, and returns the value with its blanks.
    pub fn decoded<T>(&mut self, document: &Document, decoded: Decoded<T>) -> Option<T> {
        if !decoded.problems.is_empty() {
            self.undecoded.insert(document.root.span);
            self.failed.insert(document.root.span);
        }
        self.problems.extend(decoded.problems);
        self.damaged.extend(decoded.damaged);
        decoded.value
    }

    /// Takes the problems, and returns the value only if there were none.
    pub fn sound<T>(&mut self, document: &Document, decoded: Decoded<T>) -> Option<T> {
        let is_sound = decoded.problems.is_empty();
        self.decoded(document, decoded).filter(|_| is_sound)
    }

    /// Takes over the report on other documents.
    pub fn absorb(&mut self, other: Report) {
        self.problems.extend(other.problems);
        self.damaged.extend(other.damaged);
        self.undecoded.extend(other.undecoded);
        self.failed.extend(other.failed);
        self.errors.extend(other.errors);
        self.absences.extend(other.absences);
        self.absent_secrets.absorb(other.absent_secrets);
    }

    pub fn has_failed(&self, document: &Document) -> bool {
        self.failed.contains(&document.root.span)
    }

    pub fn has_error_at(&self, span: Span) -> bool {
        self.errors.contains(&span)
    }

    pub fn has_error(&self) -> bool {
        self.problems.iter().any(Problem::is_error)
    }

    pub fn into_problems(mut self) -> Vec<Problem> {
        self.problems.extend(self.absent_secrets.into_warnings());
        self.problems
    }
}
