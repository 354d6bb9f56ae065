//! The procedures' Jobs, and their scripts as they are printed.

mod deregister;
mod drain;
mod gate;
mod jobs;
mod password;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::with;
use crate::support::{program, run, title};

const SPEC: &str =
    "bootstrap: {passwordSecretNames: {root: Auto}}\n  dbservers: {count: 2}\n  coordinators: {count: 2}";

/// One Job of three agents, two DB-Servers and two coordinators. `A0`, `P0` and `C0` stand for the first of each.
struct Job {
    input: Json,
}

#[derive(Debug, Deserialize)]
struct Outcome {
    status: i32,
    log: Vec<String>,
    /// The last word of each path that changes something, and the body.
    changes: Json,
    seconds: u32,
}

impl Job {
    fn named(name: &str) -> Job {
        let objects = with(SPEC).objects();
        let find = |wanted: String| objects.iter().find(|object| title(object) == wanted).unwrap();
        let container = &find(format!("Job/db-{name}"))["spec"]["template"]["spec"]["containers"][0];
        let files = &find(format!("ConfigMap/db-{}", container["name"].as_str().unwrap()))["data"];
        let variables = container["env"].as_array().unwrap().iter().filter(|it| it["value"].is_string());
        let env = Json::from_iter(variables.map(|it| (it["name"].as_str().unwrap(), it["value"].clone())));
        Job { input: json!({"files": files, "env": env, "command": container["command"].as_array().unwrap().last()}) }
    }

    fn set(mut self, variable: &str, value: &str) -> Job {
        self.input["env"][variable] = value.into();
        self
    }

    /// `phases` is a list in YAML. `arangosh.js` says what one may hold, and each keeps what the last one had.
    #[track_caller]
    fn run(&self, phases: &str) -> Outcome {
        let mut input = self.input.clone();
        input["phases"] = serde_yaml::from_str(phases).unwrap();
        let home = tempfile::tempdir().unwrap();
        let done = run(program("node", home.path()).args(["--eval", include_str!("arangosh.js")]), input.to_string());
        serde_json::from_str(done.success()).unwrap()
    }
}

impl Outcome {
    #[track_caller]
    fn ends(self, status: i32, last_line: &str) -> Outcome {
        assert!(self.status == status && self.log.last().unwrap().contains(last_line), "{self:#?}");
        self
    }

    #[track_caller]
    fn after(self, changes: &str) -> Outcome {
        assert_eq!(self.changes, serde_yaml::from_str::<Json>(changes).unwrap(), "{:#?}", self.log);
        self
    }
}

/// An error, the reply that arangosh makes of an empty one, one that is cut off, and one that is not JSON.
const BAD_REPLIES: [&str; 4] =
    ["{error: true, code: 503, errorMessage: busy}", "{error: false, code: 200}", "CUT", "'<html>'"];
