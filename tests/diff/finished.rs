//! Dangers are read from the finished objects, and what cannot be read is one too.

use serde_json::json;

use super::verdicts::NODES;
use super::{all, dangers, diff, patched, report, stream, with};
use crate::support::{fixture, render};

const RELEASED_SPEC: &str = include_str!("released/spec.yaml");
const RELEASED_OUTPUT: &str = include_str!("released/output.yaml");

fn of_pod(spec: &str) -> String {
    format!("{{spec: {{template: {{spec: {spec}}}}}}}")
}

fn ytsaurus() -> String {
    with(&fixture("ytsaurus/minimal"), NODES)
}

#[test]
fn a_patch_is_judged_like_a_field() {
    let [starrocks, arangodb, elasticsearch] =
        ["starrocks/minimal", "arangodb/cluster", "elasticsearch/openshift"].map(fixture);
    let (be, dbserver, node) = ("StatefulSet/demo-be", "Deployment/*-dbserver-*", "Deployment/logs-cd-*");
    let fleeting =
        |name: &str| of_pod(&format!("{{volumes: [{{name: {name}, persistentVolumeClaim: null, emptyDir: {{}}}}]}}"));
    let image = |name: &str, image: &str| of_pod(&format!("{{containers: [{{name: {name}, image: '{image}'}}]}}"));
    let inside =
        "{volumes: [{name: t, emptyDir: {}}], containers: [{name: be, volumeMounts: [{name: t, mountPath: PATH}]}]}";
    let argument = |it: &str| format!("[{{op: add, path: /spec/template/spec/containers/0/command/-, value: '{it}'}}]");
    let variable = |name: &str, entry: &str| of_pod(&format!("{{containers: [{{name: {name}, env: [{entry}]}}]}}"));
    let age = "{spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: indexmanagement, env: [{name: MIN_AGE, value: '1000'}]}]}}}}}}";
    for (text, target, patch, expected) in [
        (&starrocks, be, image("be", "be:3.1.0"), "starrocks-upgrade"),
        (&starrocks, be, image("be", "mirror/be:3.5.9"), ""),
        (&starrocks, be, of_pod("{containers: [{name: first, image: 'other:9.9'}]}"), ""),
        (&starrocks, be, of_pod(&inside.replace("PATH", "/opt/starrocks/be/storage/data")), "starrocks-data-removed"),
        (&starrocks, be, of_pod(&inside.replace("PATH", "/opt/starrocks/be/storage2")), ""),
        (&starrocks, "Service/demo-fe-service", "{spec: {type: NodePort}}".into(), "starrocks-open-database"),
        (&starrocks, be, of_pod("{securityContext: {runAsUser: 1000}}"), "starrocks-file-owner"),
        (&starrocks, be, variable("be", "{name: HOST_TYPE, value: IP}"), "starrocks-address"),
        (&starrocks, "Service/demo-fe-search", "{$patch: delete}".into(), "address-lost"),
        (&arangodb, dbserver, of_pod("{subdomain: other}"), "address-lost"),
        (
            &elasticsearch,
            node,
            variable("elasticsearch", "{name: HAS_DATA, value: 'false'}"),
            "elasticsearch-fewer-data-nodes",
        ),
        (&arangodb, dbserver, fleeting("arangod-data"), "arangodb-data-moved"),
        (&arangodb, dbserver, argument("--database.directory=/data/new"), "arangodb-data-moved"),
        (&arangodb, dbserver, argument("--cluster.my-address=ssl://other:8529"), "arangodb-address"),
        (&arangodb, dbserver, "{spec: {replicas: 0}}".into(), "arangodb-drain-first"),
        (&arangodb, dbserver, image("server", "arangodb/enterprise:3.10.1"), "arangodb-downgrade"),
        (&elasticsearch, node, fleeting("elasticsearch-storage"), "elasticsearch-ephemeral-data elasticsearch-storage"),
        (&elasticsearch, node, "{spec: {replicas: 0}}".into(), "elasticsearch-fewer-data-nodes"),
        (&elasticsearch, node, image("elasticsearch", "es:7.10.2"), "elasticsearch-version"),
        (&elasticsearch, "StatefulSet/logs-m-*", "{spec: {replicas: 0}}".into(), "elasticsearch-fewer-masters"),
        (&elasticsearch, "CronJob/logs-im-app", age.into(), "elasticsearch-retention"),
        (&ytsaurus(), "StatefulSet/dnd", "{spec: {replicas: 0}}".into(), "ytsaurus-data-removed"),
        (&ytsaurus(), "StatefulSet/ms", "{spec: {replicas: 3}}".into(), "ytsaurus-master-cells"),
    ] {
        assert_eq!(dangers(text, &patched(text, target, &patch)), expected, "{target} {patch}");
    }
}

