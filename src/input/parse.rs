//! Parses YAML or JSON text into a tree for each document, with positions.

use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScanError};

use super::builder::Builder;
use super::limits::{self, Budget, Limit};
use super::{Input, Node, Value};
use crate::diagnostic::{Problem, Span, codes};

/// One document of a file. Its problems count only if it turns out to be ours to read.
#[derive(Debug)]
pub(super) struct Parsed {
    /// `None` after a syntax error.
    pub root: Option<Node>,
    pub problems: Vec<Problem>,
}

/// The documents of `text`, which starts at offset `base`. The error is a limit, and ends all reading.
pub(super) fn parse(text: &str, base: usize, budget: &mut Budget) -> Result<Vec<Parsed>, Problem> {
    let mut documents = Vec::new();
    let ranges = json_values(text).transpose().map_err(|limit| limit.passed(Span::new(base, base)))?;
    for range in ranges.unwrap_or_else(|| std::iter::once(0..text.len()).collect()) {
        parse_stream(&text[range.clone()], base + range.start, budget, &mut documents)?;
    }
    Ok(documents)
}

/// The YAML inside the string `holder`, with spans that point into the string where it is written.
pub(crate) fn parse_embedded(holder: &Node, input: &Input) -> Result<Node, Vec<Problem>> {
    let text = holder.text().unwrap_or_default();
    let inside = input.inside(holder);
    let moved = |span: Span| inside.span(span.start as usize..span.end as usize);
    let placed = |problem: Problem| Problem {
        span: moved(problem.span),
        related: problem.related.map(|(span, label)| (moved(span), label)),
        ..problem
    };
    let mut documents = parse(text, 0, &mut Budget::default()).map_err(|limit| vec![placed(limit)])?.into_iter();
    let Some(Parsed { root, mut problems }) = documents.next() else {
        return Ok(Node { value: Value::Null, span: holder.span });
    };
    // kubectl never reads this text, so how it would is of no concern.
    problems.retain(Problem::is_error);
    if let Some(second) = documents.next() {
        let span = second.root.map_or(Span::new(0, 0), |root| root.span);
        problems.push(Problem::new(
            codes::SYNTAX,
            span,
            "this text holds a second YAML document",
            "join them into one",
        ));
    }
    match root {
        Some(mut root) if problems.is_empty() => {
            root.move_spans(moved);
            Ok(root)
        }
        _ => Err(problems.into_iter().map(placed).collect()),
    }
}

/// The one document of `text`, if it is valid.
pub(crate) fn parse_text(text: &str) -> Option<Node> {
    let [Parsed { root, problems }] = <[Parsed; 1]>::try_from(parse(text, 0, &mut Budget::default()).ok()?).ok()?;
    root.filter(|_| problems.is_empty())
}

/// Several JSON objects in a row, as `jq` prints them and kubectl reads them, are not YAML.
fn json_values(text: &str) -> Option<Result<Vec<Range<usize>>, Limit>> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    let mut ranges: Vec<Range<usize>> = Vec::new();
    while let Some(value) = values.next() {
        value.ok()?;
        if ranges.len() > limits::DOCUMENTS {
            return Some(Err(Limit::Documents));
        }
        ranges.push(ranges.last().map_or(0, |last| last.end)..values.byte_offset());
    }
    Some(Ok(ranges))
}

fn parse_stream(text: &str, base: usize, budget: &mut Budget, documents: &mut Vec<Parsed>) -> Result<(), Problem> {
    // Like kubectl, and unlike libyaml, it ends the last line of a block even where the file does not.
    let mut parser = Parser::new_from_str_with_options(text, granit_parser::options! { emit_comments: false });
    let mut builder = Builder::default();
    while let Some(next) = parser.next_event() {
        let (event, span) = match next {
            Ok((event, span)) => (event, span.byte_range().unwrap_or_default()),
            Err(error) => {
                let problem = syntax_problem(&error, text, base)?;
                budget.spend_documents(1).map_err(|limit| limit.passed(problem.span))?;
                documents.push(Parsed { root: None, problems: vec![problem] });
                builder = Builder::default();
                // Go on with the next document, to report its mistakes too.
                if parser.proceed_next_document().unwrap_or(false) {
                    continue;
                }
                break;
            }
        };
        let span = Span::new(base + span.start, base + span.end);
        if matches!(event, Event::DocumentEnd) {
            let Parsed { root, problems } = builder.end_document();
            if let Some(root) = root.filter(|root| !root.is_null() || !problems.is_empty()) {
                budget.spend_documents(1).map_err(|limit| limit.passed(root.span))?;
                documents.push(Parsed { root: Some(root), problems });
            }
        } else {
            builder.start_document(documents.len());
            builder.take(event, span, budget).map_err(|limit| limit.passed(span))?;
        }
    }
    Ok(())
}

fn syntax_problem(error: &ScanError, text: &str, base: usize) -> Result<Problem, Problem> {
    let offset = error.marker().byte_offset().unwrap_or(0).min(text.len());
    // The parser blames the value before a line that is indented with a tab.
    let is_tab = error.info().contains("plain scalar, found a tab");
    let tab_ahead = || {
        let rest = text.get(offset..)?;
        let mut starts = rest.match_indices('\n').map(|(end, _)| rest[end + 1..].trim_start_matches(' '));
        starts.find(|line| line.starts_with('\t')).map(|line| text.len() - line.len())
    };
    let offset = is_tab.then(tab_ahead).flatten().unwrap_or(offset);
    let span = Span::new(base + offset, base + offset);
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return Err(Limit::Depth.passed(span));
    }
    let before = text.get(..offset).unwrap_or_default();
    let from_line_start = &text[before.rfind('\n').map_or(0, |end| end + 1)..];
    let line = from_line_start.lines().next().unwrap_or_default();
    // Such a line may be far from where the parser gives up. The window keeps many errors from taking long.
    let around = &text.as_bytes()[offset.saturating_sub(4096)..text.len().min(offset + 4096)];
    let has_line = |start: &str| around.split(|byte| *byte == b'\n').any(|line| line.starts_with(start.as_bytes()));
    let hint = if line.trim_start_matches(' ').starts_with('\t') {
        "indent with spaces, not tabs"
    } else if has_line("```") {
        "remove the lines of backticks, and any prose around them: they are Markdown"
    } else if has_line("<<<<<<< ") {
        "the file has the markers of a merge conflict: resolve it"
    } else if line.contains("{{") {
        "this looks like a template: fill it in first, as with `helm template CHART | offprint render -`"
    } else {
        "check the indentation, quotes and brackets here and on the line before"
    };
    Ok(Problem::new(codes::SYNTAX, span, format!("this is not valid YAML: {:.200}", error.info()), hint))
}
