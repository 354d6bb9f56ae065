//! Which objects are printed for which cluster, and what draws a warning.

use serde_json::json;

use super::{CLUSTER, KIBANA, secret, variables};
use crate::support::{Run, documents, edited, offprint, render, title};

fn two_clusters(first: &str, second: &str) -> Run {
    let patched = |patch: &str| match patch {
        "" => CLUSTER.to_owned(),
        _ => edited(CLUSTER, "  annotations:\n", &format!("  annotations:\n    offprint.dev/patches: '[{patch}]'\n")),
    };
    render(format!("{}---{}", patched(first), edited(&patched(second), "name: logs", "name: traces")))
}

fn label_patch(value: &str) -> String {
    format!("{{target: RoleBinding/elasticsearch-restricted, patch: {{metadata: {{labels: {{team: {value}}}}}}}}}")
}

fn serving(apis: &str, input: &str) -> Run {
    offprint(&["render", "-", "--api-versions", apis], input)
}

#[test]
fn two_clusters_share_the_objects_with_fixed_names() {
    let run = two_clusters("", "");
    for binding in ["RoleBinding/elasticsearch-restricted", "RoleBinding/elasticsearch-index-management"] {
        let subjects = run.object(binding)["subjects"].clone();
        assert_eq!(subjects.as_array().unwrap().iter().map(|it| &it["name"]).collect::<Vec<_>>(), ["logs", "traces"]);
    }
    let titles: Vec<String> = run.objects().iter().map(title).collect();
    assert_eq!(titles.iter().collect::<std::collections::BTreeSet<_>>().len(), titles.len());
    let guards = &run.object("SecurityContextConstraints/elasticsearch-scc")["metadata"]["annotations"];
    assert_eq!(guards["argocd.argoproj.io/sync-options"], "Prune=false,Delete=false");
}

#[test]
fn a_patch_to_a_shared_object_counts_from_either_cluster_unless_they_disagree() {
    let (a, b) = (label_patch("a"), label_patch("b"));
    for run in [two_clusters(&a, ""), two_clusters("", &a), two_clusters(&a, &a)] {
        let binding = run.object("RoleBinding/elasticsearch-restricted");
        assert_eq!(
            (&binding["metadata"]["labels"]["team"], binding["subjects"].as_array().unwrap().len()),
            (&json!("a"), 2)
        );
    }
    assert!(two_clusters(&a, &b).refusal().contains("error[duplicate-object]"));
}

#[test]
fn patches_to_the_new_kinds_are_checked() {
    for (patch, words) in [
        ("{target: CronJob/logs-im-app, patch: {spec: {schedule: hourly}}}", "is not a cron schedule"),
        (
            "{target: CronJob/logs-im-app, patch: {spec: {jobTemplate: {spec: {template: {spec: {restartPolicy: Always}}}}}}}",
            "spec.jobTemplate.spec.template.spec.restartPolicy",
        ),
        ("{target: PersistentVolumeClaim/*, patch: {spec: {volumeMode: Raw}}}", "cannot be `Raw`"),
        ("{target: ClusterRoleBinding/*, patch: {roleRef: {kind: Role}}}", "cannot be `Role`"),
        ("{target: ServiceMonitor/*, patch: {spec: {jobLable: x}}}", "did you mean `jobLabel`?"),
    ] {
        let run = two_clusters(patch, "");
        assert!(run.refusal().contains(words), "{}", run.stderr);
    }
}

#[test]
fn off_openshift_prometheus_trusts_the_clusters_own_ca() {
    let run = serving("v1,monitoring.coreos.com/v1", CLUSTER);
    let ca = &run.object("ServiceMonitor/monitor-logs-cluster")["spec"]["endpoints"][0]["tlsConfig"]["ca"];
    assert_eq!(*ca, json!({"secret": {"name": "logs", "key": "admin-ca"}}));
    assert!(!run.success().contains("apiVersion: security.openshift.io"));
    assert!(run.stderr.contains("`logs-metrics`"));
    assert!(!render(CLUSTER).stderr.contains("logs-metrics"));
}

