//! The life of a cluster of each system: install, no-op, a changed setting, scale, prune, drift,
//! and an image that never starts and is reverted.

use super::specs::{self, Variant};
use super::{BRIEFLY, apply_through, failure, pods_with};
use crate::cluster::history::{History, is_ready};
use crate::cluster::proxy::{Proxy, Request};
use crate::cluster::{Site, eventually};
use crate::support::{flags_of, offprint, title};

struct System {
    name: &'static str,
    spec: fn(Variant) -> String,
    /// How the names of the pods start of which only one may be down, and how many there are.
    delicate: (&'static [&'static str], usize),
    /// How the name starts of the pod that `is_larger` adds.
    added: &'static str,
    /// What `is_trimmed` leaves out.
    trimmed: &'static str,
    /// A workload to delete, and then to edit, behind our back.
    drifting: &'static str,
}

/// Returns the requests of the install.
fn life_of(system: &System) -> Vec<Request> {
    let site = Site::new(&format!("life-{}", system.name));
    let proxy = Proxy::start(&site);
    let (prefixes, count) = system.delicate;
    let mut variant = Variant::default();
    let apply = |variant: Variant, flags: &[&str]| site.apply(&(system.spec)(variant), flags);
    let is_at_rest = |variant: Variant| {
        proxy.requests();
        let run = apply_through(&proxy, &site, &(system.spec)(variant), &[]);
        assert_eq!((run.success(), proxy.writes()), ("", vec![]), "{}", run.stderr);
        assert!(run.stderr.ends_with("Done: nothing changed.\n"), "{}", run.stderr);
    };

    let input = (system.spec)(variant);
    let run = apply_through(&proxy, &site, &input, &[]);
    assert!(run.success().contains("added") && !run.stderr.contains("offprint secrets"), "{run:?}");
    let install = proxy.requests();
    let rendered = offprint(&[&["render", "-", "-n", &site.namespace], &flags_of(&input)[..]].concat(), &input);
    let titles: Vec<String> = rendered.objects().iter().map(title).filter(|it| !it.contains("-gate")).collect();
    site.kubectl(&["get"].into_iter().chain(titles.iter().map(String::as_str)).collect::<Vec<_>>()).success();
    assert!(site.list("pods").iter().all(|pod| is_ready(pod) || pod["status"]["phase"] == "Succeeded"));
    let precious = site.uids("persistentvolumeclaims,secrets");
    is_at_rest(variant);

    let history = History::start(&site);
    variant.is_retuned = true;
    assert!(apply(variant, &[]).success().contains("Restarts, in order:"));
    let gone = history.gone();
    assert_eq!(gone.iter().filter(|pod| prefixes.iter().any(|it| pod.starts_with(it))).count(), count, "{gone:?}");
    assert_eq!(history.fewest_ready(prefixes), count - 1);

    variant.is_larger = true;
    let added = || site.list("pods").into_iter().find(|pod| title(pod)[4..].starts_with(system.added));
    assert!(added().is_none());
    apply(variant, &[]).success();
    assert!(is_ready(&added().unwrap()));

    variant.is_trimmed = true;
    site.get(system.trimmed);
    let run = apply(variant, &[]);
    assert!(run.success().contains(&format!("- {}", system.trimmed)), "{}", run.stdout);
    assert!(site.kubectl(&["get", system.trimmed]).stderr.contains("NotFound"));

    site.kubectl(&["delete", system.drifting, "--cascade=foreground"]).success();
    apply(variant, &[]).success();
    let image = site.get(system.drifting)["spec"]["template"]["spec"]["containers"][0]["image"].take();
    let (_, version) = image.as_str().unwrap().rsplit_once(':').unwrap();
    site.kubectl(&["set", "image", system.drifting, &format!("*=example.com/by-hand:{version}")]).success();
    assert!(failure(&apply(variant, &[]), &["conflict"]).contains("].image"));
    assert!(apply(variant, &["--force-conflicts"]).stderr.contains(": repaired"));
    // A Deployment is ready before its old pods have gone.
    eventually("the edit is undone", || pods_with(&site, "by-hand").is_empty());

    // A procedure's Job would meet the image first, and no member would.
    let unguarded = [&BRIEFLY[..], &["--skip=all"]].concat();
    let history = History::start(&site);
    let run = apply(Variant { is_broken: true, ..variant }, &unguarded);
    let [stuck] = &pods_with(&site, "never-ready")[..] else { panic!("not one pod: {}", run.stderr) };
    assert!(failure(&run, &["not-ready"]).contains(&format!("pod `{stuck}` is Pending")), "{}", run.stderr);
    apply(variant, &[]).success();
    assert_eq!((pods_with(&site, "never-ready"), history.fewest_ready(prefixes)), (vec![], count - 1));
    assert_eq!(history.gone().iter().filter(|pod| prefixes.iter().any(|it| pod.starts_with(it))).count(), 1);
    is_at_rest(variant);

    let now = site.uids("persistentvolumeclaims,secrets");
    assert!(precious.iter().all(|(name, uid)| now.get(name) == Some(uid)), "{precious:?} {now:?}");
    install
}

