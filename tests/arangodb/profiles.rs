//! How ArangoProfiles merge, rule by rule.

use serde_json::{Value as Json, json};

use crate::support::{Run, documents, edited, offprint, render};

const HEAD: &str = "---\napiVersion: scheduler.arangodb.com/v1beta1\nkind:";

fn profile(name: &str, spec: &str) -> String {
    format!("{HEAD} ArangoProfile\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n")
}

fn pod(spec: &str) -> String {
    format!("{HEAD} ArangoSchedulerPod\nmetadata: {{name: it, labels: {{tier: web}}}}\nspec: {{{spec}}}\n")
}

/// `templates` go from the weakest to the strongest.
fn merge(spec: &str, templates: &[impl AsRef<str>]) -> Run {
    let each = templates.iter().enumerate().map(|(index, template)| {
        profile(&format!("p{index}"), &format!("selectors: {{label: {{}}}}, template: {{{}}}", template.as_ref()))
    });
    render(each.collect::<String>() + &pod(spec))
}

fn flow(fields: &str) -> Json {
    documents(&format!("{{{fields}}}")).remove(0)
}

/// Each line is the workload's own fields, then each profile's, then the result, with `|` between.
fn cases(table: &str) -> impl Iterator<Item = (&str, Vec<&str>, &str)> {
    table.trim().lines().map(|line| {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        (cells[0], cells[1..cells.len() - 1].to_vec(), cells[cells.len() - 1])
    })
}

#[test]
fn pod_fields() {
    let table = "
        nodeSelector: {a: w} | nodeSelector: {b: p, c: p} | nodeSelector: {b: '-', d: q} | nodeSelector: {c: p, d: q}
        nodeSelector: {a: w} | nodeSelector: {a: '-'} |
        nodeSelector: {a: w} | schedulerName: s | schedulerName: s
        nodeSelector: {a: w} | nodeSelector: {}, tolerations: [] | nodeSelector: {a: w}
        tolerations: [{key: a, effect: NoExecute, tolerationSeconds: 1}] | tolerations: [{key: b}, {key: a, effect: NoExecute}] | tolerations: [{key: a, effect: NoExecute}, {key: b}]
        hostNetwork: true | hostPID: true | hostIPC: true, hostPID: false | hostIPC: true
        serviceAccountName: w | serviceAccountName: p | automountServiceAccountToken: false | automountServiceAccountToken: false
        automountServiceAccountToken: true | automountServiceAccountToken: false | serviceAccountName: q | serviceAccountName: q, automountServiceAccountToken: true
        securityContext: {fsGroup: 1} | podSecurityContext: {runAsUser: 2} | podSecurityContext: {runAsGroup: 3} | securityContext: {runAsGroup: 3}
        imagePullSecrets: [{name: w}] | imagePullSecrets: [p, w] | imagePullSecrets: [q, p] | imagePullSecrets: [{name: w}, {name: p}, {name: q}]
        volumes: [{name: a, hostPath: {path: /a}}] | volumes: [{name: b, emptyDir: {}}, {name: a, emptyDir: {}}] | volumes: [{name: a, emptyDir: {}}, {name: b, emptyDir: {}}]";
    for (own, parts, expected) in cases(table) {
        let templates: Vec<String> = parts.iter().map(|part| format!("pod: {{{part}}}")).collect();
        let run = merge(&format!("containers: [{{name: c, image: i}}], {own}"), &templates);
        assert_eq!(
            run.object("Pod/it")["spec"],
            flow(&format!("containers: [{{name: c, image: i}}], {expected}")),
            "{own}"
        );
    }
}

