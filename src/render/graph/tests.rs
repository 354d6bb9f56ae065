//! Checks which stage waits for which, in a fresh render and in the output of one.

use super::{Waves, stages};
use crate::model::annotations::OF_STEP_GRAPH;
use crate::render::Item;
use crate::{Options, Source, render};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/{name}.yaml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn rendered(documents: &[&str], options: &Options) -> Vec<Item> {
    render([Source::new("input", documents.join("\n---\n"))], options).unwrap().items
}

/// Without the procedures, which format 1 lacks and which treble the stages.
fn items(documents: &[&str]) -> Vec<Item> {
    rendered(documents, &Options { skip: ["all".to_owned()].into(), ..Options::default() })
}

/// Each stage as `OWNER:NAME`, with those that it waits for.
fn order(items: &[Item]) -> Vec<String> {
    let all = stages(items, Waves::Patched, []);
    let title = |index: usize| {
        let owner = all[index].owner.as_deref().and_then(|owner| owner.split('/').nth(1));
        format!("{}:{}", owner.unwrap_or_default(), all[index].name)
    };
    let line =
        |index| format!("{} < {}", title(index), Vec::from_iter(all[index].after.iter().copied().map(title)).join(" "));
    (0..all.len()).map(line).collect()
}

fn printed(items: &[Item]) -> String {
    items.iter().map(Item::yaml).collect()
}

/// The same output as format 1 has it, where only the facts name a step.
fn in_format_1(items: &[Item]) -> String {
    let is_new = |line: &&str| OF_STEP_GRAPH.iter().any(|key| line.trim_start().starts_with(&format!("{key}:")));
    printed(items).lines().filter(|line| !is_new(line)).map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_job_that_one_resource_needs_holds_up_no_other() {
    let fresh = items(&[&fixture("starrocks/first-password"), &fixture("starrocks/minimal")]);
    for lines in [order(&fresh), order(&items(&[&printed(&fresh)]))] {
        assert!(lines.contains(&"demo:workers < :config demo:frontends".to_owned()), "{lines:?}");
        assert!(lines.contains(&"shop:workers < :config shop:frontends".to_owned()), "{lines:?}");
    }
}

#[test]
fn a_resource_waits_for_the_one_that_it_follows_and_for_no_other() {
    let own =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {argocd.argoproj.io/sync-wave: '9'}}}";
    let fresh = items(&[&fixture("starrocks/warehouse"), &fixture("starrocks/minimal"), own]);
    let expected = [
        ":config < ",
        "demo:frontends < :config",
        "lake:frontends < :config",
        "demo:workers < :config demo:frontends",
        "ad-hoc:workers < :config lake:frontends",
        "ad-hoc:last < :config lake:frontends ad-hoc:workers",
        ":wave-9 < :config demo:frontends lake:frontends demo:workers ad-hoc:workers ad-hoc:last",
    ];
    assert_eq!(order(&fresh), expected);
    assert_eq!(order(&items(&[&printed(&fresh)])), expected);
}

#[test]
fn a_procedure_holds_up_its_own_resource_and_no_other() {
    let specs = [fixture("starrocks/first-password"), fixture("starrocks/minimal")];
    let fresh = rendered(&[&specs[0], &specs[1]], &Options::default());
    for lines in [order(&fresh), order(&items(&[&printed(&fresh)]))] {
        let workers = "demo:workers < :config demo:demo-drain demo:demo-gate-fe demo:frontends demo:demo-gate-be";
        assert!(lines.contains(&workers.to_owned()), "{lines:?}");
        assert!(!lines.iter().any(|line| line.starts_with("demo:") && line.contains("shop:")), "{lines:?}");
    }
}

#[test]
fn output_of_format_1_keeps_its_order_and_its_members() {
    let lake = items(&[&fixture("starrocks/warehouse")]);
    let expected = [
        ":config < ",
        "lake:frontends < :config",
        "ad-hoc:workers < :config lake:frontends",
        "ad-hoc:last < :config ad-hoc:workers",
    ];
    assert_eq!(order(&items(&[&in_format_1(&lake)])), expected);

    let groups = |items: &[Item]| {
        let workloads = items.iter().filter(|item| item.has_facts());
        Vec::from_iter(workloads.map(|item| item.placement.group().map(str::to_owned)))
    };
    for spec in [&fixture("arangodb/cluster"), &fixture("elasticsearch/openshift")] {
        let fresh = items(&[spec]);
        let old = items(&[&in_format_1(&fresh)]);
        assert!(groups(&fresh).iter().flatten().count() >= 2);
        // Format 1 does not say whose the Service in the last step is.
        let expected = Vec::from_iter(order(&fresh).iter().map(|line| line.replace("graph:last", ":last")));
        assert_eq!((order(&old), groups(&old)), (expected, groups(&fresh)));
    }
}

#[test]
fn a_workload_is_no_member_for_ending_like_its_step() {
    let pod = "{apiVersion: scheduler.arangodb.com/v1beta1, kind: ArangoSchedulerDeployment, metadata: {name: my-scheduler},
        spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}}";
    let [workload] = &items(&[pod])[..] else { panic!("one object is made") };
    assert_eq!((workload.placement.step.as_ref().unwrap().name(), workload.placement.group()), ("scheduler", None));
}

#[test]
fn an_autoscaler_with_a_wave_of_its_own_holds_up_no_other_resource() {
    let autoscaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
        metadata: {name: a, annotations: {argocd.argoproj.io/sync-wave: '1'}},
        spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: demo-fe}}}";
    let lines = order(&items(&[&fixture("starrocks/minimal"), &fixture("starrocks/warehouse"), autoscaler]));
    assert!(lines.contains(&"ad-hoc:workers < :config lake:frontends".to_owned()), "{lines:?}");
}

#[test]
fn a_resource_waits_for_the_step_that_makes_a_claim_which_it_shares() {
    let cluster = |name: &str, part: &str| {
        let patch = "{spec: {template: {spec: {volumes: [{name: p, persistentVolumeClaim: {claimName: p}}]}}}}";
        let patches = format!("offprint.dev/patches: '[{{target: StatefulSet/{name}-{part}, patch: {patch}}}]'");
        fixture("starrocks/minimal").replace("name: demo", &format!("name: {name}\n  annotations: {{{patches}}}"))
    };
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: p}}";
    let lines = order(&items(&[&cluster("a", "fe"), &cluster("b", "be"), claim]));
    assert!(lines.contains(&"b:workers < a:frontends b:frontends".to_owned()), "{lines:?}");
}
