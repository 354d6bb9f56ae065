//! Refuses what the operator's `Validate` does, what it would fail on later, and what cannot work without it.

use k8s_openapi::api::core::v1::VolumeMount;

use super::names::{EXPORTER, LONGEST_LABEL, SERVER, SERVER_PORT};
use super::resolve::{Cluster, Group};
use super::spec::{Addressing, Mode};
use super::{codes, marks, volumes};
use crate::diagnostic::{Problem, codes as shared, quoted, suggestion};
use crate::input::{Place, Store};
use crate::k8s::names::{DNS_SUBDOMAIN, IP_ADDRESS, SERVICE_NAME, SYSCTL_NAME};
use crate::k8s::{given, items};
use crate::model::Context;

const FROM_THE_MODE: &str = "it follows from `mode` and the members";
/// The options that `args` must not set, and what does.
const CRITICAL: [(&str, &str); 20] = [
    ("agency.activate", FROM_THE_MODE),
    ("agency.disaster-recovery-id", FROM_THE_MODE),
    ("agency.endpoint", FROM_THE_MODE),
    ("agency.my-address", FROM_THE_MODE),
    ("agency.size", "set `agents.count`"),
    ("agency.supervision", FROM_THE_MODE),
    ("cluster.agency-endpoint", FROM_THE_MODE),
    ("cluster.my-address", FROM_THE_MODE),
    ("cluster.my-role", FROM_THE_MODE),
    ("database.auto-upgrade", "set `upgrade.autoUpgrade`"),
    ("database.directory", "the data is in `/data`, on the member's claim"),
    ("foxx.queues", "set `foxx.queues` under `features`"),
    ("replication.automatic-failover", FROM_THE_MODE),
    ("rocksdb.encryption-keyfile", "set `rocksdb.encryption.keySecretName`"),
    ("server.authentication", "`auth.jwtSecretName: None` turns authentication off"),
    ("server.endpoint", "set `port`, `internalPort` or `disableIPv6`"),
    ("server.jwt-secret", "name a Secret in `auth.jwtSecretName`"),
    ("server.storage-engine", "set `storageEngine`"),
    ("ssl.ecdh-curve", "it is left empty, which allows every curve"),
    ("ssl.keyfile", "give the member's Secret `MEMBER-tls-keyfile`, or use `tls.sni`"),
];
const RESERVED_INIT_CONTAINERS: [&str; 6] =
    ["wait-alone", "init-lifecycle", "uuid", "upgrade", "version-check", "arango-init-startup"];
const ENCRYPTION_KEY_BYTES: usize = 32;

pub(super) fn check(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    let (spec, at) = (&cluster.spec, cluster.at);
    name(cx, cluster);
    needs_the_operator(cx, cluster);
    if spec.mode == Mode::ActiveFailover && cluster.image.is_from(3, 12) {
        let message = format!("ArangoDB {} has no mode `ActiveFailover`", cluster.image.version);
        cx.flag(shared::INVALID_VALUE, at.key("mode"), message, "use an image before 3.12, or the mode `Cluster`");
    } else if spec.mode == Mode::ActiveFailover {
        let message = "only the leading server is ever Ready, so the other servers' Deployments never look healthy";
        let hint = "do not let a pipeline wait for the last wave; a change restarts all the servers at once";
        cx.flag(codes::FAILOVER, at.key("mode"), message, hint);
    }
    for user in spec.bootstrap.password_secret_names.keys().filter(|user| *user != "root") {
        let (at, hint) =
            (at.key("bootstrap").key("passwordSecretNames").key(user), "create other users in the database");
        cx.flag(shared::INVALID_VALUE, at, format!("only `root` can get a password here, not {}", quoted(user)), hint);
    }
    if let Some(domain) = given(&spec.cluster_domain).filter(|it| !is_host(it)) {
        let message = format!("`ClusterDomain` cannot be {}", quoted(domain));
        cx.flag(shared::INVALID_NAME, at.key("ClusterDomain"), message, DNS_SUBDOMAIN.hint);
    }
    if let Some(endpoint) = spec.external_access.advertised_endpoint.as_deref().filter(|it| !is_url(it)) {
        let (at, hint) =
            (at.key("externalAccess").key("advertisedEndpoint"), "write it like `ssl://db.example.com:8529`");
        cx.flag(shared::INVALID_VALUE, at, format!("{} is not a URL", quoted(endpoint)), hint);
    }
    for (index, name) in
        spec.tls.alt_names.iter().enumerate().filter(|(_, it)| cluster.ca.is_some() && !is_alt_name(it))
    {
        let (at, hint) = (at.key("tls").key("altNames").index(index), "list each name: wildcards are not accepted");
        let message = format!("{} is not a host name, an IP address or an e-mail address", quoted(name));
        cx.flag(shared::INVALID_VALUE, at, message, hint);
    }
    // It is in the certificates even if there is no load balancer.
    if let Some(address) = given(&spec.external_access.load_balancer_ip).filter(|it| !(IP_ADDRESS.accepts)(it)) {
        let message = format!("{} is not an IP address", quoted(address));
        cx.flag(shared::INVALID_VALUE, at.key("externalAccess").key("loadBalancerIP"), message, IP_ADDRESS.hint);
    }
    port(cx, spec.metrics.port.filter(|_| cluster.has_exporter()), at.key("metrics"), "port");
    server_names(cx, cluster);
    own_secrets(cx, cluster);
    marks::check(cx, &spec.marks, at);
    for group in &cluster.groups {
        marks::check(cx, &group.spec.marks, group.at);
        server(cx, group);
        containers(cx, group);
        own_volumes(cx, group);
    }
}