#[test]
fn the_setup_goes_past_the_proxy_everywhere_and_the_cron_jobs_off_openshift() {
    for (run, is_openshift) in [(render(CLUSTER), true), (serving("v1", CLUSTER), false)] {
        let service = run.object("Service/logs-direct")["spec"].clone();
        assert_eq!((&service["clusterIP"], &service["publishNotReadyAddresses"]), (&json!("None"), &json!(true)));
        assert_eq!(service["selector"], json!({"cluster-name": "logs", "es-node-data": "true"}));
        let goes_direct = |job: &serde_json::Value| {
            variables(&job["spec"]["template"]["spec"]["containers"][0])
                .get("ES_DIRECT")
                .is_some_and(|it| it == "logs-direct")
        };
        assert!(goes_direct(run.objects().iter().find(|object| object["kind"] == "Job").unwrap()));
        for name in ["CronJob/logs-im-app", "CronJob/logs-im-prune-app"] {
            assert_eq!(goes_direct(&run.object(name)["spec"]["jobTemplate"]), !is_openshift);
        }
    }
}

#[test]
fn off_openshift_a_node_needs_neither_root_nor_a_sysctl() {
    let needs = |run: Run| {
        let proxy = run.object("Deployment/logs-cdm-a-1")["spec"]["template"]["spec"]["containers"][1].clone();
        let settings = run.object("ConfigMap/logs")["data"]["elasticsearch.yml"].as_str().unwrap().to_owned();
        (proxy["securityContext"]["runAsUser"].as_i64(), settings.contains("store.allow_mmap: ${ALLOW_MMAP:false}"))
    };
    assert_eq!(needs(serving("v1", CLUSTER)), (Some(1000), true));
    assert_eq!(needs(render(CLUSTER)), (None, false));
}

#[test]
fn nodes_ask_every_master_and_the_proxy_outlives_its_node() {
    let run = render(CLUSTER);
    let settings = run.object("ConfigMap/logs")["data"]["elasticsearch.yml"].to_string();
    assert!(settings.contains("ping.unicast.hosts: logs-masters.default.svc"), "{settings}");
    assert_eq!(run.object("Service/logs-masters")["spec"]["clusterIP"], "None");
    let containers = run.object("Deployment/logs-cdm-a-1")["spec"]["template"]["spec"]["containers"].clone();
    let hooks = [0, 1].map(|index| containers[index]["lifecycle"]["preStop"]["exec"]["command"].clone());
    assert_eq!(hooks, [json!(["sleep", "5"]), json!(["sleep", "20"])]);
}

#[test]
fn kibana_needs_openshift_and_links_need_its_console() {
    let input = edited(
        &format!("{CLUSTER}{KIBANA}"),
        "{name: kibana}",
        "{name: kibana, annotations: {offprint.dev/route-host: k.example.com}, ownerReferences: [{apiVersion: logging.openshift.io/v1, kind: ClusterLogging, name: instance, uid: u}]}",
    );
    assert!(serving("v1,route.openshift.io/v1", &input).refusal().contains("error[elasticsearch-needs-openshift]"));
    assert!(!serving("security.openshift.io/v1,route.openshift.io/v1", &input).success().contains("kind: Console"));
    assert_eq!(render(&input).object("ConsoleLink/kibana-public-url")["spec"]["href"], "https://k.example.com");
    let hostless = render(edited(&input, "offprint.dev/route-host", "example.com/host"));
    assert!(hostless.codes().contains(&"elasticsearch-no-route-host") && !hostless.success().contains("kind: Console"));
}

#[test]
fn kibana_cannot_choose_between_two_clusters() {
    let run = render(format!("{CLUSTER}---{}{KIBANA}", edited(CLUSTER, "name: logs", "name: traces")));
    assert!(run.refusal().contains("`default` has several"));
}

#[test]
fn the_route_gets_a_ca_only_from_a_secret_in_the_clear_and_never_a_key() {
    let route_ca = |secret: &str| {
        render([CLUSTER, KIBANA, secret].concat()).object("Route/kibana")["spec"]["tls"]["destinationCACertificate"]
            .clone()
    };
    assert_eq!(route_ca(&secret("kibana", json!({"ca": "public"}))), "public");
    assert!(route_ca(&secret("kibana", json!({"ca": "public\n-----BEGIN RSA PRIVATE KEY-----"}))).is_null());
    assert!(route_ca("---\n{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: kibana}, spec: {encryptedData: {ca: x}}}").is_null());
}

