//! `watch` on a real control plane. Unless it goes through the proxy, it has a token of the shipped
//! ServiceAccount, and so no right that `deploy/watcher` does not give.

mod election;
mod faults;
mod input;
mod rights;
mod rollouts;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value as Json, json};
use tempfile::{TempDir, tempdir};

use super::Watcher;
use crate::cluster::{Site, eventually};
use crate::support::{edited, kubectl, put, root};

struct Bench {
    site: Site,
    home: TempDir,
}

impl Bench {
    fn new(name: &str) -> Bench {
        Bench::with(name, &[])
    }

    /// With these components of `deploy/watcher`, edited as a user would for another namespace.
    fn with(name: &str, components: &[&str]) -> Bench {
        let bench = Bench { site: Site::new(name), home: tempdir().unwrap() };
        let (home, namespace) = (bench.home.path(), bench.site.namespace.as_str());
        let nested = components.iter().flat_map(|it| [format!("{it}/kustomization.yaml"), format!("{it}/rbac.yaml")]);
        for file in ["kustomization.yaml", "deployment.yaml", "rbac.yaml"].map(String::from).into_iter().chain(nested) {
            let mut text = fs::read_to_string(root().join("deploy/watcher").join(&file)).unwrap();
            if file == "kustomization.yaml" {
                text = edited(&text, "namespace: databases", &format!("namespace: {namespace}"));
                text += &format!("components: {components:?}\n");
            } else if file.contains('/') {
                text = text.replace("databases", namespace);
            }
            put(home, &format!("deploy/{file}"), &text);
        }
        bench.kubectl(&["apply", "--server-side", "-k", home.join("deploy").to_str().unwrap()]);
        let token = bench.kubectl(&["create", "token", "offprint"]);
        let mut config: Json =
            serde_json::from_str(&bench.kubectl(&["config", "view", "--raw", "-o", "json"])).unwrap();
        config["users"][0]["user"] = json!({"token": token.trim()});
        put(home, "kubeconfig", &config.to_string());
        bench
    }

    fn specs(&self) -> PathBuf {
        self.home.path().join("specs")
    }

    /// In place, as an editor does.
    fn write(&self, name: &str, text: &str) {
        put(&self.specs(), name, text);
    }

    fn start(&self, flags: &[&str]) -> Watcher {
        Watcher::start(&self.home.path().join("kubeconfig"), &self.site.namespace, &self.specs(), flags)
    }

    #[track_caller]
    fn kubectl(&self, arguments: &[&str]) -> String {
        self.site.kubectl(arguments).success().to_owned()
    }

    /// That of a `config_map`, or nothing if it is absent.
    fn value(&self, name: &str) -> String {
        self.kubectl(&["get", "configmap", name, "--ignore-not-found", "-o", "jsonpath={.data.value}"])
    }

    /// Waits for Events, each given as its reason, the name of its object and a part of its text.
    #[track_caller]
    fn expect_events(&self, wanted: &[[&str; 3]]) -> Vec<Json> {
        eventually(&format!("the Events {wanted:?} are there"), || {
            let events = self.events();
            wanted.iter().all(|[reason, object, text]| {
                let is_it = |it: &&Json| it["reason"] == *reason && it["involvedObject"]["name"] == *object;
                events.iter().filter(is_it).any(|it| it["message"].as_str().unwrap().contains(text))
            })
        });
        self.events()
    }

    fn events(&self) -> Vec<Json> {
        self.site.list("events").into_iter().filter(|it| it["reportingComponent"] == "offprint.dev/watch").collect()
    }
}

/// Makes the API server serve a kind, with any contents.
fn serve(group: &str, kind: &str, scope: &str) {
    let plural = format!("{}s", kind.to_lowercase().trim_end_matches('s'));
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "scope": scope,
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    kubectl(&["apply", "--server-side", "--force-conflicts", "-f", "-"], &definition.to_string()).success();
}
