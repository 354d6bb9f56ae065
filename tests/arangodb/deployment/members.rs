//! Who the members are, and in which order they come.

use super::{deployment, named, of_image, pod, wave, waves, with};
use crate::support::{binary, documents, edited, render, run, title};

const IMAGE: &str = "image: arangodb/arangodb:3.12.4";
const SMALL: &str = "agents: {count: 1}\n  dbservers: {count: 2}\n  coordinators: {count: 1}";
const STATUS: &str = "status:
  members:
    agents: [{id: AGNT-zz, persistentVolumeClaim: {name: db-agent-zz}}]
    dbservers: [{id: PRMR-yy}, {id: PRMR-bb}]
";

fn small(annotations: &str) -> String {
    deployment(annotations, &format!("{IMAGE}\n  {SMALL}"))
}

#[test]
fn stated_ids_are_filled_up_with_the_lowest_free_numbers() {
    let input = small("offprint.dev/member-ids: 'PRMR-zz, PRMR-00000001,AGNT-a'");
    let run = render(edited(&input, "count: 2", "count: 4"));
    let dbservers = ["00000000 2", "00000001 3", "00000002 4", "zz 5"].map(|it| format!("db-dbserver-{it}"));
    let with_data = [&["db-agent-a 1".to_owned()], &dbservers[..]].concat();
    assert_eq!(waves(&run, "PersistentVolumeClaim"), with_data);
    assert_eq!(waves(&run, "Deployment"), [with_data, vec!["db-coordinator-00000000 6".to_owned()]].concat());
}

#[test]
fn the_hint_for_ids_from_status_gives_the_same_objects() {
    let exported = render(small("") + STATUS);
    assert_eq!(exported.codes(), ["arangodb-ids-from-status", "arangodb-short-certificates"]);
    let ids = exported.stderr.split("`offprint.dev/member-ids: ").nth(1).unwrap().split('`').next().unwrap();
    assert_eq!(ids, "AGNT-zz,PRMR-bb,PRMR-yy");
    let committed = render(small(&format!("offprint.dev/member-ids: '{ids}'")));
    assert_eq!((committed.success(), committed.stderr.as_str()), (exported.success(), ""));
}

#[test]
fn members_of_status_that_get_no_successor_draw_a_warning() {
    let told = |gateways: &str| render(format!("{}status: {{members: {{gateways: [{gateways}]}}}}", small("")));
    assert_eq!((told("{id: GWAY-aa}").codes(), told("").codes()), (vec!["no-effect"], vec![]));
}

#[test]
fn a_variable_that_a_group_sets_twice_draws_one_warning() {
    let run = render(edited(&small(""), "count: 2", "count: 2, envs: [{name: TZ, value: a}, {name: TZ, value: b}]"));
    assert_eq!(run.codes(), ["duplicate-env"]);
}

#[test]
fn the_annotation_wins_over_status_which_still_names_a_claim() {
    let status = edited(STATUS, "name: db-agent-zz", "name: moved");
    let run = render(small("offprint.dev/member-ids: AGNT-zz") + &status);
    assert_eq!(waves(&run, "PersistentVolumeClaim"), ["moved 1", "db-dbserver-00000000 2", "db-dbserver-00000001 3"]);
    let volumes = &run.object("Deployment/db-agent-zz")["spec"]["template"]["spec"]["volumes"];
    assert_eq!(named(volumes, "arangod-data")["persistentVolumeClaim"]["claimName"], "moved");
}

#[test]
fn only_a_new_agent_restarts_the_others() {
    let before = render(small(""));
    let grown = |from, to| render(edited(&small(""), from, to)).restarts_since(&before).len();
    assert_eq!(grown("dbservers: {count: 2}", "dbservers: {count: 5}"), 0);
    assert_eq!(grown("coordinators: {count: 1}", "coordinators: {count: 5}"), 0);
    assert_eq!(grown("agents: {count: 1}", "agents: {count: 3}"), 4);
}

