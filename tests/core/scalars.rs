//! Unquoted scalars mean to us what they mean to kubectl, and strings that look like them stay strings.

use std::process::Command;

use serde_json::{Value as Json, json};

use super::object;
use crate::support::{offprint, render, run};

fn table() -> Vec<(&'static str, Json)> {
    let mut table = vec![
        ("0755", json!(493)),
        ("0o17", json!(15)),
        ("0xfF", json!(255)),
        ("-0b11", json!(-3)),
        ("08", json!(8)),
        ("000", json!(0)),
        ("2_500", json!(2500)),
        ("2e2", json!(200)),
        ("2E+2", json!(200)),
        ("3.0", json!(3)),
        ("2.50", json!(2.5)),
        (".25", json!(0.25)),
        ("7.", json!(7)),
        ("+4", json!(4)),
        ("-0", json!(0)),
        ("1e-7", json!(1e-7)),
        ("9223372036854775807", json!(i64::MAX)),
    ];
    table.extend(["y", "Y", "yes", "YES", "on", "On", "True"].map(|text| (text, json!(true))));
    table.extend(["n", "N", "no", "NO", "off", "OFF", "FALSE"].map(|text| (text, json!(false))));
    table.extend(["~", "null", "Null", "NULL"].map(|text| (text, Json::Null)));
    let strings = [
        "oN",
        "nULL",
        "12:45",
        "1:02:03",
        "2031-05-06",
        "2031-05-06T07:08:09Z",
        "3.5.7",
        "8Gi",
        "=",
        "0x",
        "1e",
        "inf",
        "1e999",
        "_1",
        "._5",
        "+",
        ".",
    ];
    table.extend(strings.map(|text| (text, json!(text))));
    table
}

/// A kind that nobody knows, so that nothing but the YAML reader decides.
fn holder(scalars: impl Iterator<Item = String>) -> String {
    object(
        "example.com/v1 Holder",
        "h",
        &format!("values:\n{}", scalars.map(|text| format!("- {text}\n")).collect::<String>()),
    )
}

fn as_we_read(yaml: &str) -> Json {
    serde_json::from_str::<Json>(offprint(&["render", "-o", "json", "-"], yaml).success()).unwrap()["items"][0]["values"].take()
}

fn as_kubectl_reads(yaml: &str) -> Json {
    let mut kubectl = Command::new("kubectl");
    kubectl.args(["--kubeconfig", "/dev/null", "annotate", "--local", "-o", "json", "-f", "-", "a=b"]);
    serde_json::from_str::<Json>(run(&mut kubectl, yaml).success()).unwrap()["values"].take()
}

fn reads_and_rereads_the_table(read: fn(&str) -> Json) {
    let (texts, values): (Vec<&str>, Vec<Json>) = table().into_iter().unzip();
    let plain = holder(texts.iter().map(|text| text.to_string()));
    let quoted = holder(texts.iter().map(|text| format!("'{text}'")));
    assert_eq!(read(&plain), json!(values));
    assert_eq!(read(render(&plain).success()), json!(values));
    assert_eq!(read(render(&quoted).success()), json!(texts));
}

#[test]
fn we_read_the_table_and_what_we_write_of_it() {
    reads_and_rereads_the_table(as_we_read);
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_reads_the_table_and_what_we_write_of_it() {
    reads_and_rereads_the_table(as_kubectl_reads);
}

#[test]
fn what_json_cannot_hold_is_refused() {
    for text in [".inf", "-.INF", ".nan", "!custom a", "{[a]: b}"] {
        assert_eq!(render(holder([text.to_owned()].into_iter())).codes(), ["syntax"], "{text}");
    }
}
