//! The init Jobs: their Secrets and steps, and what their scripts do to a cluster.

mod bench;
mod cells;
mod cypress;
mod hostile;
mod objects;
mod procedures;
mod proxy;
mod reruns;
mod scripts;
pub mod yson;

use std::collections::BTreeMap;

use base64::Engine as _;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use crate::support::{edited, offprint, render, title};

/// A cluster that gets every Job.
const CLUSTER: &str = include_str!("cluster.yaml");

/// Without the sidecars, for whose sake several steps share a wave.
fn without_sidecars() -> String {
    let without_uploader = edited(CLUSTER, "    hydraPersistenceUploader: {image: example.com/sidecars:1}\n", "");
    edited(&without_uploader, "enableDelivery: true", "enableDelivery: false")
}

/// What `render` prints for an input together with what `secrets` mints for it.
struct Install {
    objects: Vec<Json>,
}

impl Install {
    fn of(input: &str) -> Install {
        let secrets = offprint(&["secrets", "-"], input);
        Install { objects: render(format!("{input}\n{}", secrets.success())).objects() }
    }

    fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Json> {
        self.objects.iter().filter(move |object| object["kind"] == kind)
    }

    #[track_caller]
    fn object(&self, wanted: &str) -> &Json {
        self.objects.iter().find(|object| title(object) == wanted).unwrap_or_else(|| panic!("no {wanted}"))
    }

    /// The Jobs' short names, in the order of their waves.
    fn jobs(&self) -> Vec<String> {
        self.of_kind("Job").filter(|job| is_init_job(job)).map(short_name).collect()
    }

    #[track_caller]
    fn job(&self, name: &str) -> &Json {
        self.of_kind("Job")
            .filter(|job| is_init_job(job))
            .find(|job| short_name(job) == name)
            .unwrap_or_else(|| panic!("no Job {name}"))
    }

    fn files_of(&self, job: &Json) -> impl Iterator<Item = (&str, &str)> {
        let name = job["spec"]["template"]["spec"]["volumes"][0]["configMap"]["name"].as_str().unwrap();
        let files = self.object(&format!("ConfigMap/{name}"))["data"].as_object().unwrap();
        files.iter().map(|(name, text)| (name.as_str(), text.as_str().unwrap()))
    }

    fn script(&self, job: &str) -> &str {
        self.files_of(self.job(job)).find(|(name, _)| name.ends_with(".sh")).unwrap().1
    }

    fn secret(&self, name: &str) -> BTreeMap<String, String> {
        values(self.object(&format!("Secret/{name}")))
    }

    fn variables(&self, container: &Json) -> BTreeMap<String, String> {
        let each = |key: &str| container[key].as_array().into_iter().flatten();
        let text = |value: &Json| value.as_str().unwrap_or_default().to_owned();
        let whole = each("envFrom").flat_map(|source| self.secret(&text(&source["secretRef"]["name"])));
        let single = each("env").map(|variable| match &variable["valueFrom"]["secretKeyRef"] {
            Json::Null => (text(&variable["name"]), text(&variable["value"])),
            key => (
                text(&variable["name"]),
                self.secret(&text(&key["name"])).remove(&text(&key["key"])).unwrap_or_default(),
            ),
        });
        whole.chain(single).collect()
    }

    #[track_caller]
    fn assert_shows_no_secret(&self, log: &str) {
        for (key, value) in self.of_kind("Secret").flat_map(values).filter(|(key, _)| key != "login") {
            assert!(!log.contains(&value) && !log.contains(&sha256(&value)[..10]), "the log shows a {key}:\n{log}");
        }
    }
}

fn is_init_job(object: &Json) -> bool {
    title(object).starts_with("Job/yt-")
}

/// `master/default` for `yt-master-init-job-default-HASH`.
fn short_name(job: &Json) -> String {
    let name = job["metadata"]["name"].as_str().unwrap();
    name["yt-".len()..name.len() - "-12345678".len()].replace("-init-job-", "/")
}

fn values(secret: &Json) -> BTreeMap<String, String> {
    let entries =
        |key: &str| secret[key].as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it.as_str().unwrap()));
    let decoded = |text| String::from_utf8(base64::engine::general_purpose::STANDARD.decode(text).unwrap()).unwrap();
    let plain = entries("stringData").map(|(key, text)| (key, text.to_owned()));
    entries("data").map(|(key, text)| (key, decoded(text))).chain(plain).collect()
}

fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}
