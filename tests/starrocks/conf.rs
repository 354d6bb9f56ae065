//! Ports and restarts that follow from the conf files.

use serde_json::Value as Json;

use super::cluster;
use crate::support::{Run, render};

fn ports(run: &Run, service: &str) -> Vec<String> {
    let describe = |port: &Json| format!("{} {}", port["name"].as_str().unwrap(), port["targetPort"]);
    run.object(&format!("Service/{service}"))["spec"]["ports"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn ports_are_read_as_properties() {
    let fe =
        "BASE = 70\nHTTP_PORT: ${BASE}30\nrpc_port 7020\nJAVA_OPTS=\"${JAVA_OPTS} -Xmx8g\"\narrow_flight_port = -1";
    let run = render(cluster("", fe, "be_http_port = 7040\r\nwebserver_port = 0\r\narrow_flight_port=7419"));
    assert_eq!(run.stderr, "");
    assert_eq!(ports(&run, "c-fe-service"), ["http 7030", "rpc 7020", "query 9030", "edit-log 9010"]);
    assert_eq!(ports(&run, "c-be-service"), ["be 9060", "webserver 7040", "heartbeat 9050", "brpc 8060"]);
    assert_eq!(ports(&run, "c-be-search"), ["heartbeat 9050", "arrow-flight 7419"]);
}

#[test]
fn a_bad_port_is_reported_inside_the_file() {
    for (line, code) in [
        ("http_port = 7030 # mine", "starrocks-ignored-port"),
        ("http_port = 70300", "invalid-value"),
        ("http_port = 9030", "duplicate"),
    ] {
        let run = render(cluster("", line, ""));
        assert_eq!(run.codes(), [code], "{}", run.stderr);
        assert!(run.stderr.contains("<stdin>:15:17\n"), "{}", run.stderr);
    }
}

#[test]
fn in_a_shared_config_map_each_server_restarts_for_its_own_file_and_for_common_ones() {
    let restarts = |more: &str, fe: &str, extra: &str| {
        render(cluster(more, fe, "") + extra).restarts_since(&render(cluster(more, "a = 1", "")))
    };
    let both = ["StatefulSet/c-fe", "StatefulSet/c-be"];
    assert_eq!(restarts("", "a = 2", ""), ["StatefulSet/c-fe"]);
    assert_eq!(restarts("", "a = 1", "  core-site.xml: <configuration/>\n"), both);
    assert_eq!(
        restarts("sidecars: [{name: s, image: s, volumeMounts: [{name: conf, mountPath: /c}]}]", "a = 2", ""),
        both
    );
}

#[test]
fn the_root_stays_a_path_in_the_stop_hook() {
    let run = render(cluster("", "", "").replacen(
        "image: fe:3.5.7",
        "image: fe:3.5.7, feEnvVars: [{name: STARROCKS_ROOT, value: '/a b;c'}]",
        1,
    ));
    let hook =
        run.object("StatefulSet/c-fe")["spec"]["template"]["spec"]["containers"][0]["lifecycle"]["preStop"].take();
    assert_eq!(hook["exec"]["command"][2], "'/a b;c/fe/bin/stop_fe.sh' -g");
}

#[test]
fn a_space_after_a_port_matters_only_if_it_is_not_the_default() {
    assert_eq!(render(cluster("", "http_port = 8030 \narrow_flight_port = -1 ", "")).stderr, "");
    assert_eq!(render(cluster("", "http_port = 7030 ", "")).codes(), ["starrocks-ignored-port"]);
}
