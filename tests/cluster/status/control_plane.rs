use std::process::Command;

use serde_json::{Value as Json, json};

use crate::cluster::proxy::{Proxy, Verdict};
use crate::cluster::{Site, eventually};
use crate::support::{Run, edited, fixture, flags_of, run};

fn status(site: &Site, input: &str, format: &str) -> Run {
    run(site.command("status").args(["-", "--format", format]).args(flags_of(input)), input)
}

fn report(site: &Site, input: &str) -> Json {
    serde_json::from_str(status(site, input, "json").success()).unwrap()
}

/// Each as `KIND/NAME STATE`.
fn states(report: &Json) -> Vec<String> {
    let line = |it: &Json| format!("{} {}", it["object"].as_str().unwrap(), it["state"].as_str().unwrap());
    report["components"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn detail(report: &Json, object: &str) -> String {
    let component = report["components"].as_array().unwrap().iter().find(|it| it["object"] == object);
    component.unwrap()["detail"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs kubectl and a control plane"]
fn it_follows_a_cluster_from_missing_through_drift_to_a_stuck_rollout() {
    let (site, input) = (Site::new("status-states"), format!("# flags: --skip all\n{}", fixture("starrocks/minimal")));
    assert!(states(&report(&site, &input)).iter().all(|line| line.ends_with(" missing")));
    site.apply(&input, &[]).success();
    let healthy = report(&site, &input);
    assert_eq!(states(&healthy), ["StatefulSet/demo-fe ready", "StatefulSet/demo-be ready"]);
    assert_eq!(healthy["ready"], true);

    site.kubectl(&["scale", "statefulset/demo-be", "--replicas=4"]).success();
    site.kubectl(&["delete", "service/demo-fe-service"]).success();
    eventually("the fourth pod is ready", || site.get("statefulset/demo-be")["status"]["availableReplicas"] == 4);
    let drifted = report(&site, &input);
    assert_eq!(
        states(&drifted),
        ["Service/demo-fe-service missing", "StatefulSet/demo-fe ready", "StatefulSet/demo-be drifted"]
    );
    assert_eq!(detail(&drifted, "StatefulSet/demo-be"), "it was changed in the cluster: spec.replicas");
    assert_eq!(drifted["ready"], false);
    site.apply(&input, &["--force-conflicts", "--allow", "starrocks-fewer-be"]).success();

    let broken = edited(&edited(&input, "fe-ubuntu", "never-ready"), "be-ubuntu", "be-centos");
    let pending = detail(&report(&site, &broken), "StatefulSet/demo-be");
    assert_eq!(pending, "the input has changed: spec.template.spec.containers[0].image");
    eventually("the first frontend is stuck", || {
        site.apply(&broken, &["--timeout", "1s"]);
        detail(&report(&site, &broken), "StatefulSet/demo-fe").contains("pod `demo-fe-2` is Pending")
    });
    let stuck = report(&site, &broken);
    assert_eq!(states(&stuck), ["StatefulSet/demo-fe updating", "StatefulSet/demo-be blocked"]);
    assert_eq!(stuck["components"][1]["blockedOn"], "frontends");
    let table = status(&site, &broken, "table");
    let lines: Vec<&str> = table.success().lines().collect();
    assert_eq!(lines[0], "NAMESPACE      RESOURCE               COMPONENT            STEP       STATE     DETAIL");
    assert_eq!(
        lines[2..],
        [
            "status-states  StarRocksCluster/demo  StatefulSet/demo-be  workers    blocked   on step `frontends`, where StatefulSet/demo-fe is not ready",
            "",
            "1 updating, 1 blocked."
        ]
    );
}

#[test]
#[ignore = "needs kubectl and a control plane"]
fn it_tells_a_manual_restart_from_a_pod_that_is_down_and_finds_leftovers() {
    let site = Site::new("status-by-hand");
    let database = |image: &str| {
        let template =
            json!({"metadata": {"labels": {"app": "db"}}, "spec": {"containers": [{"name": "db", "image": image}]}});
        let spec = json!({"selector": {"matchLabels": {"app": "db"}}, "updateStrategy": {"type": "OnDelete"}, "template": template});
        json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "db"}, "spec": spec}).to_string()
    };
    let settings = "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}";
    site.apply(&database("db:1"), &[]).success();
    site.set_ready("db-0", false);
    eventually("it is unready", || states(&report(&site, &database("db:1"))) == ["StatefulSet/db unready"]);
    site.set_ready("db-0", true);

    site.apply(&(database("db:2") + settings), &[]).success();
    let expected = ["StatefulSet/db manual-restart", "ConfigMap/settings drifted"];
    assert_eq!(states(&report(&site, &database("db:2"))), expected);
}

#[test]
#[ignore = "needs kubectl, openssl and a control plane"]
fn it_lists_certificates_near_their_end_and_only_reads() {
    let site = Site::new("status-certificates");
    let keyfile = |days: &str| {
        let words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=db -keyout - -days";
        run(Command::new("openssl").args(words.split(' ')).arg(days), "").success().to_owned()
    };
    let soon = keyfile("10");
    for (name, value) in [("soon", soon.as_str()), ("later", &keyfile("40")), ("garbled", &soon.replace('M', "*"))] {
        site.kubectl(&["create", "secret", "generic", name, &format!("--from-literal=tls.pem={value}")]).success();
    }
    let sources = ["soon", "later", "garbled"].map(|name| json!({"secretRef": {"name": name}}));
    let spec = json!({"containers": [{"name": "db", "image": "db", "envFrom": sources}]});
    let input = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "db"}, "spec": spec}).to_string();
    site.apply(&input, &[]).success();

    let found = report(&site, &input)["certificates"].take();
    let end = run(Command::new("openssl").args(["x509", "-noout", "-enddate", "-dateopt", "iso_8601"]), &soon);
    let end = end.success().trim().trim_start_matches("notAfter=").replace(' ', "T");
    let expected =
        json!({"namespace": site.namespace, "secret": "soon", "key": "tls.pem", "notAfter": end, "daysLeft": 9});
    assert_eq!(found, json!([expected]));

    let proxy = Proxy::start(&site);
    let table = || run(site.command_through("status", proxy.kubeconfig()).arg("-"), &input).success().to_owned();
    assert!(table().contains(&format!("soon    tls.pem      {end}  9")), "{}", table());
    proxy.intercept(|it| if it.path.contains("/secrets") { Verdict::Answer(403, "no".into()) } else { Verdict::Pass });
    assert!(table().ends_with("no\n1 ready.\n") && table().contains("certificates were not checked"), "{}", table());
    assert_eq!(proxy.writes(), [""; 0]);
}

