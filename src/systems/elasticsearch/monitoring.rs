//! Builds what Prometheus scrapes and alerts on, if the cluster has its operator.

use k8s_openapi::api::core::v1::{ConfigMapKeySelector, SecretKeySelector};

use super::names::{CA_KEY, CLUSTER_LABEL};
use super::resolve::Cluster;
use super::services;
use crate::k8s::custom::monitoring::{
    AlertRule, Endpoint, KeySource, NamespaceSelector, PrometheusRule, PrometheusRuleSpec, RuleGroup, ServiceMonitor,
    ServiceMonitorSpec, TlsConfig,
};
use crate::k8s::{Resource, Strings, config_map, metadata, selector, strings, words};
use crate::model::{Object, Step};

/// In an expression, `@` stands for the labels that pick this cluster's series.
struct Alert {
    name: &'static str,
    expression: &'static str,
    lasting: &'static str,
    severity: &'static str,
    summary: &'static str,
}

macro_rules! disk_above {
    ($watermark:literal) => {
        concat!(
            "max by (namespace, cluster, node) (100 * (1 - es_fs_path_available_bytes{@} / es_fs_path_total_bytes{@}))",
            " > on (namespace, cluster) group_left max by (namespace, cluster) (es_cluster_routing_allocation_disk_watermark_",
            $watermark,
            "_pct{@})"
        )
    };
}

const ALERTS: [Alert; 9] = [
    Alert {
        name: "ElasticsearchRed",
        expression: "max by (namespace, cluster) (es_cluster_status{@}) == 2",
        lasting: "7m",
        severity: "critical",
        summary: "A primary shard is on no node, so some logs can be neither read nor written.",
    },
    Alert {
        name: "ElasticsearchYellow",
        expression: "max by (namespace, cluster) (es_cluster_status{@}) == 1",
        lasting: "20m",
        severity: "warning",
        summary: "A replica is on no node. Do not restart a node until the cluster is green.",
    },
    Alert {
        name: "ElasticsearchRejectsWrites",
        expression: r#"rate(es_threadpool_threads_count{@, name="write", type="rejected"}[2m]) > ignoring (type) 0.05 * rate(es_threadpool_threads_count{@, name="write", type="completed"}[2m])"#,
        lasting: "10m",
        severity: "warning",
        summary: "{{ $labels.node }} cannot keep up, and turns away more than one write for every twenty that it takes.",
    },
    Alert {
        name: "ElasticsearchDiskLowWatermark",
        expression: disk_above!("low"),
        lasting: "5m",
        severity: "info",
        summary: "The disk of {{ $labels.node }} is too full to be given more shards.",
    },
    Alert {
        name: "ElasticsearchDiskHighWatermark",
        expression: disk_above!("high"),
        lasting: "5m",
        severity: "critical",
        summary: "The disk of {{ $labels.node }} is so full that shards are being moved off it.",
    },
    Alert {
        name: "ElasticsearchDiskFloodStage",
        expression: disk_above!("flood_stage"),
        lasting: "5m",
        severity: "critical",
        summary: "The indices on {{ $labels.node }} are read-only. Free its disk, then clear index.blocks.read_only_allow_delete.",
    },
    Alert {
        name: "ElasticsearchHeapHigh",
        expression: "es_jvm_mem_heap_used_percent{@} > 75",
        lasting: "10m",
        severity: "info",
        summary: "{{ $labels.node }} keeps more than three quarters of its heap in use.",
    },
    Alert {
        name: "ElasticsearchCPUHigh",
        expression: "es_process_cpu_percent{@} > 90 or es_os_cpu_percent{@} > 90",
        lasting: "5m",
        severity: "info",
        summary: "{{ $labels.node }} or its machine has next to no CPU left.",
    },
    Alert {
        name: "ElasticsearchFileDescriptorsRunningOut",
        expression: "predict_linear(es_process_file_descriptors_open_number{@}[1h], 3600) > es_process_file_descriptors_max_number{@}",
        lasting: "10m",
        severity: "warning",
        summary: "At this rate {{ $labels.node }} can open no more files within an hour.",
    },
];

