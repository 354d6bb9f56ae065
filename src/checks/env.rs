//! Checks a container's variables.

use k8s_openapi::api::core::v1::{Container, EnvVarSource, ObjectFieldSelector, PodSpec, ResourceFieldSelector};

use super::Checker;
use super::resources::is_built_in;
use crate::diagnostic::codes;
use crate::k8s::names::{ANNOTATION_KEY, DATA_KEY, DNS_SUBDOMAIN, ENV_NAME, LABEL_KEY, RELATIVE_PATH};
use crate::k8s::{given, items};

pub(super) fn variables(check: &mut Checker, container: &Container, pod: &PodSpec) {
    check.each("env", &container.env, |check, variable| {
        // Not quoted: `NAME=value` here is a common slip, and the value may be a password.
        if !(ENV_NAME.accepts)(&variable.name) {
            check.flag(codes::INVALID_NAME, "name", "is not a valid name", ENV_NAME.hint);
        }
        check.within("valueFrom", &variable.value_from, |check, source| {
            check.that(given(&variable.value).is_none(), "", "cannot go with `value`", "remove one of them");
            value_source(check, source, pod);
        });
    });
    check.each("envFrom", &container.env_from, |check, source| {
        check.exactly_one(&[
            ("configMapRef", source.config_map_ref.is_some()),
            ("secretRef", source.secret_ref.is_some()),
        ]);
        check.optional_name("prefix", &source.prefix, ENV_NAME);
        check.within("configMapRef", &source.config_map_ref, |check, it| check.name("name", &it.name, DNS_SUBDOMAIN));
        check.within("secretRef", &source.secret_ref, |check, it| check.name("name", &it.name, DNS_SUBDOMAIN));
    });
}

fn value_source(check: &mut Checker, source: &EnvVarSource, pod: &PodSpec) {
    check.exactly_one(&[
        ("secretKeyRef", source.secret_key_ref.is_some()),
        ("configMapKeyRef", source.config_map_key_ref.is_some()),
        ("fieldRef", source.field_ref.is_some()),
        ("resourceFieldRef", source.resource_field_ref.is_some()),
        ("fileKeyRef", source.file_key_ref.is_some()),
    ]);
    let keyed = |check: &mut Checker, name: &str, key: &str| {
        check.name("name", name, DNS_SUBDOMAIN);
        check.name("key", key, DATA_KEY);
    };
    check.within("secretKeyRef", &source.secret_key_ref, |check, it| keyed(check, &it.name, &it.key));
    check.within("configMapKeyRef", &source.config_map_key_ref, |check, it| keyed(check, &it.name, &it.key));
    let of_running_pod = [
        "spec.nodeName",
        "spec.serviceAccountName",
        "status.hostIP",
        "status.hostIPs",
        "status.podIP",
        "status.podIPs",
    ];
    check.within("fieldRef", &source.field_ref, |check, it| pod_field(check, it, &of_running_pod));
    check.within("resourceFieldRef", &source.resource_field_ref, resource_field);
    check.within("fileKeyRef", &source.file_key_ref, |check, it| {
        check.gated(true, "", "EnvFiles");
        check.name("key", &it.key, ENV_NAME);
        check.filled("path", &it.path);
        check.name("path", &it.path, RELATIVE_PATH);
        let is_scratch = items(&pod.volumes).iter().any(|one| one.name == it.volume_name && one.empty_dir.is_some());
        check.that(
            is_scratch,
            "volumeName",
            "is not an `emptyDir` of the pod",
            "name an `emptyDir` volume that holds the file",
        );
    });
}

/// Variables and files can each have `more` fields than those that they share.
pub(super) fn pod_field(check: &mut Checker, it: &ObjectFieldSelector, more: &[&str]) {
    check.optional_one_of("apiVersion", &it.api_version, &["v1"]);
    let subscript = |map: &str| it.field_path.strip_prefix(map)?.strip_prefix("['")?.strip_suffix("']");
    if let Some(key) = subscript("metadata.labels") {
        check.name("fieldPath", key, LABEL_KEY);
    } else if let Some(key) = subscript("metadata.annotations") {
        check.name("fieldPath", key, ANNOTATION_KEY);
    } else {
        let shared = ["metadata.name", "metadata.namespace", "metadata.uid"];
        if !shared.contains(&it.field_path.as_str()) {
            check.one_of("fieldPath", &it.field_path, &[&shared, more].concat());
        }
    }
}

pub(super) fn resource_field(check: &mut Checker, it: &ResourceFieldSelector) {
    let name = it.resource.strip_prefix("limits.").or_else(|| it.resource.strip_prefix("requests."));
    let hint = "write it like `limits.cpu` or `requests.memory`";
    check.that(name.is_some_and(is_built_in), "resource", "is not a request or a limit", hint);
    let sizes = ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];
    // An export has 0 for none.
    if let Some(divisor) = it.divisor.as_ref().filter(|divisor| divisor.0 != "0") {
        check.one_of("divisor", &divisor.0, if name == Some("cpu") { &["1m", "1"] } else { &sizes });
    }
}
