//! Builds the CronJobs that roll a series of indices over and delete from it, and their scripts.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use k8s_openapi::api::batch::v1::{CronJob, CronJobSpec, JobSpec, JobTemplateSpec};
use k8s_openapi::api::core::v1::{Container, EnvVar, PodSpec};

use super::names::{self, REST_PORT};
use super::policies::{Policy, Prune, Series};
use super::resolve::Cluster;
use super::{facts, pod, resources};
use crate::k8s::pod::{config_map_volume, env, mount, read_only, secret_volume, template};
use crate::k8s::{Strings, config_map, list, metadata, strings, text, words};
use crate::model::{Context, Object, Step};

const SCRIPTS: &str = "indexmanagement-scripts";
const SCRIPTS_PATH: &str = "/tmp/scripts";
pub(super) const KEYS_PATH: &str = "/etc/indexmanagement/keys";

/// The setup Job and the procedures have it too.
pub(super) const CLIENT: (&str, &str) = ("client.py", include_str!("../../../templates/elasticsearch/client.py"));
const MANAGE: (&str, &str) = ("manage.py", include_str!("../../../templates/elasticsearch/manage.py"));

const DELETE: &str = "delete";
const ROLLOVER: &str = "rollover";
const BOTH: &str = "delete-then-rollover";
const PRUNE: &str = "prune-namespaces";
const COMMANDS: [&str; 4] = [DELETE, ROLLOVER, BOTH, PRUNE];

/// For each data node, a write index holds at most this much.
const MOST_GIGABYTES: u64 = 40;
const MOST_DOCUMENTS: u64 = 40_960_000;

pub(super) fn objects<'a>(cx: &Context<'_, '_>, cluster: &Cluster<'a>) -> Vec<Object<'a>> {
    let Some(all) = &cluster.series else { return Vec::new() };
    let mut data = strings([CLIENT, MANAGE]);
    data.extend(COMMANDS.map(|it| (it.to_owned(), format!("#!/bin/bash\nexec python3 -B {} {it}\n", MANAGE.0))));
    let scripts = config_map(metadata(SCRIPTS, cluster.names.namespace, labels()), data);
    let mut objects = vec![Object { shared: true, ..Object::new(scripts, Step::Config, cluster.at) }];

    for (series, policy) in all.iter().filter_map(|series| Some((series, series.policy.as_ref()?))) {
        let variables = variables(cluster, series, policy);
        let mut add = |name: String, schedule: &str, command, facts| {
            let job = cron_job(cluster, &name, schedule, command, variables.clone());
            // Each run reads the scripts anew, and a pod template must not change with offprint's version.
            let unread =
                COMMANDS.into_iter().chain([CLIENT.0, MANAGE.0]).map(|key| (SCRIPTS.to_owned(), key)).collect();
            objects.push(Object { facts, unread, ..Object::new(job, names::clients_step(), series.at) });
        };
        let command = match (&policy.delete, &policy.rollover) {
            (Some(_), Some(_)) => BOTH,
            (Some(_), None) => DELETE,
            (None, _) => ROLLOVER,
        };
        add(series.cron_job(cluster.names), &policy.schedule, command, facts::of_deletion());
        if let Some(prune) = policy.delete.as_ref().and_then(|delete| delete.prune.as_ref()) {
            add(series.prune_job(cluster.names), &prune.schedule, PRUNE, facts::of_pruning());
        }
        if !cx.has_room_after(&mut objects) {
            break;
        }
    }
    objects
}

fn labels() -> Strings {
    strings([("provider", "openshift"), ("component", "indexManagement"), ("logging-infra", "indexManagement")])
}

