//! Checks generated ConfigMaps and Secrets.

use k8s_openapi::api::core::v1::{ConfigMap, Secret};

use super::{Checker, MOST_DATA};
use crate::k8s::given;
use crate::k8s::names::DATA_KEY;

/// The keys that the API server wants in a Secret of this type: at least one of each list.
pub(super) fn keys_for(secret_type: &str) -> &'static [&'static [&'static str]] {
    match secret_type {
        "kubernetes.io/basic-auth" => &[&["username", "password"]],
        "kubernetes.io/dockercfg" => &[&[".dockercfg"]],
        "kubernetes.io/dockerconfigjson" => &[&[".dockerconfigjson"]],
        "kubernetes.io/ssh-auth" => &[&["ssh-privatekey"]],
        "kubernetes.io/tls" => &[&["tls.crt"], &["tls.key"]],
        _ => &[],
    }
}

pub(super) fn config_map(check: &mut Checker, map: &ConfigMap) {
    let text = map.data.iter().flatten().map(|(key, value)| ("data", key, value.len()));
    let binary = map.binary_data.iter().flatten().map(|(key, value)| ("binaryData", key, value.0.len()));
    entries(check, text.chain(binary));
    check.within("binaryData", &map.binary_data, |check, binary| {
        for key in binary.keys().filter(|key| map.data.as_ref().is_some_and(|text| text.contains_key(*key))) {
            check.that(false, key, "is in `data` too", "keep one of them");
        }
    });
}

pub(super) fn secret(check: &mut Checker, secret: &Secret) {
    let binary = secret.data.iter().flatten().map(|(key, value)| ("data", key, value.0.len()));
    let all = binary.chain(secret.string_data.iter().flatten().map(|(key, value)| ("stringData", key, value.len())));
    for wanted in keys_for(given(&secret.type_).unwrap_or_default()) {
        let has_one = all.clone().any(|(_, key, _)| wanted.contains(&key.as_str()));
        check.that(has_one, "type", &format!("needs the key `{}`", wanted[0]), "add it, or use `Opaque`");
    }
    entries(check, all);
}

/// Each is a field, a key in it, and the size of its value.
fn entries<'a>(check: &mut Checker, all: impl Iterator<Item = (&'static str, &'a String, usize)>) {
    let mut total = 0;
    for (field, key, size) in all {
        check.enter(field, |check| check.name(key, key, DATA_KEY));
        total += size;
    }
    check.that(
        total <= MOST_DATA,
        "data",
        "is more than 1 MiB",
        "split it: this is the limit for a ConfigMap or Secret",
    );
}
