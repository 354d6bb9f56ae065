//! Reads the flags that name a cluster and a set, and connects to that cluster.

use std::path::PathBuf;

use clap::Args;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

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
    /// A kubeconfig that is named and cannot be used is an error: no other cluster stands in for it.
    pub async fn connect(&self) -> Result<Connection, Error> {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let has_default = std::env::home_dir().is_some_and(|home| home.join(".kube/config").exists());
        let is_named = self.kubeconfig.is_some() || self.context.is_some() || is_set("KUBECONFIG");
        if !is_named && !has_default && is_set("KUBERNETES_SERVICE_HOST") {
            return Connection::new(kube::Config::incluster().map_err(|error| unusable(&error.to_string()))?);
        }
        let file = self.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from).map_err(unread)?;
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        Connection::new(kube::Config::from_custom_kubeconfig(file, &options).await.map_err(unread)?)
    }
}

fn unread(error: KubeconfigError) -> Error {
    match error {
        // The parser quotes the file, which holds tokens.
        KubeconfigError::Parse(_) => unusable("it is not a valid kubeconfig"),
        _ => unusable(&error.to_string()),
    }
}

fn unusable(why: &str) -> Error {
    let message = format!("cannot use the kubeconfig: {}", visible(why));
    Error::refused(codes::KUBECONFIG, message, "name one with `--kubeconfig`, and its context with `--context`")
}
