//! A real API server accepts every fixture, and stores it as we print it.

use serde_json::{Value as Json, json};

use crate::support::{flags_of, good_fixtures, kubectl, offprint};

/// Where `stored` lacks or respells something of `printed`. Either leaves Argo CD out of sync.
fn drift(printed: &Json, stored: &Json, path: &str) -> Vec<String> {
    match printed {
        Json::Object(map) => {
            map.iter().flat_map(|(key, value)| drift(value, &stored[key], &format!("{path}.{key}"))).collect()
        }
        Json::Array(items) => {
            items.iter().enumerate().flat_map(|(index, item)| drift(item, &stored[index], path)).collect()
        }
        // The server leaves out a zero value, and Argo CD does the same to its side.
        _ if printed == stored || (stored.is_null() && [json!(""), json!(0), json!(false)].contains(printed)) => {
            Vec::new()
        }
        _ => vec![format!("{path}: {printed} is stored as {stored}")],
    }
}

#[test]
#[ignore = "needs an API server"]
fn every_fixture_is_accepted_and_stored_as_printed() {
    let served = kubectl(&["api-versions"], "").success().to_owned();
    let mut faults = Vec::new();
    for path in good_fixtures() {
        let text = std::fs::read_to_string(&path).unwrap();
        let mut objects = offprint(&[&["render", "-"], &*flags_of(&text)].concat(), &text).objects();
        // A Secret is the user's own, and is stored in another form.
        objects.retain(|object| served.lines().any(|line| object["apiVersion"] == line) && object["kind"] != "Secret");
        let namespaces = objects
            .iter()
            .filter_map(|object| object["metadata"]["namespace"].as_str())
            .collect::<std::collections::BTreeSet<_>>();
        let namespaces = namespaces
            .iter()
            .map(|name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}).to_string());
        kubectl(&["apply", "--server-side", "-f", "-"], &namespaces.collect::<String>()).success();

        let dry_run = [
            "apply",
            "--server-side",
            "--force-conflicts",
            "--validate=strict",
            "--dry-run=server",
            "-o",
            "json",
            "-f",
            "-",
        ];
        let run = kubectl(&dry_run, &json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
        let stored: Json = serde_json::from_str(&run.stdout).unwrap_or_default();
        let stored = if stored["kind"] == "List" { stored["items"].clone() } else { json!([stored]) };
        let found = if run.status == Some(0) { drift(&json!(objects), &stored, "") } else { vec![run.stderr] };
        faults.extend(found.into_iter().map(|fault| format!("{}: {fault}", path.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
