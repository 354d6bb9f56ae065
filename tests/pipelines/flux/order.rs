//! Which folder an object is in, and which folders that one waits for.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::Tree;
use crate::pipelines::{Case, cases, sorted, starters};
use crate::support::{annotation, documents, edited, fixture, render, starter, systems, title, wave};

const OWNER: &str = "offprint.dev/owner";

fn stream(objects: &[Json]) -> String {
    objects.iter().map(Json::to_string).collect()
}

/// Every system at once, and StarRocks again in a second namespace.
fn fleet() -> Case {
    let starters: Vec<Json> = starters().iter().flat_map(|case| documents(&case.text)).collect();
    let elsewhere = documents(&starter("starrocks")).into_iter().map(|mut object| {
        object["metadata"]["namespace"] = "other".into();
        object
    });
    Case { name: "fleet".into(), text: stream(&starters) + &stream(&Vec::from_iter(elsewhere)) }
}

#[test]
fn each_object_is_listed_once_and_waits_for_the_earlier_waves_of_its_owner_and_of_those_that_it_follows() {
    for case in cases().into_iter().chain([fleet()]) {
        let tree = Tree::of(&case.text, &case.flags());
        let objects = tree.objects();
        let listed = objects.iter().map(|(_, object)| object.clone()).collect();
        assert_eq!(sorted(listed), sorted(case.run(&["render", "-"]).objects()), "{}", case.name);

        let names: BTreeSet<&str> =
            tree.kustomizations.values().filter_map(|it| it["metadata"]["name"].as_str()).collect();
        assert_eq!(names.len(), tree.kustomizations.len());
        assert!(names.iter().all(|name| name.len() <= 63), "{names:?}");
        for (folder, kustomization) in &tree.kustomizations {
            assert_eq!([&kustomization["spec"]["wait"], &kustomization["spec"]["prune"]], [true, true]);
            assert!(!tree.waits_for(folder).contains(folder.as_str()), "{}: {folder} waits for itself", case.name);
        }
        // A wave that is patched onto a generated object orders Argo CD alone.
        if case.text.contains("sync-wave") {
            continue;
        }
        for (folder, object) in objects.iter().filter(|(_, it)| wave(it) != 0) {
            let Some(owner) = annotation(object, OWNER) else { continue };
            let followed: Vec<&str> = annotation(object, "offprint.dev/after").unwrap_or_default().split(',').collect();
            let (namespace, waits_for) = (&object["metadata"]["namespace"], tree.waits_for(folder));
            for (other_folder, other) in objects.iter().filter(|(_, it)| it["metadata"]["namespace"] == *namespace) {
                if annotation(other, OWNER).is_some_and(|it| it == owner || followed.contains(&it)) {
                    let message = format!("{}: {folder} after {other_folder}", case.name);
                    let turn = |it| annotation(it, "offprint.dev/turn");
                    let is_earlier = (wave(other), turn(other)) < (wave(object), turn(object));
                    assert_eq!(
                        waits_for.contains(other_folder),
                        is_earlier && turn(other) != Some("after-pruning"),
                        "{message}"
                    );
                }
            }
        }
    }
}

#[test]
fn every_generated_object_names_its_owner_and_its_step_outside_its_pods() {
    for case in cases() {
        let given: Vec<String> = documents(&case.text).iter().map(title).collect();
        for object in case.run(&["render", "-"]).objects().iter().filter(|it| !given.contains(&title(it))) {
            let marks = [OWNER, "offprint.dev/step"].map(|key| annotation(object, key));
            assert!(marks.iter().all(Option::is_some), "{}: {}", case.name, title(object));
            assert!(!object["spec"].to_string().contains(OWNER), "{}: {}", case.name, title(object));
        }
    }
}