/// Whether all of `kind` were written before any was waited for.
fn were_created_together(install: &[Request], kind: &str) -> bool {
    let is_of_kind = |it: &&Request| it.path.contains(&format!("/{kind}/"));
    let since_first = install.iter().filter(is_of_kind).skip_while(|it| !it.is_real_write());
    let writes: Vec<bool> = since_first.map(Request::is_real_write).collect();
    writes.len() > 1 && writes.is_sorted_by(|earlier, later| earlier >= later)
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn starrocks() {
    let install = life_of(&System {
        name: "starrocks",
        spec: specs::starrocks,
        delicate: (&["demo-fe-0", "demo-fe-1", "demo-fe-2"], 3),
        added: "demo-be-1",
        trimmed: "Deployment/demo-fe-proxy",
        drifting: "StatefulSet/demo-be",
    });
    assert!(!were_created_together(&install, "statefulsets"));
    let first = install.iter().find(|request| request.is_real_write()).unwrap();
    assert!(first.path.contains("/configmaps/offprint-test?"), "{first:?}");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn ytsaurus() {
    life_of(&System {
        name: "ytsaurus",
        spec: specs::ytsaurus,
        delicate: (&["dnd-"], 3),
        added: "hp-1",
        trimmed: "StatefulSet/rp",
        drifting: "StatefulSet/ds",
    });
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn dolphinscheduler() {
    life_of(&System {
        name: "dolphinscheduler",
        spec: specs::dolphinscheduler,
        delicate: (&["ds-master-"], 3),
        added: "ds-worker-1",
        trimmed: "Deployment/ds-api-deployment",
        drifting: "Deployment/ds-alert-deployment",
    });
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn elasticsearch() {
    let install = life_of(&System {
        name: "elasticsearch",
        spec: specs::elasticsearch,
        delicate: (&["logs-dm-aaaa-"], 3),
        added: "logs-c-bbbb-1",
        trimmed: "StatefulSet/logs-c-cccc",
        drifting: "StatefulSet/logs-c-bbbb",
    });
    assert!(were_created_together(&install, "deployments"));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn arangodb() {
    life_of(&System {
        name: "arangodb",
        spec: specs::arangodb,
        delicate: (&["graph-agent-", "graph-dbserver-00000000", "graph-dbserver-00000001"], 5),
        added: "graph-dbserver-00000002",
        trimmed: "Service/graph-ea",
        drifting: "Deployment/graph-coordinator-00000000",
    });
    let site = Site::named("life-arangodb");
    super::secrets::assert_signed(
        &site.get("secret/graph-dbserver-00000002-tls-keyfile"),
        &site.get("secret/graph-ca"),
    );
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn elasticsearch_masters_join_one_at_a_time() {
    let site = Site::new("es-masters-join");
    let input = |count: u32, patch: &str| {
        format!(
            "# flags: --api-versions v1
apiVersion: logging.openshift.io/v1
kind: Elasticsearch
metadata:
  name: logs
  annotations:
    logging.openshift.io/elasticsearch-cert-management: 'true'
    offprint.dev/patches: '[{{target: Deployment/*, patch: {{spec: {{minReadySeconds: 0}}}}}}, {patch}]'
spec:
  managementState: Managed
  redundancyPolicy: ZeroRedundancy
  nodes: [{{roles: [client, data, master], nodeCount: {count}, genUUID: a, storage: {{size: 1Gi}}}}]
"
        )
    };
    site.apply(&input(1, ""), &[]).success();
    let slow = "{target: Deployment/logs-cdm-a-2, patch: {spec: {minReadySeconds: 500}}}";
    failure(&site.apply(&input(3, slow), &BRIEFLY), &["not-ready"]);
    assert_eq!(Vec::from_iter(site.uids("deployments").into_keys()), ["logs-cdm-a-1", "logs-cdm-a-2"]);
    site.kubectl(&["delete", "deployment", "logs-cdm-a-2"]).success();
    site.apply(&input(3, ""), &[]).success();

    // Masters that were lost come back together, since the cluster may be red until the last is there.
    site.kubectl(&["delete", "deployment", "logs-cdm-a-2", "logs-cdm-a-3"]).success();
    failure(&site.apply(&input(3, slow), &BRIEFLY), &["not-ready"]);
    assert_eq!(site.list("deployments").len(), 3);
}