#[test]
fn so_is_an_override() {
    let old = with(&ytsaurus(), "  discovery: =>   configOverrides: {name: overrides}\n  discovery:");
    let overridden = |file: &str, text: &str| {
        let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "overrides", "namespace": "yt"}, "data": {file: text}});
        old.clone() + &stream(&[map])
    };
    for (file, text, expected) in [
        ("ytserver-data-node.yson", "{data_node={store_locations=[{path=\"/yt/other\"}]}}", "ytsaurus-data-removed"),
        ("ytserver-data-node.yson", "{data_node={store_locations=[{path=\"/yt/chunks\"};{path=\"/yt/more\"}]}}", ""),
        ("ytserver-data-node.yson", "{rpc_port=1234}", "ytsaurus-address"),
        (
            "ytserver-master.yson",
            "{snapshots={path=\"/yt/changelogs\"};changelogs={path=\"/yt/snapshots\"}}",
            "ytsaurus-data-removed",
        ),
        ("ytserver-master.yson", "{primary_master={cell_id=\"1-2-3-4\"}}", "ytsaurus-cell-identity"),
        ("ytserver-master.yson", "{primary_master={addresses=[\"a:1\"]}}", "ytsaurus-master-cells"),
        ("ytserver-master.yson", "{secondary_masters=[{cell_id=\"1-2-3-4\"}]}", "ytsaurus-master-cells"),
        (
            "ytserver-data-node.yson",
            "{cluster_connection={primary_master={cell_id=\"1-2-3-4\"}}}",
            "ytsaurus-cell-identity",
        ),
    ] {
        assert_eq!(dangers(&overridden(file, "{}"), &overridden(file, text)), expected, "{text}");
    }
}

#[test]
fn and_an_image_that_is_set_after_the_render() {
    let output = render(fixture("starrocks/minimal")).stdout;
    assert_eq!(dangers(&output, &with(&output, "be-ubuntu:3.5.7 => be-ubuntu:3.1.0")), "starrocks-upgrade");
}

#[test]
fn the_facts_of_the_last_release_are_read_from_its_objects_too() {
    let restart = with(RELEASED_SPEC, "replicas: 3} => replicas: 3, requests: {cpu: 2}}");
    for (new, expected) in [
        (RELEASED_SPEC.to_owned(), ""),
        (restart, ""),
        (with(RELEASED_SPEC, "/data/be => /other"), "starrocks-data-removed"),
        (with(RELEASED_SPEC, "be-ubuntu:3.5.7 => be-ubuntu:latest"), "starrocks-upgrade"),
        (
            with(RELEASED_OUTPUT, "replicas: 3 =>> replicas: 2"),
            "starrocks-ephemeral-data starrocks-fewer-be starrocks-fewer-fe",
        ),
    ] {
        assert_eq!(dangers(RELEASED_OUTPUT, &new), expected, "{new}");
    }
    assert_eq!(all(&report(RELEASED_OUTPUT, RELEASED_SPEC), "restarts").len(), 0);
    assert_eq!(dangers(RELEASED_SPEC, RELEASED_OUTPUT), "");
}

#[test]
fn an_image_that_does_not_tell_its_version_is_safe_only_while_it_stays() {
    let image = |it: &str| with(&fixture("starrocks/minimal"), &format!("be-ubuntu:3.5.7 => be-ubuntu{it}"));
    for (old, new, is_dangerous) in [
        (":3.5.7", ":latest", true),
        (":latest", ":3.5.7", true),
        (":3.5.7", "@sha256:aa", true),
        ("@sha256:aa", "@sha256:bb", true),
        (":3.5.7@sha256:aa", "@sha256:aa", false),
        (":3.5.7", ":3.5-latest@sha256:aa", false),
        (":latest", ":latest\n    requests: {cpu: 2}", false),
    ] {
        assert_eq!(
            dangers(&image(old), &image(new)),
            if is_dangerous { "starrocks-upgrade" } else { "" },
            "{old} {new}"
        );
    }
}

