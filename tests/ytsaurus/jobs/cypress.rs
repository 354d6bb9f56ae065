//! A stand-in for a cluster's state, and the commands that the scripts use. It refuses what a master
//! would: a missing parent, a second object of one name, an ACL with an unknown subject.
//!
//! The tree is JSON, in which a node's attribute is a key that starts with `@`.

use serde_json::{Value as Json, json};

use super::yson;

type Answer = Result<Json, String>;

pub struct Cypress {
    pub tree: Json,
    /// Each command that was let through and may change something, with its parameters.
    pub writes: Vec<String>,
    /// The next requests whose command and parameters hold these words fail, one for each.
    pub faults: Vec<&'static str>,
    pub is_read_only: bool,
}

const SCHEMAS: &str = "tablet_cell tablet_action tablet_cell_bundle user group rack data_center cluster_node account \
    access_control_object_namespace access_control_object_namespace_map domestic_medium scheduler_pool \
    scheduler_pool_tree access_control_object account_resource_usage_lease";

impl Cypress {
    /// What new masters hold.
    pub fn new() -> Cypress {
        let options = json!({ "changelog_account": "sys", "changelog_replication_factor": 3 });
        let tree = json!({ "sys": {
            "@provision_lock": true,
            "@config": { "multicell_manager": {} },
            "@registered_master_cell_tags": [],
            "@dynamically_propagated_masters_cell_tags": [],
            "schemas": Json::from_iter(SCHEMAS.split_whitespace().map(|name| (name, json!({})))),
            "accounts": { "sys": { "@acl": [], "@resource_limits": { "disk_space_per_medium": {} } } },
            "groups": { "users": {}, "everyone": {}, "superusers": {} },
            "tablet_cell_bundles": { "default": { "@tablet_cell_count": 0, "@health": "good", "@options": options } },
            "media": { "default": {} },
            "users": {}, "cypress_tokens": {}, "pool_trees": {}, "clusters": {}, "cluster_nodes": {},
            "access_control_object_namespaces": {},
        } });
        Cypress { tree, writes: Vec::new(), faults: Vec::new(), is_read_only: false }
    }

    /// `Null` if there is no such node.
    pub fn at(&self, path: &str) -> Json {
        self.tree.pointer(&pointer(&steps(path).unwrap())).cloned().unwrap_or_default()
    }

    pub fn run(&mut self, command: &str, parameters: &Json, input: Json) -> Answer {
        let request = format!("{command} {parameters}");
        if let Some(index) = self.faults.iter().position(|words| request.contains(words)) {
            self.faults.remove(index);
            return Err("a fault that the test asked for".into());
        }
        let text = |key: &str| parameters[key].as_str().or(parameters[key]["$value"].as_str()).unwrap_or_default();
        let flag = |key: &str| parameters[key] == true;
        let path = || steps(text("path"));
        let answer = match command {
            "exists" => return Ok(json!({ "value": self.node(&path()?).is_ok() })),
            "get" => return self.node(&path()?).map(|node| without_attributes(node)),
            "list" => return self.list(&path()?, &parameters["attributes"]),
            "check_permission" => {
                let user = self.node(&named(&["users", text("user")]))?;
                return Ok(
                    json!({ "action": if user["@member_of"] == json!(["superusers"]) { "allow" } else { "deny" } }),
                );
            }
            "build_master_snapshots" | "master_exit_read_only" => {
                self.is_read_only = flag("set_read_only");
                Ok(json!({}))
            }
            _ if self.is_read_only => return Err("read-only mode is active".into()),
            "set" => self.set(&path()?, input, flag("recursive")).map(|()| json!({})),
            "remove" => self.remove(&path()?, flag("force")),
            "add_maintenance" | "remove_maintenance" => {
                let id = format!("1-1-1-{:x}", self.writes.len());
                let requests = self.node(&named(&["cluster_nodes", text("address"), "@maintenance_requests"]))?;
                if command == "add_maintenance" {
                    requests[&id] = json!({ "user": "root", "type": text("type"), "comment": text("comment") });
                } else {
                    requests.as_object_mut().unwrap().shift_remove(text("id"));
                }
                Ok(json!({ text("address"): id }))
            }
            "link" => {
                self.node(&steps(text("target_path"))?)?;
                self.add(&steps(text("link_path"))?, json!({ "@target_path": text("target_path") }), parameters)
            }
            "create" => self.create(text("type"), text("path"), parameters),
            "add_member" => {
                let user = self.node(&named(&["users", text("member")]))?;
                let was_member = user.as_object_mut().unwrap().insert("@member_of".into(), json!([text("group")]));
                was_member.map_or(Ok(json!({})), |_| Err("the member is already present in the group".into()))
            }
            "set_user_password" => {
                self.node(&named(&["users", text("user")]))?["@password_sha256"] = json!(text("new_password_sha256"));
                Ok(json!({}))
            }
            "mount_table" if self.at("//sys/tablet_cell_bundles/sys/@tablet_cell_count").as_i64() > Some(0) => {
                self.node(&path()?)?["@tablet_state"] = json!("mounted");
                Ok(json!({}))
            }
            _ => self.control_clique(command, &parameters["params"]),
        };
        self.writes.push(request);
        answer
    }