/// A member's name is cut to fit, and those of the other Services are not.
fn name(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    let suffixes = cluster.groups.iter().map(|group| group.role.name());
    let suffix = suffixes.chain(cluster.spec.metrics.enabled.then_some(EXPORTER)).max_by_key(|it| it.len());
    let suffix = suffix.unwrap_or_default();
    let (length, room) = (cluster.names.deployment.len(), LONGEST_LABEL - 1 - suffix.len());
    if length > room {
        let message = format!("the name has {length} characters, too many for the Service `NAME-{suffix}`");
        cx.add(Problem::new(shared::INVALID_NAME, cx.document.name_span(), message, format!("use at most {room}")));
    } else if !(SERVICE_NAME.accepts)(cluster.names.deployment) {
        let message = format!("the Service for clients cannot be named {}", quoted(cluster.names.deployment));
        cx.add(Problem::new(shared::INVALID_NAME, cx.document.name_span(), message, SERVICE_NAME.hint));
    }
}

fn needs_the_operator(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    let (idle, at) = (&cluster.spec.idle, cluster.at);
    for (key, is_set, message, hint) in [
        (
            "gateway",
            idle.gateway.enabled,
            "the `gateway` gets its configuration from the running operator",
            "use `externalAccess`, or an Ingress of your own in front of the Service",
        ),
        (
            "sync",
            idle.sync.as_ref().is_some_and(|sync| sync.enabled),
            "`sync` is enabled, and the operator has dropped replication between data centres",
            "remove it, and copy the data with `arangodump`",
        ),
        (
            "topology",
            idle.topology.is_on(),
            "`topology` needs the operator, which picks each member's zone from where the others run",
            "spread a group over zones with its `antiAffinity`",
        ),
        (
            "restoreFrom",
            given(&idle.restore_from).is_some(),
            "`restoreFrom` needs the operator, which carries out the restore",
            "remove it, and restore with `arangobackup` or `arangorestore`",
        ),
        (
            "communicationMethod",
            cluster.spec.communication_method == Some(Addressing::Ip),
            "`communicationMethod: ip` needs the addresses of Services that do not exist yet",
            "a new cluster can use `dns`, which goes through the same Services",
        ),
    ] {
        if is_set {
            cx.flag(shared::UNSUPPORTED, at.key(key), message, hint);
        }
    }
}

fn port(cx: &mut Context<'_, '_>, port: Option<u16>, parent: Place<'_>, key: &str) {
    if port == Some(0) {
        cx.flag(shared::INVALID_VALUE, parent.key(key), format!("`{key}` cannot be 0"), "use a number from 1 to 65535");
    }
}

