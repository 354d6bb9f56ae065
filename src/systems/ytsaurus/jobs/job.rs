//! Builds an init Job, and the ConfigMap with its script.

use k8s_openapi::api::core::v1::{Container, EnvFromSource, EnvVar, PodSpec, SecretEnvSource, Volume, VolumeMount};

use super::script::word;
use crate::input::Place;
use crate::k8s::ScriptJob;
use crate::k8s::path;
use crate::k8s::pod::{claim_volume, config_map_volume, container, read_only, unexpanded};
use crate::k8s::{self, Strings};
use crate::model::{Object, Step};
use crate::systems::ytsaurus::mounts::{self, Attachment};
use crate::systems::ytsaurus::names::Names;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Server;
use crate::systems::ytsaurus::spec::{LocationType, PodSettings, YtsaurusSpec};
use crate::systems::ytsaurus::steps::Phase;
use crate::systems::ytsaurus::{config, paths};

const SCRIPT_VOLUME: &str = "init-script";

/// Nothing recreates a failed Job for us. The kubelet waits five minutes between late restarts, so
/// this is some eight hours of failing. Waiting is no failure, and has no deadline.
const BACKOFF_LIMIT: i32 = 100;

/// What the Jobs of one custom resource share.
pub(super) struct Jobs<'c, 'a, 's> {
    pub cluster: &'c Cluster<'a, 's>,
    pub spec: &'s YtsaurusSpec,
    client_config: String,
    pub objects: Vec<Object<'a>>,
}

pub(super) struct InitJob<'c, 'a, 's> {
    pub names: Names<'s>,
    pub at: Place<'a>,
    pub name: &'static str,
    pub phase: Phase,
    pub image: &'s str,
    /// The component's own settings, which win over the cluster's.
    pub pod: &'s PodSettings,
    /// The server whose `InitJobLogs` location, if it has one, gets a copy of the log.
    pub logs_of: Option<&'c Server<'a, 's>>,
    pub script_name: &'static str,
    pub script: String,
    /// A file's name and text, in place of the client's config.
    pub config: Option<(String, String)>,
    pub env: Vec<EnvVar>,
    /// A Secret whose keys all become variables.
    pub env_from: Option<String>,
    /// The ServiceAccount of a Job that talks to Kubernetes.
    pub account: Option<String>,
}

impl<'c, 'a, 's> Jobs<'c, 'a, 's> {
    /// `None` for a remote group, which has no Jobs.
    pub fn new(cluster: &'c Cluster<'a, 's>) -> Option<Self> {
        Some(Jobs { cluster, spec: cluster.spec?, client_config: config::client(cluster).text(), objects: Vec::new() })
    }

