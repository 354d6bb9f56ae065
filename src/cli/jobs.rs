//! Runs `offprint grow-disks` and `offprint unstick`, which are the commands of printed Jobs.

use clap::Args;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::Exit;
use super::connection::{Access, block_on, fail};
use super::flags::{following, pair};
use super::progress::Progress;
use crate::cluster::{self, Disk};
use crate::k8s::Id;
use crate::k8s::names::{DNS_LABEL, DNS_SUBDOMAIN};
use crate::k8s::quantity::nanos;

/// Resizes a StatefulSet's disks without restarting its pods
///
/// Argo CD and Flux run it as a Job before any workload changes. It resizes each PersistentVolumeClaim,
/// and then recreates the StatefulSet while its pods keep running. If one claim cannot grow, it changes
/// nothing. For `CLAIM=SIZE` it only checks that the claim can grow, because the sync resizes it.
#[derive(Args)]
#[command(after_help = "Examples:\n  offprint grow-disks -n olap demo-be/be-data=200Gi", verbatim_doc_comment)]
pub(super) struct GrowDisks {
    /// A claim template or a claim, and its new minimum size
    #[arg(value_name = "STATEFULSET/TEMPLATE=SIZE | CLAIM=SIZE", required = true, value_parser = sized)]
    disks: Vec<(String, Quantity)>,

    #[command(flatten)]
    place: Place,
}

/// Deletes the pods that are stuck on a StatefulSet's old, broken template
///
/// After you revert a bad change, Kubernetes waits for ever for such a pod to become ready. Argo CD and
/// Flux run this command as a Job when they sync the StatefulSet.
#[derive(Args)]
#[command(after_help = "Examples:\n  offprint unstick -n olap demo-fe", verbatim_doc_comment)]
pub(super) struct Unstick {
    /// The StatefulSets to check
    #[arg(value_name = "STATEFULSET", required = true, value_parser = following(DNS_SUBDOMAIN))]
    sets: Vec<String>,

    #[command(flatten)]
    place: Place,
}

#[derive(Args)]
struct Place {
    /// The namespace of the StatefulSets
    #[arg(short, long, value_parser = following(DNS_LABEL))]
    namespace: String,

    #[command(flatten)]
    access: Access,
}

fn sized(text: &str) -> Result<(String, Quantity), &'static str> {
    let (name, size) = pair(text)?;
    let size = Quantity(size);
    nanos(&size).map(|_| (name, size)).ok_or("write the size as a quantity, such as `200Gi`")
}

impl GrowDisks {
    pub fn run(self) -> Result<(), Exit> {
        let Place { namespace, access } = &self.place;
        let disks = Vec::from_iter(self.disks.into_iter().map(|(name, size)| match name.split_once('/') {
            Some((set, it)) => {
                Disk { holder: Id::new("apps", "StatefulSet", namespace, set), template: it.into(), size }
            }
            None => Disk { holder: Id::new("", "PersistentVolumeClaim", namespace, &name), template: "".into(), size },
        }));
        let work = async { cluster::grow_disks(&access.connect().await?, &disks, &Progress::new(false)).await };
        block_on(work)?.map_err(|error| fail(&[error]))
    }
}

impl Unstick {
    pub fn run(self) -> Result<(), Exit> {
        let Place { namespace, access } = &self.place;
        let sets = Vec::from_iter(self.sets.iter().map(|name| Id::new("apps", "StatefulSet", namespace, name)));
        let work = async { cluster::unstick(&access.connect().await?, &sets, &Progress::new(false)).await };
        block_on(work)?.map_err(|error| fail(&[error]))
    }
}
