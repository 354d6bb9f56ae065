//! The life of a real cluster of three nodes, in one test because they are slow to start.

use std::process::Command;
use std::time::Instant;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::node::{ADDRESSES, Node, TOKEN, proxy, wait_until};
use super::procedures::run_job;
use super::{CLUSTER, command_of, days_ago, mint, mounted};
use crate::support::{Run, edited, render, run, title};

/// The test's own way in, and the scripts' way through the proxy.
struct Cluster {
    url: String,
    proxy: String,
    keys: TempDir,
}

impl Cluster {
    fn call(&self, method: &str, path: &str, body: Json) -> Json {
        let mut curl = Command::new("curl");
        curl.args([
            "-sS",
            "--noproxy",
            "*",
            "-X",
            method,
            "-H",
            "Content-Type: application/json",
            &format!("{}{path}", self.url),
        ]);
        curl.args((!body.is_null()).then(|| ["-d".to_owned(), body.to_string()]).into_iter().flatten());
        let answer: Json = serde_json::from_str(run(&mut curl, "").success()).unwrap();
        assert!(answer.get("error").is_none(), "{method} {path}: {answer}");
        answer
    }

    fn get(&self, path: &str) -> Json {
        self.call("GET", path, Json::Null)
    }

    /// Runs the Job or CronJob whose title starts so, as rendered from `input`.
    fn run(&self, input: &str, workload: &str) -> Run {
        let objects = render(input).objects();
        let find = |start: &str| objects.iter().find(|object| title(object).starts_with(start)).unwrap();
        let files =
            if workload.starts_with("Job/") { "ConfigMap/logs-setup" } else { "ConfigMap/indexmanagement-scripts" };
        let scripts = mounted(find(files));
        let mut command = command_of(find(workload), scripts.path());
        command.env("ES_SERVICE", &self.proxy).env("ES_KEYS", self.keys.path()).env("PATIENCE_SECONDS", "20");
        command.envs(workload.starts_with("Job/").then_some(("ES_DIRECT", "127.0.0.1")));
        run(command.env("ES_TOKEN_FILE", self.keys.path().join("token")), "")
    }

    #[track_caller]
    fn succeeds(&self, input: &str, workload: &str) -> String {
        let outcome = self.run(input, workload);
        assert_eq!(outcome.status, Some(0), "{outcome:?}");
        outcome.stdout
    }

    fn indices(&self) -> Vec<String> {
        let rows = self.get("/_cat/indices?format=json&s=index");
        rows.as_array().unwrap().iter().map(|row| row["index"].as_str().unwrap().to_owned()).collect()
    }

    fn writes_to(&self, alias: &str) -> String {
        let all = self.get(&format!("/_alias/{alias}"));
        all.as_object()
            .unwrap()
            .iter()
            .find(|(_, it)| it["aliases"][alias]["is_write_index"] == true)
            .unwrap()
            .0
            .clone()
    }

    fn log(&self, target: &str, namespace: &str, age_in_days: u128) {
        let entry = json!({"kubernetes": {"namespace_name": namespace}, "@timestamp": days_ago(age_in_days), "id": format!("{namespace} {age_in_days}")});
        self.call("POST", &format!("/{target}/_doc?refresh"), entry);
    }

    fn add_index(&self, name: &str, aliases: Json) {
        self.call("PUT", &format!("/{name}"), json!({"settings": {"number_of_shards": 1}, "aliases": aliases}));
    }
}

