//! A restore is written in a hurry, so it must neither be refused for nothing nor be skipped.

use std::fs;
use std::net::{TcpListener, TcpStream};

use serde_json::{Value as Json, json};

use super::cluster;
use crate::support::{Run, edited, program, put, render, run};

fn restoring() -> String {
    let snapshot = "configMaps: [{name: conf, mountPath: /opt/starrocks/fe/conf}]";
    edited(&cluster(snapshot, "run_mode = shared_data", ""), "spec:\n", "spec:\n  disasterRecovery: {enabled: true}\n")
}

#[test]
fn a_patch_may_name_what_the_restore_leaves_out() {
    let with_patch = |target: &str| {
        let patches = format!("'[{{target: {target}, patch: {{spec: {{minReadySeconds: 5}}}}}}]'");
        render(edited(
            &restoring(),
            "{name: c}",
            &format!("{{name: c, annotations: {{offprint.dev/patches: {patches}}}}}"),
        ))
    };
    assert_eq!(with_patch("StatefulSet/*-be").success(), render(restoring()).success());
    assert!(with_patch("StatefulSet/c-cn").refusal().contains("unmatched-patch"));
}

#[test]
fn a_restore_is_refused_when_fe_conf_cannot_be_read() {
    let input = restoring();
    for unreadable in [input.split("---").next().unwrap(), &format!("{input}sops: {{version: 3.9.0}}\n")] {
        assert!(render(unreadable).refusal().contains("error[missing-reference]: a restore"));
    }
}

/// FE's container in a restore, with its meta folder in a scratch folder. Its own command prints whether it would restore.
struct Frontend {
    home: tempfile::TempDir,
    query: TcpListener,
}

impl Frontend {
    fn new() -> Frontend {
        let fe = Frontend { home: tempfile::tempdir().unwrap(), query: TcpListener::bind("127.0.0.1:0").unwrap() };
        fs::create_dir(fe.home.path().join("catalog")).unwrap();
        fe
    }

    fn container(&self, generation: i64, port: u16) -> Json {
        let own = "configMaps: [{name: conf, mountPath: /opt/starrocks/fe/conf}], \
            command: [bash, -c], args: ['echo ${RESTORE_CLUSTER_SNAPSHOT:-no}']";
        let conf = format!(
            "run_mode = shared_data\nquery_port = {port}\nDISK = {}\nmeta_dir = ${{DISK}}/catalog",
            self.home.path().display()
        );
        let recovery = format!("spec:\n  disasterRecovery: {{enabled: true, generation: {generation}}}\n");
        fe_container(&edited(&cluster(own, &conf, ""), "spec:\n", &recovery))
    }

    /// `sleep` is the body of a function that stands in for that program.
    fn exec(&self, container: &Json, lists: &[&Json], sleep: &str) -> Run {
        let mut words = lists.iter().flat_map(|list| list.as_array().unwrap()).map(|word| word.as_str().unwrap());
        let mut command = program(words.next().unwrap(), self.home.path());
        // As the kubelet does.
        command.args(words.map(|word| word.replace("$$", "$")));
        let variables = container["env"].as_array().unwrap().iter();
        command.envs(variables.filter_map(|it| it["name"].as_str().zip(it["value"].as_str())));
        run(command.env("BASH_FUNC_sleep%%", format!("() {{ {sleep}; }}")), "")
    }

    fn start(&self, generation: i64) -> Run {
        let container = self.container(generation, 9030);
        self.exec(&container, &[&container["command"], &container["args"]], ":")
    }

    fn restores(&self, generation: i64) -> bool {
        self.start(generation).success() == "true\n"
    }

    fn probe(&self, generation: i64, port: u16, sleep: &str) -> bool {
        let container = self.container(generation, port);
        self.exec(&container, &[&container["startupProbe"]["exec"]["command"]], sleep).status == Some(0)
    }

    fn gets_ready(&self, generation: i64) -> bool {
        self.probe(generation, self.query.local_addr().unwrap().port(), ":")
    }
}

fn fe_container(input: &str) -> Json {
    render(input).object("StatefulSet/c-fe")["spec"]["template"]["spec"]["containers"][0].clone()
}

#[test]
fn each_generation_is_restored_once() {
    let fe = Frontend::new();
    assert!(fe.restores(2) && fe.gets_ready(2));
    assert!(!fe.restores(2) && fe.gets_ready(2));
    // A revert to an earlier generation neither restores nor lowers the record.
    assert!(!fe.restores(1) && fe.gets_ready(1) && !fe.restores(2));
    assert!(fe.restores(10) && fe.gets_ready(10) && !fe.restores(10));
}

#[test]
fn an_interrupted_restore_starts_again() {
    let fe = Frontend::new();
    let open = fe.query.local_addr().unwrap();
    // The near end of a connection is a port that we hold, and on which nothing listens.
    let client = TcpStream::connect(open).unwrap();
    assert!(fe.restores(1) && !fe.probe(1, client.local_addr().unwrap().port(), ":"));
    // FE opens its port and then exits, which ends the probe with the container.
    assert!(fe.restores(1) && !fe.probe(1, open.port(), "kill -KILL $$"));
    assert!(fe.restores(1) && fe.gets_ready(1));
    // The second has deleted the first one's catalog, so a revert must restore too.
    assert!(fe.restores(2) && fe.restores(1));
}

#[test]
fn fe_waits_for_a_record_that_it_can_write_and_read() {
    let fe = Frontend::new();
    fs::remove_dir(fe.home.path().join("catalog")).unwrap();
    assert!(!fe.gets_ready(1));
    put(fe.home.path(), "catalog/offprint-restored", "");
    let start = fe.start(1);
    assert_eq!((start.status, start.stdout.as_str()), (Some(1), ""));
}

#[test]
fn the_record_is_in_the_meta_folder() {
    for (line, folder) in [
        ("", "/opt/starrocks/fe/meta"),
        ("meta_dir = ${STARROCKS_HOME}/catalog ", "/opt/starrocks/fe/catalog"),
        ("meta_dir = /data/${POD_NAME}/meta", "/data/$(POD_NAME)/meta"),
    ] {
        let container = fe_container(&edited(&restoring(), "# first line", line));
        let last = container["env"].as_array().unwrap().last().unwrap();
        assert_eq!(*last, json!({"name": "RESTORE_META_DIR", "value": folder}));
    }
}