fn variables(cluster: &Cluster<'_>, series: &Series<'_>, policy: &Policy) -> Vec<EnvVar> {
    let mut variables = vec![env("POLICY_MAPPING", &series.name)];
    if let Some(delete) = &policy.delete {
        let namespaces = delete.prune.as_ref().map(namespace_specs).unwrap_or_default();
        variables.extend([
            env("MIN_AGE", &delete.min_age.millis.to_string()),
            EnvVar { value: text(&namespaces), ..env("NAMESPACE_SPECS", "") },
            env("DISK_THRESHOLD", &delete.disk_percent.to_string()),
        ]);
    }
    if let Some(age) = &policy.rollover {
        let (documents, gigabytes) = (MOST_DOCUMENTS * cluster.data_nodes, MOST_GIGABYTES * cluster.data_nodes);
        let conditions = format!(r#"{{"max_age":"{}","max_docs":{documents},"max_size":"{gigabytes}gb"}}"#, age.text);
        variables.push(env("PAYLOAD", &STANDARD.encode(format!(r#"{{"conditions":{conditions}}}"#))));
    }
    // The proxy refuses every token unless it can list OpenShift's Projects.
    variables.extend((!cluster.is_on_openshift).then(|| as_admin(cluster)));
    variables
}

fn namespace_specs(prune: &Prune) -> String {
    let ages: BTreeMap<_, _> =
        prune.ages.iter().map(|(prefix, age)| (prefix, age.as_ref().map_or("", |it| &it.text))).collect();
    serde_json::to_string(&ages).expect("a map of strings has a form in JSON")
}

fn cron_job(cluster: &Cluster<'_>, name: &str, schedule: &str, command: &str, variables: Vec<EnvVar>) -> CronJob {
    let container = Container {
        command: words(["bash"]),
        args: words(["-c", &format!("./{command}")]),
        ..script_container(cluster, "indexmanagement", variables)
    };
    let pod =
        PodSpec { termination_grace_period_seconds: Some(300), ..script_pod(cluster, container, SCRIPTS, Some(0o777)) };
    let job = JobSpec {
        backoff_limit: Some(0),
        parallelism: Some(1),
        template: template(Some(labels()), None, pod),
        ..JobSpec::default()
    };
    let spec = CronJobSpec {
        concurrency_policy: Some("Forbid".to_owned()),
        failed_jobs_history_limit: Some(1),
        job_template: JobTemplateSpec { metadata: None, spec: Some(job) },
        schedule: schedule.to_owned(),
        successful_jobs_history_limit: Some(1),
        // The operator suspends it while there are no nodes, and an apply that omits the field would leave it so.
        suspend: Some(false),
        ..CronJobSpec::default()
    };
    CronJob { metadata: metadata(name, cluster.names.namespace, labels()), spec: Some(spec), status: None }
}

/// The variable that sends `client.py` past the proxy, with the admin's certificate.
pub(super) fn as_admin(cluster: &Cluster<'_>) -> EnvVar {
    env("ES_DIRECT", &cluster.names.direct())
}

pub(super) fn service(cluster: &Cluster<'_>) -> EnvVar {
    env("ES_SERVICE", &format!("https://{}:{REST_PORT}", cluster.names.cluster))
}

/// A container with no command yet, with what `client.py` needs to reach the cluster.
pub(super) fn script_container(cluster: &Cluster<'_>, name: &str, mut variables: Vec<EnvVar>) -> Container {
    variables.push(service(cluster));
    Container {
        env: Some(variables),
        volume_mounts: list([read_only("certs", KEYS_PATH), mount("scripts", SCRIPTS_PATH, "")]),
        working_dir: Some(SCRIPTS_PATH.to_owned()),
        ..pod::container(name, names::CURATOR_IMAGE.of(cluster.options), resources::modest("32Mi", false))
    }
}

/// The pod of such a container, with its files from the ConfigMap `scripts`.
pub(super) fn script_pod(cluster: &Cluster<'_>, container: Container, scripts: &str, mode: Option<i32>) -> PodSpec {
    let name = cluster.names.cluster;
    PodSpec {
        containers: vec![container],
        restart_policy: Some("Never".to_owned()),
        volumes: list([secret_volume("certs", name), config_map_volume("scripts", scripts, mode)]),
        ..pod::spec(name, cluster.node_selector.clone(), cluster.tolerations.clone())
    }
}