#[test]
fn no_system_waits_for_another_in_its_namespace() {
    let tree = Tree::of(&fleet().text, &[]);
    for system in systems() {
        let own = format!("default-{system}-");
        let folders: Vec<&String> = tree.kustomizations.keys().filter(|folder| folder.starts_with(&own)).collect();
        assert!(folders.len() > 1, "{system}");
        for folder in folders {
            let others = tree.waits_for(folder).into_iter().filter(|other| !other.starts_with(&own));
            assert_eq!(Vec::from_iter(others), ["config"], "{folder}");
        }
    }
}

#[test]
fn two_clusters_of_one_system_share_only_the_folders_that_have_one_name() {
    let named = |name: &str| {
        format!(
            "---\n{{apiVersion: database.arangodb.com/v1, kind: ArangoDeployment, metadata: {{name: {name}}}, \
             spec: {{mode: Cluster, image: 'arangodb:3.12.4', externalAccess: {{type: None}}}}}}\n"
        )
    };
    let tree = Tree::of(&(named("left") + &named("right")), &[]);
    let waits_for = tree.waits_for("default-arangodb-left-coordinator-00000002");
    assert!(waits_for.contains("default-arangodb-left-agent-00000000"), "{waits_for:?}");
    assert!(waits_for.iter().all(|folder| !folder.contains("right")), "{waits_for:?}");
}

#[test]
fn last_waits_only_for_the_owners_of_what_it_holds() {
    let tree = Tree::of(&[fixture("starrocks/minimal"), fixture("arangodb/cluster")].join("---\n"), &[]);
    let waits_for = tree.waits_for("last");
    assert!(waits_for.iter().any(|folder| folder.contains("arangodb")), "{waits_for:?}");
    assert!(waits_for.iter().all(|folder| !folder.contains("starrocks")), "{waits_for:?}");
}

#[test]
fn a_step_that_is_no_name_of_a_folder_is_refused() {
    let printed = edited(render(fixture("starrocks/minimal")).success(), "step: frontends", "step: ../up");
    assert_eq!(Tree::try_of(&printed, &[]).err().unwrap().codes(), ["invalid-name"]);
}

/// The input less one document, one component of a spec, or the first item of a list of components.
fn with_less(objects: &[Json]) -> Vec<Vec<Json>> {
    let mut all = Vec::new();
    for (index, object) in objects.iter().enumerate().filter(|(_, object)| object["spec"].is_object()) {
        all.push([&objects[..index], &objects[index + 1..]].concat());
        for (key, value) in object["spec"].as_object().unwrap() {
            let shorter = value.as_array().filter(|items| items.len() > 1).map(|items| Json::from(&items[1..]));
            for less in (value.is_object() || value.is_array()).then_some(Json::Null).into_iter().chain(shorter) {
                let mut changed = objects.to_vec();
                changed[index]["spec"][key] = less;
                all.push(changed);
            }
        }
    }
    all
}

#[test]
fn adding_or_removing_a_component_moves_no_generated_object_and_renames_no_kustomization() {
    let mut compared = 0;
    for case in cases() {
        let given = documents(&case.text);
        let places = |tree: &Tree| -> BTreeMap<String, (String, Json)> {
            let generated =
                tree.objects().into_iter().filter(|(_, it)| given.iter().all(|own| title(own) != title(it)));
            let place = |folder: &str| (folder.to_owned(), tree.kustomizations[folder]["metadata"]["name"].clone());
            generated
                .map(|(folder, it)| (format!("{} {}", it["metadata"]["namespace"], title(&it)), place(folder)))
                .collect()
        };
        let whole = places(&Tree::of(&case.text, &case.flags()));
        for less in with_less(&given).iter().filter_map(|less| Tree::try_of(&stream(less), &case.flags()).ok()) {
            let less = places(&less);
            for (object, place) in less.iter().filter(|(object, _)| whole.contains_key(*object)) {
                assert_eq!(*place, whole[object], "{}: {object}", case.name);
            }
            compared += usize::from(!less.is_empty() && less.len() < whole.len());
        }
    }
    assert!(compared >= starters().len(), "{compared}");
}

