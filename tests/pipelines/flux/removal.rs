//! No member is pruned before its drain has succeeded.

use super::Tree;
use crate::diff::annotated;
use crate::support::{binary, run, title};

const THIRD: &str = "default-arangodb-graph-dbserver-00000002";
const EMPTIED: &str = "default-arangodb-graph-dbserver-00000002-emptied";
const DRAIN: &str = "default-arangodb-graph-drain";
const DEREGISTER: &str = "default-arangodb-graph-deregister";

fn cluster(servers: u32) -> String {
    format!(
        "apiVersion: database.arangodb.com/v1
kind: ArangoDeployment
metadata: {{name: graph}}
spec: {{mode: Cluster, image: 'arangodb:3.12.4', dbservers: {{count: {servers}}}, bootstrap: {{passwordSecretNames: {{root: Auto}}}}}}
"
    )
}

fn then(tree: Tree, input: &str) -> Tree {
    Tree::over(tree.home, input, &[]).unwrap()
}

#[test]
fn a_removed_members_step_stays_empty_between_the_drain_and_the_deregistration() {
    let first = Tree::of(&cluster(3), &[]);
    let name = first.kustomizations[THIRD]["metadata"]["name"].clone();
    // A tree that is rendered afresh loses the step, which must then delete nothing.
    assert_eq!(first.kustomizations[THIRD]["spec"]["deletionPolicy"], "Orphan");

    let smaller = then(first, &cluster(2));
    let kept = &smaller.kustomizations[EMPTIED];
    assert_eq!((&kept["metadata"]["name"], kept["spec"]["prune"].as_bool()), (&name, Some(true)));
    assert!(
        smaller.listed_in(&format!("{EMPTIED}/")).is_empty() && !smaller.home.path().join("out").join(THIRD).exists()
    );
    assert!(smaller.waits_for(EMPTIED).contains(DRAIN) && smaller.waits_for(DEREGISTER).contains(EMPTIED));
    assert!(!smaller.waits_for(EMPTIED).contains(DEREGISTER));

    let once = smaller.files.clone();
    let again = then(smaller, &cluster(2));
    assert_eq!(again.files, once);
    assert_eq!(then(again, &cluster(3)).kustomizations, Tree::of(&cluster(3), &[]).kustomizations);
}

#[test]
fn each_revert_of_a_scale_out_gives_the_drain_a_new_template_that_diff_passes_over() {
    let (mut tree, mut templates) = (Tree::of(&cluster(2), &[]), Vec::new());
    for _ in 0..3 {
        let template = tree.listed_in(&format!("{DRAIN}/"))[0]["spec"]["template"].take();
        assert!(template.is_object() && !templates.contains(&template));
        templates.push(template);
        tree = then(then(tree, &cluster(3)), &cluster(2));
    }
    assert_eq!(run(binary().current_dir(&tree.home).args(["diff", "out", "-"]), cluster(2)).success(), "No change.\n");
}

#[test]
fn an_emptied_step_rests_while_its_resource_is_suspended() {
    let smaller = then(Tree::of(&cluster(3), &[]), &cluster(2));
    let suspended = then(smaller, &annotated(&cluster(2), "offprint.dev/suspend", "true"));
    assert_eq!(suspended.kustomizations[EMPTIED]["spec"]["suspend"], true);
    assert!(then(suspended, &cluster(2)).kustomizations[EMPTIED]["spec"]["suspend"].is_null());
}

#[test]
fn an_emptied_step_goes_once_its_file_is_deleted() {
    let smaller = then(Tree::of(&cluster(3), &[]), &cluster(2));
    std::fs::remove_file(smaller.home.path().join(format!("out/{THIRD}.yaml"))).unwrap();
    assert_eq!(then(smaller, &cluster(2)).kustomizations, Tree::of(&cluster(2), &[]).kustomizations);
}

#[test]
fn a_tree_with_no_drain_must_get_one_before_it_shrinks() {
    let old = || Tree::of(&annotated(&cluster(3), "offprint.dev/skip", "all"), &[]);
    let Err(refused) = Tree::over(old().home, &cluster(2), &[]) else { panic!("it was written") };
    assert!(refused.refusal().contains("arangodb-drain-first"), "{}", refused.stderr);

    let (old, before) =
        (old(), old().objects().iter().map(|(step, it)| (step.to_string(), title(it))).collect::<Vec<_>>());
    let upgraded = then(old, &cluster(3));
    let after = Vec::from_iter(upgraded.objects().iter().map(|(step, it)| (step.to_string(), title(it))));
    assert!(before.iter().all(|it| after.contains(it)), "an object has left its step");
    then(upgraded, &cluster(2));
}

#[test]
fn each_gate_stands_between_two_members_that_share_no_step() {
    let tree = Tree::of(&cluster(3), &[]);
    let [gate] = tree.after(THIRD)[..] else { panic!("{:?}", tree.after(THIRD)) };
    assert!(gate.contains("gate") && tree.after(gate).contains(&"default-arangodb-graph-dbserver-00000001"), "{gate}");
}
