//! Joins the warnings about one resource's absent Secrets into one.

use std::collections::BTreeMap;

use crate::diagnostic::{Problem, Span, codes, quoted};
use crate::input::Document;

/// What to do about an absent Secret.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Remedy {
    Mint,
    Give,
    /// Only the hint of its own warning says it.
    Own,
}

/// By the place of each resource: its title, and its Secrets by name.
#[derive(Default)]
pub(super) struct AbsentSecrets(BTreeMap<Span, (String, Warnings)>);

type Warnings = BTreeMap<String, (Remedy, Problem)>;

impl AbsentSecrets {
    /// Of two warnings about one Secret, the first counts.
    pub fn add(&mut self, document: &Document, name: &str, remedy: Remedy, warning: Problem) {
        let (_, warnings) = self.0.entry(document.root.span).or_insert_with(|| (document.title(), Warnings::new()));
        warnings.entry(name.to_owned()).or_insert((remedy, warning));
    }

    /// `other` is about other resources.
    pub fn absorb(&mut self, other: AbsentSecrets) {
        self.0.extend(other.0);
    }

    pub fn into_warnings(self) -> impl Iterator<Item = Problem> {
        self.0.into_values().filter_map(|(title, mut warnings)| match warnings.len() {
            1 => warnings.pop_first().map(|(_, (_, warning))| warning),
            _ => joined(&title, &warnings),
        })
    }
}

fn joined(title: &str, warnings: &Warnings) -> Option<Problem> {
    let names = |is_wanted: &dyn Fn(Remedy) -> bool| {
        let wanted = warnings.iter().filter(|(_, (remedy, _))| is_wanted(*remedy));
        Some(Vec::from_iter(wanted.map(|(name, _)| quoted(name))).join(", ")).filter(|names| !names.is_empty())
    };
    let all = names(&|_| true)?;
    let of = |wanted| names(&|it| it == wanted).map(|names| if names == all { "them".to_owned() } else { names });
    let mint = of(Remedy::Mint).map(|names| {
        format!("run `offprint secrets` to mint {names}; a cluster that already runs must keep those that it has")
    });
    let give = of(Remedy::Give).map(|names| {
        format!("add {names}, or make sure that the cluster has each; editing one that stays outside restarts nothing")
    });
    let own = warnings.iter().filter(|(_, (remedy, _))| *remedy == Remedy::Own);
    let own = own.map(|(name, (_, warning))| format!("for {}: {}", quoted(name), warning.hint));
    let hint = Vec::from_iter(mint.into_iter().chain(give).chain(own)).join("\n");
    let message = format!("{title} needs {} Secrets that are not in the input: {all}", warnings.len());
    Some(Problem::new(codes::MISSING_SECRET, warnings.values().map(|(_, it)| it.span).min()?, message, hint))
}
