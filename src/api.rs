//! Exports the library's one function, and what it returns.

use std::fmt;

use crate::diagnostic::{Diagnostic, Problem, Severity, codes};
use crate::input::{Input, Source};
use crate::model::{Allowance, Declared, Options};
use crate::output;
use crate::render::{self, Item};
use crate::secrets::Secrets;

/// Renders every custom resource in `sources`, and passes the other objects through.
///
/// # Errors
/// If anything is wrong with the input or the options. Nothing is rendered then, because a GitOps
/// tool would prune whatever a partial result left out.
pub fn render(sources: impl IntoIterator<Item = Source>, options: &Options) -> Result<Rendered, Refused> {
    render_then(sources, options, &Allowance::new(0), |_, _| {})
}

/// `last_pass` is given the objects and the warnings, if there is no error.
pub(crate) fn render_then(
    sources: impl IntoIterator<Item = Source>,
    options: &Options,
    allowance: &Allowance,
    last_pass: impl FnOnce(&mut [Item], &[Problem]),
) -> Result<Rendered, Refused> {
    let unusable = render::unusable_options(options);
    if !unusable.is_empty() {
        return Err(Refused { diagnostics: Input::default().diagnose(unusable) });
    }
    let (input, problems) = Input::load(sources.into_iter().collect(), &options.namespace);
    let (mut items, secrets, mut problems) = render::render(&input, options, allowance, problems);
    let failed = problems.iter().any(Problem::is_error);
    if !failed {
        input.censor(&mut problems);
        last_pass(&mut items, &problems);
    }
    let diagnostics = input.diagnose(problems);
    if failed {
        return Err(Refused { diagnostics });
    }
    Ok(Rendered { items, secrets, resources: render::declared(&input, options), warnings: diagnostics })
}

/// The objects, in the order to apply them in.
pub struct Rendered {
    pub(crate) items: Vec<Item>,
    pub(crate) secrets: Secrets,
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub(crate) resources: Vec<Declared>,
    warnings: Vec<Diagnostic>,
}

impl Rendered {
    /// A YAML stream with a document for each object.
    pub fn to_yaml(&self) -> String {
        output::yaml::stream(&self.items)
    }

    /// One JSON object of the kind `List`.
    pub fn to_json(&self) -> String {
        output::json::list(&self.items)
    }

    /// What is probably not as its author meant, in the order of the input.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// For where nobody sees a warning before the sync, which would prune what an empty file held.
    pub(crate) fn unless_a_file_is_empty(mut self) -> Result<Rendered, Refused> {
        let empty = self.warnings.iter_mut().filter(|warning| warning.code == codes::EMPTY_FILE.name);
        empty.for_each(|warning| warning.severity = Severity::Error);
        if self.warnings.iter().any(|it| it.severity == Severity::Error) {
            Err(Refused::new(self.warnings))
        } else {
            Ok(self)
        }
    }
}

/// Leaves out the objects, which may be Secrets.
impl fmt::Debug for Rendered {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Rendered").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

/// Why nothing was rendered. It displays as the command line prints it.
#[derive(Clone, Debug)]
pub struct Refused {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Refused {
    pub(crate) fn new(diagnostics: Vec<Diagnostic>) -> Refused {
        Refused { diagnostics }
    }

    /// At least one error, and any warnings, in the order of the input.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(output::diagnostics::text(&self.diagnostics, false).trim_end())
    }
}

impl std::error::Error for Refused {}
