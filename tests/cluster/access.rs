//! The kubeconfigs, proxies and logins that kubectl accepts.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value as Json, json};
use tempfile::tempdir;

use crate::support::{Run, binary, fixture, offprint, put, run};

const NOTE: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: note}}";

/// A stand-in on loopback that refuses everything. Returns its address, and the head of each request.
fn listen(code: u16) -> (String, Receiver<String>) {
    let (listener, (sender, heads)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(stream.try_clone().unwrap());
            let is_tls = reader.fill_buf().is_ok_and(|bytes| bytes.first() == Some(&22));
            let lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let _ = sender.send(if is_tls { "TLS".to_owned() } else { Vec::from_iter(lines).join("\n") });
            let _ = write!(stream, "HTTP/1.1 {code} No\r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
        }
    });
    (address, heads)
}

fn write_kubeconfig(home: &Path, cluster: Json, user: Json) {
    let config = json!({
        "current-context": "a",
        "clusters": [{"name": "a", "cluster": cluster}],
        "users": [{"name": "a", "user": user}],
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
    });
    put(home, "kubeconfig", &config.to_string());
}

fn command(home: &Path) -> Command {
    let mut command = binary();
    command.args(["apply", "-", "--name", "a", "--dry-run"]).env("KUBECONFIG", home.join("kubeconfig"));
    ["HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"].iter().for_each(|name| _ = command.env_remove(name));
    command
}

fn apply(home: &Path) -> Run {
    run(&mut command(home), NOTE)
}

fn plugin(script: &str) -> Json {
    let api = "client.authentication.k8s.io/v1";
    json!({"exec": {"apiVersion": api, "command": "sh", "args": ["-c", script], "interactiveMode": "Never"}})
}

#[test]
fn a_missing_file_in_the_list_is_skipped_and_a_token_file_is_trimmed() {
    let (home, (address, heads)) = (tempdir().unwrap(), listen(403));
    put(home.path(), "blank", "current-context: ''");
    put(home.path(), "token", "abc\r\n");
    write_kubeconfig(home.path(), json!({"server": format!("http://{address}")}), json!({"tokenFile": "token"}));
    let listed = std::env::join_paths(["missing", "blank", "kubeconfig"].map(|name| home.path().join(name))).unwrap();
    assert_eq!(run(command(home.path()).env("KUBECONFIG", listed), NOTE).codes(), ["rejected"]);
    assert!(heads.try_recv().unwrap().lines().any(|line| line == "authorization: Bearer abc"));
    assert_eq!(run(command(home.path()).env("KUBECONFIG", home.path().join("missing")), NOTE).codes(), ["kubeconfig"]);
}

#[test]
fn the_environments_proxy_is_used_unless_the_server_is_exempt() {
    let (home, (proxy, heads)) = (tempdir().unwrap(), listen(403));
    let codes = |server: &str, proxy: &str| {
        write_kubeconfig(home.path(), json!({"server": server, "insecure-skip-tls-verify": true}), json!({}));
        let run = run(command(home.path()).env("HTTPS_PROXY", proxy).env("no_proxy", "other.example,"), NOTE);
        assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
        run.codes().join(",")
    };
    let (own, direct) = listen(403);
    assert_eq!(codes(&format!("https://{own}"), &proxy), "unreachable");
    assert!(direct.try_recv().is_ok() && heads.try_recv().is_err());
    assert_eq!(codes("https://api.invalid", &proxy), "unreachable");
    assert!(heads.try_recv().unwrap().starts_with("CONNECT api.invalid:443"));
    assert_eq!(codes("https://api.invalid", &format!("ftp://bob:hunter2@{proxy}")), "kubeconfig");
}

#[test]
fn a_login_plugin_runs_again_after_a_401() {
    let (home, (address, heads)) = (tempdir().unwrap(), listen(401));
    let script = r#"echo "{\"status\": {\"token\": \"of-$$\"}}""#;
    write_kubeconfig(home.path(), json!({"server": format!("http://{address}")}), plugin(script));
    assert_eq!(apply(home.path()).codes(), ["kubeconfig"]);
    let tokens = Vec::from_iter(
        heads.try_iter().map(|head| head.lines().find(|it| it.contains("Bearer of-")).unwrap().to_owned()),
    );
    assert!(tokens.len() == 2 && tokens[0] != tokens[1], "{tokens:?}");
}

#[test]
fn a_login_plugin_that_is_missing_or_fails_is_named_and_not_quoted() {
    let (home, (address, _heads)) = (tempdir().unwrap(), listen(403));
    let cluster = json!({"server": format!("http://{address}")});
    let mut missing = plugin("");
    missing["exec"]["command"] = "no-such-login".into();
    missing["exec"]["installHint"] = "Install it with\n  get no-such-login\n".into();
    write_kubeconfig(home.path(), cluster.clone(), missing);
    let told = apply(home.path()).stderr;
    assert!(
        told.contains("`no-such-login` is not installed") && told.contains("Install it with get no-such-login"),
        "{told}"
    );
    write_kubeconfig(home.path(), cluster, plugin("echo hunter2; exit 1"));
    let told = apply(home.path()).stderr;
    assert!(told.contains("`sh` has failed") && !told.contains("hunter2"), "{told}");
}

#[test]
fn a_login_plugin_runs_again_once_its_certificate_has_expired() {
    let (home, (address, _heads)) = (tempdir().unwrap(), listen(403));
    write_kubeconfig(
        home.path(),
        json!({"server": format!("http://{address}")}),
        plugin("echo >>runs; cat credential"),
    );
    let minted = offprint(&["secrets", "-"], fixture("arangodb/single")).objects();
    let authority = minted.iter().find(|secret| secret["data"]["ca.key"].is_string()).unwrap();
    let pem = |key| String::from_utf8(STANDARD.decode(authority["data"][key].as_str().unwrap()).unwrap()).unwrap();
    let logins = |expiry: &str| {
        let status = json!({"clientCertificateData": pem("ca.crt"), "clientKeyData": pem("ca.key"), "expirationTimestamp": expiry});
        put(home.path(), "credential", &json!({"status": status}).to_string());
        put(home.path(), "runs", "");
        assert_eq!(run(command(home.path()).current_dir(&home), NOTE).codes(), ["rejected"]);
        std::fs::read_to_string(home.path().join("runs")).unwrap().len()
    };
    assert!(logins("2001-01-01T00:00:00Z") > logins("2999-01-01T00:00:00Z"));
}
