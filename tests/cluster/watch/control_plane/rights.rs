//! The shipped RBAC is enough for each system, and no more than it says.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::{Bench, serve};
use crate::cluster::eventually;
use crate::cluster::watch::{Watcher, config_map};
use crate::support::{documents, edited, fixture, offprint, systems};

/// Production has budgets.
const ARANGO: &str = "\
apiVersion: database.arangodb.com/v1
kind: ArangoDeployment
metadata:
  name: graph
  annotations:
    offprint.dev/patches: '[{target: Deployment/*, patch: {spec: {minReadySeconds: 0}}}]'
spec:
  mode: Cluster
  environment: Production
  image: arangodb:3.12.4
  bootstrap: {passwordSecretNames: {root: Auto}}
  dbservers: {count: 2}
  coordinators: {count: 2}
";

/// For each system, what makes it print as many kinds as it can.
fn input_of(system: &str) -> String {
    match system {
        "arangodb" => format!("{ARANGO}---\n{}", fixture("arangodb/scheduler")),
        "dolphinscheduler" => fixture("dolphinscheduler/cluster"),
        "elasticsearch" => {
            // Minting its keys would take long, and needs no right that ArangoDB's do not.
            let minting = r#"logging.openshift.io/elasticsearch-cert-management: "true""#;
            let quick = ["Deployment", "StatefulSet"]
                .map(|kind| format!("{{target: {kind}/*, patch: {{spec: {{minReadySeconds: 0}}}}}}"));
            let patches = format!("offprint.dev/patches: '[{}]'", quick.join(", "));
            let spec = edited(&fixture("elasticsearch/openshift"), minting, &patches);
            edited(&spec, "name: logs", "name: elasticsearch")
        }
        "starrocks" => fixture("starrocks/complete").replace("namespace: olap", ""),
        "ytsaurus" => {
            let spec = edited(&fixture("ytsaurus/minimal"), ", namespace: yt", "");
            spec + "  clusterFeatures: {enableImageHeater: true}\n"
        }
        _ => panic!("no input for {system}"),
    }
}

#[track_caller]
fn assert_never_forbidden(watcher: &Watcher) {
    let lines = watcher.lines();
    assert_eq!(Vec::from_iter(lines.iter().filter(|line| line.to_string().contains("forbidden"))), [&Json::Null; 0]);
}

/// Waits for the next `synced`, and does not wait on after a failure.
#[track_caller]
fn sync(watcher: &Watcher, passes: usize) {
    eventually("it is synced", || {
        assert_never_forbidden(watcher);
        assert_eq!([watcher.all("input passed over"), watcher.all("pass failed")].concat(), [Json::Null; 0]);
        watcher.all("synced").len() > passes
    });
}

#[test]
#[ignore = "needs a control plane"]
fn the_shipped_rbac_installs_watches_and_prunes_every_system() {
    for (group, kind, scope) in [
        ("monitoring.coreos.com", "PrometheusRule", "Namespaced"),
        ("monitoring.coreos.com", "ServiceMonitor", "Namespaced"),
        ("route.openshift.io", "Route", "Namespaced"),
        ("security.openshift.io", "SecurityContextConstraints", "Cluster"),
    ] {
        serve(group, kind, scope);
    }
    let check = |system: &str| {
        let components: &[&str] = if system == "elasticsearch" { &["elasticsearch", "openshift"] } else { &[] };
        let (bench, input) = (Bench::with(&format!("watch-rbac-{system}"), components), input_of(system));
        bench.write("a.yaml", &input);
        let last = config_map("last", "one") + "...\n";
        let removal = offprint(&["diff", "--format", "json", bench.specs().to_str().unwrap(), "-"], &last);
        let removal: Json = serde_json::from_str(removal.success()).unwrap();
        let dangers = removal["clusters"].as_array().unwrap().iter().flat_map(|it| it["dangers"].as_array().unwrap());
        let mut flags = vec!["--leader-elect", "--lease-duration", "60s"];
        flags.extend(dangers.flat_map(|danger| ["--allow", danger["code"].as_str().unwrap()]));
        let mut watcher = bench.start(&flags);
        sync(&watcher, 0);
        let rendered = offprint(&["render", "-"], &input).objects();
        // A gate runs only before a restart.
        let is_gate =
            |title: &str| title.contains("-gate") && (title.starts_with("Job/") || title.ends_with("-passed"));
        let expected = rendered.iter().filter(|it| !is_gate(&crate::support::title(it)));
        assert_eq!(watcher.all("created").len(), expected.count(), "{system}");

        // Only claims and Secrets stay behind.
        let passes = watcher.all("synced").len();
        bench.write("a.yaml", &last);
        sync(&watcher, passes);
        assert!(watcher.all("pruned").len() > rendered.len() / 2, "{system}");
        watcher.terminate();
        assert_never_forbidden(&watcher);
        assert_eq!(watcher.all("cannot record an Event"), [Json::Null; 0]);
        (bench, rendered)
    };
    let systems = systems();
    let checked = std::thread::scope(|scope| {
        let threads = Vec::from_iter(systems.iter().map(|system| scope.spawn(move || check(system))));
        Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
    });

    // The Role lets it create no kind that no system has printed here, but for the NetworkPolicies of `harden`.
    let objects = checked.iter().flat_map(|(_, rendered)| rendered);
    let mut needed = BTreeSet::from_iter(objects.map(|it| it["kind"].as_str().unwrap().to_lowercase() + "s"));
    needed.extend(["events", "leases", "controllerrevisions", "networkpolicies"].map(String::from));
    let role = &documents(include_str!("../../../../deploy/watcher/rbac.yaml"))[1];
    let granted = role["rules"].as_array().unwrap().iter().flat_map(|rule| rule["resources"].as_array().unwrap());
    assert_eq!(Vec::from_iter(granted.filter(|it| !needed.contains(it.as_str().unwrap()))), [&Json::Null; 0]);

    let site = &checked[0].0.site;
    let account = format!("--as=system:serviceaccount:{}:offprint", site.namespace);
    for request in [&["delete", "persistentvolumeclaims"][..], &["get", "secrets", "-A"], &["update", "leases/other"]] {
        assert_eq!(site.kubectl(&[&["auth", "can-i", &account], request].concat()).stdout, "no\n");
    }
}
