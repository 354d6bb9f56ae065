//! Splits the comment on a code into its meaning and its steps.

use super::Code;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Explanation {
    pub meaning: String,
    pub steps: Vec<Vec<Part>>,
}

/// A piece of a step.
#[derive(Debug, PartialEq)]
pub(crate) enum Part {
    Text(String),
    /// A line to copy, without its backticks.
    Command(&'static str),
}

impl Code {
    pub fn explanation(self) -> Explanation {
        let mut found = Explanation::default();
        for line in self.text.lines().filter(|line| !line.trim().is_empty()) {
            if let Some(start) = line.strip_prefix(&format!(" {}. ", found.steps.len() + 1)) {
                found.steps.push(vec![Part::Text(start.to_owned())]);
                continue;
            }
            let line = line.trim();
            let Some(step) = found.steps.last_mut() else {
                append(&mut found.meaning, line);
                continue;
            };
            match (command(line), step.last_mut()) {
                (Some(command), _) => step.push(Part::Command(command)),
                (None, Some(Part::Text(text))) => append(text, line),
                (None, _) => step.push(Part::Text(line.to_owned())),
            }
        }
        found
    }
}

fn command(line: &str) -> Option<&str> {
    line.strip_prefix('`')?.strip_suffix('`').filter(|inside| !inside.contains('`'))
}

fn append(text: &mut String, line: &str) {
    if !text.is_empty() {
        text.push(' ');
    }
    text.push_str(line);
}
