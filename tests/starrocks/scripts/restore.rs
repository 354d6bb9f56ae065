use crate::diff::{all, report, with};
use crate::support::{fixture, program, put, run};

/// The restore has been synced, and FE had three claims.
const KUBECTL: &str = r#"kubectl() {
  case "${*:3}" in
    'get pvc'*) printf 'persistentvolumeclaim/%s\n' meta-lake-fe-{0,1,10} log-lake-fe-1 meta-lake-fe-1-fe-1 ;;
    get*jsonpath*) echo 3 ;;
    'get StatefulSet/'*) echo found ;;
    get*) ;;
    *) echo "${*:1:5}" >> calls ;;
  esac
}"#;

#[test]
fn the_printed_script_guards_the_workers_and_deletes_only_the_other_frontends_metadata() {
    let volumes = "replicas: 3\n    storageVolumes: [{name: meta, mountPath: /opt/starrocks/fe/meta, storageSize: 1Gi}, \
        {name: log, mountPath: /opt/starrocks/fe/log, storageSize: 1Gi}]";
    let new = with(&fixture("starrocks/restore"), &format!("replicas: 3 => {volumes}"));
    let report = report(&with(&new, "enabled: true => enabled: false"), &new);
    let script = all(&report, "dangers").into_iter().find_map(|danger| danger["script"].as_str()).unwrap();
    let calls = |answers: &str| {
        let home = tempfile::tempdir().unwrap();
        put(home.path(), "restore.sh", &format!("{KUBECTL}\n{script}"));
        let ended = run(program("bash", home.path()).arg("restore.sh"), answers);
        (ended.status, std::fs::read_to_string(home.path().join("calls")).unwrap().replace("--namespace default ", ""))
    };
    let first = "annotate --overwrite StatefulSet/lake-cn\nwait --for=condition=Ready --timeout=168h\n";
    let deleted = "delete persistentvolumeclaim/meta-lake-fe-1\ndelete persistentvolumeclaim/meta-lake-fe-10\n";
    assert_eq!(calls("y\ny\n"), (Some(0), format!("{first}{deleted}")));
    assert_eq!(calls("\n"), (Some(1), first.to_owned()));
}
