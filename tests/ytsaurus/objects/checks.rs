//! The edges of the checks. Their messages are in the snapshots of `fixtures/ytsaurus/invalid/`.

use super::{CLUSTER, gpu_nodes_with, with};
use crate::support::{edited, fixture, render};

/// But for the tokens, which no input here has.
fn codes(text: &str) -> Vec<String> {
    render(text).codes().into_iter().filter(|code| *code != "missing-secret").map(str::to_owned).collect()
}

#[test]
fn a_host_name_may_have_64_characters() {
    // `hp-abcdefghijkl-9.http-proxies-abcdefghijkl.yt.svc.cluster.local` just fits.
    let proxies = |fields: &str| {
        edited(CLUSTER, "  httpProxies:\n", &format!("  httpProxies:\n  - {{role: abcdefghijkl, {fields}}}\n"))
    };
    assert_eq!(codes(&proxies("instanceCount: 10")), [""; 0]);
    assert_eq!(codes(&proxies("instanceCount: 11")), ["ytsaurus-long-host-name"]);
    assert_eq!(codes(&proxies("instanceCount: 11, setHostnameAsFqdn: false")), [""; 0]);
    assert_eq!(codes(&proxies("instanceCount: 11, hostNetwork: true")), [""; 0]);
}

#[test]
fn only_servers_that_configs_list_are_limited() {
    let discovery =
        |count| edited(CLUSTER, "discovery: {instanceCount: 1}", &format!("discovery: {{instanceCount: {count}}}"));
    assert_eq!(codes(&discovery(i32::MAX)), ["limit"]);
    assert_eq!(codes(&discovery(-1)), ["invalid-value"]);
    assert_eq!(codes(&gpu_nodes_with(CLUSTER, "instanceCount: 2147483647")), [""; 0]);
}

#[test]
fn what_the_webhook_overlooks_in_a_component_is_a_warning() {
    let stray = "{instanceCount: 1, locations: [{locationType: Logs, path: /logs}]}";
    assert_eq!(codes(&with(&format!("masterCaches: {stray}"))), ["ytsaurus-unsound"]);
    assert_eq!(codes(&with(&format!("rpcProxies: [{stray}]"))), ["ytsaurus-refused"]);
}

#[test]
fn a_namespace_holds_one_cluster() {
    let first = fixture("ytsaurus/minimal");
    let beside = |from, to| format!("{first}---\n{}", edited(&first, from, to));
    assert_eq!(codes(&beside("name: main", "name: other")), ["ytsaurus-refused"]);
    assert_eq!(codes(&beside("namespace: yt", "namespace: other")), [""; 0]);
}

#[test]
fn the_defaults_in_an_export_draw_no_warning() {
    let cluster = with(
        "isManaged: true\n  setHostnameAsFqdn: true\n  usePorto: false\n  tcpProxies: [{minPort: 32000, portCount: 20}]\n  \
         strawberry: {resources: {}, setHostnameAsFqdn: true}\n  rpcProxies: [{transport: {}}]",
    );
    assert_eq!(codes(&edited(&cluster, "path: /yt/logs}", "path: /yt/logs, medium: default}")), [""; 0]);
}

#[test]
fn what_only_an_operator_can_do_is_a_warning() {
    for line in ["isManaged: false", "updatePlan: []", "updatePlan: [{class: Nothing}]"] {
        assert_eq!(codes(&with(line)), ["ytsaurus-operator-only"], "{line}");
    }
    assert_eq!(codes(&with("updatePlan: [{component: {type: ImageHeater, name: ms}}]")), [""; 0]);
    assert_eq!(codes(&with("updatePlan: [{component: {type: ImageHeater, name: master}}]")), ["no-effect"]);
}
