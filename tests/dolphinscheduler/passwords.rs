//! A plain password draws a warning, and no diagnostic shows it, whatever is wrong around it.

use offprint::{Options, Source};
use serde_json::json;

use super::facts::facts;
use super::{cluster, container, edited_in, with_envs};
use crate::support::{documents, offprint, render};

/// Every password here is made of these.
const PIECES: [&str; 3] = ["Qzx7", "Wvk9", "73519"];
const HEAD: &str = "apiVersion: ds.apache.dolphinscheduler.dev/v1alpha1\nkind: DSMaster\nmetadata: {name: m}\n";

/// `line` takes the place of the password's.
fn block(line: &str) -> String {
    let source = "    drive_name: d\n    url: jdbc:postgresql://db/ds\n    username: u\n";
    format!("{HEAD}spec:\n  datasource:\n{source}    {line}\n  replicas: 9\n")
}

fn flow(entry: &str) -> String {
    format!("{HEAD}spec: {{replicas: 9, datasource: {{drive_name: d, url: u, {entry}, username: u}}, paused: true}}\n")
}

fn with_pod(lines: &str) -> String {
    block("password: \"\"") + "  pod:\n" + lines
}

#[track_caller]
fn assert_is_kept_secret(text: &str) {
    for format in ["text", "json", "github"] {
        let run = offprint(&["check", "--format", format, "-"], text);
        let seen = run.stdout + &run.stderr;
        assert_eq!(run.status, Some(1), "{text}\n{seen}");
        assert!(!PIECES.iter().any(|piece| seen.contains(piece)), "{text}\n{seen}");
    }
}

#[test]
fn no_slip_on_the_passwords_own_line_shows_it() {
    for entry in [
        "password: Qzx7",
        "password: 73519",
        "password: [Qzx7]",
        "password: {Qzx7}",
        "password: {Qzx7, Qzx7}",
        "password: Qzx7,Wvk9",
        "password: Qzx7, Wvk9",
        "password: Qzx7,Wvk9: x",
        "password: ,Qzx7",
        "password: Qzx7: Wvk9",
        "password: Qzx7}Wvk9",
        "password: \"Qzx7",
        "password: \"Qzx7\"Wvk9",
        "password: \"Qzx7\\qWvk9\"",
        "password: !Qzx7",
        "password: *Qzx7",
        "password: &Qzx7",
        "password: @Qzx7",
        "password: Qzx7\u{7}",
        "password:Qzx7",
        "password Qzx7",
        "password=Qzx7",
        "password = Qzx7",
        "pasword: Qzx7",
        "Password: Qzx7",
        "secret: Qzx7",
        "password: Qzx7\n    password: Wvk9",
        "password: Qzx7, password: Wvk9",
        "password:\n      73519",
        "password:\n      - Qzx7",
        "password:\n      !Qzx7",
        "password: x\n    password:\n      !Qzx7",
        "password: |\n      a\n      b\n      c\n      d\n      e\n     Qzx7: [",
        "  password: Qzx7",
        "\tpassword: Qzx7",
    ] {
        assert_is_kept_secret(&block(entry));
        assert_is_kept_secret(&flow(entry));
    }
}

#[test]
fn the_parser_does_not_quote_the_first_character() {
    assert!(!render(block("password: @x")).refusal().contains('@'));
}

#[test]
fn no_other_place_that_holds_it_is_shown() {
    let patches = "metadata:\n  name: m\n  annotations:\n    offprint.dev/patches: |\n      - target: StatefulSet/*\n        patch:\n          spec:\n            template:\n              spec:\n                containers:\n                - name: m\n                  env:\n                  - name: DB_PASSWORD\n                    value: 73519\n";
    for text in [
        block("password: Qzx7Wvk9").replace("replicas: 9", "replicas: 9 # Qzx7Wvk9"),
        block("password: *it").replace("spec:\n", "spec:\n  mine: &it Qzx7\n"),
        block("password: \"\"").replace("metadata: {name: m}\n", patches),
        serde_json::to_string(&documents(&block("password: Qzx7"))[0]).unwrap(),
        serde_json::to_string_pretty(&documents(&block("password: Qzx7"))[0]).unwrap().replace("\"Qzx7\"", "\"Qzx7"),
        with_pod("    envs:\n    - name: SPRING_DATASOURCE_PASSWORD\n      value: 73519\n"),
        with_pod("    envs:\n    - name: SPRING_DATASOURCE_PASSWORD\n      vaule: Qzx7\n"),
        with_pod("    envs:\n    - name: SPRING_DATASOURCE_PASSWORD\n      valueFrom: Qzx7\n"),
        with_pod("    envs:\n    - name: SPRING_DATASOURCE_PASSWORD\n      value: x\n      value: Qzx7\n"),
        with_pod("    envs:\n    - {name: SPRING_DATASOURCE_PASSWORD, value: Qzx7,Wvk9}\n"),
        with_pod("    envs:\n    - {value: Qzx7, name: SPRING_DATASOURCE_PASSWORD\n"),
        with_pod("    envs:\n    - SPRING_DATASOURCE_PASSWORD=Qzx7\n"),
        with_pod("    envs:\n    - name: SPRING_DATASOURCE_PASSWORD=Qzx7\n"),
        with_pod("    labels: {password: Qzx7 Wvk9}\n"),
    ] {
        assert_is_kept_secret(&text);
    }
}