#[test]
fn container_fields() {
    let table = "
        command: [w], args: [w], workingDir: /w | args: [p] | args: [p]
        args: [w] | command: [p], args: [p] | method: append, args: [q] | args: [p, q]
        args: [w] | args: [p] | method: override, command: [q] | command: [q]
        args: [w] | args: [], workingDir: '' | args: [w]
        imagePullPolicy: Never | image: p, imagePullPolicy: Always | image: i |
        env: [{name: A, value: w}, {name: B, value: w}] | env: [{name: C, value: p}, {name: A, value: p}] | env: [{name: C, value: q}] | env: [{name: A, value: p}, {name: B, value: w}, {name: C, value: q}]
        | env: [{name: A, value: p}, {name: A, value: last}] | env: [{name: A, value: q}] | env: [{name: A, value: last}]
        envFrom: [{secretRef: {name: a}}] | envFrom: [{secretRef: {name: a}}] | envFrom: [{secretRef: {name: a}}, {secretRef: {name: a}}]
        volumeMounts: [{name: v, mountPath: /a}] | volumeMounts: [{name: v, mountPath: /b}, {name: v, mountPath: /a, readOnly: true}] | volumeMounts: [{name: v, mountPath: /a, readOnly: true}, {name: v, mountPath: /b}]
        resources: {limits: {cpu: 1, memory: 1Gi}} | resources: {limits: {cpu: 0}, requests: {cpu: 2}} | resources: {limits: {memory: 1Gi}, requests: {cpu: '2'}}
        | resources: {limits: {cpu: 1}} | resources: {requests: {cpu: 3}} | resources: {limits: {cpu: '3'}, requests: {cpu: '3'}}
        startupProbe: {grpc: {port: 1}} | livenessProbe: {grpc: {port: 2}, periodSeconds: 5, timeoutSeconds: 5} | livenessProbe: {periodSeconds: 7, timeoutSeconds: 0} | livenessProbe: {grpc: {port: 2}, periodSeconds: 7, timeoutSeconds: 5}
        | readinessProbe: {grpc: {port: 2}} | readinessProbe: {tcpSocket: {port: 3}} | readinessProbe: {tcpSocket: {port: 3}}
        lifecycle: {preStop: {sleep: {seconds: 1}}} | lifecycle: {postStart: {sleep: {seconds: 2}}} | lifecycle: {postStart: {}} | lifecycle: {postStart: {sleep: {seconds: 2}}}
        ports: [{name: w, containerPort: 1}] | ports: [{containerPort: 2}, {containerPort: 3}] | ports: [{containerPort: 4}, {name: q, containerPort: 5}] | ports: [{containerPort: 4}, {containerPort: 3}, {name: q, containerPort: 5}]
        securityContext: {runAsUser: 1} | securityContext: {runAsGroup: 2} | securityContext: {runAsGroup: 2}";
    for (own, parts, expected) in cases(table) {
        for place in ["default: {PART}", "containers: {c: {PART}}"] {
            let templates: Vec<_> =
                parts.iter().map(|it| format!("container: {{{}}}", place.replace("PART", it))).collect();
            let spec = format!("volumes: [{{name: v, emptyDir: {{}}}}], containers: [{{name: c, image: i, {own}}}]");
            let container = merge(&spec, &templates).object("Pod/it")["spec"]["containers"][0].take();
            assert_eq!(container, flow(&format!("name: c, image: i, {expected}")), "{own}");
        }
    }
}

fn required_nodes(keys: impl IntoIterator<Item = impl ToString>) -> String {
    let terms: Json = keys.into_iter().map(|key| json!({"matchExpressions": [exists(&key.to_string())]})).collect();
    let required = json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}});
    format!("affinity: {{nodeAffinity: {required}}}")
}

fn exists(key: &str) -> Json {
    json!({"key": key, "operator": "Exists"})
}

#[test]
fn required_node_terms_of_profiles_are_paired_and_replace_the_workloads() {
    let spec = format!("containers: [{{name: c, image: i}}], {}", required_nodes(["w"]));
    let run = merge(&spec, &[vec!["a", "b"], vec!["c"]].map(|keys| format!("pod: {{{}}}", required_nodes(keys))));
    let nodes = run.object("Pod/it")["spec"]["affinity"]["nodeAffinity"].take();
    let pairs = ["a", "b"].map(|key| json!({"matchExpressions": [exists(key), exists("c")]}));
    assert_eq!(nodes["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"], json!(pairs));

    let many = vec![format!("pod: {{{}}}", required_nodes(0..10)); 9];
    assert!(merge(&spec, &many).refusal().contains("more than the limit of 1000"));
}

#[test]
fn all_comes_before_a_named_container_and_that_before_default_whatever_their_priority() {
    let set = |value: &str| format!("{{env: [{{name: BY, value: {value}}}]}}");
    let run = merge(
        "initContainers: [{name: init, image: i}], containers: [{name: one, image: i}, {name: two, image: i}]",
        &[
            format!("container: {{default: {}}}", set("default")),
            format!("container: {{containers: {{z: {{image: i}}, a: {{image: i}}, one: {0}, two: {0}}}}}", set("name")),
            format!("container: {{all: {}}}", set("all")),
        ],
    );
    let spec = run.object("Pod/it")["spec"].take();
    let found: Json =
        spec["containers"].as_array().unwrap().iter().map(|it| json!([it["name"], it["env"][0]["value"]])).collect();
    assert_eq!(found, json!([["one", "default"], ["two", "name"], ["a", "all"], ["z", "all"]]));
    assert_eq!(spec["initContainers"][0].get("env"), None);
}

