//! Formats the report for a terminal.

use std::collections::BTreeMap;

use super::{Report, State};
use crate::diagnostic::visible;

impl Report {
    pub fn table(&self) -> String {
        let or_dash = |text: &str| if text.is_empty() { "-".to_owned() } else { text.to_owned() };
        let components = self.components.iter().map(|it| {
            let [resource, step] = [&it.resource, &it.step].map(|text| or_dash(text.as_deref().unwrap_or_default()));
            let state = <&str>::from(it.state).to_owned();
            [or_dash(&it.namespace), resource, it.object.clone(), step, state, it.detail.clone()]
        });
        let mut out = columns(["NAMESPACE", "RESOURCE", "COMPONENT", "STEP", "STATE", "DETAIL"], components);

        let certificates = self.certificates.iter().map(|it| {
            let left = if it.days_left < 0 { "expired".to_owned() } else { it.days_left.to_string() };
            [it.namespace.clone(), it.secret.clone(), it.key.clone(), it.not_after.clone(), left]
        });
        out += &columns(["NAMESPACE", "SECRET", "CERTIFICATE", "EXPIRES", "DAYS LEFT"], certificates);
        if let Some(why) = &self.secrets_unread {
            out += &format!("Secrets and certificates were not checked: {why}\n");
        }

        let mut counts: BTreeMap<State, usize> = BTreeMap::new();
        self.components.iter().for_each(|it| *counts.entry(it.state).or_default() += 1);
        let parts: Vec<String> =
            counts.iter().map(|(state, count)| format!("{count} {}", <&str>::from(*state))).collect();
        out + &if parts.is_empty() { "Every object matches the input.\n".to_owned() } else { parts.join(", ") + ".\n" }
    }
}

/// With a blank line after it. No rows give no table.
fn columns<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.map(|row| row.map(|cell| visible(&cell))).collect();
    if rows.is_empty() {
        return String::new();
    }
    let headings = headings.map(str::to_owned);
    let all = || [&headings].into_iter().chain(&rows);
    let widths: [usize; N] =
        std::array::from_fn(|index| all().map(|row| row[index].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    all().map(line).collect::<String>() + "\n"
}
