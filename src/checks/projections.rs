//! Checks the volumes whose files Kubernetes writes from ConfigMaps, Secrets, the pod's own fields and tokens.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::{DownwardAPIVolumeFile, KeyToPath, Volume, VolumeProjection};

use super::Checker;
use super::env::{pod_field, resource_field};
use crate::formats::yaml::encode;
use crate::k8s::given;
use crate::k8s::names::{DNS_SUBDOMAIN, RELATIVE_PATH};

/// The files so far of a projected volume, which may have each once. The other kinds let the last one win.
type Paths = Option<HashSet<String>>;

pub(super) fn of(check: &mut Checker, volume: &Volume) {
    check.within("configMap", &volume.config_map, |check, it| {
        check.name("name", &it.name, DNS_SUBDOMAIN);
        mode(check, "defaultMode", it.default_mode);
        keys(check, &it.items, &mut None);
    });
    check.within("secret", &volume.secret, |check, it| {
        check.name("secretName", it.secret_name.as_deref().unwrap_or_default(), DNS_SUBDOMAIN);
        mode(check, "defaultMode", it.default_mode);
        keys(check, &it.items, &mut None);
    });
    check.within("downwardAPI", &volume.downward_api, |check, it| {
        mode(check, "defaultMode", it.default_mode);
        fields(check, &it.items, &mut None);
    });
    check.within("projected", &volume.projected, |check, it| {
        mode(check, "defaultMode", it.default_mode);
        let paths = &mut Some(HashSet::new());
        check.each("sources", &it.sources, |check, it| source(check, it, paths));
    });
}

fn source(check: &mut Checker, source: &VolumeProjection, paths: &mut Paths) {
    check.that(encode(source).entries().len() <= 1, "", "has more than one source", "give each an item of its own");
    check.within("configMap", &source.config_map, |check, it| {
        check.name("name", &it.name, DNS_SUBDOMAIN);
        keys(check, &it.items, paths);
    });
    check.within("secret", &source.secret, |check, it| {
        check.name("name", &it.name, DNS_SUBDOMAIN);
        keys(check, &it.items, paths);
    });
    check.within("downwardAPI", &source.downward_api, |check, it| fields(check, &it.items, paths));
    check.within("serviceAccountToken", &source.service_account_token, |check, it| {
        file(check, &it.path, None, &mut None);
        check.between("expirationSeconds", it.expiration_seconds, 600..=1 << 32);
    });
    check.gated(source.cluster_trust_bundle.is_some(), "clusterTrustBundle", "ClusterTrustBundleProjection");
    check.gated(source.pod_certificate.is_some(), "podCertificate", "PodCertificateRequest");
}

fn keys(check: &mut Checker, listed: &Option<Vec<KeyToPath>>, paths: &mut Paths) {
    check.each("items", listed, |check, item| {
        check.filled("key", &item.key);
        file(check, &item.path, item.mode, paths);
    });
}

fn fields(check: &mut Checker, listed: &Option<Vec<DownwardAPIVolumeFile>>, paths: &mut Paths) {
    check.each("items", listed, |check, item| {
        file(check, &item.path, item.mode, paths);
        check.exactly_one(&[
            ("fieldRef", item.field_ref.is_some()),
            ("resourceFieldRef", item.resource_field_ref.is_some()),
        ]);
        check.within("fieldRef", &item.field_ref, |check, it| {
            pod_field(check, it, &["metadata.labels", "metadata.annotations"])
        });
        check.within("resourceFieldRef", &item.resource_field_ref, |check, it| {
            check.present(
                given(&it.container_name).is_some(),
                "containerName",
                "name the container whose resources to read",
            );
            resource_field(check, it);
        });
    });
}

fn file(check: &mut Checker, path: &str, own_mode: Option<i32>, paths: &mut Paths) {
    check.present(!path.is_empty(), "path", "add `path`");
    check.name("path", path, RELATIVE_PATH);
    check.that(
        !path.starts_with(".."),
        "path",
        "starts with `..`",
        "choose another name: the kubelet reserves this one",
    );
    if let Some(paths) = paths {
        check.first("path", path.to_owned(), paths);
    }
    mode(check, "mode", own_mode);
}

fn mode(check: &mut Checker, key: &str, mode: Option<i32>) {
    let is_mode = mode.is_none_or(|mode| (0..=0o777).contains(&mode));
    check.that(is_mode, key, "is not a file mode", "write it in octal with a leading 0, such as `0644`");
}
