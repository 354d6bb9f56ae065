//! The one form of Job that Argo CD, Flux and `apply` all run in order.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::{IMAGE, procedure, variable};
use crate::diff::{annotated, patched, with};
use crate::support::{annotation, fixture, flags_of, good_fixtures, offprint, render, starter, title, wave};

const WITH_SCRIPTS: [&str; 4] = ["arangodb", "elasticsearch", "starrocks", "ytsaurus"];

fn jobs(objects: &[Json]) -> impl Iterator<Item = &Json> {
    objects.iter().filter(|it| it["kind"] == "Job" && procedure(it).is_some_and(|name| name != "guard"))
}

fn job_for<'a>(objects: &'a [Json], name: &str, workload: &str) -> &'a Json {
    let guards =
        |job: &&Json| variable(job, "OFFPRINT_PODS")["value"].as_str().unwrap().contains(&format!("{workload}="));
    jobs(objects).filter(|job| procedure(job) == Some(name)).find(guards).unwrap()
}

#[test]
fn each_job_is_a_hook_that_is_replaced_and_only_offprints_own_get_a_token() {
    let mut seen = BTreeSet::new();
    for path in good_fixtures() {
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let flags = flags_of(&text).into_iter().chain((!text.contains("offprint=")).then_some(IMAGE));
        let objects =
            offprint(&Vec::from_iter(["render", path.to_str().unwrap()].into_iter().chain(flags)), "").objects();
        for job in jobs(&objects) {
            let (pod, at) = (&job["spec"]["template"]["spec"], format!("{}: {}", path.display(), title(job)));
            assert!(matches!(annotation(job, "argocd.argoproj.io/hook"), Some("Sync" | "PostSync")), "{at}");
            assert_eq!(annotation(job, "argocd.argoproj.io/hook-delete-policy"), Some("BeforeHookCreation"), "{at}");
            assert_eq!(annotation(job, "kustomize.toolkit.fluxcd.io/force"), Some("enabled"), "{at}");
            assert!(job["spec"]["ttlSecondsAfterFinished"].is_null() && job["spec"]["suspend"].is_null(), "{at}");
            assert!(title(job).len() <= "Job/".len() + 63, "{at}");
            let is_ours = pod["containers"][0]["image"].as_str().unwrap().ends_with("offprint:1");
            assert_eq!(pod["automountServiceAccountToken"] == false, !is_ours, "{at}");
            let labels = job["spec"]["template"]["metadata"]["labels"].as_object().unwrap();
            for selector in
                objects.iter().filter(|it| it["kind"] == "Service").filter_map(|it| it["spec"]["selector"].as_object())
            {
                assert!(
                    selector.iter().any(|(key, value)| labels.get(key) != Some(value)),
                    "{at} is a Service's endpoint"
                );
            }
            seen.insert(procedure(job).unwrap().to_owned());
        }
    }
    assert_eq!(Vec::from_iter(seen), ["deregister", "drain", "gate", "grow-disks", "password", "unstick"]);
}

#[test]
fn skipping_takes_a_procedure_away_and_changes_no_pod_template() {
    for system in WITH_SCRIPTS {
        let (input, names) = (starter(system), |objects: Vec<Json>| {
            BTreeSet::from_iter(objects.iter().filter_map(procedure).map(str::to_owned))
        });
        let (whole, without) = (render(&input), offprint(&["render", "-", "--skip=all"], &input));
        assert_eq!((names(without.objects()), without.restarts_since(&whole)), (BTreeSet::new(), vec![]), "{system}");
        let mut left = names(whole.objects());
        assert!(left.remove("gate") && left.remove("drain"), "{system}");
        assert_eq!(names(render(annotated(&input, "offprint.dev/skip", "gate, drain")).objects()), left, "{system}");
    }
}

#[test]
fn an_unknown_procedure_is_an_error() {
    let run = render(annotated(&fixture("starrocks/minimal"), "offprint.dev/skip", "gate,drian"));
    assert!(run.refusal().contains("no procedure is named `drian`") && run.stderr.contains("did you mean `drain`?"));
    let run = offprint(&["render", "-", "--skip=guard"], fixture("starrocks/minimal"));
    assert!(run.status == Some(2) && run.stderr.contains("no procedure is named `guard`"), "{run:?}");
}

