use super::{Bench, SILENT, backends, cluster, frontends, list, shared_backends, spoiled};
use crate::support::edited;

fn compute_nodes(members: &str) -> String {
    list("cn", "ComputeNodeId,IP,HeartbeatPort,ErrMsg,Alive", members)
}

fn job() -> Bench {
    Bench::new(&cluster(1, 1, 1), "Job/c-deregister")
}

fn cron_job() -> Bench {
    let input = edited(&cluster(1, 1, 7), "replicas: 7", "autoScalingPolicy: {maxReplicas: 9}");
    Bench::new(&input, "CronJob/c-deregister-cn")
}

#[test]
fn a_node_is_dropped_once_its_pod_has_stopped() {
    let bench = job().pods("fe-0 cn-0 cn-1").replies("cn", ["up up", "up down", "up"].map(compute_nodes));
    let log = bench.run();
    assert_eq!(log.1, [r#"ALTER SYSTEM DROP COMPUTE NODE "c-cn-1:9050""#]);
    assert!(log.0.success().contains("waiting: still running: c-cn-1"));
    job().pods("fe-0 cn-0 cn-1").replies("cn", [compute_nodes("up up")]).passes(&[]);
    job().replies("cn", [compute_nodes("down")]).passes(&[]);
}

#[test]
fn a_backend_stays_listed_while_it_holds_tablets() {
    let drop = r#"ALTER SYSTEM DROP BACKEND "c-be-1:9050""#;
    let replies = ["up,false,9 down,true,0 down,false,3", "up,false,9 _ down,false,3"].map(backends);
    assert!(job().replies("be", replies).passes(&[drop]).contains("c-be-2 stays listed"));
    let cache = ["up,false,9,9070,default_warehouse down,false,9,9070,default_warehouse", ""].map(shared_backends);
    job().replies("be", cache).passes(&[drop]);
}

#[test]
fn behind_an_autoscaler_only_the_highest_pods_count_as_gone() {
    let replies = ["up down up down down", "up down up down"].map(compute_nodes);
    let bench = cron_job().pods("fe-0 cn-0 cn-2 cn-3").replies("cn", replies).replies("be", [backends("down,false,0")]);
    bench.passes(&[r#"ALTER SYSTEM DROP COMPUTE NODE "c-cn-4:9050""#]);
    cron_job().replies("cn", [compute_nodes("down")]).passes(&[]);
}

#[test]
fn a_node_that_runs_is_added_again_to_its_warehouse() {
    let header = "ComputeNodeId,IP,HeartbeatPort,ErrMsg,Alive,WarehouseName";
    let replies = ["up,ad_hoc _ down,ad_hoc", "up,ad_hoc up,ad_hoc"].map(|members| list("cn", header, members));
    cron_job().pods("fe-0 cn-0 cn-1").replies("cn", replies).passes(&[
        r#"ALTER SYSTEM ADD COMPUTE NODE "c-cn-1:9050" INTO WAREHOUSE `ad_hoc`"#,
        r#"ALTER SYSTEM DROP COMPUTE NODE "c-cn-2:9050" FROM WAREHOUSE `ad_hoc`"#,
    ]);
}

#[test]
fn the_nodes_of_a_component_that_has_left_the_spec_are_dropped() {
    let input = edited(&cluster(1, 1, 1), "  starRocksCnSpec", "  #");
    let bench = Bench::new(&input, "Job/c-deregister").replies("cn", ["down", ""].map(compute_nodes));
    bench.passes(&[r#"ALTER SYSTEM DROP COMPUTE NODE "c-cn-0:9050""#]);
}

#[test]
fn it_drops_nothing_on_a_bad_reply() {
    job().pods("").replies("login", [SILENT]).passes(&[]);
    for reply in spoiled(&compute_nodes("up down down")) {
        assert_eq!(job().replies("cn", [reply]).stops(""), [""; 0]);
    }
}

#[test]
fn a_frontend_that_runs_and_never_joins_is_named_with_the_remedy() {
    let rejoin = |members: &[&str]| {
        let bench = Bench::new(&cluster(3, 1, 1), "Job/c-rejoin").with("JOIN_SECONDS", "40").pods("fe-0 fe-1 fe-2");
        bench.replies("fe", members.iter().map(|it| frontends(it)))
    };
    assert!(rejoin(&["L"]).replies("be", [backends("")]).passes(&[]).contains("delete no claim"));
    rejoin(&["LF"])
        .replies("be", [backends("up,false,9")])
        .stops("again:\nkubectl -n default delete --ignore-not-found --wait=false pvc/fe-meta-c-fe-2 pod/c-fe-2");
    rejoin(&["L", "LF", "LFf"]).passes(&[]);
    rejoin(&["LF"]).pods("fe-0 fe-1").passes(&[]);
    rejoin(&["LF"]).replies("login", [SILENT]).passes(&[]);
}