#[test]
fn a_conf_file_is_read_from_a_config_map_or_a_secret_and_is_a_danger_if_it_cannot_be() {
    for (list, kind, field) in [("configMaps", "ConfigMap", "data"), ("secrets", "Secret", "stringData")] {
        let mount = format!("    {list}: [{{name: be, mountPath: /opt/starrocks/be/conf}}]\n");
        let outside = fixture("starrocks/minimal") + &mount;
        let given = |text: &str| {
            let holder =
                json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "be"}, field: {"be.conf": text}});
            outside.clone() + &stream(&[holder])
        };
        let moved = given("storage_root_path = ${STARROCKS_HOME}/storage/d1");
        assert_eq!(dangers(&given("a = 1"), &given("a = 2")), "");
        assert_eq!(dangers(&given("a = 1"), &moved), "starrocks-data-removed");
        assert_eq!(dangers(&given("a = 1"), &given("heartbeat_service_port = 1")), "starrocks-address");
        assert_eq!(dangers(&given("a = 1"), &given("storage_root_path = ${UNKNOWN}/a")), "unreadable-config");
        assert_eq!([dangers(&moved, &outside), dangers(&outside, &moved)], ["unreadable-config"; 2]);
        assert_eq!(dangers(&outside, &(outside.clone() + "    requests: {cpu: 2}\n")), "");
        let elsewhere = with(
            &outside,
            "storageSize: 1Ti} => storageSize: 1Ti}\n    - {name: more, mountPath: /m, hostPath: {path: /a}}",
        );
        assert_eq!(dangers(&elsewhere, &with(&elsewhere, "path: /a => path: /b")), "starrocks-data-removed");
        let service = render(given("be_port = 7060")).object("Service/demo-be-service");
        assert_eq!(service["spec"]["ports"][0]["port"], 7060);
    }
}

#[test]
fn data_on_a_host_path_stays_with_its_nodes() {
    let on_claims =
        fixture("starrocks/minimal") + "    nodeSelector: {pool: a}\n    tolerations: [{key: a, operator: Exists}]\n";
    let on_nodes = with(&on_claims, "storageSize: 1Ti => hostPath: {path: /data}");
    for (edits, expected) in [
        ("pool: a => pool: b", "starrocks-data-removed"),
        ("{pool: a} => {}", "starrocks-data-removed"),
        ("key: a => key: b", "starrocks-data-removed"),
        ("[{key: a => [{key: b, operator: Exists}, {key: a", ""),
    ] {
        assert_eq!(dangers(&on_nodes, &with(&on_nodes, edits)), expected, "{edits}");
        assert_eq!(dangers(&on_claims, &with(&on_claims, edits)), "", "{edits}");
    }
}

#[test]
fn nodes_are_never_newer_than_their_masters() {
    let nodes = |tag: &str| {
        with(
            &ytsaurus(),
            &format!("  - instanceCount: 6 =>   - image: example.com/ytsaurus:{tag}\n    instanceCount: 6"),
        )
    };
    for (old, new, is_dangerous) in [
        ("25.2", "stable-25.3.0", true),
        ("25.2", "latest", true),
        ("stable-25.1.0", "stable-25.2.9", false),
        ("latest", "25.2", false),
        ("25.3.0", "25.3.1", false),
    ] {
        let expected = if is_dangerous { "ytsaurus-newer-than-masters" } else { "" };
        assert_eq!(dangers(&nodes(old), &nodes(new)), expected, "{old} {new}");
    }
}

#[test]
fn a_disk_that_stays_is_still_counted() {
    let old = fixture("starrocks/minimal");
    let disk = |new: &str| report(&old, new)["clusters"][0]["requests"]["diskBytes"].clone();
    let all = (3_i64 << 40) + (30 << 30);
    assert_eq!(disk(&with(&old, "replicas: 3 =>> replicas: 1")), json!({"old": all, "new": all}));
    let nothing = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: z}}";
    assert_eq!(disk(nothing), json!({"old": all, "new": all}));

    let own = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {replicas: 3,
        persistentVolumeClaimRetentionPolicy: {whenScaled: Delete},
        volumeClaimTemplates: [{metadata: {name: d}, spec: {resources: {requests: {storage: 1Gi}}}}]}}";
    assert!(diff(own, &with(own, "replicas: 3 => replicas: 1"), &[]).success().contains("disk 3Gi -> 1Gi"));
}

#[test]
fn an_arangodb_count_of_0_is_said_to_be_the_default() {
    let three = with(&fixture("arangodb/cluster"), "count: 2 => count: 3");
    let run = diff(&three, &with(&three, "count: 3 => count: 0"), &[]);
    assert_eq!((run.success(), run.codes()), ("No change.\n", vec!["no-effect"]));
    assert!(run.stderr.contains("means the default of 3"), "{}", run.stderr);
}
