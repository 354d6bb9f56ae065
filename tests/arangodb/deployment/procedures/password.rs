//! `password.js`

use serde_json::{Value as Json, json};

use super::{BAD_REPLIES, Job, Outcome};

fn job(name: &str, secret: &str) -> Job {
    Job::named(name).set("ARANGODB_DEFAULT_ROOT_PASSWORD", secret)
}

fn run(secret: &str, in_force: &str, extra: &Json) -> Outcome {
    let outcome = job("password-check", secret).run(&json!([{"password": in_force, "extra": extra}]).to_string());
    assert!(!outcome.log.concat().contains(secret));
    outcome
}

#[test]
#[ignore = "needs node"]
fn only_a_changed_secret_replaces_a_password() {
    let own = json!({"name": "Ops"});
    for (in_force, verdict) in [("0ld", "root has the password of its Secret"), ("mine", "set by hand")] {
        let first = run("0ld", in_force, &own).ends(0, verdict).changes;
        let extra = &first[0][1]["extra"];
        assert!(first[0][1]["passwd"].is_null() && extra["name"] == "Ops" && !extra.to_string().contains("0ld"));

        run("0ld", in_force, extra).ends(0, verdict).after("[]");
        run("0ld", "later", extra).ends(0, "set by hand").after("[]");
        let changed = run("n3w", in_force, extra).ends(0, "now has").changes;
        assert_eq!(changed[0][1]["passwd"], "n3w");
        run("n3w", "n3w", &changed[0][1]["extra"]).ends(0, "root has the password").after("[]");
    }
    assert_eq!(run("n3w", "", &own).ends(0, "now has").changes[0][1]["passwd"], "n3w");
}

#[test]
#[ignore = "needs node"]
fn only_the_job_after_the_members_insists() {
    assert_eq!(job("password", "n3w").run("[{silent: [db]}]").ends(0, "left to the Job after").seconds, 0);
    job("password-check", "n3w").run("[{silent: [db], seconds: 99}, {silent: []}]").ends(0, "now has");
    for method in ["GET", "POST", "PATCH"] {
        for reply in BAD_REPLIES {
            let phases = format!("[{{replies: {{{method}: {reply}}}}}]");
            job("password-check", "n3w").run(&phases).ends(1, "cannot be set").after("[]");
        }
    }
}
