//! Builds the FE proxy's Deployment, Service and nginx.conf. FE answers a load with a redirect to a pod, which a client
//! outside the cluster cannot reach; nginx follows it for them.

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec};
use k8s_openapi::api::core::v1::{Container, SecurityContext};

use super::names::{Names, Role};
use super::resolve::{self, Cluster};
use super::spec::{ProxySpec, WorkloadSpec};
use super::storage::{self, Storage};
use super::{pod, services};
use crate::diagnostic::codes;
use crate::formats::template::Template;
use crate::input::Place;
use crate::k8s::pod::{config_map_volume, tcp_port};
use crate::k8s::{self, given, list, service};
use crate::model::{Context, Object, Step};

/// What `--image` calls the default image.
pub(super) const IMAGE_NAME: &str = "starrocks-fe-proxy";
const DEFAULT_IMAGE: &str = "nginx:1.24.0";
const PORT: i32 = 8080;
const PORT_NAME: &str = "http-port";
const HEALTH: &str = "/nginx/health";
const CONF_FOLDER: &str = "/etc/nginx";
/// The `nginx` user and group of the image.
const USER: i64 = 101;

static NGINX_CONF: Template = Template::new(include_str!("../../../templates/starrocks/nginx.conf"));

pub(super) fn objects<'a>(
    cx: &mut Context<'a, '_>,
    names: &Names,
    proxy: &ProxySpec,
    cluster: &Cluster,
    at: Place<'a>,
) -> [Object<'a>; 3] {
    let (spec, name) = (&proxy.workload, names.workload());
    resolve::check_workload(cx, spec, at);
    for key in ["lifecycle", "configMapInfo", "startupProbeFailureSeconds"] {
        cx.no_effect(at, key, "on the proxy", "remove it; `offprint.dev/patches` can change the proxy's objects");
    }
    // The chart writes `:TAG` when it has no repository.
    let image =
        given(&spec.image).filter(|image| !image.starts_with(':')).unwrap_or(cx.image(IMAGE_NAME, DEFAULT_IMAGE));
    let mut storage = Storage::declared(cx, Role::Proxy, spec, at);
    storage.add(config_map_volume(&storage::hashed_name(&name, CONF_FOLDER, ""), &name, None), CONF_FOLDER, "");
    let ports = services::overridden(cx, vec![service::port(PORT_NAME, PORT)], spec, at);

    let data = k8s::strings([(Role::Proxy.conf_file(), &nginx_conf(cx, proxy, cluster, at))]);
    let config_map = k8s::config_map(names.metadata(&name), data);
    [
        Object::new(deployment(names, spec, image, &storage), Role::Proxy.step(), at),
        Object::new(services::external(names, spec, ports), Role::Proxy.step(), at),
        Object::new(config_map, Step::Config, at),
    ]
}

fn deployment(names: &Names, spec: &WorkloadSpec, image: &str, storage: &Storage) -> Deployment {
    let nginx = Container {
        ports: list([tcp_port(PORT_NAME, PORT)]),
        security_context: Some(SecurityContext {
            run_as_user: Some(USER),
            run_as_group: Some(USER),
            run_as_non_root: Some(true),
            allow_privilege_escalation: Some(false),
            read_only_root_filesystem: Some(false),
            ..SecurityContext::default()
        }),
        ..pod::container("nginx", image, spec, storage, (HEALTH, PORT))
    };
    let deployment = DeploymentSpec {
        replicas: Some(spec.replicas.unwrap_or(1)),
        selector: k8s::selector(names.selector()),
        template: pod::template(names, spec, pod::spec(spec, vec![nginx], storage)),
        ..DeploymentSpec::default()
    };
    Deployment { metadata: names.metadata(&names.workload()), spec: Some(deployment), status: None }
}

/// Names and the domain are checked elsewhere to be DNS names, so only `resolver` is free text.
fn nginx_conf(cx: &mut Context<'_, '_>, proxy: &ProxySpec, cluster: &Cluster, at: Place<'_>) -> String {
    let (fe, domain) = (&cluster.fe, &cx.options.cluster_domain);
    let resolver = given(&proxy.resolver).map_or_else(|| format!("kube-dns.kube-system.svc.{domain}"), str::to_owned);
    if !is_resolver(&resolver) {
        let hint = "write host names or addresses separated by spaces, such as `10.96.0.10` or `[fd00::a]:53`";
        cx.flag(codes::INVALID_VALUE, at.key("resolver"), "`resolver` is not a list of DNS servers", hint);
    }
    NGINX_CONF.fill(minijinja::context! {
        port => PORT,
        health => HEALTH,
        resolver => resolver,
        frontend => format!("http://{}.{}.svc.{domain}:{}", fe.service(), fe.namespace, cluster.http_port),
        frontend_pods => fe.search(),
    })
}

/// Servers, each with an optional port, and nginx's switches for address families.
fn is_resolver(text: &str) -> bool {
    let is_switch = |word: &str| matches!(word, "ipv4=on" | "ipv4=off" | "ipv6=on" | "ipv6=off");
    let is_server = |word: &str| {
        let (host, port) = word.rsplit_once(':').filter(|_| !word.ends_with(']')).unwrap_or((word, "53"));
        let is_host = match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            Some(address) => address.parse::<std::net::Ipv6Addr>().is_ok(),
            None => (k8s::names::DNS_SUBDOMAIN.accepts)(&host.strip_suffix('.').unwrap_or(host).to_ascii_lowercase()),
        };
        is_host && !port.starts_with('+') && port.parse::<u16>().is_ok_and(|port| port > 0)
    };
    let mut servers = text.split(' ').filter(|word| !word.is_empty() && !is_switch(word)).peekable();
    servers.peek().is_some() && servers.all(is_server)
}
