//! What `apply` refuses before it asks any server.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use serde_json::json;
use tempfile::tempdir;

use crate::support::{Run, binary, edited, put, run};

const NOTE: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: note}}";

fn apply(kubeconfig: &str, flags: &[&str], input: &str) -> Run {
    let home = tempdir().unwrap();
    put(home.path(), "kubeconfig", kubeconfig);
    run(binary().args(["apply", "-", "--kubeconfig"]).arg(home.path().join("kubeconfig")).args(flags), input)
}

fn aimed_at(server: &str) -> String {
    let (cluster, context) = (json!({"server": server}), json!({"cluster": "a", "user": "a"}));
    let config = json!({
        "current-context": "a",
        "clusters": [{"name": "a", "cluster": cluster}],
        "users": [{"name": "a", "user": {}}],
        "contexts": [{"name": "a", "context": context}],
    });
    config.to_string()
}

#[test]
fn wrong_flags_are_wrong_usage() {
    let cases: [(&[&str], &str); 5] = [
        (&[], "--name <SET>"),
        (&["--name", "Prod_1"], "lower"),
        (&["--name", "a", "--timeout", "10"], "with units"),
        (&["--name", "a", "--allow", "data-remove"], "did you mean `data-removed`?"),
        (&["--name", "a", "--allow", "unknown-field"], "no danger has this code"),
    ];
    for (flags, told) in cases {
        let run = apply("", flags, NOTE);
        assert!(run.status == Some(2) && run.stderr.contains(told), "{flags:?}: {}", run.stderr);
    }
}

#[test]
fn a_broken_kubeconfig_is_not_quoted() {
    let run = apply("users:\n- name: a\n  user: {token: hunter2, [}\n", &["--name", "a"], NOTE);
    assert_eq!(run.codes(), ["kubeconfig"]);
    assert!(!run.refusal().contains("hunter2"), "{}", run.stderr);
}

#[test]
fn a_context_that_is_missing_has_no_stand_in_and_a_server_that_hangs_up_is_named() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let kubeconfig = aimed_at(&format!("http://{}", server.local_addr().unwrap()));
    std::thread::spawn(move || server.incoming().for_each(drop));
    assert_eq!(apply(&kubeconfig, &["--name", "a", "--context", "b"], NOTE).codes(), ["kubeconfig"]);
    assert_eq!(apply(&kubeconfig, &["--name", "a"], NOTE).codes(), ["unreachable"]);
}

#[test]
fn what_only_another_tool_can_apply_is_refused() {
    let unnamed = "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: note-}}";
    assert_eq!(apply("", &["--name", "a"], unnamed).codes(), ["missing-field"]);
    let encrypted = "{apiVersion: v1, kind: Secret, metadata: {name: a}, sops: {version: 3.9.0, mac: 'ENC[b]'},
        stringData: {key: 'ENC[AES256_GCM,data:a,type:str]'}}";
    assert_eq!(apply("", &["--name", "a"], encrypted).codes(), ["encrypted"]);
}

#[test]
fn the_kubeconfigs_proxy_is_used() {
    let [server, proxy] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let (address, through) = (server.local_addr().unwrap(), proxy.local_addr().unwrap());
    let kubeconfig = aimed_at(&format!("http://{address}"));
    let kubeconfig = edited(&kubeconfig, r#""server":"#, &format!(r#""proxy-url":"http://{through}","server":"#));
    let (told, asked) = std::sync::mpsc::channel();
    std::thread::spawn(move || server.incoming().for_each(drop));
    std::thread::spawn(move || {
        proxy.incoming().flatten().try_for_each(|it| told.send(BufReader::new(it).lines().next()))
    });
    assert_eq!(apply(&kubeconfig, &["--name", "a"], NOTE).codes(), ["unreachable"]);
    assert_eq!(asked.try_recv().unwrap().unwrap().unwrap(), format!("CONNECT {address} HTTP/1.1"));
}
