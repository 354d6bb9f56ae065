//! Reads the flags that name a cluster and a set, and connects to that cluster.

use std::path::PathBuf;

use clap::Args;

use super::kubeconfig;
use crate::cli::Exit;
use crate::cli::flags::following;
use crate::cli::inputs::usage;
use crate::cli::selection::Selection;
use crate::cluster::{Connection, Error, Set};
use crate::diagnostic::{codes, visible};
use crate::k8s::names::DNS_LABEL;

#[derive(Args)]
pub(in crate::cli) struct Target {
    /// The name of the set, which is the group of objects that are applied and pruned together
    ///
    /// This name and `-n` identify the set. offprint keeps its record of the set in the ConfigMap
    /// `offprint-SET`. The flag is required, unless the environment has a `name`.
    #[arg(long, value_name = "SET", value_parser = following(DNS_LABEL), help_heading = "Cluster")]
    #[arg(verbatim_doc_comment)]
    #[arg(required_unless_present = "env")]
    name: Option<String>,

    #[command(flatten)]
    access: Access,
}

#[derive(Args)]
pub(in crate::cli) struct Access {
    /// The kubeconfig file [default: $KUBECONFIG, then ~/.kube/config, then the pod's service account]
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig context [default: the environment's `context`, or else the current context]
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    context: Option<String>,
}

impl Target {
    /// What the flags leave unset comes from the environment.
    pub fn settle(&mut self, selection: &Selection) -> Result<Set, Exit> {
        self.access.settle(selection);
        // The environment's own name would not do: two projects could then prune each other's objects.
        let name = self.name.clone().or(selection.set.clone());
        let name =
            name.ok_or_else(|| usage("the set has no name", "add `--name SET`, or set `name` in the environment"))?;
        Ok(Set { name, namespace: selection.namespace() })
    }

    pub async fn connect(&self) -> Result<Connection, Error> {
        self.access.connect().await
    }
}

impl Access {
    pub fn settle(&mut self, selection: &Selection) {
        self.context = self.context.take().or(selection.context.clone());
    }

    pub async fn connect(&self) -> Result<Connection, Error> {
        let config = kubeconfig::load(self.kubeconfig.as_deref(), self.context.as_deref()).map_err(|why| {
            let message = format!("cannot use the kubeconfig: {}", visible(&why));
            Error::refused(codes::KUBECONFIG, message, "name one with `--kubeconfig`, and its context with `--context`")
        })?;
        Connection::new(config).await
    }
}
