//! Gives Secrets to `offprint secrets`, and reads what it mints with openssl.

use std::path::Path;
use std::process::Command;

use base64::Engine as _;
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::support::{Run, offprint, run};

pub fn secret(name: &str, data: Json) -> String {
    format!(
        "---\n{}\n",
        serde_json::json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data})
    )
}

pub fn mint(input: &str, flags: &[&str]) -> Run {
    offprint(&[&["secrets", "-"], flags].concat(), input)
}

/// A ConfigMap or Secret as a pod would find it mounted.
pub fn mounted(object: &Json) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (key, value) in object["data"].as_object().unwrap() {
        let text = value.as_str().unwrap();
        let bytes = match object["kind"].as_str() {
            Some("Secret") => base64::engine::general_purpose::STANDARD.decode(text).unwrap(),
            _ => text.into(),
        };
        write_executable(&folder.path().join(key), bytes);
    }
    folder
}

/// Through `install`, since a file that this process has open to write cannot be run by another of its threads.
pub fn write_executable(path: &Path, content: impl AsRef<[u8]>) {
    run(Command::new("install").args(["-D", "/dev/stdin"]).arg(path), content).success();
}

/// `words` are split at spaces.
pub fn openssl(folder: &Path, words: &str) -> Run {
    run(Command::new("openssl").args(words.split(' ')).current_dir(folder), "")
}

pub fn show(folder: &Path, file: &str, what: &str) -> String {
    openssl(folder, &format!("x509 -in {file} -noout -nameopt RFC2253 {what}")).success().trim().to_owned()
}

#[track_caller]
pub fn assert_lasts(folder: &Path, file: &str, days: u32) {
    let outlasts = |days: u32| openssl(folder, &format!("x509 -in {file} -noout -checkend {}", days * 86400)).status;
    assert_eq!([outlasts(days - 1), outlasts(days + 1)], [Some(0), Some(1)], "{file}");
}