pub(super) fn objects<'a>(cluster: &Cluster<'a>) -> Vec<Object<'a>> {
    let resources: [Option<Resource>; 3] = [
        cluster.is_on_openshift.then(|| ca_bundle(cluster)),
        cluster.options.serves_kind::<ServiceMonitor>().then(|| monitor(cluster).into()),
        cluster.options.serves_kind::<PrometheusRule>().then(|| rules(cluster).into()),
    ];
    resources.into_iter().flatten().map(|resource| Object::new(resource, Step::Config, cluster.at)).collect()
}

/// OpenShift fills it with the CA of the certificate that it makes for the metrics.
fn ca_bundle(cluster: &Cluster<'_>) -> Resource {
    let mut metadata = metadata(&cluster.names.ca_bundle(), cluster.names.namespace, cluster.labels.clone());
    metadata.annotations = Some(strings([("service.beta.openshift.io/inject-cabundle", "true")]));
    config_map(metadata, Strings::new()).into()
}

fn labels(cluster: &Cluster<'_>) -> Strings {
    let mut labels = strings([(CLUSTER_LABEL, cluster.names.cluster)]);
    labels.extend(cluster.labels.clone());
    labels
}

fn monitor(cluster: &Cluster<'_>) -> ServiceMonitor {
    let names = cluster.names;
    let secret_key =
        |name: &str, key: &str| Some(SecretKeySelector { name: name.to_owned(), key: key.to_owned(), optional: None });
    // Elsewhere the certificate for the metrics is signed by the cluster's own CA.
    let ca = if cluster.is_on_openshift {
        let key = ConfigMapKeySelector { name: names.ca_bundle(), key: "service-ca.crt".to_owned(), optional: None };
        KeySource { config_map: Some(key), secret: None }
    } else {
        KeySource { config_map: None, secret: secret_key(names.cluster, CA_KEY) }
    };
    let endpoint = |path: &str| Endpoint {
        bearer_token_secret: secret_key(&names.metrics_token(), "token"),
        path: Some(path.to_owned()),
        port: Some(names.cluster.to_owned()),
        scheme: Some("https".to_owned()),
        tls_config: Some(TlsConfig {
            ca: Some(ca.clone()),
            server_name: Some(names.host(&names.metrics())),
            ..TlsConfig::default()
        }),
        ..Endpoint::default()
    };
    let spec = ServiceMonitorSpec {
        endpoints: vec![endpoint("/metrics"), endpoint("/_prometheus/metrics")],
        job_label: Some("monitor-elasticsearch".to_owned()),
        namespace_selector: Some(NamespaceSelector { match_names: words([names.namespace]), any: None }),
        selector: selector(services::scraped(cluster)),
        ..ServiceMonitorSpec::default()
    };
    let name = format!("monitor-{}", names.transport());
    ServiceMonitor { spec, ..ServiceMonitor::new(metadata(&name, names.namespace, labels(cluster))) }
}

fn rules(cluster: &Cluster<'_>) -> PrometheusRule {
    let names = cluster.names;
    let scope = format!(r#"namespace="{}", cluster="{}""#, names.namespace, names.cluster);
    let rule = |alert: &Alert| AlertRule {
        alert: Some(alert.name.to_owned()),
        annotations: Some(strings([("summary", alert.summary)])),
        expr: alert.expression.replace('@', &scope),
        r#for: Some(alert.lasting.to_owned()),
        labels: Some(strings([("severity", alert.severity)])),
        record: None,
    };
    let group =
        RuleGroup { name: "elasticsearch".to_owned(), interval: None, rules: ALERTS.iter().map(rule).collect() };
    // The operator's `appendDefaultLabel` adds the cluster's name only to a map that exists.
    let labels = if cluster.labels.is_empty() { Strings::new() } else { labels(cluster) };
    PrometheusRule {
        spec: PrometheusRuleSpec { groups: vec![group] },
        ..PrometheusRule::new(metadata(&names.with("prometheus-rules"), names.namespace, labels))
    }
}
