//! Builds the nodes' workloads and claims. Each workload has a step of its own.

use k8s_openapi::api::apps::v1::{
    Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateStatefulSetStrategy, StatefulSet, StatefulSetSpec,
    StatefulSetUpdateStrategy,
};
use k8s_openapi::api::core::v1::{Container, ContainerPort, Lifecycle, PersistentVolumeClaim, PodSpec, Toleration};

use super::groups::Group;
use super::names::{self, METRICS_PORT, PROXY_PORT, REST_PORT, TRANSPORT_PORT};
use super::resolve::Cluster;
use super::{config, facts, pod, procedures, snapshots};
use crate::k8s::pod::{
    claim_template, claim_volume, config_map_volume, empty_dir, env, exec_hook, field_env, mount, read_only,
    secret_volume, tcp_port, template,
};
use crate::k8s::{Resource, list, metadata, selector, strings, words};
use crate::model::{Context, Object, Step};

const DATA_PATH: &str = "/elasticsearch/persistent";
pub(super) const CONFIG_PATH: &str = "/usr/share/java/elasticsearch/config";
const CONFIG: &str = "elasticsearch-config";
const STORAGE: &str = "elasticsearch-storage";
const CERTIFICATES: &str = "certificates";

/// A node that falls over just after it has joined still stops the rollout.
const MIN_READY_SECONDS: i32 = 30;
const PROBE_SECONDS: i32 = 30;
/// Elasticsearch serves on until the Service has stopped sending it clients.
const DRAIN_SECONDS: u32 = 5;
/// The proxy then keeps the pod's address alive, so that the other nodes' connections are refused at once. If
/// they are dropped instead, electing a master waits for their timeouts, for 30 seconds and more.
const LINGER_SECONDS: u32 = 20;

pub(super) fn objects<'a>(cx: &Context<'_, '_>, cluster: &Cluster<'a>) -> Vec<Object<'a>> {
    let names = cluster.names;
    let workloads =
        cluster.groups.iter().flat_map(|group| group.workloads().into_iter().map(move |name| (group, name)));
    let mut objects = Vec::new();
    for ((group, name), nth) in workloads.zip(1..) {
        let step = Step::member(procedures::member_wave(cluster, nth), &name);
        if let Some(disk) = &group.disk {
            let claim = PersistentVolumeClaim {
                metadata: metadata(&names.with(&name), names.namespace, strings([("logging-cluster", names.cluster)])),
                ..claim_template("", disk.class.clone(), disk.size.clone())
            };
            objects.push(Object::new(claim, step.clone(), group.at));
        }
        objects.push(Object {
            facts: facts::of_node(cluster, group),
            unread: config::UNHASHED.map(|key| (names.cluster.to_owned(), key)).into(),
            ..Object::new(workload(cluster, group, &name), step, group.at)
        });
        if !cx.has_room_after(&mut objects) {
            break;
        }
    }
    objects
}

fn workload(cluster: &Cluster<'_>, group: &Group<'_>, name: &str) -> Resource {
    let own = cluster.names.node_selector(name, group.roles);
    let mut labels = own.clone();
    labels.insert("component".to_owned(), "elasticsearch".to_owned());
    let metadata = metadata(name, cluster.names.namespace, labels.clone());
    let template = template(Some(labels), None, pod_spec(cluster, group, name));
    if group.roles.data {
        let spec = DeploymentSpec {
            min_ready_seconds: Some(MIN_READY_SECONDS),
            // The operator leaves it paused, and an apply that omits the field would too.
            paused: Some(false),
            progress_deadline_seconds: Some(1800),
            replicas: Some(1),
            selector: selector(own),
            strategy: Some(DeploymentStrategy { type_: Some("Recreate".to_owned()), rolling_update: None }),
            template,
            revision_history_limit: None,
        };
        return Deployment { metadata, spec: Some(spec), status: None }.into();
    }
    // The operator can leave a higher partition behind.
    let rolling_update = Some(RollingUpdateStatefulSetStrategy { partition: Some(0), max_unavailable: None });
    let spec = StatefulSetSpec {
        min_ready_seconds: Some(MIN_READY_SECONDS),
        replicas: group.count.try_into().ok(),
        selector: selector(own),
        service_name: Some(String::new()),
        template,
        update_strategy: Some(StatefulSetUpdateStrategy { type_: Some("RollingUpdate".to_owned()), rolling_update }),
        ..StatefulSetSpec::default()
    };
    StatefulSet { metadata, spec: Some(spec), status: None }.into()
}

fn pod_spec(cluster: &Cluster<'_>, group: &Group<'_>, name: &str) -> PodSpec {
    let names = cluster.names;
    let full_disks = Toleration {
        key: Some("node.kubernetes.io/disk-pressure".to_owned()),
        operator: Some("Exists".to_owned()),
        effect: Some("NoSchedule".to_owned()),
        ..Toleration::default()
    };
    let tolerations = list([full_disks].into_iter().chain(group.tolerations.iter().cloned()));
    let roles = group.roles.labels().into_iter().filter(|(_, has)| *has).map(|(label, _)| (label, "true"));
    let mut spec = PodSpec {
        affinity: Some(pod::apart_from(roles)),
        containers: vec![elasticsearch(cluster, group, name), proxy(cluster, group)],
        volumes: list([
            config_map_volume(CONFIG, names.cluster, None),
            if group.disk.is_some() { claim_volume(STORAGE, &names.with(name)) } else { empty_dir(STORAGE) },
            secret_volume(CERTIFICATES, names.cluster),
            secret_volume(&names.metrics(), &names.metrics()),
        ]),
        ..pod::spec(names.cluster, Some(group.node_selector.clone()), tolerations)
    };
    if let Some(claim) = cluster.snapshot_claim {
        spec.volumes.get_or_insert_default().push(claim_volume(snapshots::VOLUME, claim));
        spec.containers[0].volume_mounts.get_or_insert_default().push(mount(snapshots::VOLUME, snapshots::PATH, ""));
    }
    spec.security_context.get_or_insert_default().fs_group = cluster.fixed_user();
    spec
}