    /// A Job with the cluster's image and settings.
    pub fn plain(
        &self,
        names: &Names<'s>,
        at: Place<'a>,
        name: &'static str,
        phase: Phase,
        script: String,
    ) -> InitJob<'c, 'a, 's> {
        InitJob {
            names: names.clone(),
            at,
            name,
            phase,
            image: &self.spec.common.core_image,
            pod: &self.spec.pod,
            logs_of: None,
            script_name: "init-job-script.sh",
            script,
            config: None,
            env: Vec::new(),
            env_from: None,
            account: None,
        }
    }

    /// A Job with a server's names, image and settings.
    pub fn of(
        &self,
        server: &'c Server<'a, 's>,
        name: &'static str,
        phase: Phase,
        script: String,
    ) -> InitJob<'c, 'a, 's> {
        InitJob {
            image: server.image,
            pod: &server.instance.pod,
            logs_of: Some(server),
            ..self.plain(&server.names, server.at, name, phase, script)
        }
    }

    /// A Job for work that the operator does over the API. The masters' image has a client that
    /// fits them, and their settings lead to a node that can reach them.
    pub fn in_place_of_operator(
        &self,
        names: &Names<'s>,
        at: Place<'a>,
        name: &'static str,
        phase: Phase,
        script: String,
    ) -> InitJob<'c, 'a, 's> {
        InitJob { names: names.clone(), at, logs_of: None, ..self.of(self.primary(), name, phase, script) }
    }

    pub fn primary(&self) -> &'c Server<'a, 's> {
        &self.cluster.servers[0]
    }

    pub fn add(&mut self, job: InitJob<'c, 'a, 's>) {
        let name = job.names.job(job.name);
        let config_map = format!("{name}-config");
        let resource = ScriptJob {
            metadata: job.names.metadata(&name),
            pod_labels: Some(job.names.job_pod_labels()),
            pod_annotations: job.names.annotations(),
            pod: self.pod(&job, &config_map),
            retries: Some(BACKOFF_LIMIT),
        };
        let config = job.config.unwrap_or_else(|| (paths::CLIENT_FILE.to_owned(), self.client_config.clone()));
        let data = Strings::from([config, (job.script_name.to_owned(), job.script)]);
        let files = k8s::config_map(job.names.metadata(&config_map), data);
        self.objects.push(Object::new(files, Step::Config, job.at));
        self.objects.push(Object::new(resource.build(), job.phase.step(), job.at));
    }

    fn pod(&self, job: &InitJob<'_, '_, '_>, config_map: &str) -> PodSpec {
        let (common, own, shared) = (&self.spec.common, job.pod, &self.spec.pod);
        let script = path::join(paths::CONFIG, job.script_name);
        let secret = |name: &String| Some(SecretEnvSource { name: name.clone(), optional: None });
        let mut container = Container {
            command: Some(vec!["/bin/bash".into(), "-eux".into(), script.clone()]),
            env: Some(mounts::pod_env()),
            env_from: k8s::list(
                job.env_from.iter().map(|it| EnvFromSource { secret_ref: secret(it), ..Default::default() }),
            ),
            volume_mounts: Some(vec![read_only(SCRIPT_VOLUME, paths::CONFIG)]),
            termination_message_policy: Some("FallbackToLogsOnError".into()),
            ..container("ytsaurus-init", job.image)
        };
        let mut volumes = vec![config_map_volume(SCRIPT_VOLUME, config_map, Some(0o500))];
        let bus_client = Attachment::bus_client(common.native_transport.as_ref());
        for attachment in
            [Attachment::root_bundle(common), Attachment::ca_bundle(common), bus_client].into_iter().flatten()
        {
            attachment.mount_in(&mut container);
            volumes.push(*attachment.volume);
        }
        container.env.get_or_insert_default().extend(job.env.iter().cloned());

        if let Some(server) = job.logs_of
            && let Some(location) = server.instance.first_location(LocationType::InitJobLogs)
        {
            let file = path::join(&location.path, &format!("{}.log", job.names.job(job.name)));
            let command = format!("exec &> >(tee -a {}); . {script}", unexpanded(&word(&file)));
            container.command = Some(vec!["/bin/bash".into(), "-euxc".into(), command]);
            let log_mounts = mounts::of_locations(server.instance, &[LocationType::InitJobLogs]);
            volumes.extend(log_volumes(server, &log_mounts));
            container.volume_mounts.get_or_insert_default().extend(log_mounts);
        }

        let on_host = own.host_network.or(shared.host_network) == Some(true);
        let dns_policy = own.dns_policy.as_deref().or(shared.dns_policy.as_deref());
        PodSpec {
            containers: vec![container],
            volumes: Some(volumes),
            service_account_name: job.account.clone(),
            restart_policy: Some("OnFailure".into()),
            image_pull_secrets: common.image_pull_secrets.clone(),
            tolerations: own.tolerations_or(Some(shared)),
            node_selector: own.node_selector_or(Some(shared)),
            dns_config: own.dns_config.clone().or_else(|| shared.dns_config.clone()),
            dns_policy: dns_policy.or(on_host.then_some("ClusterFirstWithHostNet")).and_then(k8s::text),
            host_network: on_host.then_some(true),
            set_hostname_as_fqdn: Some(own.set_hostname_as_fqdn),
            ..PodSpec::default()
        }
    }
}

/// Of a claim template, the Job borrows the first pod's claim.
fn log_volumes(server: &Server<'_, '_>, log_mounts: &[VolumeMount]) -> Vec<Volume> {
    let is_mounted = |name: &str| log_mounts.iter().any(|mount| mount.name == name);
    let claims = || server.instance.volume_claim_templates.iter().map(|it| it.metadata.name.as_str());
    let own = server.instance.volumes.iter().filter(|it| is_mounted(&it.name) && !claims().any(|name| name == it.name));
    let borrowed = claims().filter(|name| is_mounted(name));
    let borrowed = borrowed.map(|name| claim_volume(name, &format!("{name}-{}-0", server.names.workload())));
    own.map(mounts::volume_of).chain(borrowed).collect()
}
