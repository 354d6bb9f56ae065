//! Builds the metrics exporter in each pod, and the ServiceMonitor that finds them.

use k8s_openapi::api::core::v1::{Container, HTTPGetAction, Probe};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::names::{EXPORTER, EXPORTER_PORT, Role, TOOL};
use super::resolve::{Cluster, Group};
use super::secrets::{KEYFILE, TOKEN};
use super::volumes::{EXPORTER_TOKEN_PATH, KEYFILE_PATH, exporter_mounts};
use super::{args, containers, marks, probes, resources};
use crate::diagnostic::{codes, quoted};
use crate::k8s::custom::monitoring::{Endpoint, ServiceMonitor, ServiceMonitorSpec, TlsConfig};
use crate::k8s::pod::tcp_port;
use crate::k8s::{Strings, list, metadata, selector, strings, text};
use crate::model::{Context, Object, Step};

fn speaks_https(cluster: &Cluster<'_>) -> bool {
    cluster.ca.is_some() && cluster.spec.metrics.tls != Some(false)
}

/// For a pod. The operator overlooks `metrics.port` here.
pub(super) fn annotations(cluster: &Cluster<'_>, group: &Group<'_>) -> Option<Strings> {
    cluster.spec.metrics.enabled.then(|| {
        let port = group.spec.exporter_port.unwrap_or(EXPORTER_PORT).to_string();
        strings([("platform.arangodb.com/scrape", "true"), ("platform.arangodb.com/port", &port)])
    })
}

pub(super) fn port(cluster: &Cluster<'_>, group: &Group<'_>) -> u16 {
    group.spec.exporter_port.or(cluster.spec.metrics.port).unwrap_or(EXPORTER_PORT)
}

pub(super) fn container(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>, group: &Group<'_>) -> Option<Container> {
    let metrics = Some(&cluster.spec.metrics).filter(|_| cluster.has_exporter())?;
    let port = port(cluster, group);
    let action = HTTPGetAction {
        path: text("/"),
        port: IntOrString::String(EXPORTER.to_owned()),
        scheme: text(if speaks_https(cluster) { "HTTPS" } else { "HTTP" }),
        ..HTTPGetAction::default()
    };
    Some(Container {
        command: list(
            [TOOL, EXPORTER].map(str::to_owned).into_iter().chain(args::sorted(options(cluster, group, port))),
        ),
        image_pull_policy: text("IfNotPresent"),
        liveness_probe: Some(Probe { http_get: Some(action), ..probes::patient() }),
        ports: list([tcp_port(EXPORTER, port.into())]),
        resources: resources::of_container(cx, &metrics.resources, cluster.at.key("metrics"), &[]),
        volume_mounts: Some(exporter_mounts(cluster)),
        ..containers::of_image(EXPORTER, cluster, group)
    })
}

fn options(cluster: &Cluster<'_>, group: &Group<'_>, port: u16) -> args::Options {
    let internal = group.spec.internal_port;
    let scheme = if cluster.ca.is_some() && internal.is_none() { "https" } else { "http" };
    let endpoint = |port: u16, path: &str| ("arangodb.endpoint", format!("{scheme}://localhost:{port}/_admin/{path}"));
    let path = if cluster.image.is_from(3, 8) { "metrics/v2" } else { "metrics" };
    let mut options = vec![endpoint(internal.unwrap_or(group.port()), path)];
    if cluster.spec.metrics.extensions.usage_metrics && group.role == Role::DbServer {
        // Never the internal port, as in `createInternalExporterArgs`.
        options.push(endpoint(group.port(), "usage-metrics"));
    }
    options.extend(cluster.jwt.as_ref().map(|_| ("arangodb.jwt-file", format!("{EXPORTER_TOKEN_PATH}/{TOKEN}"))));
    options.extend(speaks_https(cluster).then(|| ("ssl.keyfile", format!("{KEYFILE_PATH}/{KEYFILE}"))));
    options.extend((port != EXPORTER_PORT).then(|| ("server.address", format!(":{port}"))));
    options
}

pub(super) fn monitor<'a>(cx: &mut Context<'_, '_>, cluster: &Cluster<'a>) -> Option<Object<'a>> {
    let (names, own) = (cluster.names, &cluster.spec.metrics.service_monitor);
    if !cluster.has_exporter() || own.enabled == Some(false) || !cluster.options.serves_kind::<ServiceMonitor>() {
        return None;
    }
    let at = cluster.at.key("metrics");
    let usual = || strings([("context", "metrics"), ("metrics", "prometheus")]);
    let mut labels = names.exporter_labels();
    labels.extend(if own.labels.is_empty() { usual() } else { own.labels.clone() });
    let is_removed = marks::removed_by(&cluster.spec.marks);
    labels.retain(|key, _| !is_removed(key));
    for key in own.labels.keys().filter(|key| is_removed(key)) {
        let message = format!("`spec.labels` remove the label {}, as under the operator", quoted(key));
        let hint = "set `labelsMode: append`, or list the key in `labelsIgnoreList`";
        cx.flag(codes::NO_EFFECT, at.key("serviceMonitor").key("labels").key(key), message, hint);
    }

    let is_secure = speaks_https(cluster);
    let endpoint = Endpoint {
        interval: text("10s"),
        port: text(EXPORTER),
        scheme: text(if is_secure { "https" } else { "http" }),
        tls_config: is_secure.then(|| TlsConfig { insecure_skip_verify: Some(true), ..TlsConfig::default() }),
        ..Endpoint::default()
    };
    let spec = ServiceMonitorSpec {
        endpoints: vec![endpoint],
        job_label: text("k8s-app"),
        selector: selector(names.exporter_labels()),
        ..ServiceMonitorSpec::default()
    };
    let metadata = marks::shared(cluster, metadata(&names.with(EXPORTER), names.namespace, labels));
    Some(Object::new(ServiceMonitor { spec, ..ServiceMonitor::new(metadata) }, Step::Config, at))
}
