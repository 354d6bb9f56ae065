//! `secrets` with a folder of Secrets: nothing that is the only copy of a key is ever replaced.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::{TempDir, tempdir};

use crate::support::{Run, binary, documents, edited, put, run, starter};

const CA: &str = "default_secret_graph-ca.yaml";
const MEMBER: &str = "graph-agent-00000000-tls-keyfile";
const KEYFILE: &str = "default_secret_graph-agent-00000000-tls-keyfile.yaml";

fn mint(home: &Path, words: &[&str], stdin: &str) -> Run {
    run(binary().current_dir(home).args(["secrets", "--output-dir", "specs/secrets"]).args(words), stdin)
}

fn files(home: &Path) -> BTreeMap<String, String> {
    let entries = fs::read_dir(home.join("specs/secrets")).unwrap().map(Result::unwrap);
    entries.map(|it| (it.file_name().into_string().unwrap(), fs::read_to_string(it.path()).unwrap())).collect()
}

fn changed(before: &BTreeMap<String, String>, home: &Path) -> Vec<String> {
    let after = files(home);
    assert!(before.keys().all(|name| after.contains_key(name)));
    after.into_iter().filter(|(name, text)| before.get(name) != Some(text)).map(|(name, _)| name).collect()
}

fn as_if_encrypted(secret: &str) -> String {
    let mut secret = documents(secret).remove(0);
    secret["data"].as_object_mut().unwrap().values_mut().for_each(|value| *value = format!("ENC[{value}]").into());
    secret["sops"] = serde_json::json!({"version": "3.9.0"});
    secret.to_string()
}

fn minted() -> TempDir {
    let home = tempdir().unwrap();
    put(home.path(), "specs/graph.yaml", &starter("arangodb"));
    let listed = mint(home.path(), &["specs"], "").success().to_owned();
    let mut paths: Vec<&str> = listed.lines().collect();
    paths.sort();
    assert_eq!(paths, Vec::from_iter(files(home.path()).keys().map(|name| format!("specs/secrets/{name}"))));
    home
}

#[test]
fn a_later_run_adds_what_is_new_and_touches_nothing_else() {
    let home = minted();
    let (home, before) = (home.path(), files(home.path()));
    assert_eq!(fs::metadata(home.join("specs/secrets").join(CA)).unwrap().permissions().mode() & 0o777, 0o600);
    run(binary().current_dir(home).args(["check", "--deny-warnings", "specs"]), "").success();
    assert_eq!(mint(home, &["specs"], "").success(), "");
    assert_eq!(files(home), before);

    put(home, "specs/graph.yaml", &edited(&starter("arangodb"), "count: 3", "count: 5"));
    assert_eq!(mint(home, &["specs"], "").success().lines().count(), 2);
    assert!(changed(&before, home).iter().all(|name| !before.contains_key(name)));
}

#[test]
fn a_folder_that_was_left_out_of_the_input_is_not_minted_over() {
    let home = minted();
    fs::remove_file(home.path().join("specs/secrets").join(KEYFILE)).unwrap();
    let before = files(home.path());
    let run = mint(home.path(), &["specs/graph.yaml"], "");
    assert!(run.refusal().contains("add it to the input"), "{}", run.stderr);
    assert_eq!(files(home.path()), before);
}

#[test]
fn a_renewal_replaces_its_own_file_unless_that_holds_more() {
    let home = minted();
    let (home, before) = (home.path(), files(home.path()));
    mint(home, &["specs", "--renew", MEMBER], "").success();
    assert_eq!(changed(&before, home), [KEYFILE]);

    for (place, added) in [("\ndata:\n", "  mine: eA==\n"), ("  annotations:\n", "    mine: x\n")] {
        put(home, &format!("specs/secrets/{KEYFILE}"), &edited(&before[KEYFILE], place, &format!("{place}{added}")));
        assert!(mint(home, &["specs", "--renew", MEMBER], "").refusal().contains("holds other objects too"));
    }
    fs::remove_file(home.join("specs/secrets").join(CA)).unwrap();
    put(home, &format!("specs/secrets/{KEYFILE}"), &(before[KEYFILE].clone() + &before[CA]));
    let bundled = files(home);
    assert_eq!(mint(home, &["specs", "--renew", MEMBER], "").codes(), ["foreign-file"]);
    assert_eq!(files(home), bundled);
}