#[test]
fn a_long_name_is_cut_for_the_member_and_not_for_its_claim() {
    let name = "n".repeat(51);
    let spec = format!("{IMAGE}\n  bootstrap: {{passwordSecretNames: {{root: Auto}}}}");
    let run = render(edited(&deployment("", &spec), "name: db", &format!("name: {name}")));
    run.object(&format!("PersistentVolumeClaim/{name}-dbserver-00000000"));
    let coordinator = run.object(&format!("Deployment/{}-coordinator-00000000", &name[..41]));
    let variable =
        named(&coordinator["spec"]["template"]["spec"]["containers"][0]["env"], "ARANGODB_DEFAULT_ROOT_PASSWORD");
    // The start of `sha1sum` over `NAME-root-password`.
    assert_eq!(variable["valueFrom"]["secretKeyRef"]["name"], format!("{name}-root-7078ea"));
}

#[test]
fn the_licence_and_then_the_load_balancer_follow_the_members() {
    let run = of_image("arangodb/enterprise:3.11.14", &format!("license: {{secretName: l}}\n  {SMALL}"));
    let job = run.objects().into_iter().find(|object| title(object).starts_with("Job/db-license-")).unwrap();
    assert_eq!([wave(&job), wave(&run.object("Service/db-ea"))], [5, 7]);
    assert!(job["spec"]["template"]["metadata"]["labels"].is_null());
}

#[test]
fn nothing_waits_for_the_servers_of_active_failover() {
    let run = of_image("arangodb/enterprise:3.11.14", "mode: ActiveFailover\n  license: {secretName: l}");
    assert_eq!(run.codes(), ["arangodb-active-failover"]);
    let last = run.objects().into_iter().filter(|object| wave(object) >= 4);
    let last: Vec<String> = last.map(|it| format!("{} {}", it["kind"].as_str().unwrap(), wave(&it))).collect();
    let claim = "PersistentVolumeClaim 4";
    assert_eq!(last, [claim, claim, "Service 4", "Deployment 4", "Deployment 4", "Job 4"]);
    assert_eq!(pod(&run, "single")["tolerations"][0]["tolerationSeconds"], 300);
}

#[test]
fn counts_are_bounded() {
    for (spec, complaint) in [
        ("dbservers: {count: 1}", "at least 2"),
        ("coordinators: {count: -1}", "at least 1"),
        ("coordinators: {minCount: 4}", "`minCount` is 4"),
        ("mode: Single\n  single: {count: 2}", "has one server"),
        ("mode: ActiveFailover\n  single: {count: 1}", "at least 2"),
        ("environment: Production\n  coordinators: {count: 1}", "at least 2"),
        ("dbservers: {count: 995}", "limit of 1,000"),
        ("agents: {count: 101}", "limit of 99"),
    ] {
        assert!(with(spec).refusal().contains(complaint), "{spec}");
    }
    assert_eq!(waves(&with("dbservers: {count: 0}"), "Deployment").len(), 9);
}

#[test]
fn flux_gets_a_folder_for_each_member_of_each_deployment() {
    let home = tempfile::tempdir().unwrap();
    let input = format!("{}---\n{}", small(""), edited(&small(""), "name: db", "name: other"));
    run(binary().current_dir(&home).args(["render", "-", "--layout", "flux", "--output-dir", "out"]), input).success();
    let mut members = 0;
    for folder in std::fs::read_dir(home.path().join("out")).unwrap().map(|entry| entry.unwrap().path()) {
        let files = std::fs::read_dir(&folder).into_iter().flatten().map(|entry| entry.unwrap().path());
        let objects = files.flat_map(|file| documents(&std::fs::read_to_string(file).unwrap()));
        let mut titles: Vec<String> = objects.map(|object| title(&object)).collect();
        titles.retain(|title| !title.ends_with("-gate-passed"));
        titles.sort();
        if let Some(name) = titles[..].first().and_then(|first| first.strip_prefix("Deployment/")) {
            members += 1;
            assert!(folder.ends_with(format!("default-arangodb-{name}")), "{}", folder.display());
            let claim = (!name.contains("coordinator")).then(|| format!("PersistentVolumeClaim/{name}"));
            assert_eq!(titles[1..], Vec::from_iter(["Kustomization/".to_owned()].into_iter().chain(claim)));
        }
    }
    assert_eq!(members, 8);
}
