//! Volumes and claims.

use k8s_openapi::api::core::v1::{KeyToPath, PersistentVolumeClaimSpec, Volume};

use super::{Checker, metadata};
use crate::input::encode;
use crate::k8s::items;
use crate::k8s::names::{DNS_LABEL, DNS_SUBDOMAIN, RELATIVE_PATH};
use crate::k8s::quantity::Amount;

pub(super) fn volume(check: &mut Checker<'_>, volume: &Volume) {
    check.name("name", &volume.name, DNS_LABEL);
    // The name, and one of some thirty sources. With none, it is an emptyDir.
    check.that(
        encode(volume).entries().len() <= 2,
        "",
        "has more than one source",
        "keep one; in a patch, set the other to `null`",
    );
    check.within("hostPath", &volume.host_path, |check, it| {
        let is_plain = it.path.starts_with('/') && !it.path.split('/').any(|part| part == "..");
        check.that(is_plain, "path", "must be absolute, with no `..`", "write it like `/mnt/data`");
        let types = ["DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"];
        check.optional_one_of("type", &it.type_, &types);
    });
    check.within("emptyDir", &volume.empty_dir, |check, it| {
        check.that(
            it.size_limit.as_ref().and_then(Amount::of).is_none_or(|size| size.nanos >= 0),
            "sizeLimit",
            "is negative",
            "use 0 or more",
        );
    });
    check.within("persistentVolumeClaim", &volume.persistent_volume_claim, |check, it| {
        check.name("claimName", &it.claim_name, DNS_SUBDOMAIN)
    });
    check.within("configMap", &volume.config_map, |check, it| {
        check.name("name", &it.name, DNS_SUBDOMAIN);
        files(check, it.default_mode, &it.items);
    });
    check.within("secret", &volume.secret, |check, it| {
        check.name("secretName", it.secret_name.as_deref().unwrap_or_default(), DNS_SUBDOMAIN);
        files(check, it.default_mode, &it.items);
    });
    check.within("projected", &volume.projected, |check, it| {
        files(check, it.default_mode, &None);
        check.each("sources", &it.sources, |check, source| {
            check.within("configMap", &source.config_map, |check, it| files(check, None, &it.items));
            check.within("secret", &source.secret, |check, it| files(check, None, &it.items));
        });
    });
    check.within("ephemeral", &volume.ephemeral, |check, it| {
        check.present(it.volume_claim_template.is_some(), "volumeClaimTemplate", "add `volumeClaimTemplate`");
        check.within("volumeClaimTemplate", &it.volume_claim_template, |check, it| {
            check.enter("spec", |check| claim(check, &it.spec))
        });
    });
}

fn files(check: &mut Checker<'_>, default_mode: Option<i32>, listed: &Option<Vec<KeyToPath>>) {
    let mode = |check: &mut Checker<'_>, key, mode: Option<i32>| {
        check.that(
            mode.is_none_or(|mode| (0..=0o777).contains(&mode)),
            key,
            "is not a file mode",
            "write it in octal with a leading 0, such as `0644`",
        );
    };
    mode(check, "defaultMode", default_mode);
    check.each("items", listed, |check, item| {
        check.present(!item.path.is_empty(), "path", "add `path`");
        check.name("path", &item.path, RELATIVE_PATH);
        mode(check, "mode", item.mode);
    });
}

pub(super) fn claim(check: &mut Checker<'_>, spec: &PersistentVolumeClaimSpec) {
    check.present(!items(&spec.access_modes).is_empty(), "accessModes", "add `accessModes: [ReadWriteOnce]`");
    let modes = ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"];
    check.each("accessModes", &spec.access_modes, |check, mode| check.one_of("", mode, &modes));
    check.optional_name("storageClassName", &spec.storage_class_name, DNS_SUBDOMAIN);
    check.optional_one_of("volumeMode", &spec.volume_mode, &["Filesystem", "Block"]);
    check.within("selector", &spec.selector, metadata::selector);
    let size = spec.resources.as_ref().and_then(|resources| resources.requests.as_ref()?.get("storage"));
    check.enter("resources", |check| {
        check.enter("requests", |check| {
            check.present(size.is_some(), "storage", "a claim needs a size, such as `10Gi`");
            check.that(
                size.and_then(Amount::of).is_none_or(|size| size.nanos > 0),
                "storage",
                "must be above 0",
                "give the claim a size",
            );
        });
    });
}