#[test]
fn no_url_with_a_password_is_shown() {
    for url in [
        "jdbc:mysql://db/ds?user=u&password=Qzx7",
        "jdbc:mysql://a,b/ds?password=Qzx7,Wvk9",
        "jdbc:mysql://u:Qzx7/Wvk9@db/ds",
        "jdbc:mysql://u:Qzx7,Wvk9@db/ds",
        "jdbc:oracle:thin:u/Qzx7@db:1521/ds",
        "postgres://u:Qzx7@db/ds",
        "\"jdbc:mysql://db/ds?password=\\\n      Qzx7\"",
        "[\"jdbc:mysql://db/ds?password=Qzx7\"]",
        "\"jdbc:mysql://db/ds?password=Qzx7",
    ] {
        assert_is_kept_secret(&block("password: \"\"").replace("jdbc:postgresql://db/ds", url));
        assert_is_kept_secret(&flow("password: \"\"").replace("url: u", &format!("url: {url}")));
        assert_is_kept_secret(&block("password: \"\"").replace("spec:\n", &format!("spec:\n  log_pvc_name: {url}\n")));
    }
}

#[test]
fn a_line_with_no_password_is_still_shown() {
    assert!(render(block("password: Qzx7")).refusal().contains("  replicas: 9"));
    assert!(render(flow("password: \"\"")).refusal().contains("{replicas: 9"));
    assert!(render(block("password: \"\"") + "  pod: [}\n").refusal().contains("pod: [}"));
}

#[test]
fn each_plain_password_draws_a_warning_and_is_named_in_a_fact() {
    let text = edited_in(&cluster(), "DSMaster", "    offprint.dev/password-secret: database\n", "");
    let text = edited_in(&text, "DSMaster", "password: \"\"", "password: Qzx7");
    let text = edited_in(&text, "DSMaster", "/flows", "/flows?password=Wvk9");
    let entries = ["- {name: REGISTRY_PASSWORD, value: '73519'}", "- {name: COPIED_PASSWORD, value: $(OTHER)}"];
    let run = render(with_envs(&text, "DSMaster", &entries));
    assert_eq!(run.codes(), ["dolphinscheduler-plain-password"; 3]);

    let variables = json!(["REGISTRY_PASSWORD", "SPRING_DATASOURCE_PASSWORD", "SPRING_DATASOURCE_URL"]);
    let mut holders = 0;
    for workload in run.objects().iter().filter(|object| object["spec"]["template"].is_object()) {
        let shows = |part: &serde_json::Value| PIECES.iter().any(|piece| part.to_string().contains(piece));
        let named = facts(workload, "password-exposed").first().map(|fact| fact["variables"].clone());
        assert_eq!(named.as_ref(), shows(container(workload)).then_some(&variables));
        assert!(!shows(&workload["metadata"]["annotations"]));
        holders += named.iter().count();
    }
    assert_eq!(holders, 2, "the masters and the schema Job");
}

#[test]
fn a_password_beside_its_secret_draws_a_warning_and_is_not_printed() {
    let run = render(edited_in(&cluster(), "DSApi", "password: \"\"", "password: Qzx7"));
    assert_eq!(run.codes(), ["dolphinscheduler-plain-password"]);
    assert_eq!(run.success(), render(cluster()).success());
}

/// One character is typed, or typed over another, at each place near the password.
#[test]
fn no_single_slip_shows_it() {
    let shows = |text: &String| {
        let found = match offprint::render([Source::new("spec", text.as_str())], &Options::default()) {
            Ok(rendered) => rendered.warnings().to_vec(),
            Err(refused) => refused.diagnostics().to_vec(),
        };
        format!("{found:?}").contains("Qzx7")
    };
    let mut slips = Vec::new();
    for base in [block("password: Qzx7"), flow("password: Qzx7"), flow("password: \"Qzx7\"")] {
        let key = base.find("password").unwrap();
        for at in key - 6..key + 20 {
            for typed in ["", " ", "\t", "\n", ":", ",", "{", "}", "[", "\"", "'", "#", "-", "&", "*", "!", "x"] {
                slips.extend([at, at + 1].map(|rest| [&base[..at], typed, &base[rest..]].concat()));
            }
        }
    }
    slips.retain(shows);
    assert!(slips.is_empty(), "{}", slips.join("\n").replace(HEAD, ""));
}
