//! What each script does. The expected values are those of the operator's source.

use std::process::Command;

use serde_json::json;

use super::bench::Bench;
use super::{CLUSTER, Install, sha256, without_sidecars};
use crate::support::{edited, fixture, render, run};

const HEADLESS: &str = "http-proxies.default.svc.cluster.local";

/// New masters, whose secondary cell has registered.
pub fn registered_cluster() -> Bench {
    let bench = Bench::new();
    bench.cypress().tree["sys"]["@registered_master_cell_tags"] = json!([12]);
    bench
}

/// New masters, which have restarted with their roles.
pub fn new_cluster() -> Bench {
    let bench = registered_cluster();
    bench.cypress().tree["sys"]["@offprint_old_masters"] = json!([]);
    bench
}

/// A cluster on which the masters' Job has run, as far as other Jobs can tell.
pub fn unlocked_cluster() -> Bench {
    let bench = Bench::new();
    bench.cypress().tree["sys"].as_object_mut().unwrap().shift_remove("@provision_lock");
    bench.cypress().tree["sys"]["pool_trees"]["default"] = json!({});
    bench
}

#[test]
#[ignore = "needs shellcheck"]
fn shellcheck_passes_every_script() {
    let without = |keys: &[&str]| {
        CLUSTER.lines().filter(|line| !keys.iter().any(|key| line.contains(key))).collect::<Vec<_>>().join("\n")
    };
    let inputs = [
        CLUSTER.to_owned(),
        without(&["adminCredentials", "queryTrackers", "yqlAgents", "queueAgents"]),
        without(&["Uploader", "configOverrides"]).replace(", dqEngine: {}", "").replace(", sparkVersions: [3.5.6]", ""),
        fixture("ytsaurus/minimal"),
    ];
    let installs = inputs.map(|input| Install::of(&input));
    let mut scripts: Vec<&str> =
        installs.iter().flat_map(|it| it.jobs().into_iter().map(|job| it.script(&job))).collect();
    scripts.sort_unstable();
    scripts.dedup();
    assert!(scripts.len() > 20, "{}", scripts.len());
    for script in scripts {
        let outcome = run(Command::new("shellcheck").arg("-"), script);
        assert_eq!(outcome.status, Some(0), "{}", outcome.stdout);
    }
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn every_job_sets_up_its_part_and_a_second_run_changes_nothing() {
    let (install, bench) = (Install::of(CLUSTER), registered_cluster());
    super::cells::start_pods(&bench, &["ms-0", "ms-12-0"]);
    let mut jobs = Install::of(&without_sidecars()).jobs();
    jobs.push("timbertruck/tables".into());
    assert_eq!(jobs.len(), install.jobs().len());
    for job in jobs {
        match job.as_str() {
            "client/cypress-patch" => bench.cypress().tree["home"]["@old"] = json!([1]),
            // As strawberry's own program does.
            "chyt-stable/ch-public" => {
                bench.cypress().tree["sys"]["access_control_object_namespaces"]["chyt"] = json!({})
            }
            _ => {}
        }
        bench.complete_twice(&install, &job);
    }
    check_masters(&bench);
    check_users(&bench, &install);
    check_bundles_and_logs(&bench);
    check_services(&bench);
    check_patch_and_engines(&bench);

    let mut calls: Vec<String> = bench.calls().lines().map(str::to_owned).collect();
    calls.dedup();
    let expected = [
        "ms-0".into(),
        "ms-12-0".into(),
        format!("init_query_tracker_state --force --latest --proxy {HEADLESS}"),
        format!("init_queue_agent_state --latest --proxy {HEADLESS}"),
        format!("init_operations_archive --force --latest --proxy {HEADLESS}"),
        "/usr/bin/chyt-controller init-cluster --config-path /config/chyt-init-cluster.yson --log-to-stderr".into(),
        "/setup_cluster_for_chyt.sh --make-default".into(),
        "/entrypoint.sh".into(),
    ];
    assert_eq!(calls, expected);

    // Masters are read-only in an upgrade, and locked while cells are added. Their Job then runs again.
    bench.cypress().tree["sys"]["@provision_lock"] = json!(true);
    bench.cypress().writes.clear();
    bench.complete(&install, "master/default");
    assert_eq!(bench.cypress().writes, [""; 0]);
}

fn check_masters(bench: &Bench) {
    bench.assert_has("//sys/@provision_lock", "#");
    bench.assert_has(
        "//sys/@config/multicell_manager",
        r#"{cell_descriptors={"12"={roles=[cypress_node_host;chunk_host]}};remove_secondary_cell_default_roles=%true}"#,
    );
    let admins = "{action=allow;subjects=[admins];permissions=[read;write;administer;create;remove]}";
    let schemas = bench.cypress().at("//sys/schemas");
    for kind in schemas.as_object().unwrap().keys() {
        let permissions = match kind.as_str() {
            "account" | "scheduler_pool" | "scheduler_pool_tree" | "access_control_object" | "domestic_medium" => {
                "read;create"
            }
            "account_resource_usage_lease" => "read;write;create",
            _ => "read",
        };
        let acl = format!("[{{action=allow;subjects=[users];permissions=[{permissions}]}};{admins}]");
        bench.assert_has(&format!("//sys/schemas/{kind}/@acl"), &acl);
    }
    bench.assert_has("//sys/pool_trees/@default_tree", "default");
    bench.assert_has("//sys/pool_trees/default/@config", r#"{nodes_filter=""}"#);
    bench.assert_has("//sys/pool_trees/default/research/@type", "scheduler_pool");
    bench.assert_has("//sys/pools/@target_path", r#""//sys/pool_trees/default""#);
    bench.assert_has("//home/@type", "map_node");
    bench.assert_has("//sys/@cluster_name", "main");
    bench.assert_has(
        "//sys/@cluster_connection/primary_master/addresses",
        r#"["ms-0.masters.default.svc.cluster.local:9010"]"#,
    );
    bench.assert_has("//sys/media/ssd/@type", "domestic_medium");
    bench.assert_has("//sys/accounts/sys/@resource_limits/disk_space_per_medium", "{ssd=1073741824}");
}

fn check_users(bench: &Bench, install: &Install) {
    let users = [
        ("robot-hydra-persistence-uploader", "robot-hydra-persistence-uploader-secret", false),
        ("robot-timbertruck", "robot-timbertruck-secret", false),
        ("robot-ui", "yt-ui-secret", false),
        ("yql_agent_exec", "yt-yql-agent-exec-secret", false),
        ("yql_agent", "yt-yql-agent-secret", true),
        ("operation_archivarius", "yt-scheduler-secret", true),
        ("query_tracker", "yt-query-tracker-secret", true),
        ("queue_agent", "yt-queue-agent-secret", true),
        ("robot-strawberry-controller", "yt-strawberry-controller-secret", true),
        ("chyt_releaser", "yt-chyt-stable-secret", true),
        ("spyt_releaser", "yt-spyt-spark-secret", true),
        ("alice", "admin", true),
    ];
    for (user, secret, is_superuser) in users {
        let secret = install.secret(secret);
        let token = secret.get("YT_TOKEN").unwrap_or_else(|| &secret["token"]);
        bench.assert_has(&format!("//sys/cypress_tokens/{}/@user", sha256(token)), user);
        bench.assert_has(&format!("//sys/users/{user}/@member_of"), if is_superuser { "[superusers]" } else { "#" });
    }
    assert_eq!(bench.cypress().at("//sys/users").as_object().unwrap().len(), users.len());
    bench.assert_has("//sys/users/alice/@password_sha256", &format!("\"{}\"", sha256("correct-horse")));

    let entry = |user, permissions| format!("{{action=allow;subjects=[{user}];permissions=[{permissions}]}}");
    let (uploader, exec, timbertruck) = ("robot-hydra-persistence-uploader", "yql_agent_exec", "robot-timbertruck");
    let sys = [uploader, exec, timbertruck].map(|user| entry(user, "use")).join(";");
    bench.assert_has("//sys/accounts/sys/@acl", &format!("[{sys}]"));
    bench.assert_has("//sys/admin/snapshots/@acl", &format!("[{}]", entry(uploader, "read;write;remove;create")));
    bench.assert_has("//sys/admin/logs/@acl", &format!("[{}]", entry(timbertruck, "read;write;remove;create")));
    bench.assert_has("//sys/yql_agent/dq/@acl", &format!("[{}]", entry(exec, "create;read;remove;write")));
}

fn check_bundles_and_logs(bench: &Bench) {
    let small = "changelog_account=sys;changelog_replication_factor=1;changelog_read_quorum=1;changelog_write_quorum=1;\
        snapshot_replication_factor=1";
    bench.assert_has("//sys/tablet_cell_bundles/sys/@options", &format!("{{{small};snapshot_account=sys}}"));
    bench.assert_has("//sys/tablet_cell_bundles/sys/@tablet_cell_count", "1");
    bench
        .assert_has("//sys/tablet_cell_bundles/default/@options", &format!("{{{small};snapshot_primary_medium=fast}}"));
    bench.assert_has("//sys/tablet_cell_bundles/default/@tablet_cell_count", "2");
    bench.assert_has("//sys/tablet_cell_bundles/default/@node_tag_filter", "roomy");

    let (log, export) = ("//sys/admin/logs/discovery-access", "//sys/admin/logs/export/discovery-access");
    let queue = bench.cypress().at(&format!("{log}/queue"));
    let columns = queue["@schema"].as_array().unwrap().iter().map(|column| column["name"].as_str().unwrap());
    assert!(columns.eq(["value", "codec", "source_uri", "meta", "$timestamp", "$cumulative_data_weight"]), "{queue}");
    assert_eq!(
        queue["@static_export_config"],
        json!({ "default": { "export_directory": export, "export_period": 30 * 60_000, "export_ttl": 14 * 24 * 3_600_000 } })
    );
    assert_eq!(queue["@auto_trim_config"], json!({ "enable": true, "retained_lifetime_duration": 24 * 3_600_000 }));
    assert_eq!([&queue["@dynamic"], &queue["@tablet_state"]], [&json!(true), &json!("mounted")]);
    bench.assert_has(&format!("{log}/producer/@type"), "queue_producer");
    bench.assert_has(&format!("{log}/producer/@tablet_state"), "mounted");
    bench.assert_has(
        &format!("{export}/@queue_static_export_destination/originating_queue_id"),
        &queue["@id"].to_string(),
    );
}

fn check_services(bench: &Bench) {
    let connection = |entry: &str, expected: &str| {
        bench.assert_has(
            &format!("//sys/@cluster_connection/{entry}"),
            &expected.replace("DOMAIN", "default.svc.cluster.local"),
        );
    };
    connection(
        "query_tracker/stages/production",
        r#"{root="//sys/query_tracker";user=query_tracker;channel={addresses=["qt-0.query-trackers.DOMAIN:9028"]}}"#,
    );
    connection("queue_agent/stages", r#"{production={addresses=["qa-0.queue-agents.DOMAIN:9030"]}}"#);
    connection("queue_agent/queue_consumer_registration_manager", "{resolve_symlinks=%true;resolve_replicas=%true}");
    connection(
        "yql_agent/stages/production/channel",
        r#"{disable_balancing_on_single_address=%false;addresses=["yqla-0.yql-agents.DOMAIN:9019"]}"#,
    );
    for engine in ["ql", "chyt", "spyt"] {
        bench
            .assert_has(&format!("//sys/query_tracker/config/query_tracker/{engine}_engine"), "{default_cluster=main}");
    }
    bench.assert_has("//sys/queue_agents/config/cypress_synchronizer", "{policy=watching;clusters=[main]}");
    bench.assert_has("//sys/queue_agents/config/queue_agent", "{controller={enable_automatic_trimming=%true}}");
    bench.assert_has("//sys/yql_agent/config/@type", "document");
    bench.assert_has("//sys/cluster_nodes/@config", r#"{"%true"={job_agent={enable_job_reporter=%true}}}"#);
    bench.assert_has(
        "//sys/@ui_config",
        r#"{chyt_controller_base_url="http://strawberry.default.svc.cluster.local:80"}"#,
    );

    let queries = "//sys/access_control_object_namespaces/queries";
    bench.assert_has(&format!("{queries}/@acl/0/subjects"), "[owner]");
    bench.assert_has(&format!("{queries}/@acl/1/permissions"), "[modify_children]");
    bench.assert_has(&format!("{queries}/nobody/principal/@acl"), "[]");
    for (name, permissions) in [("everyone", "read;use"), ("everyone-use", "use"), ("everyone-share", "read;use")] {
        let acl = format!("[{{action=allow;subjects=[everyone];permissions=[{permissions}]}}]");
        bench.assert_has(&format!("{queries}/{name}/principal/@acl"), &acl);
    }
}

fn check_patch_and_engines(bench: &Bench) {
    let connection = bench.cypress().at("//sys/@cluster_connection");
    assert_eq!(bench.cypress().at("//sys/clusters/main"), connection);
    bench.assert_has("//home/team/@limits", "{disk={ssd=5}}");
    bench.assert_has("//home/team/@acl", "[{action=allow;subjects=[admins];permissions=[read]}]");
    bench.assert_has("//home/@new", "[1]");
    bench.assert_has("//home/@old", "#");

    let spyt = "//sys/query_tracker/config/query_tracker/spyt_connect_engine";
    bench.assert_has(spyt, r#"{spark_version="3.5.6";spyt_version="2.7.0"}"#);
    check_clique(bench);
}

fn check_clique(bench: &Bench) {
    let options = [
        ("active", "%true"),
        ("pool", "chyt"),
        ("enable_geodata", "%false"),
        ("instance_count", "1"),
        ("instance_cpu", "1"),
    ];
    for (option, value) in options.into_iter().chain([("instance_memory/footprint", "500000000")]) {
        bench.assert_has(&format!("//sys/strawberry/ch_public/{option}"), value);
    }
    bench.assert_has("//sys/pool_trees/default/chyt/@type", "scheduler_pool");
    let acl = "//sys/access_control_object_namespaces/chyt/ch_public/principal/@acl";
    bench.assert_has(acl, "[{action=allow;subjects=[everyone];permissions=[use]}]");
    bench.assert_has("//sys/@offprint_ch_public_unfinished", "#");
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn the_masters_job_waits_and_unlocks_only_after_all_else() {
    let (install, bench) = (Install::of(CLUSTER), new_cluster());
    bench.cypress().faults = vec!["exists", "@offprint_old_masters", "add_member", "set_user_password"];
    let first = bench.start(&install, "master/default");
    assert_eq!(first.status, Some(1), "{}", first.stderr);
    for awaited in ["the masters", "the Job yt-master-init-job-cells", "a place among the superusers"] {
        assert!(first.stderr.contains(&format!("waiting for {awaited}")), "{}", first.stderr);
    }
    bench.assert_has("//sys/@provision_lock", "%true");

    bench.complete(&install, "master/default");
    bench.assert_has("//sys/users/alice/@password_sha256", &format!("\"{}\"", sha256("correct-horse")));
    assert!(bench.cypress().writes.pop().unwrap().contains("@provision_lock"));
}

#[test]
#[ignore = "needs ytsaurus-client"]
fn a_failed_request_is_not_taken_for_an_absent_node() {
    let (install, bench) = (Install::of(CLUSTER), unlocked_cluster());
    bench.cypress().tree["sys"]["@ui_config"] = json!({ "theme": "mine" });
    bench.cypress().faults = vec!["@provision_lock", "@ui_config"];
    let outcome = bench.start(&install, "strawberry-controller/user");
    assert!(outcome.stderr.contains("waiting for the masters to be set up"), "{}", outcome.stderr);
    assert_eq!(outcome.status, Some(1));
    bench.assert_has("//sys/@ui_config", "{theme=mine}");
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn bundles_in_use_keep_their_settings_and_removed_cells_stay_away() {
    let (install, bench) = (Install::of(CLUSTER), unlocked_cluster());
    let in_use = json!({ "@tablet_cell_count": 5, "@options": { "mine": 1 } });
    bench.cypress().tree["sys"]["tablet_cell_bundles"] = json!({ "default": in_use, "sys": in_use });
    bench.complete(&install, "tablet-node/bundles");
    bench.assert_has("//sys/tablet_cell_bundles/default/@tablet_cell_count", "5");

    bench.cypress().tree["sys"]["tablet_cell_bundles"]["default"]["@tablet_cell_count"] = json!(0);
    bench.complete(&install, "tablet-node/bundles");
    bench.assert_has("//sys/tablet_cell_bundles/default/@tablet_cell_count", "0");

    bench.complete(&Install::of(&edited(CLUSTER, "tabletCellCount: 2", "tabletCellCount: 3")), "tablet-node/bundles");
    bench.assert_has("//sys/tablet_cell_bundles/default/@tablet_cell_count", "3");
    bench.assert_has("//sys/tablet_cell_bundles/default/@options", "{mine=1}");
}

#[test]
#[ignore = "needs ytsaurus-client"]
fn a_half_made_clique_is_finished_and_one_in_use_is_left_alone() {
    let (install, bench) = (Install::of(CLUSTER), unlocked_cluster());
    bench.cypress().tree["sys"]["access_control_object_namespaces"]["chyt"] = json!({});
    bench.cypress().faults = vec!["ctl list", "enable_geodata"];
    assert_eq!(bench.start(&install, "chyt-stable/ch-public").status, Some(1));
    bench.complete(&install, "chyt-stable/ch-public");
    check_clique(&bench);

    bench.cypress().writes.clear();
    bench.complete(&install, "chyt-stable/ch-public");
    assert_eq!(bench.cypress().writes, [""; 0]);
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn the_patch_stops_at_a_test_that_fails() {
    let input = edited(CLUSTER, r#"{op = add; path = "/team/@limits/disk/ssd"; value = 5};"#, "");
    let (install, bench) = (Install::of(&input), unlocked_cluster());
    bench.cypress().tree["sys"]["@cluster_connection"] =
        json!({ "query_tracker": {}, "queue_agent": {}, "yql_agent": {} });
    bench.cypress().tree["sys"]["groups"]["admins"] = json!({});
    bench.cypress().tree["home"] = json!({ "@old": 1, "team": { "@acl": [], "@limits": { "disk": { "ssd": 6 } } } });
    let outcome = bench.start(&install, "client/cypress-patch");
    assert!(outcome.stderr.contains("the patch stops here: //home/team/@limits is not"), "{}", outcome.stderr);
    assert_eq!(outcome.status, Some(1));
    bench.assert_has("//home/@old", "1");
}

#[test]
#[ignore = "needs ytsaurus-client and jq"]
fn a_patch_that_removes_an_entry_of_the_connection_can_run_again() {
    let removal = r#""//sys/@cluster_connection" = [{op = remove; path = "/queue_agent"}]; "//home" = ["#;
    let (install, bench) = (Install::of(&edited(CLUSTER, r#""//home" = ["#, removal)), new_cluster());
    bench.complete(&install, "master/default");
    for entry in ["query_tracker", "queue_agent", "yql_agent"] {
        bench.cypress().tree["sys"]["@cluster_connection"][entry] = json!({});
    }
    bench.cypress().tree["home"]["@old"] = json!([1]);
    bench.program("sleep", "exit 1");
    bench.complete_twice(&install, "client/cypress-patch");
    bench.assert_has("//sys/@cluster_connection/queue_agent", "#");

    bench.cypress().tree["sys"]["@cluster_connection"].as_object_mut().unwrap().shift_remove("query_tracker");
    assert!(
        bench.start(&install, "client/cypress-patch").stderr.contains("waiting for the Job that adds query_tracker")
    );
}

#[test]
fn masters_with_no_provision_lock_draw_a_warning() {
    for (value, is_warned) in [("%false", true), ("false", true), ("%true", false)] {
        let run = render(format!("{CLUSTER}  ytserver-master.yson: '{{enable_provision_lock = {value}}}'\n"));
        assert_eq!((run.status, run.codes().contains(&"ytsaurus-no-provision-lock")), (Some(0), is_warned), "{value}");
    }
}

#[test]
#[ignore = "needs ytsaurus-client"]
fn an_images_program_is_tried_again_and_in_the_end_fails_the_pod() {
    let (install, bench) = (Install::of(CLUSTER), Bench::new());
    bench.program("entrypoint.sh", "echo try >>calls; (($(wc -l <calls) == 3))");
    bench.complete(&install, "spyt-spark/spyt-environment");
    assert_eq!(bench.calls().lines().count(), 3);

    bench.program("sleep", "");
    bench.program("entrypoint.sh", "echo try >>calls; exit 7");
    assert_eq!(bench.start(&install, "spyt-spark/spyt-environment").status, Some(1));
    assert_eq!(bench.calls().lines().count(), 30);
}
