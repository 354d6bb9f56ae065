//! No diagnostic shows the value of a Secret or a password, in any format.

use super::{cluster, object};
use crate::support::{binary, offprint, put, run};

#[test]
fn a_mistake_on_the_line_of_a_secret_does_not_show_it() {
    let reads = cluster("secrets: [{name: s, mountPath: /s}], configMapInfo: {configMapName: m, resolveKey: fe.conf}");
    let secret = |rest: &str| reads.clone() + &object("Secret", "s", rest);
    let variable = |rest: &str| {
        cluster("storageVolumes: []").replace(
            "{image: fe:1, storageVolumes: []}",
            &format!("\n    image: a\n    feEnvVars:\n    - name: MYSQL_PWD\n      {rest}"),
        )
    };
    for input in [
        secret("data:\n  a: 7654321 x"),
        secret("stringData:\n  a: 7654321"),
        secret("stringData:\n  a: '7654321'\n  a: '7654321'"),
        secret("stringData:\n  a: 7654321: x"),
        secret("stringData:\n  a: \"7654321"),
        secret("stringData:\n  a: !7654321 x"),
        secret("stringData:\n  a: *7654321"),
        secret("stringdata: {a: '7654321'}"),
        secret("stringData: {a: '7654321'}").replace("kind: Secret\n", ""),
        "data:\n  a: 7654321: x\n".to_owned(),
        r#"{"kind":"List","items":[{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s"},"data":{"a":"7654321"}},{"spec":1}]}"#.to_owned(),
        variable("value: 7654321"),
        variable("value: 7654321: x"),
        variable("value: 7654321").replace("MYSQL_PWD", "OSS_ACCESS_KEY_SECRET"),
        variable("value: 7654321").replace("MYSQL_PWD", "AZURE_STORAGE_ACCOUNT_KEY"),
        cluster("feEnvVars: [{name: MYSQL_PWD, value: '7654321'}], replcas: 1"),
        cluster("feEnvVars: [{name: 'MYSQL_PWD=7654321'}]"),
        reads.clone() + &object("ConfigMap", "m", r#"data: {fe.conf: "http_port = -1\naws_s3_secret_key = 7654321"}"#),
    ] {
        for format in ["text", "json", "github"] {
            let run = offprint(&["check", "--format", format, "-"], &input);
            let shown = run.stdout + &run.stderr;
            assert!(run.status == Some(1) && shown.contains("<stdin>") && !shown.contains("7654321"), "{input}\n{shown}");
        }
    }
}

#[test]
fn the_warnings_that_argo_cd_gets_are_censored_too() {
    let folder = tempfile::tempdir().unwrap();
    let volume = "storageVolumes: [{name: 'password=7654321', mountPath: /a, storageSize: 0.5Gi}]";
    put(folder.path(), "cluster.yaml", &cluster(volume));
    let run = run(binary().current_dir(folder.path()).args(["argocd", "generate"]), "");
    assert!(run.success().contains("starrocks-dropped-volume") && !run.stdout.contains("7654321"), "{}", run.stdout);
}