/// Each goes into an option as `HOST=PATH`.
fn server_names(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    for (secret, hosts) in cluster.spec.tls.sni.mapping.iter().filter(|_| cluster.has_sni()) {
        let at = cluster.at.key("tls").key("sni").key("mapping").key(secret);
        if !(DNS_SUBDOMAIN.accepts)(secret) {
            cx.flag(
                shared::INVALID_NAME,
                at,
                format!("a Secret cannot be named {}", quoted(secret)),
                DNS_SUBDOMAIN.hint,
            );
        }
        for (index, host) in hosts.iter().enumerate().filter(|(_, it)| !is_host(it.strip_prefix("*.").unwrap_or(it))) {
            let message = format!("{} is not a host name", quoted(host));
            cx.flag(shared::INVALID_VALUE, at.index(index), message, "write it as clients do, like `db.example.com`");
        }
    }
}

/// The Secrets that are never minted, as far as the input shows them.
fn own_secrets(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    let (input, at) = (cx.input, cluster.at);
    let encryption = cluster.encryption_key.iter();
    let encryption = encryption.map(|name| (name, "key", at.key("rocksdb").key("encryption").key("keySecretName")));
    let sni = cluster.spec.tls.sni.mapping.keys().filter(|_| cluster.has_sni());
    let sni = sni.map(|name| (name, "tls.keyfile", at.key("tls").key("sni").key("mapping").key(name)));
    for (name, key, at) in encryption.chain(sni) {
        let data = input.data(Store::Secret, cluster.names.namespace, name);
        // One with no keys at all is filled in by a controller.
        let Some(data) = data.filter(|data| !data.values.is_empty()) else { continue };
        match data.values.get(key) {
            None => {
                let message = format!("Secret {} has no key `{key}`, so the servers would never start", quoted(name));
                cx.flag(shared::MISSING_REFERENCE, at, message, "add the key");
            }
            Some(value) if key == "key" && data.is_readable() && value.len() != ENCRYPTION_KEY_BYTES => {
                let message =
                    format!("the encryption key in Secret {} has {} bytes, not 32", quoted(name), value.len());
                cx.flag(
                    shared::INVALID_VALUE,
                    at,
                    message,
                    "check for a trailing newline; `openssl rand 32` makes a new key",
                );
            }
            Some(_) => {}
        }
    }
}

fn server(cx: &mut Context<'_, '_>, group: &Group<'_>) {
    for (index, argument) in group.spec.args.iter().enumerate() {
        let option = argument.split('=').next().unwrap_or_default().trim();
        let option = option.strip_prefix("--").unwrap_or(option);
        if let Some((_, hint)) = CRITICAL.iter().find(|(name, _)| *name == option) {
            let message = format!("`--{option}` is built in, and `args` cannot set it");
            cx.flag(shared::INVALID_VALUE, group.at.key("args").index(index), message, *hint);
        }
    }
    if let Some(port) = group.spec.internal_port.filter(|port| [0, SERVER_PORT].contains(port)) {
        let message = format!("`internalPort` cannot be {port}");
        cx.flag(shared::INVALID_VALUE, group.at.key("internalPort"), message, "use a free port, such as 8530");
    }
    port(cx, group.spec.port, group.at, "port");
    port(cx, group.spec.exporter_port, group.at, "exporterPort");
    for name in group.spec.security_context.sysctls.keys().filter(|name| !(SYSCTL_NAME.accepts)(name)) {
        let at = group.at.key("securityContext").key("sysctls").key(name);
        cx.flag(shared::INVALID_NAME, at, format!("{} is not a kernel setting", quoted(name)), SYSCTL_NAME.hint);
    }
    if group.spec.numactl.enabled && group.spec.numactl.path.as_deref() == Some("") {
        cx.flag(shared::INVALID_VALUE, group.at.key("numactl").key("path"), "`path` is empty", "remove it");
    }
    if group.spec.entrypoint.as_deref() == Some("") {
        cx.flag(shared::INVALID_VALUE, group.at.key("entrypoint"), "`entrypoint` is empty", "remove it");
    }
}