#[test]
fn a_gate_changes_with_its_workloads_template_and_finds_the_last_one_in_a_later_wave() {
    let input = fixture("starrocks/minimal");
    let state =
        |input: &str, workload| variable(job_for(&render(input).objects(), "gate", workload), "OFFPRINT_STATE").clone();
    let upgraded = with(&input, "be-ubuntu:3.5.7 => be-ubuntu:3.5.8");
    assert_ne!(state(&input, "demo-be"), state(&upgraded, "demo-be"));
    assert_eq!(state(&input, "demo-fe"), state(&upgraded, "demo-fe"));

    let run = render(&input);
    let objects = run.objects();
    for (name, now, before) in
        [("gate", "OFFPRINT_STATE", "OFFPRINT_STATE_BEFORE"), ("drain", "OFFPRINT_PODS", "OFFPRINT_PODS_BEFORE")]
    {
        let job = job_for(&objects, name, "demo-be");
        let source = &variable(job, before)["valueFrom"]["configMapKeyRef"];
        let record = run.object(&format!("ConfigMap/{}", source["name"].as_str().unwrap()));
        assert_eq!(
            (&record["data"][source["key"].as_str().unwrap()], &source["optional"]),
            (&variable(job, now)["value"], &json!(true))
        );
        assert!(wave(job) < wave(&record) && wave(job) < wave(&run.object("StatefulSet/demo-be")), "{name}");
    }
}

#[test]
fn a_job_follows_the_patched_workload_and_a_star_alone_does_not_reach_it() {
    let pod = "{imagePullSecrets: [{name: pull}], tolerations: [{operator: Exists}], containers: [{name: fe, image: 'mine/fe:3.5.7'}]}";
    let input = patched(
        &fixture("starrocks/minimal"),
        "StatefulSet/demo-fe",
        &format!("{{spec: {{template: {{spec: {pod}}}}}}}"),
    );
    let objects = offprint(&["render", "-", "--registry=docker.io=m.test"], input).objects();
    let pod = &job_for(&objects, "drain", "demo-be")["spec"]["template"]["spec"];
    let taken = json!([pod["containers"][0]["image"], pod["imagePullSecrets"], pod["tolerations"]]);
    assert_eq!(taken, json!(["m.test/mine/fe:3.5.7", [{"name": "pull"}], [{"operator": "Exists"}]]));

    let limited = |target| {
        let objects = render(patched(&starter("elasticsearch"), target, "{spec: {backoffLimit: 9}}")).objects();
        Vec::from_iter(
            objects.iter().filter(|it| it["spec"]["backoffLimit"] == 9).map(|it| procedure(it).map(str::to_owned)),
        )
    };
    assert_eq!((limited("Job/*"), limited("Job/*-drain")), (vec![None], vec![Some("drain".to_owned())]));
}

#[test]
fn argo_cd_prunes_a_drained_member_and_its_service_last() {
    let objects = render(starter("arangodb")).objects();
    let of_member =
        Vec::from_iter(objects.iter().filter(|it| title(it).contains("-prmr-") || title(it).contains("-dbserver-0")));
    let pruned = of_member.into_iter().filter(|it| matches!(it["kind"].as_str(), Some("Deployment" | "Service")));
    let marks = BTreeSet::from_iter(pruned.map(|it| {
        let flux = annotation(it, "kustomize.toolkit.fluxcd.io/prune");
        (it["kind"].as_str().unwrap(), annotation(it, "argocd.argoproj.io/sync-options"), flux)
    }));
    let last = Some("PruneLast=true");
    assert_eq!(Vec::from_iter(marks), [("Deployment", last, None), ("Service", last, Some("disabled"))]);
}

#[test]
fn argo_cd_deregisters_after_pruning_unless_that_could_hang_the_sync() {
    let phase = |input: &str| {
        annotation(&render(input).object("Job/graph-deregister"), "argocd.argoproj.io/hook").map(str::to_owned)
    };
    let input = "{apiVersion: database.arangodb.com/v1, kind: ArangoDeployment, metadata: {name: graph}, spec: {mode: Cluster, image: 'a:3.12.4'}}";
    let balanced = format!(
        "{input}\n---\n{{apiVersion: v1, kind: Service, metadata: {{name: own}}, spec: {{type: LoadBalancer}}}}"
    );
    assert_eq!([phase(input).unwrap(), phase(&balanced).unwrap()], ["PostSync", "Sync"]);
}