    /// What strawberry does with `yt clickhouse ctl COMMAND`.
    fn control_clique(&mut self, command: &str, parameters: &Json) -> Answer {
        let text = |key: &str| parameters[key].as_str().unwrap_or_default();
        let option = |key| named(&["strawberry", text("alias"), key]);
        match command {
            "ctl list" => Ok(()),
            "ctl create" => {
                let attributes = json!({ "attributes": { "name": text("alias"), "namespace": "chyt" } });
                self.create("access_control_object", "", &attributes)?;
                self.set(&option("active"), json!(false), true)
            }
            "ctl set_option" => self.set(&option(text("key")), yson::read(text("value"))?, false),
            "ctl start" => self.set(&option("active"), json!(true), false),
            _ => Err(format!("cannot run `{command}`")),
        }
        .map(|()| json!({}))
    }

    /// A node sends a heartbeat between any two lists, unless its `@last_seen_time` is no number.
    fn list(&mut self, path: &[String], keys: &Json) -> Answer {
        let keys = Vec::from_iter(keys.as_array().into_iter().flatten().filter_map(Json::as_str));
        let entry = |(name, node): (&String, &mut Json)| {
            if let Some(time) = node.get("@last_seen_time").and_then(Json::as_u64) {
                node["@last_seen_time"] = json!(time + 1);
            }
            let known =
                Vec::from_iter(keys.iter().filter_map(|key| Some((*key, node.get(format!("@{key}"))?.clone()))));
            if known.is_empty() {
                json!(name)
            } else {
                json!({ "$attributes": Json::from_iter(known), "$value": name })
            }
        };
        let children = self.node(path)?.as_object_mut().ok_or("cannot list a value")?;
        Ok(children.iter_mut().filter(|(name, _)| !name.starts_with('@')).map(entry).collect())
    }

    fn node(&mut self, path: &[String]) -> Result<&mut Json, String> {
        self.tree.pointer_mut(&pointer(path)).ok_or_else(|| format!("cannot resolve {}", pointer(path)))
    }

    fn set(&mut self, path: &[String], value: Json, recursive: bool) -> Result<(), String> {
        let (last, parent) = path.split_last().ok_or("cannot set the root")?;
        if path.iter().any(|step| step == "@acl") {
            self.check_subjects(&value)?;
        }
        // `recursive` makes nodes, and the insides of an attribute that is there, but no attribute.
        if recursive && self.node(parent).is_err() && !parent[parent.len() - 1].starts_with('@') {
            self.set(parent, json!({}), true)?;
        }
        match (self.node(parent)?, last.as_str()) {
            (Json::Array(items), "end") => items.push(value),
            (Json::Object(entries), _) => drop(entries.insert(last.clone(), value)),
            _ => return Err(format!("cannot set {}", pointer(path))),
        }
        Ok(())
    }

    fn check_subjects(&mut self, acl: &Json) -> Result<(), String> {
        for entry in acl.as_array().map_or(std::slice::from_ref(acl), Vec::as_slice) {
            for name in entry["subjects"].as_array().ok_or("an ACL's entry has no subjects")? {
                let name = name.as_str().unwrap_or_default();
                if self.node(&named(&["users", name])).is_err() {
                    self.node(&named(&["groups", name]))?;
                }
            }
        }
        Ok(())
    }