#[test]
fn each_doubtful_setting_draws_its_one_warning() {
    let input = format!("{CLUSTER}{KIBANA}");
    let warnings = |input: &str| {
        let run = render(input);
        run.success();
        run.codes().into_iter().filter(|code| *code != "missing-secret").map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(warnings(&input), [""; 0]);
    for (from, to, code) in [
        (" genUUID: a,", "", "elasticsearch-no-uuid"),
        ("{size: 10Gi}", "{}", "elasticsearch-no-storage"),
        ("[client, ", "[", "elasticsearch-no-client"),
        ("15m", "90m", "elasticsearch-hourly"),
        ("[logs.app]}", "[]}\n    - {name: apple, policyRef: week}", "elasticsearch-overlapping-mappings"),
        (", replicas: 1", "", "elasticsearch-no-kibana-replicas"),
        ("{name: kibana}", "{name: dashboards}", "no-effect"),
        ("  nodes:", "  nodeSpec: {image: other:1}\n  nodes:", "no-effect"),
        ("genUUID: a,", "genUUID: a, resources: {limits: {ephemeral-storage: 1Gi}},", "no-effect"),
        ("namespace: test", "namespace: test*", "no-effect"),
        ("namespace: test", "namespace: ci-", "no-effect"),
        ("namespaceSpec:", "#", "no-effect"),
        (r#""true""#, r#""yes""#, "no-effect"),
    ] {
        assert_eq!(warnings(&edited(&input, from, to)), [code], "{to}");
    }
}

#[test]
fn empty_index_management_is_none() {
    let head = CLUSTER.split("  indexManagement:").next().unwrap();
    assert_eq!(render(format!("{head}  indexManagement: {{}}")).success(), render(head).success());
}

#[test]
fn the_limit_of_members_counts_all_groups() {
    let run = render(edited(
        CLUSTER,
        "  indexManagement:",
        "  - {roles: [data], nodeCount: 998, genUUID: b}\n  indexManagement:",
    ));
    assert!(run.refusal().contains("limit of 1,000 members"));
}

#[test]
fn each_image_can_be_replaced() {
    let names = ["elasticsearch", "elasticsearch-proxy", "kibana", "curator", "oauth-proxy"];
    let flags = names.map(|name| format!("--image={name}=example.com/{name}:1"));
    let run =
        offprint(&[&["render", "-"], &flags.each_ref().map(String::as_str)[..]].concat(), format!("{CLUSTER}{KIBANA}"));
    let images = run.success().lines().filter_map(|line| line.trim().strip_prefix("image: "));
    let images: std::collections::BTreeSet<String> = images.map(|it| it.trim_matches('"').to_owned()).collect();
    assert_eq!(images, names.map(|name| format!("example.com/{name}:1")).into());
}

#[test]
fn every_node_gets_the_snapshot_claim_as_a_repository_path() {
    let cluster = edited(
        CLUSTER,
        "  - {roles: [client, data, master],",
        "  - {roles: [master], nodeCount: 1, genUUID: b}\n  - {roles: [client, data],",
    );
    let with = |claim: &str| {
        render(edited(
            &cluster,
            "  annotations:\n",
            &format!("  annotations:\n    offprint.dev/snapshot-claim: {claim}\n"),
        ))
    };
    let paths = |run: &Run| {
        documents(run.object("ConfigMap/logs")["data"]["elasticsearch.yml"].as_str().unwrap())[0]["path"].clone()
    };
    let run = with("backups");
    assert_eq!(paths(&run)["repo"], "/elasticsearch/snapshots");
    assert_eq!(paths(&render(&cluster)).get("repo"), None);
    for workload in ["StatefulSet/logs-m-b", "Deployment/logs-cd-a-3"] {
        let pod = &run.object(workload)["spec"]["template"]["spec"];
        let volume = pod["volumes"].as_array().unwrap().last().unwrap();
        assert_eq!(volume["persistentVolumeClaim"]["claimName"], "backups");
        let mount = json!({"name": volume["name"], "mountPath": "/elasticsearch/snapshots"});
        assert!(pod["containers"][0]["volumeMounts"].as_array().unwrap().contains(&mount));
    }
    assert!(with("Not_A_Name").refusal().contains("error[invalid-value]"));
}