#[test]
#[ignore = "needs Elasticsearch, nginx, curl and python3, root, and a loopback of its own"]
fn a_real_cluster_starts_is_set_up_is_managed_and_takes_a_node_back() {
    let rendered = render(CLUSTER);
    let mut nodes = [0, 1, 2].map(|index| Node::new(&rendered, index));
    assert!(nodes[0].complaint(&ADDRESSES[..1]).contains("does not answer"));
    nodes[0].start(&rendered);
    let keys = mounted(&mint(CLUSTER, &[]).object("Secret/logs"));
    std::fs::write(keys.path().join("token"), format!("{TOKEN}\n")).unwrap();

    wait_until("the first master is ready alone", || nodes[0].complaint(&ADDRESSES[..1]).is_empty());
    assert!(nodes[0].complaint(&ADDRESSES[..2]).contains("has not joined"));
    nodes[1..].iter_mut().for_each(|node| node.start(&rendered));
    wait_until("all are ready", || nodes.iter_mut().all(|node| node.complaint(&ADDRESSES).is_empty()));
    let output = nodes[0].output();
    assert!(output.contains("][INFO ][o.e.n.Node") && !output.contains("ERROR"), "{output}");

    let (_nginx, proxy) = proxy(keys.path(), &nodes[0]);
    let cluster = Cluster { url: nodes[0].url(), proxy, keys };
    probes_over_tls(&cluster, &nodes[0]);
    sets_up(&cluster);
    rolls_over(&cluster);
    prunes(&cluster);
    // An index cannot be backdated, so these age while a node restarts.
    let made = adds_old_indices(&cluster);
    takes_back(&cluster, &mut nodes[2], &rendered);
    deletes(&cluster, made);
    scales_in(&cluster, &mut nodes);
}

fn probes_over_tls(cluster: &Cluster, node: &Node) {
    for name in ["admin-ca", "admin-cert", "admin-key"] {
        std::fs::copy(cluster.keys.path().join(name), node.probe.files.path().join("secret").join(name)).unwrap();
    }
    run(&mut node.probe.command(&cluster.proxy, &ADDRESSES), "").success();
}

fn sets_up(cluster: &Cluster) {
    // What the image, the operator and a person may have left.
    let fields =
        json!({"@timestamp": {"type": "date"}, "kubernetes": {"properties": {"namespace_name": {"type": "keyword"}}}});
    let settings =
        json!({"number_of_shards": 1, "number_of_replicas": 0, "unassigned.node_left.delayed_timeout": "20s"});
    let common = json!({"index_patterns": ["*"], "order": 5, "settings": settings, "mappings": {"_doc": {"properties": fields}}});
    cluster.call("PUT", "/_template/common.settings", common);
    cluster.call("PUT", "/_template/ocp-gen-app", json!({"index_patterns": ["app*"], "aliases": {"former": {}}}));
    cluster.call("PUT", "/_template/ocp-gen-gone", json!({"index_patterns": ["gone*"]}));
    cluster.call(
        "PUT",
        "/_template/theirs",
        json!({"index_patterns": ["theirs*"], "settings": {"number_of_shards": 9}}),
    );
    cluster.add_index("audit-000001", json!({}));
    cluster.add_index("other", json!({}));
    cluster.add_index(".security", json!({}));
    cluster.call("PUT", "/_cluster/settings", json!({"transient": {"cluster.routing.allocation.enable": "primaries"}}));
    let before = cluster.get("/_template?flat_settings");

    let state =
        || ["/_cluster/settings", "/_template", "/_all"].map(|path| cluster.get(&format!("{path}?flat_settings")));
    cluster.succeeds(CLUSTER, "Job/logs-setup");
    let first = state();
    assert_eq!(cluster.succeeds(CLUSTER, "Job/logs-setup"), "the cluster is as planned\n");
    assert_eq!(state(), first);

    let [settings, templates, indices] = first;
    let persistent = json!({"cluster.routing.allocation.enable": "all", "discovery.zen.minimum_master_nodes": "2"});
    assert_eq!(settings, json!({"persistent": persistent, "transient": {}}));
    let mut common = before["common.settings"].clone();
    common["settings"]["index.number_of_shards"] = "3".into();
    common["settings"]["index.number_of_replicas"] = "1".into();
    assert_eq!((&templates["common.settings"], &templates["theirs"]), (&common, &before["theirs"]));
    assert_eq!(templates["ocp-gen-app"]["aliases"], json!({"app": {}, "logs.app": {}}));
    assert!(templates.get("ocp-gen-gone").is_none());
    assert_eq!(
        indices["app-000001"]["aliases"],
        json!({"app": {}, "logs.app": {}, "app-write": {"is_write_index": true}})
    );
    assert_eq!(indices["app-000001"]["settings"]["index.number_of_shards"], "3");
    let replicas = ["app-000001", "audit-000001", ".security", "other"]
        .map(|name| &indices[name]["settings"]["index.number_of_replicas"]);
    assert_eq!(replicas, ["1", "1", "1", "0"]);
}

