//! A value is shown only if neither its name nor its text could be a credential's.

use serde_json::json;

use super::values::{config_map, details};
use super::{diff, with};

fn pod(container: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: d}}, spec: {{template: {{spec: {{containers: [{{name: c, {container}}}]}}}}}}}}"
    )
}

fn variable(name: &str, value: &str) -> String {
    pod(&format!("env: [{}]", json!({"name": name, "value": value})))
}

#[track_caller]
fn assert_hidden(template: &str, [one, other]: [&str; 2]) {
    let run = diff(&template.replace("VALUE", one), &template.replace("VALUE", other), &["--format", "markdown"]);
    let shown = run.success().to_owned() + &run.stderr;
    assert!(
        shown.contains("1 object differs") && !shown.contains(one) && !shown.contains(other),
        "{template}\n{shown}"
    );
}

#[test]
fn any_text_is_hidden_under_a_name_that_could_be_a_credentials() {
    let names = "DB_PASSWORD_PROD ENCRYPTION_KEY ARANGO_LICENSE_KEY ZOOKEEPER_DIGEST SENTRY_DSN AWS_SK hmacSalt PGPASS \
                 SLACK_WEBHOOK ADMIN_PIN sasl.jaas.config SECRET_KEY_BASE X_AUTH ROOTPW DB_USERINFO MASTER_PHRASE";
    let variables = names.split_whitespace().map(|name| variable(name, "VALUE"));
    let others = [
        config_map(
            "a.xml",
            "<property>\n<value>VALUE</value>\n<a/>\n<a/>\n<name>fs.azure.account.key.x</name>\n</property>\n",
        ),
        config_map("a.sql", "CREATE USER a\n  IDENTIFIED BY\n  'VALUE';\n"),
        config_map("redis", "port 1\nrequirepass VALUE\n"),
        config_map(".pgpass", "db:5432:a:b:VALUE\nother\n"),
        config_map("users", "a:VALUE\nb:c\n"),
        config_map("a.yaml", "headers: [{key: X-Token, value: VALUE}]"),
        variable("JAVA_OPTS", "-Xmx1g -Dtrust.store.password=VALUE"),
        variable("URL", "https://example.com/a?sig=VALUE"),
        pod("args: [redis-cli, -a, aVALUE]"),
        pod("args: [mysql, -pVALUE]"),
        pod("args: [user, set-password, bob, 'VALUE']"),
        pod("args: [sh, -c, \"set -e\\nexport TOKEN=VALUE\\n\"]"),
        pod("livenessProbe: {httpGet: {port: 1, httpHeaders: [{name: Authorization, value: 'VALUE'}]}}"),
    ];
    for template in variables.chain(others) {
        assert_hidden(&template, ["tiger", "otter"]);
    }
    assert_hidden(&variable("PIN", "VALUE"), ["4711", "9182"]);
}

#[test]
fn text_that_could_be_a_credential_is_hidden_under_any_name() {
    let annotated = "{apiVersion: v1, kind: Service, metadata: {name: s, annotations: {note: 'VALUE'}}}".to_owned();
    let custom = "{apiVersion: example.com/v1, kind: Own, metadata: {name: o}, spec: {a: ['VALUE']}}".to_owned();
    let templates = [
        variable("EXTRA", "VALUE"),
        variable("EXTRA", "a VALUE"),
        pod("args: ['--extra=VALUE']"),
        pod("args: [run, 'VALUE']"),
        config_map("a.conf", "extra = VALUE\n"),
        config_map("a.sh", "set -e\nrun VALUE\n"),
        config_map("one", "VALUE"),
        annotated,
        custom,
    ];
    for values in [
        ["Zq8Xw3old", "Zq8Xw3new"],
        ["swordfish", "changeme"],
        ["hunter22", "summer2024"],
        ["p@ss!", "t#p$x"],
        ["839201", "55512345"],
        ["5f1d9a0c7be34e6f", "dGhpcyBpcyBpdA=="],
    ] {
        templates.iter().for_each(|template| assert_hidden(template, values));
    }
    assert_hidden(&variable("PING", "https://example.com/VALUE"), ["correct-horse-battery", "abcdefghijklmnop"]);
    assert_hidden(&variable("DB_OPTS", "scott/VALUE"), ["swordfish", "changeme"]);
    assert_hidden(&variable("EXTRA", "VALUE"), ["red fox blue sky", "old cat wet dog"]);
    for template in
        [variable("HOOK_URL", "https://example.com/services/VALUE"), config_map("a.properties", "a = 1\nVALUE\n")]
    {
        assert_hidden(&template, ["Zq8Xw3old", "xKfTqWmZpLrV"]);
    }
}

