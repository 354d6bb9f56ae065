//! `offprint watch` as a process: its log, its endpoints and its signals.

mod alone;
mod control_plane;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use serde_json::Value as Json;

use super::{eventually, signal};
use crate::support::binary;

/// It is killed when dropped, and its log is shown if the test failed.
struct Watcher {
    child: Child,
    log: Arc<Mutex<Vec<String>>>,
    reader: Option<JoinHandle<()>>,
    /// How many lines `expect` has gone past.
    read: usize,
    started: Json,
}

impl Watcher {
    /// The set's name is the one that the shipped RBAC expects.
    fn start(kubeconfig: &Path, namespace: &str, path: &Path, flags: &[&str]) -> Watcher {
        let mut command = binary();
        command.arg("watch").arg(path).arg("--kubeconfig").arg(kubeconfig);
        command.args(["--name", "databases", "-n", namespace, "--listen", "127.0.0.1:0"]).args(flags);
        let mut child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (log, lines) = (Arc::new(Mutex::new(Vec::new())), BufReader::new(child.stderr.take().unwrap()).lines());
        let shared = log.clone();
        let reader = std::thread::spawn(move || lines.for_each(|line| shared.lock().unwrap().push(line.unwrap())));
        let mut watcher = Watcher { child, log, reader: Some(reader), read: 0, started: Json::Null };
        watcher.started = watcher.expect("started", "");
        watcher
    }

    /// Every line must be JSON.
    fn lines(&self) -> Vec<Json> {
        let log = self.log.lock().unwrap().clone();
        log.iter().map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"))).collect()
    }

    fn all(&self, message: &str) -> Vec<Json> {
        self.lines().into_iter().filter(|line| line["message"] == message).collect()
    }

    /// Waits for the next line that has this message and holds `text`.
    #[track_caller]
    fn expect(&mut self, message: &str, text: &str) -> Json {
        let is_it = |line: &Json| line["message"] == message && line.to_string().contains(text);
        let find = || self.lines().into_iter().enumerate().skip(self.read).find(|(_, line)| is_it(line));
        eventually(&format!("`{message}` is logged with `{text}`"), || find().is_some());
        let (index, line) = find().unwrap();
        self.read = index + 1;
        line
    }

    /// The status and the body.
    fn get(&self, path: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(self.started["address"].as_str().unwrap()).unwrap();
        stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: watcher\r\n\r\n").as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    /// `labels` is what follows the set's.
    #[track_caller]
    fn series(&self, name: &str, labels: &str) -> f64 {
        let (metrics, series) = (self.get("/metrics").1, format!("offprint_{name}{{set=\"databases\"{labels}}} "));
        let value = metrics.lines().find_map(|line| line.strip_prefix(&series));
        value.unwrap_or_else(|| panic!("no {series} in {metrics}")).parse().unwrap()
    }

    #[track_caller]
    fn metric(&self, name: &str) -> f64 {
        self.series(name, "")
    }

    fn passes(&self, result: &str) -> f64 {
        self.series("passes_total", &format!(",result=\"{result}\""))
    }

    fn signal(&self, name: &str) {
        signal(&self.child, name);
    }

    fn exit_status(&mut self) -> Option<i32> {
        eventually("the watcher exits", || self.child.try_wait().unwrap().is_some());
        self.reader.take().unwrap().join().unwrap();
        self.child.wait().unwrap().code()
    }

    #[track_caller]
    fn terminate(&mut self) {
        self.signal("TERM");
        assert_eq!(self.exit_status(), Some(0));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
        if std::thread::panicking() {
            eprintln!("The log of {}:\n{}", self.started["identity"], self.log.lock().unwrap().join("\n"));
        }
    }
}

/// A document with a ConfigMap whose key `value` is this.
fn config_map(name: &str, value: &str) -> String {
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  value: {value}\n")
}