#[test]
fn an_encrypted_ca_signs_when_it_is_also_given_in_the_clear() {
    let home = minted();
    let (home, clear) = (home.path(), files(home.path())[CA].clone());
    let encrypted = &as_if_encrypted(&clear);
    put(home, &format!("specs/secrets/{CA}"), encrypted);
    let before = files(home);
    let renew = ["specs", "--renew", MEMBER, "--decrypted", "-"];
    assert!(mint(home, &renew[..3], "").refusal().contains("with `--decrypted`"));
    for useless in [encrypted, ""] {
        assert!(mint(home, &renew, useless).refusal().contains("no plain-text Secret"));
    }
    assert!(mint(home, &renew, &files(minted().path())[CA]).refusal().contains("values for `graph-ca`"));
    assert_eq!(mint(home, &renew, "data: [").codes(), ["syntax"]);
    mint(home, &renew, &clear).success();
    assert_eq!(changed(&before, home), [KEYFILE]);

    // A keyfile of another CA would draw a warning.
    put(home, &format!("specs/secrets/{CA}"), &clear);
    run(binary().current_dir(home).args(["check", "--deny-warnings", "specs"]), "").success();
}

#[test]
fn nothing_is_renewed_without_the_secrets_that_the_cluster_has() {
    let home = minted();
    for slip in [&["specs/graph.yaml"][..], &["specs", "-n", "other"]] {
        assert_eq!(mint(home.path(), &[slip, &["--renew", MEMBER]].concat(), "").codes(), ["cannot-renew"]);
    }
}

#[test]
fn secrets_that_stay_in_the_cluster_are_not_minted_again_when_they_are_shown() {
    let live: String = files(minted().path()).into_values().collect();
    let home = tempdir().unwrap();
    let spec = edited(&starter("arangodb"), "count: 3", "count: 5");
    let spec = edited(&spec, "\nmetadata:\n", "\nmetadata:\n  annotations: {offprint.dev/allow: missing-secret}\n");
    put(home.path(), "specs/graph.yaml", &spec);
    let blind = run(binary().current_dir(&home).args(["secrets", "specs"]), "");
    assert!(blind.stderr.contains("Secret `graph-jwt` was generated"), "{}", blind.stderr);
    let shown = mint(home.path(), &["specs", "--decrypted", "-"], &live);
    assert_eq!((shown.success().matches("-tls-keyfile.yaml").count(), shown.stderr.as_str()), (2, ""));
    assert_eq!(files(home.path()).len(), 2);
}

#[test]
fn a_second_minting_is_a_danger_even_if_it_is_encrypted() {
    let [first, second] = [minted(), minted()].map(|home| files(home.path())[CA].clone());
    let id = |secret: &str| secret.lines().find(|line| line.contains("mint-id")).unwrap().to_owned();
    let spec = starter("arangodb");
    let status = |new_spec: &str, old: &str, new: &str| {
        let home = tempdir().unwrap();
        for (side, spec, secret) in [("old", &*spec, old), ("new", new_spec, new)] {
            put(home.path(), side, &format!("{spec}\n---\n{}", as_if_encrypted(secret)));
        }
        let run = run(binary().current_dir(&home).args(["diff", "old", "new", "--fail-on", "danger"]), "");
        (run.status.unwrap(), run.stdout.contains("[secret-replaced]: Secret/graph-ca"))
    };
    assert_eq!(status(&spec, &first, &second), (3, true));
    let of_an_operator = edited(&first, &id(&first), "");
    assert_eq!(status(&spec, &of_an_operator, &second), (3, true));
    assert_eq!(status(&spec, &first, &edited(&first, &id(&first), &id(&second))), (0, false));
    let accepting =
        edited(&spec, "\nmetadata:\n", "\nmetadata:\n  annotations: {offprint.dev/allow: secret-replaced}\n");
    assert_eq!(status(&accepting, &first, &second), (0, true));
}

#[test]
fn render_and_secrets_do_not_share_a_folder() {
    let home = minted();
    let (home, before) = (home.path(), files(home.path()));
    let render = |folder: &str| run(binary().current_dir(home).args(["render", "specs", "--output-dir", folder]), "");
    assert_eq!(render("specs/secrets").codes(), ["foreign-file"]);
    assert_eq!(files(home), before);
    render("out").success();
    let renew = ["secrets", "specs", "--renew", MEMBER, "--output-dir", "out"];
    assert!(run(binary().current_dir(home).args(renew), "").refusal().contains("the output of `render`"));
}

#[test]
fn a_forgotten_namespace_makes_no_second_set() {
    let home = tempdir().unwrap();
    put(home.path(), "specs/olap.yaml", &starter("starrocks"));
    mint(home.path(), &["specs", "-n", "db"], "").success();
    let refused = mint(home.path(), &["specs"], "");
    assert!(refused.status == Some(1) && refused.stderr.contains("add `-n db`"), "{refused:?}");
    assert_eq!(files(home.path()).len(), 1);
    mint(home.path(), &["specs", "-n", "default"], "").success();
    assert_eq!(files(home.path()).len(), 2);
}
