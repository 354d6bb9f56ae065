//! Checks a pod's volumes.

use k8s_openapi::api::core::v1::{ISCSIVolumeSource, Volume};

use super::{Checker, claims, metadata, projections};
use crate::formats::yaml::encode;
use crate::k8s::names::{ABSOLUTE_PATH, DNS_LABEL, DNS_SUBDOMAIN};
use crate::k8s::quantity::nanos;
use crate::k8s::{given, items};

/// The API has them still, or had them lately, and no kubelet mounts them.
const REMOVED: [&str; 9] =
    ["cephfs", "flocker", "gitRepo", "glusterfs", "photonPersistentDisk", "quobyte", "rbd", "scaleIO", "storageos"];

pub(super) fn volume(check: &mut Checker, volume: &Volume) {
    check.name("name", &volume.name, DNS_LABEL);
    // The name, and one of some thirty sources. With none, it is an emptyDir.
    let tree = encode(volume);
    check.that(
        tree.entries().len() <= 2,
        "",
        "has more than one source",
        "keep one; in a patch, set the other to `null`",
    );
    for entry in tree.entries().iter().filter(|entry| REMOVED.contains(&entry.key.as_str())) {
        check.that(false, &entry.key, "is a kind of volume that Kubernetes no longer mounts", "use a claim instead");
    }
    check.gated(volume.image.is_some(), "image", "ImageVolume");
    projections::of(check, volume);
    remote(check, volume);
    check.within("hostPath", &volume.host_path, |check, it| {
        check.name("path", &it.path, ABSOLUTE_PATH);
        let types = ["DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"];
        check.optional_one_of("type", &it.type_, &types);
    });
    check.within("emptyDir", &volume.empty_dir, |check, it| {
        check.that(
            it.size_limit.as_ref().and_then(nanos).is_none_or(|size| size >= 0),
            "sizeLimit",
            "is negative",
            "use 0 or more",
        );
    });
    check.within("persistentVolumeClaim", &volume.persistent_volume_claim, |check, it| {
        check.name("claimName", &it.claim_name, DNS_SUBDOMAIN)
    });
    check.within("ephemeral", &volume.ephemeral, |check, it| {
        check.present(it.volume_claim_template.is_some(), "volumeClaimTemplate", "add `volumeClaimTemplate`");
        check.within("volumeClaimTemplate", &it.volume_claim_template, |check, it| {
            check.within("metadata", &it.metadata, |check, it| {
                metadata::labels_and_annotations(check, it);
                for entry in encode(it).entries().iter().filter(|it| it.key != "labels" && it.key != "annotations") {
                    check.that(false, &entry.key, "cannot be set here", "only `labels` and `annotations` are allowed");
                }
            });
            check.enter("spec", |check| claims::claim(check, &it.spec))
        });
    });
}

/// Storage that is reached with no claim.
fn remote(check: &mut Checker, volume: &Volume) {
    check.within("nfs", &volume.nfs, |check, it| {
        check.filled("server", &it.server);
        check.that(it.path.starts_with('/'), "path", "must be absolute", "write it like `/exports/data`");
    });
    check.within("csi", &volume.csi, |check, it| {
        let is_driver = it.driver.len() <= 63 && (DNS_SUBDOMAIN.accepts)(&it.driver.to_ascii_lowercase());
        check.that(is_driver, "driver", "is not the name of a driver", "write it like `secrets-store.csi.k8s.io`");
        check.within("nodePublishSecretRef", &it.node_publish_secret_ref, |check, it| {
            check.name("name", &it.name, DNS_SUBDOMAIN)
        });
    });
    check.within("iscsi", &volume.iscsi, iscsi);
    check.within("fc", &volume.fc, |check, it| {
        let by_target = !items(&it.target_wwns).is_empty();
        check.exactly_one(&[("targetWWNs", by_target), ("wwids", !items(&it.wwids).is_empty())]);
        check.present(!by_target || it.lun.is_some(), "lun", "`targetWWNs` needs it");
        check.between("lun", it.lun, 0..=255);
    });
    check.within("flexVolume", &volume.flex_volume, |check, it| {
        check.filled("driver", &it.driver);
        check.within("options", &it.options, |check, options| {
            for key in options.keys() {
                let domain = format!(".{}", key.split('/').next().unwrap_or_default().to_ascii_lowercase());
                let is_reserved = domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io");
                check.that(!is_reserved, key, "is reserved for Kubernetes", "use another key");
            }
        });
    });
    check.within("awsElasticBlockStore", &volume.aws_elastic_block_store, |check, it| {
        check.filled("volumeID", &it.volume_id);
        check.between("partition", it.partition, 0..=255);
    });
    check.within("gcePersistentDisk", &volume.gce_persistent_disk, |check, it| {
        check.filled("pdName", &it.pd_name);
        check.between("partition", it.partition, 0..=255);
    });
    check.within("azureDisk", &volume.azure_disk, |check, it| {
        check.filled("diskName", &it.disk_name);
        check.one_of_if_set("cachingMode", &it.caching_mode, &["None", "ReadOnly", "ReadWrite"]);
        check.one_of_if_set("kind", &it.kind, &["Shared", "Dedicated", "Managed"]);
        let start = if given(&it.kind) == Some("Managed") { "/subscriptions/" } else { "https://" };
        let hint = format!("for this `kind`, it starts with `{start}`");
        check.that(it.disk_uri.starts_with(start), "diskURI", "is not the address of a disk", &hint);
    });
    check.within("azureFile", &volume.azure_file, |check, it| {
        check.filled("secretName", &it.secret_name);
        check.filled("shareName", &it.share_name);
    });
    check.within("cinder", &volume.cinder, |check, it| {
        check.filled("volumeID", &it.volume_id);
        check.within("secretRef", &it.secret_ref, |check, it| check.filled("name", &it.name));
    });
    check.within("portworxVolume", &volume.portworx_volume, |check, it| check.filled("volumeID", &it.volume_id));
    check.within("vsphereVolume", &volume.vsphere_volume, |check, it| check.filled("volumePath", &it.volume_path));
}

fn iscsi(check: &mut Checker, it: &ISCSIVolumeSource) {
    check.filled("targetPortal", &it.target_portal);
    check.between("lun", Some(it.lun), 0..=255);
    for (key, name) in [("iqn", Some(&it.iqn)), ("initiatorName", it.initiator_name.as_ref())] {
        let is_name = name.is_none_or(|name| ["iqn.", "eui.", "naa."].iter().any(|start| name.starts_with(start)));
        check.that(is_name, key, "is not an iSCSI name", "write it like `iqn.2001-04.com.example:disk`");
    }
    let logs_in = [it.chap_auth_discovery, it.chap_auth_session].contains(&Some(true));
    check.present(!logs_in || it.secret_ref.is_some(), "secretRef", "CHAP takes its password from a Secret");
}