#[test]
#[ignore = "needs kubectl and a control plane"]
fn a_workload_at_0_is_ready_only_if_the_input_or_its_autoscaler_allows_that() {
    let site = Site::new("status-scaled");
    let web = |replicas: Json| {
        let template =
            json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "web", "image": "web"}]}});
        let mut spec = json!({"selector": {"matchLabels": {"app": "web"}}, "template": template});
        if !replicas.is_null() {
            spec["replicas"] = replicas;
        }
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}).to_string()
    };
    let uncounted = web(Json::Null);
    site.apply(&uncounted, &[]).success();
    site.kubectl(&["scale", "deployment/web", "--replicas=0"]).success();
    assert_eq!(states(&report(&site, &uncounted)), ["Deployment/web unready"]);
    assert!(detail(&report(&site, &uncounted), "Deployment/web").starts_with("it is scaled to 0"));

    let keda = "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: {name: web}}}";
    let is_ready = |input: &str| states(&report(&site, input)).contains(&"Deployment/web ready".to_owned());
    eventually("an autoscaler's own 0 is ready", || is_ready(&format!("{uncounted}\n---\n{keda}")));
    assert!(!is_ready(&format!("{uncounted}\n---\n{}", edited(keda, "spec: {", "spec: {minReplicaCount: 2, "))));

    site.apply(&web(0.into()), &[]).success();
    assert!(is_ready(&web(0.into())));
}
