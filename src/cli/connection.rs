//! The flags that the cluster commands share, to a connection, a set and the settings of an apply.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::Args;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::flags::following;
use super::inputs::Inputs;
use super::{Exit, secrets, streams};
use crate::api::Rendered;
use crate::cluster::{Connection, Desired, Error, Set, Settings};
use crate::diagnostic::{Class, Diagnostic, closest, codes, visible};
use crate::formats::duration;
use crate::k8s::names::DNS_LABEL;
use crate::render::Item;
use crate::systems;

#[derive(Args)]
pub(super) struct Target {
    /// The set of objects, whose inventory is the ConfigMap `offprint-SET` in the namespace of `-n`
    #[arg(long, value_name = "SET", value_parser = following(DNS_LABEL), help_heading = "Cluster")]
    pub name: String,

    /// The kubeconfig [default: $KUBECONFIG, ~/.kube/config, or the pod's own account]
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    kubeconfig: Option<PathBuf>,

    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    context: Option<String>,
}

#[derive(Args)]
pub(super) struct Applying {
    /// How long to wait for any one pod or Job
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration, help_heading = "Cluster")]
    timeout: Duration,

    /// Takes over fields that someone else has set to another value
    #[arg(long, help_heading = "Cluster")]
    force_conflicts: bool,

    /// Accepts a danger, as `offprint.dev/allow` does
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = danger, help_heading = "Cluster")]
    allow: Vec<String>,
}

impl Target {
    pub fn set(&self, namespace: &str) -> Set {
        Set { name: self.name.clone(), namespace: namespace.to_owned() }
    }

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

impl Applying {
    pub fn settings(&self) -> Result<Settings, Exit> {
        Ok(Settings {
            dry_run: false,
            force_conflicts: self.force_conflicts,
            allow: self.allow.clone(),
            timeout: self.timeout,
            repairs: false,
            takes_over: false,
            random: secrets::random()?,
            now: SystemTime::now,
        })
    }
}

fn danger(text: &str) -> Result<String, String> {
    let dangers = || systems::all_codes().filter(|code| code.class == Class::Danger).map(|code| code.name);
    match closest(text, dangers()) {
        _ if dangers().any(|name| name == text) => Ok(text.to_owned()),
        Some(name) => Err(format!("no danger has this code; did you mean `{name}`?")),
        None => Err("no danger has this code".to_owned()),
    }
}

/// `90s`, `10m`, `1h30m`, `500ms`
pub(super) fn duration(text: &str) -> Result<Duration, String> {
    duration::parse(text).ok_or_else(|| "write numbers with units, such as `90s`, `10m` or `1h30m`".to_owned())
}

/// Renders, and reports the warnings.
pub(super) fn desired(inputs: Inputs) -> Result<Desired, Exit> {
    desired_where(inputs, |_| true)
}

pub(super) fn desired_where(inputs: Inputs, is_kept: impl Fn(&Item) -> bool) -> Result<Desired, Exit> {
    let mut rendered = inputs.render()?.or_else(|refused| streams::accepted(Err(refused)))?;
    rendered.items.retain(is_kept);
    streams::report(&warnings(&rendered));
    Desired::new(rendered).map_err(|errors| fail(&errors))
}

/// Less those of the Secrets that an apply finds in the cluster, or mints.
pub(super) fn warnings(rendered: &Rendered) -> Vec<Diagnostic> {
    rendered.warnings().iter().filter(|warning| !rendered.secrets.would_mend(warning)).cloned().collect()
}

pub(super) fn fail(errors: &[Error]) -> Exit {
    streams::report(&errors.iter().map(|error| (*error.diagnostic).clone()).collect::<Vec<_>>());
    Exit::Failure
}

/// Only the cluster commands start a runtime, and it has one thread.
pub(super) fn block_on<T>(work: impl Future<Output = T>) -> Result<T, Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| {
        streams::tell(&format!("error: cannot start: {error}\n"));
        Exit::Failure
    })?;
    let outcome = runtime.block_on(work);
    // Neither a key that is being minted nor a name that is being resolved is worth waiting for.
    runtime.shutdown_background();
    Ok(outcome)
}
