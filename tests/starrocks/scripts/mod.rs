//! Runs the printed Jobs' scripts against written replies. `tests/running/starrocks` runs them with the real client.

mod deregister;
mod drain;
mod gate;
mod password;
mod restore;

use std::fs::read_to_string;

use serde_json::Value as Json;
use tempfile::{TempDir, tempdir};

use crate::support::{Run, program, put, render, root, run, title};

const SILENT: &str = "ERROR 2003 (HY000): Can't connect to MySQL server\n";

/// A cluster `c` with these counts, whose root has a password.
pub fn cluster(fe: u32, be: u32, cn: u32) -> String {
    let login = "[{name: MYSQL_PWD, valueFrom: {secretKeyRef: {name: root, key: password}}}]";
    let disk = |role, folder| {
        format!("[{{name: {role}-{folder}, mountPath: /opt/starrocks/{role}/{folder}, storageSize: 1Gi}}]")
    };
    format!(
        "apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata: {{name: c}}
spec:
  starRocksFeSpec: {{image: fe:3.5.7, replicas: {fe}, feEnvVars: {login}, storageVolumes: {}}}
  starRocksBeSpec: {{image: be:3.5.7, replicas: {be}, beEnvVars: {login}, storageVolumes: {}}}
  starRocksCnSpec: {{image: cn:3.5.7, replicas: {cn}, cnEnvVars: {login}}}
---
apiVersion: v1
kind: Secret
metadata: {{name: root}}
stringData: {{password: first-value}}
",
        disk("fe", "meta"),
        disk("be", "storage")
    )
}

/// `members` has a word for each ordinal, with commas between its values. `_` is one that is not listed.
fn list(role: &str, header: &str, members: &str) -> String {
    let rows = members.split_whitespace().enumerate().filter(|(_, it)| *it != "_").map(|(n, values)| {
        let port = if role == "fe" { 9010 } else { 9050 };
        format!("{n},c-{role}-{n}.c-{role}-search.default.svc.cluster.local,{port},,{values}\n")
    });
    format!("{header}\n{}", String::from_iter(rows)).replace(',', "\t").replace("up", "true").replace("down", "false")
}

/// `L` leads, `F` follows, `f` is down and `b` is behind.
fn frontends(members: &str) -> String {
    let values = |member| match member {
        'L' => "LEADER,up,70",
        'F' => "FOLLOWER,up,70",
        'f' => "FOLLOWER,down,60",
        'b' => "FOLLOWER,up,60",
        _ => "_",
    };
    list(
        "fe",
        "Id,IP,EditLogPort,ErrMsg,Role,Alive,ReplayedJournalId",
        &Vec::from_iter(members.chars().map(values)).join(" "),
    )
}

/// Each is whether it is alive, whether it is decommissioned, and its tablets.
fn backends(members: &str) -> String {
    list("be", "BackendId,IP,HeartbeatPort,ErrMsg,Alive,SystemDecommissioned,TabletNum", members)
}

fn shared_backends(members: &str) -> String {
    list(
        "be",
        "BackendId,IP,HeartbeatPort,ErrMsg,Alive,SystemDecommissioned,TabletNum,StarletPort,WarehouseName",
        members,
    )
}

/// What may come in place of `good`, and must not be taken for an answer.
fn spoiled(good: &str) -> [String; 5] {
    [
        "ERROR 1064 (HY000): Unexpected exception\n".to_owned(),
        format!("{good}ERROR 2013 (HY000): Lost connection to server during query\n"),
        good[..good.rfind('\t').unwrap()].to_owned(),
        good.replace("Alive", "Other"),
        "<html>\n".to_owned(),
    ]
}

struct Bench {
    home: TempDir,
    script: String,
    variables: Vec<(String, String)>,
}

impl Bench {
    /// The Job or CronJob `KIND/NAME` of `input`. One frontend runs, and leads.
    fn new(input: &str, job: &str) -> Bench {
        let (home, objects) = (tempdir().unwrap(), render(input).objects());
        let find = |wanted: &str| objects.iter().find(|it| title(it) == wanted).expect(wanted);
        let text = |value: &Json| value.as_str().unwrap().to_owned();
        let spec = &find(job)["spec"];
        let pod = &spec.get("jobTemplate").map_or(spec, |it| &it["spec"])["template"]["spec"];
        let files = &find(&format!("ConfigMap/{}", text(&pod["volumes"][0]["configMap"]["name"])))["data"];
        files
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(name, it)| put(home.path(), &format!("offprint/{name}"), &text(it)));
        let main = &pod["containers"][0];
        let literal = main["env"].as_array().unwrap().iter().filter(|it| it["value"].is_string());
        let variables = literal.map(|it| (text(&it["name"]), text(&it["value"]))).collect();
        let bench = Bench { home, script: format!(".{}", text(&main["command"][1])), variables };
        bench.with("PATIENCE_SECONDS", "100").file("password", "").pods("fe-0").replies("fe", [frontends("L")])
    }

    fn with(mut self, name: &str, value: &str) -> Bench {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    fn file(self, name: &str, text: &str) -> Bench {
        put(self.home.path(), name, text);
        self
    }

    /// Those that DNS knows, such as `fe-0 be-1`.
    fn pods(self, pods: &str) -> Bench {
        self.file(
            "pods",
            &String::from_iter(pods.split_whitespace().map(|it| format!("c-{it}.c-{}-search\n", &it[..2]))),
        )
    }

    fn replies(self, what: &str, all: impl IntoIterator<Item = impl AsRef<str>>) -> Bench {
        all.into_iter().enumerate().fold(self, |bench, (n, reply)| bench.file(&format!("{what}.{n}"), reply.as_ref()))
    }

    fn read(&self, name: &str) -> String {
        read_to_string(self.home.path().join(name)).unwrap_or_default()
    }

    /// Also returns the statements that were more than a question, with short host names.
    fn run(&self) -> (Run, Vec<String>) {
        put(self.home.path(), "changes", "");
        let mut bash = program("bash", self.home.path());
        bash.env("BASH_ENV", root().join("tests/starrocks/scripts/fakes.sh")).envs(self.variables.clone());
        let ended = run(bash.arg(&self.script), "");
        let short = |text: String, role| text.replace(&format!(".c-{role}-search.default.svc.cluster.local"), "");
        (ended, ["fe", "be", "cn"].into_iter().fold(self.read("changes"), short).lines().map(Into::into).collect())
    }

    /// It must make these changes, and a second run none.
    #[track_caller]
    fn passes(&self, changes: &[&str]) -> String {
        let (ended, made) = self.run();
        assert_eq!((ended.status, ended.stderr.as_str()), (Some(0), ""), "{}", ended.stdout);
        assert_eq!(made, changes);
        if !changes.is_empty() {
            self.passes(&[]);
        }
        ended.stdout
    }

    /// Returns the changes that it made.
    #[track_caller]
    fn stops(&self, reason: &str) -> Vec<String> {
        let (ended, made) = self.run();
        assert!(ended.status == Some(1) && ended.stderr.contains(reason), "{ended:?}");
        made
    }
}
