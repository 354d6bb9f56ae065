//! Gives the nodes a shared folder for a snapshot repository. The CRD has no field for one.

use super::resolve::checked;
use crate::k8s::names::DNS_SUBDOMAIN;
use crate::model::Context;
use crate::model::annotations::Annotation;

pub(super) const CLAIM: &str = "offprint.dev/snapshot-claim";
pub(super) const VOLUME: &str = "elasticsearch-snapshots";
pub(super) const PATH: &str = "/elasticsearch/snapshots";

pub(super) const EXPLAINED: Annotation = Annotation::new(
    CLAIM,
    "Elasticsearch",
    "Names a ReadWriteMany PersistentVolumeClaim for snapshots, which you create. Every node mounts it at \
     `/elasticsearch/snapshots` and lists that folder in `path.repo`. See docs/guide/backup.md.",
);

pub(super) fn claim<'a>(cx: &mut Context<'a, '_>) -> Option<&'a str> {
    checked(cx, CLAIM, DNS_SUBDOMAIN)
}
