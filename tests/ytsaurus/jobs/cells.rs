//! The Job that restarts a new cluster's masters once their cells have roles.

use std::fs;

use serde_json::json;

use super::bench::Bench;
use super::scripts::{registered_cluster, unlocked_cluster};
use super::{CLUSTER, Install, without_sidecars};
use crate::support::{edited, fixture, render, wave};

const JOB: &str = "master/cells";

pub fn start_pods(bench: &Bench, names: &[&str]) {
    for name in names {
        let pod = json!({ "name": name, "uid": name, "creationTimestamp": "100" });
        fs::write(bench.file("pods").join(name), pod.to_string()).unwrap();
    }
}

#[test]
fn the_job_comes_before_the_servers_and_may_delete_only_the_clusters_own_pods() {
    let install = Install::of(&without_sidecars());
    let job = install.job(JOB);
    assert!(
        wave(install.object("StatefulSet/ms-12")) < wave(job) && wave(job) < wave(install.object("StatefulSet/ds"))
    );
    assert_eq!(job["spec"]["template"]["spec"]["serviceAccountName"], "yt-master-init-job-cells");
    let rules = &install.object("Role/yt-master-init-job-cells")["rules"];
    assert_eq!(
        [&rules[0]["verbs"], &rules[1]["verbs"], &rules[2]],
        [&json!(["list"]), &json!(["delete"]), &json!(null)]
    );
    let mut names: Vec<String> = serde_json::from_value(rules[1]["resourceNames"].clone()).unwrap();
    names.sort();
    assert_eq!(names.join(" "), "ca-0 dnd-0 dnd-1 ds-0 hp-0 ms-0 ms-12-0 qa-0 qt-0 sch-0 tnd-0 yqla-0");
    assert!(install.script("master/default").contains("masters_have_restarted"));
}

#[test]
fn one_cell_gets_the_job_only_if_it_has_roles() {
    let plain = fixture("ytsaurus/minimal");
    let with_roles = edited(&plain, "cellTag: 1", "cellTag: 1\n    roles: [cypress_node_host, chunk_host]");
    for (input, restarts) in [(plain, false), (with_roles, true)] {
        let install = Install::of(&input);
        assert_eq!(install.jobs().contains(&JOB.to_owned()), restarts);
        assert_eq!(install.of_kind("Role").count(), usize::from(restarts));
        assert_eq!(install.script("master/default").contains("cell_descriptors"), !restarts);
    }
}

#[test]
fn a_cell_with_no_masters_yet_gets_no_roles() {
    let roles = |count: u32| {
        let cells = format!("  secondaryMasters:\n  - {{<<: *masters, cellTag: 77, instanceCount: {count}}}\n");
        let input = edited(&fixture("ytsaurus/minimal"), "primaryMasters:", "primaryMasters: &masters") + &cells;
        Install::of(&input).script(JOB).contains("77")
    };
    assert_eq!([roles(0), roles(1)], [false, true]);
}

#[test]
fn masters_that_a_restart_would_erase_are_not_restarted() {
    let input = edited(CLUSTER, "volumeClaimTemplates: *claims", "volumes: [{name: data, emptyDir: {}}]");
    assert!(render(&input).codes().contains(&"ytsaurus-restart-masters"));
    assert!(!render(CLUSTER).codes().contains(&"ytsaurus-restart-masters"));
    let install = Install::of(&input);
    assert!(!install.jobs().contains(&JOB.to_owned()));
    assert!(install.script("master/default").contains("cell_descriptors"));
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn the_cluster_stays_locked_until_the_masters_and_then_the_early_servers_have_restarted() {
    let (install, bench) = (Install::of(CLUSTER), registered_cluster());
    start_pods(&bench, &["ms-0", "ms-12-0", "hp-0"]);
    fs::write(bench.file("forbidden"), "").unwrap();
    bench.cypress().faults = vec!["registered_master_cell_tags"];
    let stuck = bench.start(&install, JOB);
    assert!(stuck.stderr.contains("waiting for the secondary cells"), "{}", stuck.stderr);
    assert!(stuck.stderr.contains("delete pod ms-12-0"), "{}", stuck.stderr);
    assert!(bench.cypress().is_read_only);
    bench.cypress().is_read_only = false;
    assert!(bench.start(&install, "master/default").stderr.contains("waiting for the Job yt-master-init-job-cells"));
    bench.assert_has("//sys/@provision_lock", "%true");

    for file in ["forbidden", "sleeps"] {
        fs::remove_file(bench.file(file)).unwrap();
    }
    bench.cypress().faults = vec!["build_master_snapshots", "master_exit_read_only"];
    bench.complete_twice(&install, JOB);
    assert_eq!(bench.calls(), "ms-0\nms-12-0\nhp-0\n");
    bench.complete(&install, "master/default");
    bench.assert_has("//sys/@provision_lock", "#");
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn a_cluster_that_has_run_is_left_alone_even_when_it_is_locked_or_read_only() {
    let (install, bench) = (Install::of(CLUSTER), unlocked_cluster());
    start_pods(&bench, &["ms-0", "ms-12-0"]);
    bench.complete(&install, JOB);
    bench.cypress().tree["sys"]["@provision_lock"] = json!(true);
    bench.cypress().tree["sys"]["clusters"]["main"] = json!({});
    bench.cypress().tree["home"] = json!({});
    bench.cypress().is_read_only = true;
    bench.complete(&install, JOB);
    assert_eq!(bench.cypress().writes, [""; 0]);
    assert_eq!(bench.calls(), "");
}
