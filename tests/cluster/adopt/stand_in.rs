//! Turns a recorded case into a running cluster, with the owners, finalizers and field manager that an operator leaves.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use crate::cluster::history::is_ready;
use crate::cluster::{Site, eventually};
use crate::support::{Run, documents, kubectl, run, title};

pub const MANAGER: &str = "their-operator";

/// The `apiVersion`, kind and plural of each kind that a test creates, and the finalizer that its operator gives it.
const KINDS: [(&str, &str, &str, Option<&str>); 9] = [
    ("starrocks.com/v1", "StarRocksCluster", "starrocksclusters", None),
    ("cluster.ytsaurus.tech/v1", "Ytsaurus", "ytsaurus", None),
    ("logging.openshift.io/v1", "Elasticsearch", "elasticsearches", None),
    (DS, "DSMaster", "dsmasters", DS_FINALIZER),
    (DS, "DSWorker", "dsworkers", DS_FINALIZER),
    (DS, "DSApi", "dsapis", DS_FINALIZER),
    (DS, "DSAlert", "dsalerts", DS_FINALIZER),
    (ARANGO, "ArangoDeployment", "arangodeployments", Some("database.arangodb.com/remove-child-finalizers")),
    (ARANGO, "ArangoMember", "arangomembers", None),
];
const DS: &str = "ds.apache.dolphinscheduler.dev/v1alpha1";
const DS_FINALIZER: Option<&str> = Some("github.com.apache.dolphinscheduler-operator");
const ARANGO: &str = "database.arangodb.com/v1";

/// What the server has once it has those kinds.
static API_VERSIONS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let definitions = KINDS.map(|(api_version, kind, plural, _)| {
        let (group, version) = api_version.split_once('/').unwrap();
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let version = json!({"name": version, "served": true, "storage": true, "schema": schema, "subresources": {"status": {}}});
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.{group}")},
            "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [version]},
        })
    });
    kubectl(&["apply", "--server-side", "-f", "-"], &list(&definitions)).success();
    kubectl(&["wait", "--for=condition=established", "--timeout=120s", "-f", "-"], &list(&definitions)).success();
    // The garbage collector learns of a new kind up to 30 seconds late. Until then it completes no orphaning delete.
    let probes = KINDS.map(|(api_version, kind, ..)| {
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "probe", "namespace": "default"}})
    });
    kubectl(&["create", "-f", "-"], &list(&probes)).success();
    kubectl(&["delete", "--cascade=orphan", "--timeout=120s", "-f", "-"], &list(&probes)).success();
    // Other tests may add OpenShift's kinds at any moment.
    let served = kubectl(&["api-versions"], "");
    let is_built_in = |name: &&str| name.contains(".k8s.io/") || !name.contains('.');
    served.success().lines().filter(is_built_in).map(str::to_owned).collect()
});

