//! How the values that differ are told, and which are not.

use serde_json::{Value as Json, json};

use super::{all, diff, report, with};
use crate::support::{fixture, render};

pub fn config_map(file: &str, text: &str) -> String {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "m"}, "data": {file: text}}).to_string()
}

pub fn details(old: &str, new: &str) -> Vec<String> {
    let run = diff(old, new, &[]);
    let lines = run.success().lines().skip_while(|line| !line.starts_with("Details"));
    lines.filter_map(|line| line.strip_prefix("      ")).map(str::to_owned).collect()
}

#[test]
fn config_files_are_compared_by_key() {
    for (file, old, new, expected) in [
        ("a.conf", "a = 1\nb = 2\n", "# b\nb=3\na = 1\nc = x y\n", &["a.conf: b 2 -> 3", "a.conf: c added: x y"][..]),
        ("a.properties", "a: 1\nb 2", "b 2", &["a.properties: a removed: 1"]),
        (
            "a.yson",
            "{a={n=2;l=[x]};b=<k=1>#}",
            "{b=<k=2>#;a={l=[x];n=2u}}",
            &["a.yson: a.n 2 -> 2u", "a.yson: b.@k 1 -> 2"],
        ),
        ("a.toml", "[a.b]\nc = 1\nd = true", "a.b = { d = true, c = 2 }", &["a.toml: a.b.c 1 -> 2"]),
        (
            "a.yaml",
            "a:\n- {name: x, v: 1}\n- {name: z}",
            "a: [{v: '1', name: x}, {name: z}]",
            &["a.yaml: a[x].v 1 -> \"1\""],
        ),
        ("a.json", r#"{"a": [1, 2]}"#, r#"{"a":[1,3]}"#, &["a.json: a [1,2] -> [1,3]"]),
        ("a.conf", "a = 1\nb = 2\n", "b = 2\na = 1\n", &["a.conf: only comments, order or layout changed"]),
        (
            "nginx.conf",
            "a {\n  b 1;\n}\n",
            "a {\n  b 2;\n}\n",
            &["nginx.conf: line 2 removed: b 1;", "nginx.conf: line 2 added: b 2;"],
        ),
        ("LEVEL", "info", "", &["data.LEVEL info -> \"\""]),
    ] {
        assert_eq!(details(&config_map(file, old), &config_map(file, new)), expected);
    }
}

#[test]
fn a_restart_has_its_cause_its_pods_and_its_cost() {
    let old = fixture("starrocks/complete");
    let edits = "= INFO => = WARN && not-a-real-password => another && cpu: 0.5 => cpu: 2 && replicas: 3\n    requests: {cpu: 8 => replicas: 4\n    requests: {cpu: 8";
    let report = report(&old, &with(&old, edits));
    let expected = json!([
        {"workload": "StatefulSet/sales-fe", "wave": 1, "pods": 3, "maxPods": 3,
         "causes": ["fe.conf: sys_log_level INFO -> WARN", "Secret/sales-root: data.password changed"]},
        {"workload": "StatefulSet/sales-cn", "wave": 2, "pods": 2, "maxPods": 10,
         "causes": ["containers[cn].resources.requests.cpu 500m -> 2"]},
    ]);
    assert_eq!(json!(all(&report, "restarts")), expected);
    const GI: i64 = 1 << 30;
    let requests = json!({
        "cpuMillicores": {"old": 12_000 + 24_000 + 1000, "new": 12_000 + 32_000 + 4000},
        "memoryBytes": {"old": (48 + 96 + 8) * GI, "new": (48 + 128 + 8) * GI},
        "diskBytes": {"old": (60 + 3 * 1536) * GI, "new": (60 + 4 * 1536) * GI},
    });
    assert_eq!(report["clusters"][0]["requests"], requests);
}

#[test]
fn renumbered_waves_take_one_line() {
    let old = render(fixture("starrocks/complete")).stdout;
    let run = diff(&old, &old.replace("sync-wave: \"2\"", "sync-wave: \"7\""), &["--fail-on", "change"]);
    assert_eq!(run.stdout, "Waves are renumbered: 9 objects move to another sync wave.\nOnly sync waves differ.\n");
    assert_eq!(run.status, Some(3));
}

#[test]
fn rules_of_a_later_release_are_skipped() {
    let old = render(fixture("starrocks/complete"))
        .stdout
        .replace("\"rule\":\"quorum\"", "\"rule\":\"not-yet\",\"more\":[1]");
    let codes: Vec<Json> = all(&report(&old, &with(&old, "replicas: 3 => replicas: 1")), "dangers")
        .iter()
        .map(|it| it["code"].clone())
        .collect();
    assert_eq!(codes, ["starrocks-fewer-fe"]);
}

/// `VALUE` stands for the credential, which differs between the sides.
#[test]
fn no_format_shows_a_credential_and_each_names_its_key() {
    let secret = |rest: &str| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: s}}, {rest}}}");
    let fe = |rest: &str| with(&fixture("starrocks/minimal"), &format!("    replicas: 3 =>     {rest}"));
    let plain = with(
        &fixture("dolphinscheduler/cluster"),
        "    offprint.dev/password-secret: database\n =>>  && password: \"\" =>> password: VALUE",
    );
    for (template, key) in [
        (with(&fixture("starrocks/complete"), "not-a-real-password => VALUE"), "data.password"),
        (secret("data: {anything: VALUE}"), "data.anything"),
        (secret("stringData: {app.conf: \"a = 1\\nb = VALUE\"}"), "data.app.conf"),
        (secret("data: {a: 'ENC[VALUE]'}, sops: {mac: VALUE}"), "data.a"),
        ("{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: s}, spec: {encryptedData: {a: VALUE}}}".to_owned(), "data.a"),
        ("{apiVersion: example.com/v1, kind: Own, metadata: {name: s}, data: {a: VALUE}, sops: {}}".to_owned(), "data.a"),
        (plain, "SPRING_DATASOURCE_PASSWORD"),
        (fe("feEnvVars: [{name: MYSQL_PWD, value: VALUE}]"), "MYSQL_PWD"),
        (fe("feEnvVars: [{name: URL, value: 'mysql://root:VALUE@db/a'}]"), "URL"),
        (fe("args: [--password, VALUE]"), "args"),
        (fe("feEnvVars: [{name: COPY, value: VALUE}]") + "---\n" + &secret("stringData: {token: VALUE}"), "COPY"),
        (config_map("fe.conf", "a = 1\naws_s3_secret_key = VALUE"), "aws_s3_secret_key"),
        (config_map("a.yson", "{db={password=VALUE}}"), "db.password"),
        (config_map("a.xml", "<name>fs.s3a.secret.key</name>\n<value>VALUE</value>\n"), "line 2"),
        (config_map("a.yaml", "credentials: {s3: {id: VALUE}}"), "credentials.s3.id"),
        (config_map("a.toml", "[registry.auth]\nauth = 'VALUE'"), "auth.auth"),
        (config_map("a.xml", "<property>\n<name>secret.key</name>\n<a>\nb\n</a>\n<value>VALUE</value>\n"), "line 6"),
        (config_map("a.sh", "set -e\nmysql -uroot -pVALUE\n"), "line 2"),
        (config_map("a.sql", "USE a;\nCREATE USER u IDENTIFIED BY 'VALUE';\n"), "line 2"),
        (fe("command: [curl, -u, 'admin:VALUE']"), "command"),
        (config_map("DSN", "root:VALUE@tcp(db:3306)/a"), "DSN"),
        (config_map("REPO", "https://VALUE@example.com/a"), "REPO"),
        (config_map("conn", "VALUE") + "\n---\n" + &secret("stringData: {conn: VALUE}"), "conn"),
        (config_map("DB_PASSWORD", "VALUE"), "DB_PASSWORD"),
    ] {
        for format in ["text", "markdown", "json"] {
            let run = diff(&template.replace("VALUE", "Zq7first"), &template.replace("VALUE", "Zq7other"), &["--format", format]);
            let shown = run.success().to_owned() + &run.stderr;
            assert!(shown.contains(key) && !shown.contains("Zq7") && !shown.contains("-hash"), "{template}\n{shown}");
        }
    }
}
