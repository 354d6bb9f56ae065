//! `apply` against the real control plane, with a stand-in for the kubelet.

mod crashes;
mod dangers;
mod deleting;
mod disks;
mod guards;
mod locks;
mod procedures;
mod pruning;
mod quorums;
mod rollouts;
mod secrets;
mod server;
mod specs;
mod systems;

use serde_json::{Value as Json, json};

use crate::cluster::Site;
use crate::cluster::proxy::Proxy;
use crate::support::{Run, flags_of, run};

/// Long enough for a rollout that cannot finish to get as far as it can, on a busy machine.
const BRIEFLY: [&str; 2] = ["--timeout", "8s"];

/// For a test of what the procedures would cover, or would meet first.
fn unguarded(input: &str) -> String {
    format!("# flags: --skip all\n{input}")
}

fn apply_through(proxy: &Proxy, site: &Site, input: &str, flags: &[&str]) -> Run {
    run(site.command_through("apply", proxy.kubeconfig()).arg("-").args(flags_of(input)).args(flags), input)
}

/// Stderr, of a run that must have failed with these errors.
#[track_caller]
fn failure<'a>(run: &'a Run, codes: &[&str]) -> &'a str {
    let errors = run.stderr.lines().filter_map(|line| line.strip_prefix("error[")?.split(']').next());
    assert_eq!((run.status, Vec::from_iter(errors).as_slice()), (Some(1), codes), "{}{}", run.stdout, run.stderr);
    &run.stderr
}

/// The pods whose first image has `text` in it.
fn pods_with(site: &Site, text: &str) -> Vec<String> {
    let has = |pod: &&Json| pod["spec"]["containers"][0]["image"].as_str().unwrap().contains(text);
    site.list("pods").iter().filter(has).map(|pod| pod["metadata"]["name"].as_str().unwrap().to_owned()).collect()
}

/// A StatefulSet of the user's own, with a claim for each pod. `more` goes in its spec.
fn database(image: &str, more: &str) -> String {
    format!(
        "apiVersion: apps/v1
kind: StatefulSet
metadata: {{name: db}}
spec:
  replicas: 3
  {more}
  serviceName: db
  selector: {{matchLabels: {{app: db}}}}
  template:
    metadata: {{labels: {{app: db}}}}
    spec: {{containers: [{{name: db, image: '{image}', resources: {{requests: {{cpu: 0.5, memory: 1.5Gi}}}}}}]}}
  volumeClaimTemplates:
  - metadata: {{name: data}}
    spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}
"
    )
}

fn note(name: &str, text: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{text: '{text}'}}}}\n")
}

fn joined(documents: &[&str]) -> String {
    documents.join("\n---\n")
}

/// The CRD of a namespaced kind that takes any fields.
fn definition(kind: &str, group: &str) -> String {
    let plural = format!("{}s", kind.to_lowercase());
    format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: {plural}.{group}}},
          spec: {{group: {group}, scope: Namespaced, names: {{kind: {kind}, plural: {plural}}}, versions: [{{name: v1,
          served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}]}}}}"
    )
}

/// Makes `owner` the owner of the object `KIND/NAME`, as its controller would.
fn give(site: &Site, object: &str, owner: &Json) {
    let (name, uid) = (&owner["metadata"]["name"], &owner["metadata"]["uid"]);
    let reference = json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name, "uid": uid});
    site.kubectl(&["patch", object, "-p", &json!({"metadata": {"ownerReferences": [reference]}}).to_string()])
        .success();
}
