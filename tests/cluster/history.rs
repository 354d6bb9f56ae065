//! Everything that happens to a namespace's pods, as the API server tells it.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value as Json;
use tempfile::NamedTempFile;

use super::{Background, Site, eventually, kubeconfig};
use crate::support::kubectl;

pub struct History<'a> {
    site: &'a Site,
    before: Vec<Json>,
    events: NamedTempFile,
    _watch: Background,
}

impl History<'_> {
    pub fn start(site: &Site) -> History<'_> {
        let path = format!("/api/v1/namespaces/{}/pods", site.namespace);
        let list: Json = serde_json::from_str(kubectl(&["get", "--raw", &path], "").success()).unwrap();
        let path = format!("{path}?watch=1&resourceVersion={}", list["metadata"]["resourceVersion"].as_str().unwrap());
        let events = NamedTempFile::new().unwrap();
        let mut watch = Command::new("kubectl");
        watch.arg("--kubeconfig").arg(kubeconfig()).args(["get", "--raw", &path]).stdout(events.reopen().unwrap());
        let before = list["items"].as_array().unwrap().clone();
        History { site, before, events, _watch: Background(watch.spawn().unwrap()) }
    }

    /// The pods, by name, at the start and after each event so far.
    fn states(&self) -> Vec<BTreeMap<String, Json>> {
        let name = |pod: &Json| pod["metadata"]["name"].as_str().unwrap().to_owned();
        let mut states = Vec::new();
        eventually("the watch has caught up", || {
            let now = self.site.uids("pods");
            let mut pods: BTreeMap<String, Json> = self.before.iter().map(|pod| (name(pod), pod.clone())).collect();
            states = vec![pods.clone()];
            let text = std::fs::read_to_string(self.events.path()).unwrap();
            for event in text.lines().filter_map(|line| serde_json::from_str::<Json>(line).ok()) {
                match event["type"].as_str().unwrap() {
                    "DELETED" => pods.remove(&name(&event["object"])),
                    _ => pods.insert(name(&event["object"]), event["object"].clone()),
                };
                states.push(pods.clone());
            }
            pods.values().map(|pod| pod["metadata"]["uid"].as_str().unwrap()).eq(now.values())
        });
        states
    }

    /// The fewest that were ever ready, of the pods whose names start with one of `prefixes`.
    pub fn fewest_ready(&self, prefixes: &[&str]) -> usize {
        let counts = |(name, pod): &(&String, &Json)| prefixes.iter().any(|it| name.starts_with(it)) && is_ready(pod);
        self.states().iter().map(|pods| pods.iter().filter(counts).count()).min().unwrap()
    }

    /// The pods of the start that have gone, in the order that they went in.
    pub fn gone(&self) -> Vec<String> {
        let (states, mut gone) = (self.states(), Vec::new());
        for pods in &states {
            for (name, first) in &states[0] {
                let is_there = pods.get(name).is_some_and(|pod| pod["metadata"]["uid"] == first["metadata"]["uid"]);
                if !is_there && !gone.contains(name) {
                    gone.push(name.clone());
                }
            }
        }
        gone
    }
}

pub fn is_ready(pod: &Json) -> bool {
    let mut conditions = pod["status"]["conditions"].as_array().into_iter().flatten();
    pod["metadata"]["deletionTimestamp"].is_null()
        && conditions.any(|it| it["type"] == "Ready" && it["status"] == "True")
}
