//! Reads the flags that name a cluster and a set, and connects to that cluster.

use std::path::PathBuf;

use clap::Args;

use super::kubeconfig;
use crate::cli::flags::following;
use crate::cluster::{Connection, Error, Set};
use crate::diagnostic::{codes, visible};
use crate::k8s::names::DNS_LABEL;

#[derive(Args)]
pub(in crate::cli) struct Target {
    /// The set of objects, whose inventory is the ConfigMap `offprint-SET` in the namespace of `-n`
    #[arg(long, value_name = "SET", value_parser = following(DNS_LABEL), help_heading = "Cluster")]
    pub name: String,

    #[command(flatten)]
    access: Access,
}

#[derive(Args)]
pub(in crate::cli) struct Access {
    /// The kubeconfig [default: $KUBECONFIG, ~/.kube/config, or the pod's own account]
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    context: Option<String>,
}

impl Target {
    pub fn set(&self, namespace: &str) -> Set {
        Set { name: self.name.clone(), namespace: namespace.to_owned() }
    }

    pub async fn connect(&self) -> Result<Connection, Error> {
        self.access.connect().await
    }
}

impl Access {
    pub async fn connect(&self) -> Result<Connection, Error> {
        let config = kubeconfig::load(self.kubeconfig.as_deref(), self.context.as_deref()).map_err(|why| {
            let message = format!("cannot use the kubeconfig: {}", visible(&why));
            Error::refused(codes::KUBECONFIG, message, "name one with `--kubeconfig`, and its context with `--context`")
        })?;
        Connection::new(config).await
    }
}
