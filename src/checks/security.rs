//! Checks the security contexts of a pod and of its containers.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::{
    AppArmorProfile, PodSecurityContext, PodSpec, SeccompProfile, SecurityContext, WindowsSecurityContextOptions,
};
use serde::Serialize;

use super::Checker;
use crate::formats::yaml::encode;
use crate::k8s::given;
use crate::k8s::names::{DNS_SUBDOMAIN, RELATIVE_PATH, SYSCTL_NAME};

/// User and group IDs.
const IDS: std::ops::RangeInclusive<i64> = 0..=i32::MAX as i64;

pub(super) fn of_container(check: &mut Checker, context: &SecurityContext, pod: &PodSpec) {
    check.one_of_if_set("procMount", &context.proc_mount, &["Default", "Unmasked"]);
    let is_unmasked = given(&context.proc_mount) == Some("Unmasked");
    check.that(
        !is_unmasked || pod.host_users == Some(false),
        "procMount",
        "needs `hostUsers: false` on the pod",
        "remove it",
    );
    check.between("runAsUser", context.run_as_user, IDS);
    check.between("runAsGroup", context.run_as_group, IDS);
    let contradicts = context.run_as_non_root == Some(true) && context.run_as_user == Some(0);
    check.that(
        !contradicts,
        "runAsUser",
        "is root under `runAsNonRoot`",
        "the kubelet would never start it: change one of them",
    );
    check.within("seccompProfile", &context.seccomp_profile, seccomp);
    check.within("appArmorProfile", &context.app_armor_profile, app_armor);
    check.within("windowsOptions", &context.windows_options, |check, it| windows(check, it, pod));
    fits_system(check, context, pod);
    if context.allow_privilege_escalation == Some(false) {
        let complaint = "cannot go with `allowPrivilegeEscalation: false`";
        check.that(context.privileged != Some(true), "privileged", complaint, "change one of them");
        check.within("capabilities", &context.capabilities, |check, capabilities| {
            check.each("add", &capabilities.add, |check, name| {
                check.that(name != "CAP_SYS_ADMIN", "", complaint, "write `SYS_ADMIN`")
            });
        });
    }
}

pub(super) fn of_pod(check: &mut Checker, context: &PodSecurityContext, pod: &PodSpec) {
    check.one_of_if_set("supplementalGroupsPolicy", &context.supplemental_groups_policy, &["Merge", "Strict"]);
    check.between("runAsUser", context.run_as_user, IDS);
    check.between("runAsGroup", context.run_as_group, IDS);
    check.one_of_if_set("seLinuxChangePolicy", &context.se_linux_change_policy, &["Recursive", "MountOption"]);
    check.gated(given(&context.se_linux_change_policy) == Some("MountOption"), "seLinuxChangePolicy", "SELinuxMount");
    check.between("fsGroup", context.fs_group, IDS);
    check.each("supplementalGroups", &context.supplemental_groups, |check, id| check.between("", Some(*id), IDS));
    check.one_of_if_set("fsGroupChangePolicy", &context.fs_group_change_policy, &["OnRootMismatch", "Always"]);
    check.within("seccompProfile", &context.seccomp_profile, seccomp);
    check.within("appArmorProfile", &context.app_armor_profile, app_armor);
    check.within("windowsOptions", &context.windows_options, |check, it| windows(check, it, pod));
    fits_system(check, context, pod);
    let mut names = HashSet::new();
    check.each("sysctls", &context.sysctls, |check, sysctl| {
        check.name("name", &sysctl.name, SYSCTL_NAME);
        check.first("name", sysctl.name.as_str(), &mut names);
        let is_of_node = pod.host_network == Some(true) && sysctl.name.split(['.', '/']).next() == Some("net");
        check.that(!is_of_node, "name", "cannot be set under `hostNetwork`", "set it on the nodes");
        let dotted = sysctl.name.replace('/', ".");
        let is_of_ipc =
            ["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."].iter().any(|it| dotted.starts_with(it));
        check.not_with(is_of_ipc && pod.host_ipc == Some(true), "name", "`hostIPC`");
    });
}

fn seccomp(check: &mut Checker, it: &SeccompProfile) {
    profile(check, &it.type_, &it.localhost_profile);
    check.optional_name("localhostProfile", &it.localhost_profile, RELATIVE_PATH);
}

/// Of seccomp or AppArmor.
fn profile(check: &mut Checker, kind: &str, local: &Option<String>) {
    check.one_of("type", kind, &["RuntimeDefault", "Localhost", "Unconfined"]);
    check.that(
        (kind == "Localhost") == local.is_some(),
        "localhostProfile",
        "is required if `type` is `Localhost`, and not allowed otherwise",
        "change one of them",
    );
}

fn app_armor(check: &mut Checker, it: &AppArmorProfile) {
    profile(check, &it.type_, &it.localhost_profile);
    let is_name = it.localhost_profile.as_ref().is_none_or(|name| !name.is_empty() && name.trim() == name);
    check.that(is_name, "localhostProfile", "is not the name of a profile", "write one, with no space around it");
}

fn windows(check: &mut Checker, it: &WindowsSecurityContextOptions, pod: &PodSpec) {
    check.not_with(system(pod) == Some("linux"), "", "`os: {name: linux}`");
    check.name_if_set("gmsaCredentialSpecName", &it.gmsa_credential_spec_name, DNS_SUBDOMAIN);
    it.gmsa_credential_spec.iter().for_each(|spec| check.filled("gmsaCredentialSpec", spec));
    let is_user = |name: &String| {
        let user = name.split_once('\\').map_or(name.as_str(), |(_, user)| user);
        let is_barred = |it: char| it.is_control() || "\"/\\:;|=,+*?<>@[]".contains(it);
        user.len() <= 104 && !user.trim_matches(['.', ' ']).is_empty() && !user.contains(is_barred)
    };
    let hint = "write it like `ContainerUser` or `DOMAIN\\user`";
    check.that(it.run_as_user_name.as_ref().is_none_or(is_user), "runAsUserName", "is not a user's name", hint);
    let is_alone = it.host_process == Some(true) && pod.host_network != Some(true);
    check.that(!is_alone, "hostProcess", "needs `hostNetwork: true` on the pod", "add that, or remove it");
}

pub(super) fn system(pod: &PodSpec) -> Option<&str> {
    pod.os.as_ref().map(|os| os.name.as_str())
}

/// Nearly every field of a security context is for Linux alone.
fn fits_system(check: &mut Checker, context: &impl Serialize, pod: &PodSpec) {
    if system(pod) == Some("windows") {
        for entry in encode(context).entries() {
            let is_portable = matches!(entry.key.as_str(), "runAsNonRoot" | "windowsOptions");
            check.not_with(!is_portable, &entry.key, "`os: {name: windows}`");
        }
    }
}
