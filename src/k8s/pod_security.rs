//! Holds the rules of Pod Security's level `restricted`: what a pod must set, and what it must not have.

use k8s_openapi::api::core::v1::{
    AppArmorProfile, Container, PodSpec, SELinuxOptions, SeccompProfile, Volume, WindowsSecurityContextOptions,
};

use super::{given, items, pod};

const SAFE_SYSCTLS: [&str; 10] = [
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_syncookies",
];
const SAFE_SELINUX_TYPES: [&str; 4] = ["container_t", "container_init_t", "container_kvm_t", "container_engine_t"];

/// Sets what the level demands, wherever the pod has left that open.
pub(crate) fn restrict(spec: &mut PodSpec) {
    let shared = spec.security_context.get_or_insert_default();
    shared.run_as_non_root.get_or_insert(true);
    shared
        .seccomp_profile
        .get_or_insert(SeccompProfile { type_: "RuntimeDefault".to_owned(), localhost_profile: None });
    for container in pod::containers_mut(spec) {
        let own = container.security_context.get_or_insert_default();
        own.allow_privilege_escalation.get_or_insert(false);
        let dropped = own.capabilities.get_or_insert_default().drop.get_or_insert_default();
        if !dropped.iter().any(|it| it == "ALL") {
            dropped.push("ALL".to_owned());
        }
    }
}

/// Whether each container says, or is told by the pod, who it runs as.
pub(crate) fn names_its_users(spec: &PodSpec) -> bool {
    let names = |user: Option<i64>, is_non_root: Option<bool>| user.is_some() || is_non_root.is_some();
    let is_own =
        |it: &Container| it.security_context.as_ref().is_some_and(|it| names(it.run_as_user, it.run_as_non_root));
    spec.security_context.as_ref().is_some_and(|it| names(it.run_as_user, it.run_as_non_root))
        || pod::containers(spec).all(is_own)
}

/// The first thing that the level forbids, in words that follow "it has".
pub(crate) fn forbidden(spec: &PodSpec) -> Option<&'static str> {
    let shared = spec.security_context.clone().unwrap_or_default();
    let of_pod = [
        (spec.host_network == Some(true), "`hostNetwork`"),
        (spec.host_pid == Some(true), "`hostPID`"),
        (spec.host_ipc == Some(true), "`hostIPC`"),
        (items(&spec.volumes).iter().any(|it| it.host_path.is_some()), "a `hostPath` volume"),
        (!items(&spec.volumes).iter().all(is_allowed), "a volume that reaches its storage with no claim"),
        (
            items(&shared.sysctls).iter().any(|it| !SAFE_SYSCTLS.contains(&&*it.name.replace('/', "."))),
            "an unsafe sysctl",
        ),
        (shared.run_as_user == Some(0) || shared.run_as_non_root == Some(false), "root as its user"),
        (
            is_unconfined(
                &shared.seccomp_profile,
                &shared.app_armor_profile,
                &shared.se_linux_options,
                &shared.windows_options,
            ),
            UNCONFINED,
        ),
    ];
    first(of_pod).or_else(|| pod::containers(spec).find_map(forbidden_in))
}

const UNCONFINED: &str = "a seccomp, AppArmor, SELinux or Windows setting that frees it";

fn forbidden_in(container: &Container) -> Option<&'static str> {
    let own = container.security_context.clone().unwrap_or_default();
    let mut added = own.capabilities.iter().flat_map(|it| items(&it.add));
    let probes =
        [&container.liveness_probe, &container.readiness_probe, &container.startup_probe].into_iter().flatten();
    let hooks = container.lifecycle.iter().flat_map(|it| [&it.post_start, &it.pre_stop]).flatten();
    let mut calls =
        probes.map(|it| (&it.http_get, &it.tcp_socket)).chain(hooks.map(|it| (&it.http_get, &it.tcp_socket)));
    let has_host = calls.any(|(http, tcp)| {
        http.iter().map(|it| &it.host).chain(tcp.iter().map(|it| &it.host)).any(|host| given(host).is_some())
    });
    first([
        (own.privileged == Some(true), "a privileged container"),
        (own.allow_privilege_escalation == Some(true), "`allowPrivilegeEscalation`"),
        (own.run_as_user == Some(0) || own.run_as_non_root == Some(false), "root as a container's user"),
        (added.any(|it| it != "NET_BIND_SERVICE"), "an added capability"),
        (given(&own.proc_mount).is_some_and(|it| it != "Default"), "a `procMount`"),
        (items(&container.ports).iter().any(|it| it.host_port.is_some_and(|port| port != 0)), "a `hostPort`"),
        (has_host, "a probe or a hook with a `host`"),
        (
            is_unconfined(&own.seccomp_profile, &own.app_armor_profile, &own.se_linux_options, &own.windows_options),
            UNCONFINED,
        ),
    ])
}

fn first<const N: usize>(rules: [(bool, &'static str); N]) -> Option<&'static str> {
    rules.into_iter().find_map(|(is_broken, what)| is_broken.then_some(what))
}

fn is_allowed(volume: &Volume) -> bool {
    let Volume { config_map, csi, downward_api, empty_dir, ephemeral, image, projected, secret, .. } = volume;
    let is_in_cluster = config_map.is_some() || downward_api.is_some() || projected.is_some() || secret.is_some();
    let is_claim = volume.persistent_volume_claim.is_some() || ephemeral.is_some();
    // With no source it is an emptyDir.
    is_in_cluster
        || is_claim
        || csi.is_some()
        || empty_dir.is_some()
        || image.is_some()
        || *volume == pod::volume(&volume.name)
}

fn is_unconfined(
    seccomp: &Option<SeccompProfile>,
    app_armor: &Option<AppArmorProfile>,
    se_linux: &Option<SELinuxOptions>,
    windows: &Option<WindowsSecurityContextOptions>,
) -> bool {
    let is_custom = |it: &SELinuxOptions| {
        given(&it.user).or(given(&it.role)).is_some()
            || given(&it.type_).is_some_and(|it| !SAFE_SELINUX_TYPES.contains(&it))
    };
    seccomp.as_ref().is_some_and(|it| it.type_ == "Unconfined")
        || app_armor.as_ref().is_some_and(|it| it.type_ == "Unconfined")
        || se_linux.as_ref().is_some_and(is_custom)
        || windows.as_ref().is_some_and(|it| it.host_process == Some(true))
}