fn list(objects: &[Json]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

/// A recorded case, with no namespace in it.
pub struct Recording {
    pub input: Vec<Json>,
    pub objects: Vec<Json>,
    /// The namespace that it was recorded in, which its config files still name.
    home: String,
}

impl Recording {
    pub fn of(case: &str) -> Recording {
        let folder = std::env::var_os("OFFPRINT_TEST_RECORDINGS").expect("OFFPRINT_TEST_RECORDINGS names a folder");
        let read = |name: &str| {
            let text = std::fs::read_to_string(PathBuf::from(&folder).join(case).join(name)).unwrap();
            documents(&text.replace("<any>", "x7k2p"))
        };
        let (mut input, mut objects) = (read("input.yaml"), read("expected.yaml"));
        let home = input[0]["metadata"]["namespace"].as_str().unwrap_or("default").to_owned();
        objects.retain(|it| {
            it["metadata"]["namespace"] == home && API_VERSIONS.iter().any(|api| it["apiVersion"] == *api)
        });
        for object in input.iter_mut().chain(&mut objects) {
            object["metadata"].as_object_mut().unwrap().remove("namespace");
        }
        // A recording has no values. `{}` suits every type of Secret.
        let values =
            objects.iter_mut().filter(|it| it["kind"] == "Secret").filter_map(|it| it.get_mut("data")?.as_object_mut());
        values.flatten().for_each(|(_, value)| *value = json!("e30="));
        Recording { input, objects, home }
    }

    /// Without its `minReadySeconds`, which only makes the test longer.
    pub fn hurried(mut self) -> Recording {
        let patch = "[{target: Deployment/*, patch: {spec: {minReadySeconds: 0}}}]";
        self.input[0]["metadata"]["annotations"]["offprint.dev/patches"] = patch.into();
        self
    }

    pub fn start(self, namespace: &str) -> Operated {
        let site = Site::new(namespace);
        let create = |objects: &[Json]| -> Vec<Json> {
            let arguments =
                ["-n", namespace, "create", "--validate=false", "--field-manager", MANAGER, "-o", "json", "-f", "-"];
            let made = kubectl(&arguments, &list(objects));
            serde_json::Deserializer::from_str(made.success()).into_iter().map(Result::unwrap).collect()
        };
        let mut resources = self.input.clone();
        for resource in &mut resources {
            let finalizer = KINDS.iter().find(|(_, kind, ..)| resource["kind"] == *kind).and_then(|it| it.3);
            resource["metadata"]["finalizers"] = json!(Vec::from_iter(finalizer));
        }
        let resources = create(&resources);
        let members = if resources[0]["apiVersion"] == ARANGO {
            create(&members(&resources[0], &self.objects))
        } else {
            Vec::new()
        };

        let moved =
            json!(self.objects).to_string().replace(&format!(".{}.svc", self.home), &format!(".{namespace}.svc"));
        let mut objects: Vec<Json> = serde_json::from_str(&moved).unwrap();
        for object in &mut objects {
            let name = object["metadata"]["name"].as_str().unwrap();
            let of_member =
                |member: &&Json| object["kind"] != "PersistentVolumeClaim" && name.starts_with(text(member, "name"));
            let of_role = |resource: &&Json| name.starts_with(text(resource, "name")) && resource["apiVersion"] == DS;
            let first = resources.iter().find(|it| KINDS.iter().any(|(_, kind, ..)| it["kind"] == *kind));
            let owner = members.iter().find(of_member).or(resources.iter().find(of_role)).or(first).unwrap();
            object["metadata"]["ownerReferences"] = reference(owner);
            object["metadata"]["annotations"]["example.com/operators-hash"] = json!("1");
            let finalizer = match object["kind"].as_str() {
                Some("Pod") => Some("database.arangodb.com/graceful-shutdown"),
                Some("PersistentVolumeClaim") => Some("pvc.database.arangodb.com/member-exists"),
                _ => None,
            };
            object["metadata"]["finalizers"] = json!(Vec::from_iter(finalizer.filter(|_| !members.is_empty())));
        }
        // A pod is refused until its account is there.
        objects.sort_by_key(|object| object["kind"] == "Pod");
        create(&objects);
        eventually("the operator's pods are ready", || {
            site.list("statefulsets,deployments,pods").iter().all(|it| match it["kind"].as_str() {
                Some("Pod") => is_ready(it) || it["status"]["phase"] == "Succeeded",
                _ => it["status"]["readyReplicas"].as_i64().unwrap_or(0) == it["spec"]["replicas"].as_i64().unwrap(),
            })
        });
        Operated { site, input: self.input }
    }
}

fn text<'a>(object: &'a Json, key: &str) -> &'a str {
    object["metadata"][key].as_str().unwrap()
}

fn reference(owner: &Json) -> Json {
    let (name, uid) = (text(owner, "name"), text(owner, "uid"));
    json!([{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name, "uid": uid, "controller": true}])
}

