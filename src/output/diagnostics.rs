//! Formats diagnostics as text, as JSON, or as annotations for GitHub Actions.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use super::json;
use crate::diagnostic::{Diagnostic, Location, Severity};

/// The version of the JSON form.
const FORMAT: u32 = 1;

/// Errors come last, where the eye lands.
pub(crate) fn text(diagnostics: &[Diagnostic], in_colour: bool) -> String {
    let renderer = if in_colour { Renderer::styled() } else { Renderer::plain() };
    let mut sorted = Vec::from_iter(diagnostics);
    sorted.sort_by_key(|diagnostic| diagnostic.severity == Severity::Error);
    let mut out = String::new();
    // Those that differ only in their message are a line each, above one snippet and one hint.
    let are_alike = |one: &&Diagnostic, next: &&Diagnostic| {
        (one.code, &one.location, &one.hint) == (next.code, &next.location, &next.hint) && one.related.is_empty()
    };
    for (last, others) in sorted.chunk_by(are_alike).filter_map(<[_]>::split_last) {
        for other in others {
            out += &(renderer.render(&[title(other)]) + "\n");
        }
        out += &(renderer.render(&groups(last)) + "\n\n");
    }
    out + &summary(diagnostics)
}

fn title(diagnostic: &Diagnostic) -> Group<'_> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code))
}

fn groups(diagnostic: &Diagnostic) -> Vec<Group<'_>> {
    let mut groups = vec![title(diagnostic).elements(diagnostic.location.iter().flat_map(place))];
    for (label, location) in &diagnostic.related {
        groups.push(Group::with_title(Level::NOTE.secondary_title(label)).elements(place(location)));
    }
    let last = groups.pop().map(|group| group.element(Level::HELP.message(&diagnostic.hint)));
    groups.extend(last);
    groups
}

fn place(location: &Location) -> Vec<Element<'_>> {
    let origin = Origin::path(&location.file).line(location.line).char_column(location.column);
    let Some(snippet) = &location.snippet else { return vec![origin.into()] };
    let line = Snippet::source(&snippet.text)
        .line_start(location.line)
        .annotation(AnnotationKind::Primary.span(snippet.marked.clone()));
    // Left to itself the renderer counts the column in the snippet, which may be cut.
    if snippet.text[..snippet.marked.start].chars().count() + 1 == location.column {
        vec![line.path(&location.file).into()]
    } else {
        vec![origin.into(), line.into()]
    }
}

fn count(diagnostics: &[Diagnostic], severity: Severity) -> usize {
    diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
}

/// "2 errors, 1 warning", where there is more than one thing to count.
fn summary(diagnostics: &[Diagnostic]) -> String {
    if diagnostics.len() < 2 {
        return String::new();
    }
    let parts = [Severity::Error, Severity::Warning].map(|severity| match count(diagnostics, severity) {
        0 => None,
        1 => Some(format!("1 {severity}")),
        many => Some(format!("{many} {severity}s")),
    });
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ") + "\n"
}

#[derive(Serialize)]
struct Listing<'a> {
    format: u32,
    errors: usize,
    warnings: usize,
    diagnostics: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Listed<'a> {
    severity: Severity,
    code: &'a str,
    message: &'a str,
    hint: &'a str,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Related<'a>>,
}

#[derive(Serialize)]
struct Place<'a> {
    #[serde(flatten)]
    location: &'a Location,
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<&'a str>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

impl<'a> From<&'a Location> for Place<'a> {
    fn from(location: &'a Location) -> Place<'a> {
        Place { location, snippet: location.snippet.as_ref().map(|snippet| snippet.text.as_str()) }
    }
}

pub(crate) fn json(diagnostics: &[Diagnostic]) -> String {
    let listed = diagnostics.iter().map(|it| Listed {
        severity: it.severity,
        code: it.code,
        message: &it.message,
        hint: &it.hint,
        place: it.location.as_ref().map(Place::from),
        related: it.related.iter().map(|(message, location)| Related { message, place: location.into() }).collect(),
    });
    let (errors, warnings) = (count(diagnostics, Severity::Error), count(diagnostics, Severity::Warning));
    json::pretty(&Listing { format: FORMAT, errors, warnings, diagnostics: listed.collect() })
}

/// One workflow command to a line. Escaping keeps the user's text from starting another.
pub(crate) fn github(diagnostics: &[Diagnostic]) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |it: &Diagnostic| {
        let file = |at: &Location| property(at.file.trim_start_matches("./"));
        let place = it.location.as_ref().map(|at| format!("file={},line={},col={},", file(at), at.line, at.column));
        let related: String = it.related.iter().map(|(label, location)| format!("\n{label}: {location}")).collect();
        let message = data(&format!("{}{related}\nhelp: {}", it.message, it.hint));
        format!("::{} {}title={}::{message}\n", it.severity, place.unwrap_or_default(), it.code)
    };
    diagnostics.iter().map(command).collect()
}
