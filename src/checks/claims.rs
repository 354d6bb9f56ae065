//! Checks claims and their templates.

use k8s_openapi::api::core::v1::PersistentVolumeClaimSpec;

use super::{Checker, metadata};
use crate::k8s::names::DNS_SUBDOMAIN;
use crate::k8s::quantity::nanos;
use crate::k8s::{given, items};

pub(super) fn claim(check: &mut Checker, spec: &PersistentVolumeClaimSpec) {
    check.present(!items(&spec.access_modes).is_empty(), "accessModes", "add `accessModes: [ReadWriteOnce]`");
    let modes = ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"];
    check.each("accessModes", &spec.access_modes, |check, mode| check.one_of("", mode, &modes));
    let has_sole = items(&spec.access_modes).iter().any(|mode| mode == "ReadWriteOncePod");
    let has_other = items(&spec.access_modes).iter().any(|mode| mode != "ReadWriteOncePod");
    check.that(!(has_sole && has_other), "accessModes", "has another mode beside `ReadWriteOncePod`", "keep one");
    check.optional_name("volumeAttributesClassName", &spec.volume_attributes_class_name, DNS_SUBDOMAIN);
    sources(check, spec);
    check.optional_name("storageClassName", &spec.storage_class_name, DNS_SUBDOMAIN);
    check.one_of_if_set("volumeMode", &spec.volume_mode, &["Filesystem", "Block"]);
    check.within("selector", &spec.selector, metadata::selector);
    let size = spec.resources.as_ref().and_then(|resources| resources.requests.as_ref()?.get("storage"));
    check.enter("resources", |check| {
        check.enter("requests", |check| {
            check.present(size.is_some(), "storage", "a claim needs a size, such as `10Gi`");
            check.that(
                size.and_then(nanos).is_none_or(|size| size > 0),
                "storage",
                "must be above 0",
                "give the claim a size",
            );
        });
    });
}

/// What a new volume is filled from.
fn sources(check: &mut Checker, spec: &PersistentVolumeClaimSpec) {
    let old = spec.data_source.as_ref().map(|it| (given(&it.api_group), &it.kind, &it.name));
    let new = spec.data_source_ref.as_ref().map(|it| (given(&it.api_group), &it.kind, &it.name));
    for (key, source) in [("dataSource", old), ("dataSourceRef", new)] {
        check.within(key, &source, |check, &(group, kind, name)| {
            check.filled("name", name);
            check.filled("kind", kind);
            match group {
                Some(group) => check.name("apiGroup", group, DNS_SUBDOMAIN),
                None => check.one_of("kind", kind, &["PersistentVolumeClaim"]),
            }
        });
    }
    check.not_with(old.zip(new).is_some_and(|(old, new)| old != new), "dataSource", "another `dataSourceRef`");
    check.within("dataSourceRef", &spec.data_source_ref, |check, it| {
        check.gated(given(&it.namespace).is_some(), "namespace", "CrossNamespaceVolumeDataSource")
    });
}