/// An ArangoMember for each pod. It has the name of the pod's host.
fn members(deployment: &Json, objects: &[Json]) -> Vec<Json> {
    let member = |pod: &Json| {
        let metadata = json!({"name": pod["spec"]["hostname"], "ownerReferences": reference(deployment)});
        json!({"apiVersion": ARANGO, "kind": "ArangoMember", "metadata": metadata})
    };
    objects.iter().filter(|it| it["kind"] == "Pod").map(member).collect()
}

pub struct Operated {
    pub site: Site,
    pub input: Vec<Json>,
}

impl Operated {
    pub fn adopt(&self, flags: &[&str]) -> Run {
        self.offprint("adopt", flags)
    }

    pub fn offprint(&self, verb: &str, flags: &[&str]) -> Run {
        run(with_input(&mut self.site.command(verb)).args(flags), self.text())
    }

    pub fn text(&self) -> String {
        list(&self.input)
    }

    /// The custom resources that are in the cluster, as `KIND/NAME`.
    pub fn owners(&self) -> Vec<String> {
        let kinds = KINDS.map(|(_, _, plural, _)| plural).join(",");
        self.site.list(&kinds).iter().map(title).collect()
    }

    /// All that must outlive the operator, by `KIND/NAME`: its UID, and for a Secret its data too.
    pub fn lasting(&self) -> BTreeMap<String, Json> {
        let objects = self.site.list("pvc,secrets,statefulsets,deployments,services");
        let state = |it: &Json| json!([it["metadata"]["uid"], it["metadata"]["deletionTimestamp"], it["data"]]);
        objects.iter().map(|it| (title(it), state(it))).collect()
    }

    /// The version of every object that only a write of ours would change.
    pub fn versions(&self) -> BTreeMap<String, Json> {
        let objects = self.site.list("pvc,secrets,configmaps,services");
        let mut versions: BTreeMap<_, _> =
            objects.iter().map(|it| (title(it), it["metadata"]["resourceVersion"].clone())).collect();
        let workloads = self.site.list("statefulsets,deployments,pods");
        let state =
            |it: &Json| json!([it["metadata"]["uid"], it["metadata"]["generation"], it["metadata"]["ownerReferences"]]);
        versions.extend(workloads.iter().map(|it| (title(it), state(it))));
        versions.extend(self.owners().into_iter().map(|owner| (owner, Json::Null)));
        versions
    }

    /// The resources are gone, nothing of theirs is left on any object, and all of `before` is as it was.
    #[track_caller]
    pub fn assert_freed(&self, before: &BTreeMap<String, Json>) {
        assert_eq!(self.owners(), [""; 0]);
        let now = self.lasting();
        before.iter().for_each(|(name, state)| assert_eq!(now.get(name), Some(state), "{name}"));
        for object in self.site.list("pvc,secrets,configmaps,statefulsets,deployments,services,pods,jobs") {
            let marks = json!([object["metadata"]["ownerReferences"], object["metadata"]["finalizers"]]).to_string();
            let groups = KINDS.map(|(api_version, ..)| api_version.split_once('/').unwrap().0);
            assert!(!groups.iter().any(|group| marks.contains(group)), "{}: {marks}", title(&object));
        }
    }

    /// Likewise, and the set holds the objects as if it had created them.
    #[track_caller]
    pub fn assert_adopted(&self, before: &BTreeMap<String, Json>) {
        self.assert_freed(before);
        for workload in self.site.list("statefulsets,deployments") {
            assert!(
                workload["metadata"]["annotations"]["example.com/operators-hash"].is_null(),
                "{}",
                title(&workload)
            );
        }
        let again = self.offprint("apply", &[]);
        assert!(again.success().is_empty() && again.stderr.contains("Done: nothing changed"), "{again:?}");
    }
}

/// Reads stdin, and prints only what the test cluster serves.
pub fn with_input(command: &mut Command) -> &mut Command {
    command.args(["-", "--api-versions", &API_VERSIONS.join(",")])
}