fn elasticsearch(cluster: &Cluster<'_>, group: &Group<'_>, name: &str) -> Container {
    let names = cluster.names;
    Container {
        env: list([
            env("DC_NAME", name),
            field_env("NAMESPACE", "metadata.namespace"),
            field_env("POD_IP", "status.podIP"),
            env("KUBERNETES_MASTER", "https://kubernetes.default.svc"),
            env("KUBERNETES_TRUST_CERT", "true"),
            env("SERVICE_DNS", &names.transport()),
            env("CLUSTER_NAME", names.cluster),
            env("INSTANCE_RAM", &group.memory),
            env("HEAP_DUMP_LOCATION", &format!("{DATA_PATH}/heapdump.hprof")),
            env("RECOVER_AFTER_TIME", "5m"),
            env("READINESS_PROBE_TIMEOUT", &PROBE_SECONDS.to_string()),
            env("POD_LABEL", &format!("cluster={}", names.cluster)),
            env("IS_MASTER", &group.roles.master.to_string()),
            env("HAS_DATA", &group.roles.data.to_string()),
        ]),
        lifecycle: Some(stops_after(DRAIN_SECONDS)),
        ports: list([tcp_port("cluster", TRANSPORT_PORT), ContainerPort { name: None, ..tcp_port("", REST_PORT) }]),
        readiness_probe: Some(pod::readiness(
            &["bash", &format!("{CONFIG_PATH}/{}", config::READY)],
            10,
            PROBE_SECONDS,
        )),
        volume_mounts: list([
            mount(STORAGE, DATA_PATH, ""),
            mount(CONFIG, CONFIG_PATH, ""),
            mount(CERTIFICATES, "/etc/openshift/elasticsearch/secret", ""),
        ]),
        ..pod::container("elasticsearch", names::ELASTICSEARCH_IMAGE.of(cluster.options), group.resources.clone())
    }
}

/// It turns a token or a client certificate into the roles that the security plugin knows.
fn proxy(cluster: &Cluster<'_>, group: &Group<'_>) -> Container {
    let in_namespace = |role: &str, verb: &str, resource: &str| {
        let namespace = cluster.names.namespace;
        format!(
            r#"--auth-backend-role={role}={{"namespace":"{namespace}", "verb": "{verb}", "resource": "{resource}", "resourceAPIGroup": "elasticsearch.openshift.io"}}"#
        )
    };
    let mut container = Container {
        args: words([
            &format!("--listening-address=:{PROXY_PORT}"),
            "--tls-cert=/etc/proxy/elasticsearch/logging-es.crt",
            "--tls-key=/etc/proxy/elasticsearch/logging-es.key",
            "--tls-client-ca=/etc/proxy/elasticsearch/admin-ca",
            &format!("--metrics-listening-address=:{METRICS_PORT}"),
            "--metrics-tls-cert=/etc/proxy/secrets/tls.crt",
            "--metrics-tls-key=/etc/proxy/secrets/tls.key",
            "--upstream-ca=/etc/proxy/elasticsearch/admin-ca",
            "--cache-expiry=60s",
            r#"--auth-backend-role=admin_reader={"namespace": "default", "verb": "get", "resource": "pods/log"}"#,
            &in_namespace("prometheus", "get", "metrics"),
            r#"--auth-backend-role=jaeger={"verb": "get", "resource": "/jaeger", "resourceAPIGroup": "elasticsearch.jaegertracing.io"}"#,
            r#"--auth-backend-role=elasticsearch-operator={"namespace": "*", "verb": "*", "resource": "*", "resourceAPIGroup": "logging.openshift.io"}"#,
            &in_namespace("index-management", "*", "indices"),
            "--auth-admin-role=admin_reader",
            "--auth-default-role=project_user",
        ]),
        env: list([env("LOG_LEVEL", &cluster.logging.security_level)]),
        lifecycle: Some(stops_after(LINGER_SECONDS)),
        ports: list([tcp_port("restapi", PROXY_PORT), tcp_port("metrics", METRICS_PORT)]),
        volume_mounts: list([
            read_only(&cluster.names.metrics(), "/etc/proxy/secrets"),
            read_only(CERTIFICATES, "/etc/proxy/elasticsearch"),
        ]),
        ..pod::container("proxy", names::PROXY_IMAGE.of(cluster.options), group.proxy_resources.clone())
    };
    let security = container.security_context.get_or_insert_default();
    security.read_only_root_filesystem = Some(true);
    // Its image names no user, and the pod must not run as root.
    security.run_as_user = cluster.fixed_user();
    container
}

/// A command, since the kubelet's own `sleep` action needs Kubernetes 1.30.
fn stops_after(seconds: u32) -> Lifecycle {
    Lifecycle { pre_stop: Some(exec_hook(&["sleep", &seconds.to_string()])), ..Lifecycle::default() }
}
