//! What needs no control plane.

use std::net::TcpListener;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::tempdir;

use super::{Watcher, config_map};
use crate::support::{offprint, put};

/// The longest duration that can be written, to the second.
const LONGEST: &str = "2562047h47m16s";

/// For a server that hangs up on everyone.
fn deaf_server(home: &Path) -> PathBuf {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let config = json!({
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": server}}],
        "contexts": [{"name": "test", "context": {"cluster": "test"}}],
    });
    put(home, "kubeconfig", &config.to_string());
    home.join("kubeconfig")
}

#[test]
fn it_waits_for_its_input_and_its_server_and_says_so() {
    let home = tempdir().unwrap();
    let specs = home.path().join("specs");
    let flags = ["--shutdown-delay", LONGEST, "--shutdown-timeout", LONGEST, "--timeout", LONGEST];
    let mut watcher = Watcher::start(&deaf_server(home.path()), "olap", &specs, &flags);
    assert_eq!(watcher.expect("input passed over", "unreadable")["level"], "ERROR");
    assert_eq!(watcher.get("/healthz"), (200, "ok\n".into()));
    assert_eq!(watcher.get("/readyz"), (503, "no good input yet\n".into()));
    assert_eq!(watcher.get("/other").0, 404);

    put(&specs, "a.yaml", &config_map("a", "one"));
    watcher.expect("input read", "");
    watcher.expect("cannot reach the API server", "");
    assert_eq!(watcher.get("/readyz"), (503, "the API server has not answered yet\n".into()));
    assert_eq!(["input_valid", "objects", "synced", "leader"].map(|name| watcher.metric(name)), [1.0, 1.0, 0.0, 0.0]);
    assert!(watcher.get("/metrics").1.ends_with("# EOF\n"));

    // It works on through the delay, which a second signal ends.
    watcher.signal("TERM");
    watcher.expect("stopping", "");
    put(&specs, "b.yaml", &config_map("b", "one"));
    watcher.expect("input read", "\"objects\":2");
    assert_eq!(watcher.get("/readyz"), (503, "stopping\n".into()));
    watcher.terminate();
}

#[test]
fn an_emptied_folder_among_other_paths_is_passed_over() {
    let home = tempdir().unwrap();
    let [one, two] = ["one", "two"].map(|name| home.path().join(name));
    put(&one, "a.yaml", &config_map("a", "one"));
    put(&two, "b.yaml", &config_map("b", "one"));
    let mut watcher = Watcher::start(&deaf_server(home.path()), "olap", &one, &[two.to_str().unwrap()]);
    watcher.expect("input read", "");
    std::fs::remove_file(two.join("b.yaml")).unwrap();
    watcher.expect("input passed over", "two:1:1: error[no-objects]");
    assert_eq!((watcher.metric("input_valid"), watcher.metric("objects")), (0.0, 2.0));
}

#[test]
fn wrong_usage_and_a_taken_port_end_it_at_once() {
    let home = tempdir().unwrap();
    let (kubeconfig, taken) = (deaf_server(home.path()), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = taken.local_addr().unwrap().to_string();
    let common = ["watch", "--name", "a", "--kubeconfig", kubeconfig.to_str().unwrap(), "--listen", &address];
    for (more, status, text) in [
        (&["-"][..], 2, "PATH must be a file or a folder"),
        (&["specs", "--resync", "0s"], 2, "from 1s to 24h"),
        (&["specs", "--resync", LONGEST], 2, "from 1s to 24h"),
        (&["specs", "--leader-elect", "--lease-duration", LONGEST], 2, "from 1s to 24h"),
        (&["specs", "--timeout", "2562048h"], 2, "292 years"),
        (&["specs", "--shutdown-delay", &format!("{}h", "9".repeat(400))], 2, "292 years"),
        (&["specs", "--lease-duration", "5s"], 2, "--leader-elect"),
        (&["specs"], 1, "choose another address"),
    ] {
        let run = offprint(&[&common, more].concat(), "");
        assert!(run.status == Some(status) && run.stderr.contains(text), "{run:?}");
    }
    assert!(offprint(&["watch", "--help"], "").success().contains("[default: 127.0.0.1:8080]"));
}