fn rolls_over(cluster: &Cluster) {
    let after = |age: &str| {
        cluster.succeeds(&edited(CLUSTER, "maxAge: 8h", &format!("maxAge: {age}")), "CronJob/logs-im-app");
        cluster.writes_to("app-write")
    };
    cluster.add_index("infra-000001", json!({"infra-write": {"is_write_index": true}}));
    cluster.log("infra-write", "ci-1", 30);
    assert_eq!(after("0s"), "app-000001", "it is empty");
    cluster.log("app-write", "ci-1", 2);
    assert_eq!([after("8H"), after("2w")], ["app-000001"; 2], "it is young");
    assert_eq!(after("0s"), "app-000002");
    assert!(cluster.get("/app-000002/_alias")["app-000002"]["aliases"].get("logs.app").is_some());

    cluster.log("app-write", "ci-2", 0);
    cluster.add_index("app-000003", json!({}));
    assert_eq!(after("0s"), "app-000003", "a rollover that broke off is finished");
    assert_eq!(cluster.writes_to("infra-write"), "infra-000001");
}

fn prunes(cluster: &Cluster) {
    for (namespace, days) in [("ci-3", 2), ("testing", 8), ("test", 6), ("my-ci-1", 30), ("ci", 30)] {
        cluster.log("app-write", namespace, days);
    }
    cluster.succeeds(CLUSTER, "CronJob/logs-im-prune-app");
    cluster.call("POST", "/_refresh", Json::Null);
    let hits = cluster.get("/_search?size=20");
    let mut left: Vec<&str> =
        hits["hits"]["hits"].as_array().unwrap().iter().map(|hit| hit["_source"]["id"].as_str().unwrap()).collect();
    left.sort_unstable();
    assert_eq!(left, ["ci 30", "ci-1 30", "ci-2 0", "my-ci-1 30", "test 6"]);
}

/// Returns a time after the last was created.
fn adds_old_indices(cluster: &Cluster) -> Instant {
    for (name, alias, is_written) in [
        ("app-closed", "app-write", false),
        ("app-stray", "unmanaged", false),
        ("app-web-000001", "app-web-write", false),
        ("app-web-000002", "app-web-write", true),
        ("infra-old", "infra-write", false),
    ] {
        cluster.add_index(name, json!({alias: {"is_write_index": is_written}}));
    }
    Instant::now()
}

fn deletes(cluster: &Cluster, old_ones_made: Instant) {
    // The script reads its clock some time after we choose the age, and must still spare the recent index.
    wait_until("the old indices have aged", || old_ones_made.elapsed().as_secs() > 20);
    cluster.add_index("app-recent", json!({"app-write": {"is_write_index": false}}));
    cluster.call("POST", "/app-closed/_close", Json::Null);
    // A closed index stops neither of these.
    cluster.succeeds(CLUSTER, "CronJob/logs-im-prune-app");
    cluster.succeeds(&edited(CLUSTER, "SingleRedundancy", "ZeroRedundancy"), "Job/logs-setup");
    assert!(cluster.indices().contains(&"app-closed".to_owned()));
    let gone_after = |delete: &str| {
        let mut before = cluster.indices();
        cluster.succeeds(&edited(CLUSTER, "minAge: 7d", delete), "CronJob/logs-im-app");
        let after = cluster.indices();
        before.retain(|name| !after.contains(name));
        before
    };
    assert_eq!(gone_after("minAge: 7d\n          diskThresholdPercent: 99"), [""; 0]);
    let old = ["app-000001", "app-000002", "app-closed", "app-web-000001"];
    assert_eq!(gone_after(&format!("minAge: {}s", old_ones_made.elapsed().as_secs())), old);
    assert_eq!(gone_after("minAge: 0s"), ["app-recent"]);
}

