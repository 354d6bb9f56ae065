//! Asks the throwaway API server about one object at a time, by server-side apply in a dry run.
//! It goes through one `kubectl proxy`, as starting kubectl for each object would take most of the time.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::template;
use crate::support::{kubectl, kubectl_command};

const NAMESPACE: &str = "mutations";

pub struct Judge {
    proxy: Child,
    folder: TempDir,
    /// What each `apiVersion` serves.
    discovered: HashMap<String, Json>,
    /// Every object that the server has judged.
    pub seen: HashSet<String>,
}

impl Judge {
    pub fn start() -> Judge {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}});
        let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "judged"}});
        kubectl(&["apply", "--server-side", "-n", NAMESPACE, "-f", "-"], &format!("{namespace}{account}")).success();
        let folder = tempfile::tempdir().unwrap();
        let mut command = kubectl_command();
        command.args(["proxy", "--unix-socket"]).arg(folder.path().join("socket")).stdout(Stdio::piped());
        let mut proxy = command.spawn().unwrap();
        // It prints a line when it listens.
        BufReader::new(proxy.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        Judge { proxy, folder, discovered: HashMap::new(), seen: HashSet::new() }
    }

    pub fn get(&self, path: &str) -> Json {
        self.request("GET", path, "")
    }

    /// Why the server rejects `object`, or a pod or claim that its controller would make of it.
    pub fn rejection(&mut self, object: &Json) -> Option<String> {
        std::iter::once(object.clone()).chain(offspring(object)).find_map(|one| self.dry_run(one))
    }

    fn dry_run(&mut self, mut object: Json) -> Option<String> {
        let version = object["apiVersion"].as_str().unwrap().to_owned();
        let base = format!("/{}/{version}", if version.contains('/') { "apis" } else { "api" });
        if !self.discovered.contains_key(&version) {
            self.discovered.insert(version.clone(), self.get(&base));
        }
        // Other projects' kinds are not served.
        let served =
            self.discovered[&version]["resources"].as_array()?.iter().find(|it| it["kind"] == object["kind"])?;
        let mut path = base;
        if served["namespaced"] == true {
            object["metadata"]["namespace"] = json!(NAMESPACE);
            path += &format!("/namespaces/{NAMESPACE}");
        }
        let name: String = object["metadata"]["name"].as_str()?.bytes().map(|byte| format!("%{byte:02x}")).collect();
        path += &format!("/{}/{name}?dryRun=All&fieldManager=test&fieldValidation=Strict", served["name"].as_str()?);
        let body = object.to_string();
        if !self.seen.insert(body.clone()) {
            return None;
        }
        let reply = self.request("PATCH", &path, &body);
        (reply["kind"] != object["kind"]).then(|| reply["message"].as_str().unwrap_or("no answer").to_owned())
    }

    fn request(&self, method: &str, path: &str, body: &str) -> Json {
        let mut stream = UnixStream::connect(self.folder.path().join("socket")).unwrap();
        let format = if body.is_empty() { "json" } else { "apply-patch+yaml" };
        let headers =
            format!("Host: localhost\r\nContent-Type: application/{format}\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{method} {path} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap_or_default()
    }
}

impl Drop for Judge {
    fn drop(&mut self) {
        let _ = self.proxy.kill().and_then(|()| self.proxy.wait());
    }
}

/// The server is stricter with a pod or a claim than with its template.
fn offspring(workload: &Json) -> Vec<Json> {
    let Some(template) = template(workload) else { return Vec::new() };
    let made = |kind: &str, from: &Json| {
        let (labels, annotations) = (&from["metadata"]["labels"], &from["metadata"]["annotations"]);
        let metadata = json!({"name": "made", "labels": labels.as_object().cloned().unwrap_or_default(),
            "annotations": annotations.as_object().cloned().unwrap_or_default()});
        json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": from["spec"]})
    };
    let claims = workload["spec"]["volumeClaimTemplates"].as_array().map_or(&[][..], Vec::as_slice);
    let names = || claims.iter().map(|claim| &claim["metadata"]["name"]);
    let own = template["spec"]["volumes"].as_array().into_iter().flatten();
    let own = own.filter(|volume| names().all(|name| *name != volume["name"])).cloned();
    let claimed = names().map(|name| json!({"name": name, "persistentVolumeClaim": {"claimName": "made"}}));

    let mut pod = made("Pod", template);
    pod["spec"]["volumes"] = own.chain(claimed).collect();
    // Admission compares these with objects that only the user's cluster has.
    let outside =
        ["serviceAccount", "priorityClassName", "priority", "preemptionPolicy", "runtimeClassName", "overhead"];
    pod["spec"].as_object_mut().unwrap().retain(|key, _| !outside.contains(&key.as_str()));
    pod["spec"]["serviceAccountName"] = json!("judged");
    claims.iter().map(|claim| made("PersistentVolumeClaim", claim)).chain([pod]).collect()
}
