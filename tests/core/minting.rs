//! `secrets` with a folder of Secrets: nothing that is the only copy of a key is ever replaced.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::{TempDir, tempdir};

use crate::support::{Run, binary, edited, put, run, starter};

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
    assert!(run.refusal().contains("give it as input too"), "{}", run.stderr);
    assert_eq!(files(home.path()), before);
}

#[test]
fn a_renewal_replaces_its_own_file_unless_that_holds_more() {
    let home = minted();
    let (home, before) = (home.path(), files(home.path()));
    mint(home, &["specs", "--renew", MEMBER], "").success();
    assert_eq!(changed(&before, home), [KEYFILE]);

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
    let encrypted = "apiVersion: v1\nkind: Secret\nmetadata: {name: graph-ca}\n\
        data: {ca.crt: 'ENC[x]', ca.key: 'ENC[y]'}\nsops: {version: 3.9.0}\n";
    put(home, &format!("specs/secrets/{CA}"), encrypted);
    let before = files(home);
    let renew = ["specs", "--renew", MEMBER, "--decrypted", "-"];
    assert!(mint(home, &renew[..3], "").refusal().contains("with `--decrypted`"));
    assert_eq!(mint(home, &renew, encrypted).codes(), ["cannot-mint"]);
    assert_eq!(mint(home, &renew, "data: [").codes(), ["syntax"]);
    mint(home, &renew, &clear).success();
    assert_eq!(changed(&before, home), [KEYFILE]);

    // A keyfile of another CA would draw a warning.
    put(home, &format!("specs/secrets/{CA}"), &clear);
    run(binary().current_dir(home).args(["check", "--deny-warnings", "specs"]), "").success();
}