fn takes_back(cluster: &Cluster, node: &mut Node, rendered: &Run) {
    let health = || cluster.get("/_cluster/health");
    wait_until("the cluster is green", || health()["status"] == "green");
    node.stop();
    assert!(node.complaint(&ADDRESSES).contains("does not answer"));
    wait_until("the node has left", || health()["number_of_nodes"] == 2);
    // It cannot find the others until we let it.
    node.let_find(&[]);
    node.start(rendered);
    wait_until("the node answers", || !node.complaint(&ADDRESSES).contains("does not answer"));
    assert!(node.complaint(&ADDRESSES).contains("has not joined"));
    assert_eq!(health()["number_of_nodes"], 2);

    node.let_find(&ADDRESSES);
    wait_until("the node is ready", || node.complaint(&ADDRESSES).is_empty());
    let health = health();
    assert_eq!((&health["number_of_nodes"], &health["status"]), (&json!(3), &json!("green")), "{health}");
}

/// From three copies of everything on three masters, to one on one.
fn scales_in(cluster: &Cluster, nodes: &mut [Node; 3]) {
    let full = render(edited(CLUSTER, "Single", "Full"));
    let one = render(edited(&edited(CLUSTER, "nodeCount: 3", "nodeCount: 1"), "Single", "Zero"));
    let job = |rendered: &Run, name: &str, patience: &str| {
        run_job(rendered, &format!("Job/logs-{name}"), &cluster.url, |it| it.env("PATIENCE_SECONDS", patience))
    };
    let settings = || cluster.get("/_cluster/settings?flat_settings")["persistent"].clone();
    let count = || cluster.get("/app-many/_count")["count"].clone();
    cluster.call("PUT", "/.security/_settings", json!({"auto_expand_replicas": "0-all"}));
    cluster.call("PUT", "/app-many", json!({"settings": {"number_of_shards": 4}}));
    (0..20).for_each(|days| cluster.log("app-many", "shop", days));
    job(&full, "drain", "60").success();
    job(&full, "cdm-a-1-gate", "60").success();
    assert_eq!(cluster.get("/_cluster/health")["status"], "green");
    let before = settings();

    let pinned =
        |name: Json| cluster.call("PUT", "/other/_settings", json!({"routing.allocation.require._name": name}));
    pinned(json!("logs-cdm-a-3"));
    wait_until("it has moved", || cluster.get("/_cat/shards/other?format=json")[0]["node"] == "logs-cdm-a-3");
    let stuck = job(&one, "drain", "6");
    assert!(stuck.status == Some(1) && stuck.stdout.contains("logs-cdm-a-1: node does not match"), "{stuck:?}");
    assert_eq!(job(&full, "drain", "60").status, Some(0));
    assert_eq!(settings(), before);
    job(&full, "cdm-a-1-gate", "60").success();
    assert_eq!(cluster.get("/_cat/shards/app-many?format=json").as_array().unwrap().len(), 12);
    pinned(Json::Null);

    job(&one, "drain", "60").success();
    assert_eq!(job(&one, "drain", "0").success(), "logs-cdm-a-2, logs-cdm-a-3 may go\n");
    nodes[1..].iter_mut().for_each(Node::stop);
    job(&one, "deregister", "60").success();
    wait_until("the last node is green", || cluster.get("/_cluster/health")["status"] == "green");
    assert_eq!(count(), 20);
    assert_eq!(
        settings(),
        json!({"cluster.routing.allocation.enable": "all", "discovery.zen.minimum_master_nodes": "1"})
    );
}
