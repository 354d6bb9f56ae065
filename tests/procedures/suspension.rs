//! `offprint.dev/suspend`

use super::{procedure, said};
use crate::diff::{all, dangers, report, stream, with};
use crate::support::{documents, fixture, render, starter, systems, title};

/// Each custom resource of the input gets the annotation.
pub fn suspended(input: &str, value: &str) -> String {
    let mut all = documents(input);
    for resource in all.iter_mut().filter(|it| it["apiVersion"].as_str().unwrap().contains('.')) {
        resource["metadata"]["annotations"]["offprint.dev/suspend"] = value.into();
    }
    stream(&all)
}

#[test]
fn it_stops_every_pod_keeps_claims_and_templates_and_is_no_danger() {
    for system in systems() {
        let (running, stopped) = (starter(&system), suspended(&starter(&system), "true"));
        let (before, after) = (render(&running), render(&stopped));
        assert_eq!(after.restarts_since(&before), [""; 0], "{system}");
        for object in
            after.objects().iter().filter(|it| it["metadata"]["annotations"]["offprint.dev/owner"].is_string())
        {
            let makes_pods = match object["kind"].as_str().unwrap() {
                "StatefulSet" | "Deployment" => object["spec"]["replicas"] != 0,
                "CronJob" => object["spec"]["suspend"] != true,
                kind => ["Job", "DaemonSet", "Pod"].contains(&kind),
            };
            assert!(!makes_pods && procedure(object).is_none(), "{}", title(object));
        }
        let claims = |run: &crate::support::Run| {
            Vec::from_iter(run.objects().into_iter().filter(|it| it["kind"] == "PersistentVolumeClaim"))
        };
        assert_eq!(claims(&before), claims(&after));
        // That starter has no claim for its tasks' logs.
        let lost = if system == "dolphinscheduler" { "dolphinscheduler-task-logs" } else { "" };
        assert_eq!([dangers(&running, &stopped), dangers(&stopped, &running)], [lost, ""], "{system}");
        assert!(!said(&running, &stopped, "suspend").is_empty() && !said(&stopped, &running, "resume").is_empty());
        let report = report(&running, &stopped);
        assert!(all(&report, "procedures").iter().all(|it| it["name"] == "suspend"), "{report}");
        let disks = &report["clusters"][0]["requests"]["diskBytes"];
        assert_eq!(disks["old"], disks["new"]);
        assert_eq!(render(suspended(&running, "false")).stdout, before.stdout);
    }
}

#[test]
fn it_hides_no_lower_count_and_no_data_that_goes_with_the_pods() {
    let input = fixture("starrocks/minimal");
    let fewer = with(&input, "be-ubuntu:3.5.7\n    replicas: 3 => be-ubuntu:3.5.7\n    replicas: 2");
    assert_eq!(dangers(&input, &suspended(&fewer, "true")), "starrocks-fewer-be");
    let ephemeral = with(&input, "storageSize: 1Ti => storageClassName: emptyDir");
    assert_eq!(dangers(&ephemeral, &suspended(&ephemeral, "true")), "starrocks-ephemeral-data");
    assert!(render(suspended(&input, "yes")).refusal().contains("neither `true` nor `false`"));
}

#[test]
fn it_deletes_no_claim_of_a_workload_that_would_at_a_scale_in() {
    let compute = "  starRocksCnSpec: {image: 'starrocks/cn-ubuntu:3.5.7', persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}\n";
    let input = fixture("starrocks/minimal") + compute;
    let policy = |input: &str| {
        render(input).object("StatefulSet/demo-cn")["spec"]["persistentVolumeClaimRetentionPolicy"]["whenScaled"]
            .clone()
    };
    assert_eq!([policy(&input), policy(&suspended(&input, "true"))], ["Delete", "Retain"]);
}
