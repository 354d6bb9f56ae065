//! Runs `offprint guard`.

use clap::Args;

use super::connection::{Access, block_on, fail};
use super::flags::Accepting;
use super::inputs::Inputs;
use super::{Exit, streams};
use crate::cluster::{self, Desired};
use crate::diff::print;
use crate::k8s::Id;
use crate::render::guard::is_compared;

const EXAMPLES: &str = "\
Examples:
  offprint guard specs/ -n olap --context prod
  offprint render specs/ --image offprint=registry.example.com/offprint:0.1.0";

/// Fails if applying the input to the cluster would be dangerous
///
/// Argo CD and Flux run it as a Job before they sync. To add that Job to the output, render with
/// `--image offprint=REF`. It compares the input with the live objects, and fails on a danger that is
/// not accepted. It changes nothing, and reads no Secrets.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Guard {
    /// The Job's own ConfigMap, which says which application is syncing. The printed Job sets this
    #[arg(long, value_name = "NAME")]
    hook: Option<String>,

    #[command(flatten)]
    accepting: Accepting,

    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    access: Access,
}

impl Guard {
    pub fn run(mut self) -> Result<(), Exit> {
        let selection = self.inputs.one()?;
        self.access.settle(&selection);
        let hook = self.hook.map(|name| Id::new("", "ConfigMap", &selection.namespace(), &name));
        let mut rendered = streams::accepted(selection.render()?)?;
        rendered.items.retain(|item| is_compared(&item.id) && !item.is_encrypted() && !item.is_unnamed());
        let desired = Desired::as_printed(rendered).map_err(|errors| fail(&errors))?;
        let compare = async {
            cluster::guard(&self.access.connect().await?, &desired, hook.as_ref(), &self.accepting.allow).await
        };
        let comparison = block_on(compare)?.map_err(|error| fail(&[error]))?;
        // Kubernetes shows the end of a failed pod's log, so the details are left to `diff`.
        streams::print(&print::dangers(&comparison))?;
        comparison.refusal(false).map_or(Ok(()), |refusal| {
            streams::report(&[refusal]);
            Err(Exit::Failure)
        })
    }
}
