//! Decides when the files, which are read twice a second, hold a version that can be trusted.
//!
//! It polls, where it could ask the kernel for notice: a swapped symlink, a folder that is made anew and
//! a network volume then need no code of their own.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::outline::{Outline, hash};
use crate::api::{self, Refused, Rendered};
use crate::diagnostic::{Diagnostic, Location, codes};
use crate::input::Source;
use crate::model::Options;

pub(super) const POLL: Duration = Duration::from_millis(500);
/// How long the files must stay the same.
const QUIET: Duration = Duration::from_millis(900);
/// The same, when a file has gone or lost its end: something may be halfway through copying a folder.
const QUIET_AFTER_LOSS: Duration = Duration::from_millis(2400);

pub(crate) struct File {
    pub source: Source,
    /// Its real path and inode. They change when it is replaced, and stay when it is written to.
    pub identity: (PathBuf, u64),
}

/// The files, and how to render them, which a project file among them may change.
pub(crate) type Reading = Result<(Vec<File>, Options), Refused>;

/// A version of the input, or the errors for which it is passed over.
pub(super) type JudgedInput = Result<Rendered, Vec<Diagnostic>>;

pub(super) struct Follower {
    requires_end_marker: bool,
    /// The hash of the latest reading, and since when it has been that. None once it has been judged.
    latest: (u64, Option<Instant>),
    /// Each file of the latest reading that succeeded, by name.
    seen: BTreeMap<String, Seen>,
    /// The hash and outline of each file of the last good version.
    good: BTreeMap<String, (u64, Outline)>,
    is_valid: bool,
}

struct Seen {
    identity: (PathBuf, u64),
    contents: u64,
    /// It has changed without being replaced, so nothing says that its writer has finished.
    in_place: bool,
}

impl Follower {
    pub fn new(requires_end_marker: bool) -> Follower {
        let (seen, good) = Default::default();
        Follower { requires_end_marker, latest: (0, None), seen, good, is_valid: false }
    }

    /// Each version is returned once, when it has settled.
    pub fn take(&mut self, reading: Reading, now: Instant) -> Option<JudgedInput> {
        let digest = match &reading {
            Ok((files, _)) => self.see(files),
            Err(refused) => hash(refused.to_string()),
        };
        if digest != self.latest.0 {
            self.latest = (digest, Some(now));
        }
        let quiet = now - self.latest.1?;
        if quiet < QUIET || (quiet < QUIET_AFTER_LOSS && reading.as_ref().is_ok_and(|(files, _)| self.loses(files))) {
            return None;
        }
        self.latest.1 = None;
        let good = self.good.iter().map(|(name, (contents, _))| (name, contents));
        if self.is_valid && reading.is_ok() && good.eq(self.seen.iter().map(|(name, it)| (name, &it.contents))) {
            return None;
        }
        let version = reading.map_err(|refused| refused.diagnostics).and_then(|(files, it)| self.judge(files, &it));
        self.is_valid = version.is_ok();
        Some(version)
    }

    fn see(&mut self, files: &[File]) -> u64 {
        let see = |File { source, identity }: &File| {
            let contents = hash(&source.bytes);
            let before = self.seen.get(&source.name).filter(|before| before.identity == *identity);
            let in_place = before.is_some_and(|before| before.in_place || before.contents != contents);
            (source.name.clone(), Seen { identity: identity.clone(), contents, in_place })
        };
        self.seen = files.iter().map(see).collect();
        hash(Vec::from_iter(self.seen.iter().map(|(name, it)| (name, &it.identity, it.contents))))
    }

    /// The file's outline in the last good version, if it has changed since.
    fn earlier(&self, source: &Source) -> Option<&Outline> {
        let (contents, outline) = self.good.get(&source.name)?;
        (*contents != self.seen[&source.name].contents).then_some(outline)
    }

    fn loses(&self, files: &[File]) -> bool {
        let is_shorter = |File { source, .. }: &File| {
            self.earlier(source).is_some_and(|earlier| Outline::of(&source.bytes).stops_short_of(earlier))
        };
        self.good.keys().any(|name| !self.seen.contains_key(name)) || files.iter().any(is_shorter)
    }

    fn judge(&mut self, files: Vec<File>, options: &Options) -> JudgedInput {
        let sources: Vec<Source> = files.into_iter().map(|file| file.source).collect();
        let (mut outlines, mut unfinished) = (BTreeMap::new(), Vec::new());
        for source in &sources {
            let outline = Outline::of(&source.bytes);
            unfinished.extend(self.unfinished(source, &outline));
            outlines.insert(source.name.clone(), (self.seen[&source.name].contents, outline));
        }
        let rendered = api::render(sources, options).and_then(Rendered::unless_a_file_is_empty);
        let rendered = rendered.map_err(|refused| refused.diagnostics)?;
        if !unfinished.is_empty() {
            return Err(unfinished);
        }
        self.good = outlines;
        Ok(rendered)
    }

    fn unfinished(&self, source: &Source, outline: &Outline) -> Option<Diagnostic> {
        // JSON that is cut off does not parse.
        if outline.has_end_marker || source.name.to_lowercase().ends_with(".json") {
            return None;
        }
        let (message, hint) = if self.requires_end_marker {
            ("this file does not end with a line `...`", "`--require-end-marker` requires that of every YAML file")
        } else {
            let (earlier, in_place) = (self.earlier(source)?, self.seen[&source.name].in_place);
            let is_mid_line = earlier.ends_with_newline && !outline.ends_with_newline;
            if is_mid_line && (in_place || outline.stops_short_of(earlier)) {
                (
                    "this file stops in the middle of a line, so it may be half-written",
                    "if it is complete, end it with a newline",
                )
            } else if in_place && outline.stops_short_of(earlier) {
                (
                    "this file was rewritten in place and has lost its end, so it may be half-written",
                    "if it is complete, end it with a line `...`, or move a copy of it into its place",
                )
            } else {
                return None;
            }
        };
        let place = Location::start_of(source.name.clone());
        Some(Diagnostic::new(codes::UNFINISHED_FILE, message.to_owned(), hint.to_owned(), Some(place)))
    }
}

#[cfg(test)]
mod tests;