#[test]
fn a_profile_may_bring_every_container() {
    let run = merge("", &["container: {containers: {only: {image: i}}}"]);
    assert_eq!(run.object("Pod/it")["spec"], flow("containers: [{name: only, image: i}]"));
    assert!(merge("", &["pod: {}"]).refusal().contains("a pod needs at least one"));
}

#[test]
fn priority_decides_and_then_the_name_and_each_profile_counts_once() {
    let appending = |name: &str, priority: i32| {
        let container = format!("{{default: {{method: append, args: [{name}]}}}}");
        profile(
            name,
            &format!("selectors: {{label: {{}}}}, template: {{priority: {priority}, container: {container}}}"),
        )
    };
    let input = [appending("a", 1), appending("c", 0), appending("b", 0), appending("d", -1)].concat();
    let run = render(input + &pod("profiles: [a, c, a], containers: [{name: c, image: i}]"));
    assert_eq!(run.object("Pod/it")["spec"]["containers"][0]["args"], json!(["d", "b", "c", "a"]));
}

#[test]
fn a_selector_looks_at_the_resources_labels_in_its_own_namespace() {
    let input = |selectors: &str| {
        profile("p", &format!("selectors: {{{selectors}}}, template: {{pod: {{labels: {{got: it}}}}}}"))
            + &pod("containers: [{name: c, image: i}]")
    };
    let is_merged = |input: &str| render(input).object("Pod/it")["metadata"]["labels"]["got"] == "it";
    for (expression, expected) in [
        ("key: tier, operator: In, values: [db, web]", true),
        ("key: tier, operator: NotIn, values: [web]", false),
        ("key: zone, operator: NotIn, values: [web]", true),
        ("key: zone, operator: NotIn", false),
        ("key: tier, operator: Exists", true),
        ("key: tier, operator: DoesNotExist", false),
        ("key: tier, operator: exists", false),
    ] {
        assert_eq!(
            is_merged(&input(&format!("label: {{matchExpressions: [{{{expression}}}]}}"))),
            expected,
            "{expression}"
        );
    }
    assert!(is_merged(&input("label: {matchLabels: {tier: web}}")));
    assert!(!is_merged(&input("label: {matchLabels: {tier: db}}")) && !is_merged(&input("")));
    assert!(!is_merged(&edited(&input("label: {}"), "{name: p}", "{name: p, namespace: other}")));
    assert_eq!(render(input("label: {matchExpressions: [{key: a, operator: In}]}")).codes(), ["no-effect"]);
}

#[test]
fn only_a_field_that_is_lost_draws_a_warning() {
    let own = "hostPID: false, containers: [{name: c, image: i, command: [w], args: [w]}]";
    let run = merge(own, &["pod: {hostIPC: true}, container: {default: {args: [p]}}"]);
    assert_eq!(run.codes(), ["arangodb-profile-clears"]);
    assert!(run.stderr.contains("`command` is dropped"), "{}", run.stderr);
}

#[test]
fn a_mistake_in_a_profile_is_shown_there_and_once() {
    let own = "containers: [{name: c, image: i}]";
    for (part, code) in
        [("volumeMounts: [{name: none, mountPath: /a}]", "missing-reference"), ("imag: i", "unknown-field")]
    {
        let run = merge(own, &[format!("container: {{default: {{{part}}}}}")]);
        assert_eq!(run.codes(), [code]);
        assert!(run.refusal().contains(":5:"), "{}", run.stderr);
    }
}

#[test]
fn a_profile_that_is_passed_through_is_still_merged_or_refused() {
    let run = |template: &str| {
        let input = profile("p", &format!("template: {{{template}}}"))
            + &pod("profiles: [p], containers: [{name: c, image: i}]");
        offprint(&["render", "-", "--pass", "ArangoProfile"], input)
    };
    assert_eq!(run("pod: {hostPID: true}").object("Pod/it")["spec"]["hostPID"], true);
    assert!(run("pod: {hostPid: true}").refusal().contains("has a mistake"));
}

#[test]
fn profiles_alone_print_nothing_and_say_so() {
    let run = render(profile("a", "template: {}") + &profile("b", "template: {}"));
    assert_eq!((run.success(), run.codes()), ("", vec!["no-effect"]));
}