    fn remove(&mut self, path: &[String], force: bool) -> Answer {
        let (last, parent) = path.split_last().ok_or("cannot remove the root")?;
        let removed = self.node(parent).ok().and_then(|node| node.as_object_mut()?.shift_remove(last));
        if removed.is_some() || force { Ok(json!({})) } else { Err(format!("cannot resolve {}", pointer(path))) }
    }

    fn create(&mut self, kind: &str, path: &str, parameters: &Json) -> Answer {
        let attributes = parameters["attributes"].as_object().cloned().unwrap_or_default();
        let text = |key: &str| attributes.get(key).and_then(Json::as_str).unwrap_or_default();
        let mut node = attributes.get("value").cloned().unwrap_or(json!({}));
        node["@acl"] = json!([]);
        attributes.iter().filter(|(key, _)| *key != "value").for_each(|(key, it)| node[format!("@{key}")] = it.clone());
        node["@type"] = json!(kind);
        let name = text("name");
        let path = match kind {
            "map_node" | "document" | "table" | "queue_producer" => steps(path)?,
            "user" => named(&["users", name]),
            "group" => named(&["groups", name]),
            "domestic_medium" => named(&["media", name]),
            "scheduler_pool_tree" => named(&["pool_trees", name]),
            "scheduler_pool" => named(&["pool_trees", text("pool_tree"), name]),
            "access_control_object_namespace" => named(&["access_control_object_namespaces", name]),
            "access_control_object" => {
                node["principal"] = json!({ "@acl": attributes.get("principal_acl").unwrap_or(&json!([])) });
                named(&["access_control_object_namespaces", text("namespace"), name])
            }
            "tablet_cell_bundle" => {
                (node["@tablet_cell_count"], node["@health"]) = (json!(0), json!("good"));
                named(&["tablet_cell_bundles", name])
            }
            "tablet_cell" => {
                let path = named(&["tablet_cell_bundles", text("tablet_cell_bundle"), "@tablet_cell_count"]);
                let count = self.node(&path)?;
                *count = json!(count.as_i64().unwrap() + 1);
                return Ok(json!({ "object_id": "1-1-1-1" }));
            }
            _ => return Err(format!("cannot create a `{kind}`")),
        };
        self.add(&path, node, parameters)
    }

    fn add(&mut self, path: &[String], mut node: Json, parameters: &Json) -> Answer {
        let id = format!("1-1-1-{:x}", self.writes.len());
        node["@id"] = json!(id);
        if self.node(path).is_err() {
            self.set(path, node, parameters["recursive"] == true)?;
        } else if parameters["ignore_existing"] != true {
            return Err(format!("{} already exists", pointer(path)));
        }
        Ok(json!({ "node_id": id, "object_id": id }))
    }
}

fn named(steps: &[&str]) -> Vec<String> {
    ["sys"].iter().chain(steps).map(|&step| step.to_owned()).collect()
}

/// The steps of a YPath, with its escapes undone.
fn steps(path: &str) -> Result<Vec<String>, String> {
    let mut rest = path.strip_prefix("//").ok_or_else(|| format!("`{path}` is not a path"))?.chars();
    let mut steps = vec![String::new()];
    while let Some(character) = rest.next() {
        let last = steps.len() - 1;
        match character {
            '/' => steps.push(String::new()),
            '\\' => match rest.next() {
                Some('x') => {
                    let digits: String = rest.by_ref().take(2).collect();
                    steps[last].push(u8::from_str_radix(&digits, 16).map_err(|error| error.to_string())?.into());
                }
                Some(special) if r"\/@&*[{".contains(special) => steps[last].push(special),
                _ => return Err(format!("`{path}` has a bad escape")),
            },
            '@' | '&' | '*' | '[' | '{' if !steps[last].is_empty() => return Err(format!("`{path}` lacks an escape")),
            _ => steps[last].push(character),
        }
    }
    Ok(steps)
}

fn pointer(path: &[String]) -> String {
    path.iter().map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1"))).collect()
}

fn without_attributes(node: &Json) -> Json {
    let Json::Object(entries) = node else { return node.clone() };
    entries
        .iter()
        .filter(|(key, _)| !key.starts_with('@'))
        .map(|(key, it)| (key.clone(), without_attributes(it)))
        .collect()
}
