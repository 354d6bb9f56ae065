//! After any change to a spec, a patch or an override: if a data path's volume, a data workload's count or a minor
//! version differs in the printed objects, `diff` has a danger or names a procedure.
//!
//! The test reads those three from the objects by itself, and never looks at the facts.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value as Json, json};

use super::verdicts::NODES;
use super::{all, report, stream, with};
use crate::support::{documents, fixture, render, title};

const CHANGES_FOR_EACH_SYSTEM: usize = 60;
const TAGS: [&str; 8] = ["3.1.0", "3.4.2", "3.5.9", "3.11.9", "3.12.4", "6.8.9", "25.1", "25.2.1"];

struct System {
    spec: String,
    /// The start of the name of each workload that has data, with its main container and where that keeps it.
    data: &'static [(&'static str, &'static str, Folders)],
    /// JSON pointers into the documents, each with the values that it may get.
    fields: Vec<(&'static str, Vec<Json>)>,
}

/// It is given the container and all the objects.
type Folders = fn(&Json, &[Json]) -> Vec<String>;

fn file<'a>(objects: &'a [Json], name: &str) -> &'a str {
    objects
        .iter()
        .filter(|it| title(it) != "ConfigMap/o")
        .find_map(|object| object["data"][name].as_str())
        .unwrap_or_default()
}

fn of_backend(_: &Json, objects: &[Json]) -> Vec<String> {
    let paths = file(objects, "be.conf").strip_prefix("storage_root_path = ").unwrap_or("/opt/starrocks/be/storage");
    paths.split(';').map(str::to_owned).collect()
}

fn of_yson(text: &str) -> Vec<String> {
    let paths = text.lines().filter_map(|line| line.trim().strip_prefix("path = \"")?.strip_suffix("\";"));
    paths.map(str::to_owned).collect()
}

fn of_arangod(container: &Json, _: &[Json]) -> Vec<String> {
    let mut words = container["command"].as_array().unwrap().iter().rev();
    Vec::from_iter(words.find_map(|word| word.as_str()?.strip_prefix("--database.directory=")).map(str::to_owned))
}

fn values<T: Into<Json>>(all: impl IntoIterator<Item = T>) -> Vec<Json> {
    all.into_iter().map(Into::into).collect()
}

fn images(repository: &str) -> Vec<Json> {
    values(TAGS.map(|tag| format!("{repository}:{tag}")))
}

fn starrocks() -> System {
    let conf = "    configMapInfo: {configMapName: be, resolveKey: be.conf}\n---\n\
                {apiVersion: v1, kind: ConfigMap, metadata: {name: be}, data: {be.conf: 'a = 1'}}";
    let folders = ["/opt/starrocks/be/storage/a", "/opt/starrocks/be/storage;/tmp/b", "/data"];
    System {
        spec: fixture("starrocks/minimal") + conf,
        data: &[("demo-fe", "fe", |_, _| vec!["/opt/starrocks/fe/meta".into()]), ("demo-be", "be", of_backend)],
        fields: vec![
            ("/0/spec/starRocksFeSpec/image", images("fe")),
            ("/0/spec/starRocksBeSpec/image", images("be")),
            ("/0/spec/starRocksFeSpec/replicas", values([1, 3, 5])),
            ("/0/spec/starRocksBeSpec/replicas", values([0, 2, 4])),
            ("/0/spec/starRocksBeSpec/storageVolumes/0/name", values(["be-data", "other"])),
            ("/0/spec/starRocksBeSpec/storageVolumes/0/mountPath", values(["/data", "/opt/starrocks/be"])),
            ("/0/spec/starRocksBeSpec/storageVolumes/0/subPath", values(["", "a"])),
            ("/0/spec/starRocksFeSpec/storageVolumes/0/storageClassName", values(["emptyDir", "ssd"])),
            ("/1/data/be.conf", values(folders.map(|it| format!("storage_root_path = {it}")))),
        ],
    }
}