#[test]
fn ports_sizes_levels_images_and_flags_stay_readable() {
    for (name, old, new) in [
        ("http_port", "8030", "18030"),
        ("auth_port", "9000", "9001"),
        ("auth_enabled", "true", "false"),
        ("key_cache_size", "1073741824", "2Gi"),
        ("mem_limit", "80%", "0.9"),
        ("query_timeout", "30s", "86400"),
        ("sys_log_level", "INFO", "WARNING"),
        ("run_mode", "shared_nothing", "shared_data"),
        ("JAVA_OPTS", "-Xmx8192m -XX:+UseG1GC -Dlog4j2.formatMsgNoLookups=true", "-Xmx16g -XX:MaxGCPauseMillis=200"),
        ("JOB_IMAGE", "example.com/ytsaurus:stable-25.2.2", "example.com/ytsaurus:25.3"),
        ("ZOOKEEPER", "zookeeper:2181", "zk-0.zk.svc:2181,zk-1.zk.svc:2181"),
        ("URL", "jdbc:postgresql://postgres:5432/flows", "https://example.com/v2"),
        ("storage_root_path", "/opt/starrocks/be/storage", "${STARROCKS_HOME}/data1"),
        ("AGENT", "redis:7.2-alpine", "123456789012.dkr.ecr.us-east-1.amazonaws.com/fe:3.5.7"),
        ("GC", "-Xlog:gc*:file=/tmp/gc.log", "-p 9030 -port=80"),
        ("ENVIRONMENT", "staging", "production"),
        ("TZ", "UTC", "Europe/Amsterdam"),
    ] {
        let changes = details(&variable(name, old), &variable(name, new));
        assert_eq!(changes, [format!("spec.template.spec.containers[c].env[{name}].value {old} -> {new}")]);
    }
}

#[test]
fn a_changed_argument_is_shown_as_that_argument() {
    let old = pod("command: [arangod, --log.level=INFO, --server.jwt-secret=a, --threads, '4', --old, -Xmx1g]");
    for (edits, expected) in [
        ("INFO => DEBUG", &["[--log.level] INFO -> DEBUG"][..]),
        ("'4' => '8' && secret=a => secret=b", &["[--server.jwt-secret] changed", "[--threads] 4 -> 8"]),
        ("--old,  =>  && arangod,  => arangod, --cache.size=1Gi, ", &["[--cache.size] added: 1Gi", " removed: --old"]),
        ("Xmx1g => Xmx2g", &[" -Xmx1g -> -Xmx2g"]),
    ] {
        let expected = expected.iter().map(|change| format!("spec.template.spec.containers[c].command{change}"));
        assert_eq!(details(&old, &with(&old, edits)), Vec::from_iter(expected));
    }
}

#[test]
fn a_wholly_rewritten_file_lists_its_first_changes_and_counts_the_rest() {
    let file =
        |word: &str| config_map("a.txt", &(0..40_000).map(|line| format!("{word} {line}\n")).collect::<String>());
    let changes = details(&file("a"), &file("b"));
    assert_eq!(
        (changes.len(), &*changes[0], &*changes[1000]),
        (1001, "a.txt: line 1 removed: a 0", "a.txt: 79000 more changed")
    );
}
