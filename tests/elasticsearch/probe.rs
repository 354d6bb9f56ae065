//! `ready.sh` in something like its container, and the states of a cluster that are hard to catch a real one in.

use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::stand_in::{Answer, ok, serve};
use super::{CLUSTER, mounted, variables, write_executable};
use crate::support::{Run, render, run};

const HEALTH: &str = "GET /_cluster/health";
const COUNTS: [&str; 4] =
    ["initializing_shards", "delayed_unassigned_shards", "number_of_in_flight_fetch", "number_of_pending_tasks"];
const MASTER: &str = "GET /_cat/master";
const SHARDS: &str = "GET /_cat/shards";
const REASONS: &str = "GET /_cluster/state/routing_table";

/// One start of a container. Scripts stand in for DNS and for the image's own probe.
pub struct Probe {
    pub files: TempDir,
    container: Json,
    address: String,
}

impl Probe {
    pub fn new(rendered: &Run, node: &str, address: &str) -> Probe {
        let files = mounted(&rendered.object("ConfigMap/logs"));
        let answer = r#"#!/bin/sh
            case "$*" in
              'ahosts logs-masters.default.svc') pods=$MASTERS ;;
              'ahosts logs-direct.default.svc') pods=${DATA_PODS-$MASTERS} ;;
            esac
            for ip in $pods; do echo "$ip STREAM $2"; echo "$ip DGRAM"; done"#;
        write_executable(&files.path().join("bin/getent"), answer);
        write_executable(&files.path().join("probe/readiness.sh"), "#!/bin/sh\nexit ${IMAGE_PROBE:-0}\n");
        write_executable(&files.path().join("secret/admin-ca"), "");
        let container = rendered.object(node)["spec"]["template"]["spec"]["containers"][0].clone();
        Probe { files, container, address: address.to_owned() }
    }

    /// `masters` are the addresses that the headless Service lists.
    pub fn command(&self, url: &str, masters: &[&str]) -> Command {
        let words = &self.container["readinessProbe"]["exec"]["command"];
        let (files, script) = (self.files.path(), Path::new(words[1].as_str().unwrap()).file_name().unwrap());
        let mut command = Command::new(words[0].as_str().unwrap());
        command.arg(files.join(script)).envs(variables(&self.container));
        command.envs([("ES_HOME", files), ("ES_PATH_CONF", files), ("TMPDIR", files)]);
        command.envs([
            ("NAMESPACE", "default"),
            ("POD_IP", &self.address),
            ("ES_REST_BASEURL", url),
            ("MASTERS", &masters.join(" ")),
        ]);
        command.env("PATH", format!("{}:{}", files.join("bin").display(), std::env::var("PATH").unwrap()));
        command
    }

    /// Why it fails, or nothing.
    fn against(&self, instead: &[Answer], masters: &[&str], variables: &[(&str, &str)]) -> String {
        let joined = [ok(MASTER, "c2FtcGxlLW5vZGUtaWQxMj\n"), health("green", 3, "none")];
        let (outcome, _) = serve(&[instead, &joined].concat(), |url| {
            run(self.command(url, masters).envs(variables.iter().copied()), "")
        });
        assert_eq!(outcome.status, Some(i32::from(!outcome.stdout.is_empty())), "{outcome:?}");
        outcome.stdout
    }
}

/// With ten of `busy`.
fn health(status: &str, data_nodes: u32, busy: &str) -> Answer {
    let mut health = json!({"status": status, "number_of_data_nodes": data_nodes});
    for name in COUNTS {
        health[name] = json!(if name == busy { 10 } else { 0 });
    }
    ok(HEALTH, health)
}

/// Why shards are unassigned.
fn reasons(all: &[&str]) -> Answer {
    let copies: Vec<Json> = all.iter().map(|reason| json!({"unassigned_info": {"reason": reason}})).collect();
    ok(REASONS, json!({"routing_table": {"indices": {"app-000001": {"shards": {"0": copies}}}}}))
}

const ALL: [&str; 3] = ["10.0.0.1", "10.0.0.2", "10.0.0.3"];

fn first_node() -> Probe {
    Probe::new(&render(CLUSTER), "Deployment/logs-cdm-a-1", ALL[0])
}

