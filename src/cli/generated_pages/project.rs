//! Generates the page of the project file's keys from its schema.

use super::{item, paragraph};
use crate::cli::project::KIND;
use crate::output::explain::Field;
use crate::output::schema;

pub(super) fn page() -> String {
    let root = schema::of(&[&KIND]);
    let mut out = paragraph(
        "`offprint init project` prints a file to start from, and `offprint schema Project` prints a schema for your \
         editor. `offprint explain Project.defaults.KEY` prints the same text as this page.",
    );
    let mut sections = vec![(KIND.name, Field::of(&root))];
    let mut next = 0;
    while let Some(&(title, parent)) = sections.get(next) {
        out += &format!("\n## {title}\n{}\n", paragraph(parent.description().unwrap_or_default()));
        for (key, field) in parent.children() {
            let mut heading = field.heading(&format!("`{key}`"));
            if let Some((name, definition)) = field.definition().filter(|_| field.children().next().is_some()) {
                heading = heading.replace("object", &format!("[{name}](#{})", name.to_lowercase()));
                if sections.iter().all(|(known, _)| *known != name) {
                    sections.push((name, definition));
                }
            }
            let values = Vec::from_iter(field.values().into_iter().map(|value| format!("`{value}`")));
            let values = if values.is_empty() { String::new() } else { format!("Values: {}.", values.join(", ")) };
            out += &item(&format!("{heading}. {} {values}", field.description().unwrap_or_default()));
        }
        next += 1;
    }
    out
}