fn ytsaurus() -> System {
    let overrides = "  configOverrides: {name: o}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: o, namespace: yt}, data: {}}";
    let stores =
        ["/yt/chunks", "/yt/a", "/tmp/a"].map(|it| format!("{{data_node={{store_locations=[{{path=\"{it}\"}}]}}}}"));
    System {
        spec: with(&fixture("ytsaurus/minimal"), NODES) + overrides,
        data: &[
            ("ms", "ytserver", |_, objects| of_yson(file(objects, "ytserver-master.yson"))),
            ("dnd", "ytserver", |_, objects| of_yson(file(objects, "ytserver-data-node.yson"))),
        ],
        fields: vec![
            ("/0/spec/coreImage", images("yt")),
            ("/0/spec/dataNodes/0/image", images("yt")),
            ("/0/spec/dataNodes/0/instanceCount", values([5, 7, 9])),
            ("/0/spec/dataNodes/0/locations/0/path", values(["/yt/chunks", "/yt/b"])),
            ("/0/spec/dataNodes/0/volumes/0/hostPath/path", values(["/mnt/a", "/mnt/b"])),
            ("/0/spec/primaryMasters/volumeMounts/0/subPath", values(["", "a"])),
            ("/1/data/ytserver-data-node.yson", values(stores)),
            ("/1/data/ytserver-master.yson", values(["{}", "{snapshots={path=\"/yt/c\"}}"])),
        ],
    }
}

fn arangodb() -> System {
    // Its Secrets would only make each render slower.
    let spec = fixture("arangodb/cluster").split("---").next().unwrap().to_owned();
    System {
        spec,
        data: &[("graph-agent", "server", of_arangod), ("graph-dbserver", "server", of_arangod)],
        fields: vec![
            ("/0/spec/image", images("arangodb/enterprise")),
            ("/0/spec/dbservers/count", values([2, 3, 4])),
            ("/0/spec/dbservers/args", vec![json!([]), json!(["--database.directory=/data/a"])]),
            ("/0/spec/upgrade", vec![json!({"autoUpgrade": true}), json!({})]),
        ],
    }
}

fn elasticsearch() -> System {
    System {
        spec: with(&fixture("elasticsearch/openshift"), "nodeCount: 1, genUUID: d4t4 => nodeCount: 2, genUUID: d4t4"),
        data: &[("logs-cd", "elasticsearch", |_, _| vec!["/elasticsearch/persistent/logs/data".into()])],
        fields: vec![
            ("/0/spec/nodes/0/nodeCount", values([1, 2, 3])),
            ("/0/spec/nodes/0/genUUID", values(["d4t4", "othr"])),
            ("/0/spec/nodes/0/storage", vec![json!({}), json!({"size": "100Gi", "storageClassName": "ssd"})]),
        ],
    }
}

fn dolphinscheduler() -> System {
    let spec = fixture("dolphinscheduler/cluster");
    let worker = spec.split("---\n").find(|document| document.contains("kind: DSWorker")).unwrap().to_owned();
    System {
        spec: worker,
        data: &[("ds-worker", "workers", |_, _| vec!["/opt/dolphinscheduler/logs".into()])],
        fields: vec![
            ("/0/spec/version", values(["3.0.6", "3.1.9", "3.1.10"])),
            ("/0/spec/replicas", values([1, 2, 3])),
            ("/0/spec/log_pvc_name", values(["", "logs", "other"])),
        ],
    }
}

fn pick<T: Clone>(rng: &mut TestRng, all: &[T]) -> T {
    all[rng.next_u32() as usize % all.len()].clone()
}

fn container<'a>(workload: &'a Json, name: &str) -> &'a Json {
    let all = workload["spec"]["template"]["spec"]["containers"].as_array().unwrap();
    all.iter().find(|container| container["name"] == name).unwrap()
}