#[test]
#[ignore = "needs curl"]
fn only_a_master_that_dns_lists_with_too_few_others_passes_without_a_cluster() {
    let (probe, alone) = (first_node(), [ok(MASTER, "-\n")]);
    assert_eq!(probe.against(&alone, &ALL[..1], &[]), "");
    for masters in [&[][..], &["10.0.0.11"], &ALL[..2], &ALL] {
        assert!(probe.against(&alone, masters, &[]).contains("has not joined"), "{masters:?}");
    }
    assert!(probe.against(&alone, &ALL[..1], &[("IS_MASTER", "false")]).contains("has not joined"));
    assert!(
        probe.against(&[ok(MASTER, "Open Distro Security not initialized.")], &ALL, &[]).contains("has not joined")
    );
    assert!(probe.against(&[(MASTER, 503, "abc".to_owned())], &ALL, &[]).contains("has not joined"));
}

#[test]
#[ignore = "needs curl"]
fn a_node_waits_for_recovery_until_it_first_passes() {
    let probe = first_node();
    // Passing as the first master is not that first pass.
    assert_eq!(probe.against(&[ok(MASTER, "-\n")], &ALL[..1], &[]), "");
    for count in COUNTS {
        assert!(probe.against(&[health("green", 3, count)], &ALL, &[]).contains(count));
    }
    assert!(probe.against(&[ok(HEALTH, "<html>")], &ALL, &[]).contains("not understood"));
    assert_eq!(probe.against(&[], &ALL, &[]), "");
    assert_eq!(probe.against(&[health("red", 3, "initializing_shards")], &ALL, &[]), "");
    assert!(probe.against(&[ok(MASTER, "-\n")], &ALL, &[]).contains("has not joined"));
}

#[test]
#[ignore = "needs curl"]
fn the_images_probe_counts_only_on_a_data_node() {
    let probe = first_node();
    assert!(probe.against(&[], &ALL, &[("IMAGE_PROBE", "1")]).contains("the image's own probe"));
    assert_eq!(probe.against(&[], &ALL, &[("IMAGE_PROBE", "1"), ("HAS_DATA", "false")]), "");
}

#[test]
#[ignore = "needs curl"]
fn a_restarted_node_does_not_pass_while_the_cluster_is_red() {
    let (probe, red) = (first_node(), health("red", 2, "none"));
    let two_pods = [("DATA_PODS", "10.0.0.1 10.0.0.2")];
    for (why, variables) in [
        (reasons(&["NODE_LEFT"]), &[][..]),
        (reasons(&["CLUSTER_RECOVERED"]), &[]),
        (reasons(&["CLUSTER_RECOVERED"]), &[("DATA_PODS", "")]),
        (reasons(&["CLUSTER_RECOVERED", "NODE_LEFT"]), &two_pods),
        (reasons(&["INDEX_CREATED"]), &two_pods),
        (ok(REASONS, ""), &two_pods),
        ((REASONS, 503, "{}".to_owned()), &two_pods),
    ] {
        let said = probe.against(&[red.clone(), why.clone()], &ALL, variables);
        assert_eq!(said, "the cluster is red\n", "{why:?} {variables:?}");
    }
}

#[test]
#[ignore = "needs curl"]
fn a_cluster_whose_data_nodes_have_yet_to_be_made_may_be_red() {
    let probe = first_node();
    let second_of_three = [("DATA_PODS", "10.0.0.1 10.0.0.2"), ("IMAGE_PROBE", "1")];
    for why in [reasons(&["CLUSTER_RECOVERED"]), reasons(&["DANGLING_INDEX_IMPORTED"]), ok(REASONS, "{}")] {
        assert_eq!(probe.against(&[health("red", 2, "none"), why], &ALL, &second_of_three), "");
    }
    let only_masters = [("DATA_PODS", ""), ("HAS_DATA", "false")];
    assert_eq!(probe.against(&[health("red", 0, "none"), reasons(&["INDEX_CREATED"])], &ALL, &only_masters), "");
    // None of those was the first pass.
    assert!(probe.against(&[health("red", 3, "none")], &ALL, &[]).contains("red"));
}

#[test]
#[ignore = "needs curl"]
fn a_missing_copy_is_excused_only_if_every_data_node_has_one() {
    let yellow =
        |nodes, shards: &str| first_node().against(&[health("yellow", nodes, "none"), ok(SHARDS, shards)], &ALL, &[]);
    let two_of_three = "STARTED 0 app\nRELOCATING 0 app\nUNASSIGNED 0 app\nSTARTED 1 app\n";
    assert_eq!(yellow(2, two_of_three), "");
    assert!(yellow(3, two_of_three).starts_with("shard 0 of app lacks a copy"));
    assert!(yellow(2, &format!("{two_of_three}UNASSIGNED 1 app\n")).starts_with("shard 1 of app lacks a copy"));
    assert_eq!(yellow(2, ""), "the cluster is yellow\n");
    assert!(first_node().against(&[health("yellow", 2, "none")], &ALL, &[]).contains("does not list"));
}