const PASSED: &str = "
---
{apiVersion: v1, kind: Namespace, metadata: {name: default}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: be-data-demo-be-0}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: load}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: third, annotations: {argocd.argoproj.io/sync-wave: '3'}}}
---
{apiVersion: v1, kind: Service, metadata: {name: first, annotations: {argocd.argoproj.io/sync-wave: '1'}}}
---
{apiVersion: v1, kind: Service, metadata: {name: early, annotations: {argocd.argoproj.io/sync-wave: '-2'}}}
---
{apiVersion: v1, kind: Service, metadata: {name: late, annotations: {argocd.argoproj.io/sync-wave: '9'}}}
";

#[test]
fn what_passes_through_goes_by_its_own_wave_or_its_kind() {
    let tree = Tree::of(&(fixture("starrocks/minimal") + PASSED), &["--skip=all"]);
    let folders: BTreeMap<String, &str> = tree.objects().iter().map(|(folder, it)| (title(it), *folder)).collect();
    for (object, folder, after) in [
        ("Service/early", "wave-minus-2", &[][..]),
        ("Namespace/default", "config", &["wave-minus-2"]),
        ("Service/first", "wave-1", &["config"]),
        ("StatefulSet/demo-fe", "default-starrocks-frontends", &["config"]),
        (
            "PersistentVolumeClaim/be-data-demo-be-0",
            "default-starrocks-workers",
            &["default-starrocks-frontends", "wave-1"],
        ),
        ("Job/load", "last", &["default-starrocks-workers"]),
        ("Job/third", "wave-3", &["default-starrocks-workers"]),
        ("Service/late", "wave-9", &["last", "wave-3"]),
    ] {
        assert_eq!((folders[object], &*tree.after(folder)), (folder, after), "{object}");
    }
}

#[test]
fn a_job_that_a_step_needs_is_in_its_folder() {
    let input = fixture("starrocks/first-password");
    for text in [&input, render(&input).success()] {
        let tree = Tree::of(text, &[]);
        let folders: BTreeMap<String, &str> = tree.objects().iter().map(|(folder, it)| (title(it), *folder)).collect();
        assert_eq!(folders["Job/shop-first-password"], "default-starrocks-frontends");
        assert_eq!(folders["Job/shop-report"], "last");
    }
}

#[test]
fn one_namespace_does_not_wait_for_another() {
    let cluster =
        |namespace: &str| edited(&fixture("starrocks/minimal"), "demo", &format!("demo\n  namespace: {namespace}"));
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: load}}".to_owned();
    let tree = Tree::of(&[cluster("dev"), cluster("prod"), job].join("---\n"), &["--skip=all"]);
    assert_eq!(tree.after("prod-starrocks-workers"), ["prod-starrocks-frontends"]);
    assert_eq!(tree.after("last"), ["dev-starrocks-workers", "prod-starrocks-workers"]);
}

#[test]
fn a_patched_wave_moves_no_generated_object() {
    let patch = "{target: StatefulSet/demo-fe, patch: {metadata: {annotations: {argocd.argoproj.io/sync-wave: '5'}}}}";
    let patched = format!("demo\n  annotations: {{offprint.dev/patches: \"[{patch}]\"}}");
    let [before, after] =
        ["demo", &patched].map(|it| Tree::of(&edited(&fixture("starrocks/minimal"), "demo", it), &[]));
    assert_ne!(before.files, after.files);
    assert!(before.files.keys().eq(after.files.keys()));
}

#[test]
fn rendered_objects_make_the_same_tree_as_their_specs() {
    for case in starters() {
        let [from_specs, from_output] = [&case.text, render(&case.text).success()].map(|it| Tree::of(it, &[]).files);
        assert_eq!(Vec::from_iter(from_specs.keys()), Vec::from_iter(from_output.keys()), "{}", case.name);
        assert_eq!(from_specs, from_output, "{}", case.name);
    }
}