impl System {
    /// Each with its container and its folders.
    fn workloads<'a>(&self, objects: &'a [Json]) -> Vec<(&'a Json, &'a Json, Vec<String>)> {
        let workloads = objects.iter().filter(|it| it["kind"] == "StatefulSet" || it["kind"] == "Deployment");
        let each = workloads.filter_map(|workload| {
            let name = workload["metadata"]["name"].as_str()?;
            let (_, main, folders) = self.data.iter().find(|(start, ..)| name.starts_with(start))?;
            Some((workload, container(workload, main), folders(container(workload, main), objects)))
        });
        each.collect()
    }

    fn random_patch(&self, rng: &mut TestRng, objects: &[Json]) -> Json {
        let (workload, container, folders) = pick(rng, &self.workloads(objects));
        let source = pick(
            rng,
            &[
                json!({"emptyDir": {}}),
                json!({"hostPath": {"path": "/x"}}),
                json!({"persistentVolumeClaim": {"claimName": "x"}}),
            ],
        );
        let mut volume = source;
        volume["name"] = "x".into();
        let mut mount = json!({"name": "x", "mountPath": pick(rng, &folders)});
        let own = mount_at(container, mount["mountPath"].as_str().unwrap()).cloned();
        let main = |fields: Json| json!([{"name": container["name"], "image": fields["image"].as_str().or(container["image"].as_str()), "volumeMounts": fields["mounts"].as_array().cloned().unwrap_or_default()}]);
        let pod = match (rng.next_u32() % 5, own) {
            (0, _) => return json!({"target": title(workload), "patch": {"spec": {"replicas": rng.next_u32() % 5}}}),
            (1, _) => json!({"containers": main(json!({"image": pick(rng, &images("other"))}))}),
            (2, Some(own)) => {
                mount = own;
                mount["subPath"] = "moved".into();
                json!({"containers": main(json!({"mounts": [mount]}))})
            }
            (3, _) => json!({"containers": [{"name": "helper", "image": "helper:1.0"}]}),
            _ => json!({"volumes": [volume], "containers": main(json!({"mounts": [mount]}))}),
        };
        json!({"target": title(workload), "patch": {"spec": {"template": {"spec": pod}}}})
    }

    fn change(&self, rng: &mut TestRng, documents: &mut Json, objects: &[Json]) {
        if rng.next_u32() % 5 < 2 {
            let patches =
                if rng.next_u32().is_multiple_of(6) { json!([]) } else { json!([self.random_patch(rng, objects)]) };
            documents[0]["metadata"]["annotations"]["offprint.dev/patches"] = patches.to_string().into();
        } else {
            let (pointer, values) = pick(rng, &self.fields);
            let (holder, key) = pointer.rsplit_once('/').unwrap();
            documents.pointer_mut(holder).unwrap()[key] = pick(rng, &values);
        }
    }

    fn read(&self, objects: &[Json]) -> BTreeMap<String, Reading> {
        let read = |(workload, container, folders): (&Json, &Json, Vec<String>)| {
            let tag = container["image"].as_str().unwrap().rsplit(':').next().unwrap();
            let reading = Reading {
                volumes: folders.iter().filter_map(|folder| volume_of(workload, container, folder)).collect(),
                count: workload["spec"]["replicas"].as_i64().unwrap(),
                minor: Vec::from_iter(tag.split('.').take(2)).join("."),
            };
            (title(workload), reading)
        };
        self.workloads(objects).into_iter().map(read).collect()
    }
}

#[derive(Debug, PartialEq)]
struct Reading {
    /// Those that outlive the pod, each with the path inside it.
    volumes: BTreeSet<String>,
    count: i64,
    minor: String,
}

fn mount_at<'a>(container: &'a Json, folder: &str) -> Option<&'a Json> {
    let path = |mount: &'a Json| mount["mountPath"].as_str().unwrap();
    let mounts = container["volumeMounts"].as_array()?.iter();
    mounts
        .filter(|mount| format!("{folder}/").starts_with(&format!("{}/", path(mount))))
        .max_by_key(|it| path(it).len())
}