fn containers(cx: &mut Context<'_, '_>, group: &Group<'_>) {
    let (spec, at) = (&group.spec, group.at);
    for (index, container) in spec.init_containers.containers.iter().enumerate() {
        let at = at.key("initContainers").key("containers").index(index);
        if RESERVED_INIT_CONTAINERS.contains(&container.name.as_str()) {
            let message = format!("`{}` is the name of a built-in init container", container.name);
            cx.flag(shared::INVALID_NAME, at.key("name"), message, "choose another");
        }
        mounts(cx, group, items(&container.volume_mounts), at);
    }
    for (index, sidecar) in spec.sidecars.iter().enumerate() {
        for (position, _) in items(&sidecar.ports).iter().enumerate().filter(|(_, port)| given(&port.name).is_none()) {
            let at = at.key("sidecars").index(index).key("ports").index(position);
            let hint = "add `name`: the member's Service refers to each port by its name";
            cx.flag(shared::MISSING_FIELD, at, format!("this port of {} has no name", quoted(&sidecar.name)), hint);
        }
    }
    let sidecars = || spec.sidecars.iter().map(|it| it.name.as_str()).filter(|name| ![SERVER, EXPORTER].contains(name));
    for (index, name) in spec.sidecar_core_names.iter().enumerate().filter(|(_, it)| !sidecars().any(|own| own == *it))
    {
        let hint = suggestion(name, sidecars()).unwrap_or("name a container of `sidecars`".to_owned());
        let message = format!("there is no sidecar {}", quoted(name));
        cx.flag(shared::MISSING_REFERENCE, at.key("sidecarCoreNames").index(index), message, hint);
    }
}

fn own_volumes(cx: &mut Context<'_, '_>, group: &Group<'_>) {
    for (index, it) in group.spec.volumes.iter().enumerate() {
        let at = group.at.key("volumes").index(index);
        if volumes::RESERVED.contains(&it.name.as_str()) {
            let message = format!("`{}` is the name of a built-in volume", it.name);
            cx.flag(shared::INVALID_NAME, at.key("name"), message, "choose another");
        }
        let has_source = it.secret.is_some() || it.config_map.is_some() || it.empty_dir.is_some();
        if !has_source && it.host_path.is_none() && it.persistent_volume_claim.is_none() {
            let hint = "set `secret`, `configMap`, `emptyDir`, `hostPath` or `persistentVolumeClaim`";
            cx.flag(shared::MISSING_FIELD, at, format!("the volume {} has no source", quoted(&it.name)), hint);
        }
    }
    mounts(cx, group, &group.spec.volume_mounts, group.at);
}

/// `parent` holds the list.
fn mounts(cx: &mut Context<'_, '_>, group: &Group<'_>, mounts: &[VolumeMount], parent: Place<'_>) {
    for (index, mount) in mounts.iter().enumerate() {
        // The checks on finished pods find a name that no volume has.
        let name = mount.name.as_str();
        if name != volumes::DATA
            && volumes::RESERVED.contains(&name)
            && !group.spec.volumes.iter().any(|volume| volume.name == name)
        {
            let (at, hint) = (parent.key("volumeMounts").index(index).key("name"), "add a volume under another name");
            let message = format!("the built-in volume `{name}` cannot be mounted here; only `{}` can", volumes::DATA);
            cx.flag(shared::INVALID_VALUE, at, message, hint);
        }
    }
}

fn is_host(name: &str) -> bool {
    let is_part = |part: &str| {
        (1..=63).contains(&part.len())
            && !part.starts_with('-')
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    };
    name.len() <= 255 && name.strip_suffix('.').unwrap_or(name).split('.').all(is_part)
}

fn is_alt_name(name: &str) -> bool {
    let is_user = |user: &str| {
        !user.is_empty() && user.chars().all(|c| c.is_ascii_alphanumeric() || ".!#$%&'*+/=?^_`{|}~-".contains(c))
    };
    (IP_ADDRESS.accepts)(name)
        || is_host(name)
        || name.split_once('@').is_some_and(|(user, host)| is_user(user) && is_host(host))
}

/// What stands before the first colon must be a scheme.
fn is_url(text: &str) -> bool {
    let is_scheme = |it: &str| {
        it.starts_with(|c: char| c.is_ascii_alphabetic())
            && it.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    !text.contains(|c: char| c.is_whitespace() || c.is_control())
        && text.split_once(':').is_none_or(|(scheme, _)| is_scheme(scheme))
}