fn volume_of(workload: &Json, container: &Json, folder: &str) -> Option<String> {
    let mount = mount_at(container, folder)?;
    let named = |list: &Json, pointer: &str| {
        list.as_array()?.iter().find(|it| it.pointer(pointer) == Some(&mount["name"])).cloned()
    };
    let template = named(&workload["spec"]["volumeClaimTemplates"], "/metadata/name")
        .map(|it| format!("template {}", it["metadata"]["name"].as_str().unwrap()));
    let volume = named(&workload["spec"]["template"]["spec"]["volumes"], "/name").unwrap_or_default();
    let lasting = volume["persistentVolumeClaim"]["claimName"].as_str().or(volume["hostPath"]["path"].as_str());
    let inner = [mount["subPath"].as_str().unwrap_or_default(), &folder[mount["mountPath"].as_str()?.len()..]];
    let parts = inner.into_iter().flat_map(|it| it.split('/')).filter(|it| !it.is_empty());
    Some(parts.fold(template.or(lasting.map(str::to_owned))?, |path, part| format!("{path}/{part}")))
}

/// Each change starts from the last, so that patches and overrides are also taken away again.
fn check(system: &System) {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut old = Json::from(documents(&system.spec));
    let text = |documents: &Json| stream(documents.as_array().unwrap());
    let (mut objects, mut harmful, mut differing) = (render(text(&old)).objects(), 0, 0);
    for _ in 0..CHANGES_FOR_EACH_SYSTEM {
        let mut new = old.clone();
        system.change(&mut rng, &mut new, &objects);
        let rendered = render(text(&new));
        if rendered.status != Some(0) {
            continue;
        }
        let (before, after) = (system.read(&objects), system.read(&rendered.objects()));
        if before != after {
            let report = report(&text(&old), &text(&new));
            let names = |key: &str, workload: &str| {
                // A gate says nothing of what has changed.
                all(&report, key)
                    .iter()
                    .any(|it| it["name"] != "gate" && it["objects"].as_array().unwrap().contains(&workload.into()))
            };
            for workload in before.keys().chain(after.keys()).filter(|it| before.get(*it) != after.get(*it)) {
                let loses = before.get(workload).is_some_and(|was| {
                    after.get(workload).is_none_or(|is| is.count < was.count || !is.volumes.is_superset(&was.volumes))
                });
                let keeps_volumes =
                    |was: &Reading| after.get(workload).is_none_or(|is| is.volumes.is_superset(&was.volumes));
                let is_drained = before.get(workload).is_some_and(keeps_volumes)
                    && all(&report, "procedures").iter().any(|it| {
                        matches!(it["name"].as_str(), Some("drain" | "deregister"))
                            && it["objects"].as_array().unwrap().contains(&workload.as_str().into())
                    });
                // What loses a volume is a danger, whatever else is said of it. So is a lost member that nothing drains.
                let is_said = names("dangers", workload) || is_drained || (!loses && names("procedures", workload));
                assert!(
                    is_said,
                    "{workload}: {:?} -> {:?}\n{old}\n{new}\n{report}",
                    before.get(workload),
                    after.get(workload)
                );
                harmful += usize::from(loses);
            }
            differing += 1;
        }
        (old, objects) = (new, rendered.objects());
    }
    assert!(
        differing >= 15 && harmful >= 5,
        "only {differing} changes made a difference, and {harmful} lost something"
    );
}

#[test]
fn starrocks_changes_are_never_silent() {
    check(&starrocks());
}

#[test]
fn ytsaurus_changes_are_never_silent() {
    check(&ytsaurus());
}

#[test]
fn arangodb_changes_are_never_silent() {
    check(&arangodb());
}

#[test]
fn elasticsearch_changes_are_never_silent() {
    check(&elasticsearch());
}

#[test]
fn dolphinscheduler_changes_are_never_silent() {
    check(&dolphinscheduler());
}
