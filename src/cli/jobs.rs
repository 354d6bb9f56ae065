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

/// Grows a StatefulSet's claims, and makes it again around its pods
///
/// Argo CD and Flux run it as a Job before any workload changes. If one of the claims cannot grow, it
/// changes nothing. A claim that is named by itself is only tried, since the sync grows that.
#[derive(Args)]
#[command(after_help = "Examples:\n  offprint grow-disks -n olap demo-be/be-data=200Gi")]
pub(super) struct GrowDisks {
    /// A claim template or a claim, and the size that it should have at least
    #[arg(value_name = "STATEFULSET/TEMPLATE=SIZE | CLAIM=SIZE", required = true, value_parser = sized)]
    disks: Vec<(String, Quantity)>,

    #[command(flatten)]
    place: Place,
}

/// Deletes the pods that are down on a template which their StatefulSet no longer has
///
/// After a revert, Kubernetes waits for such a pod for ever. Argo CD and Flux run this as a Job beside
/// the StatefulSet.
#[derive(Args)]
#[command(after_help = "Examples:\n  offprint unstick -n olap demo-fe")]
pub(super) struct Unstick {
    /// The StatefulSets to look at
    #[arg(value_name = "STATEFULSET", required = true, value_parser = following(DNS_SUBDOMAIN))]
    sets: Vec<String>,

    #[command(flatten)]
    place: Place,
}

#[derive(Args)]
struct Place {
    /// The namespace to work in
    #[arg(short, long, value_parser = following(DNS_LABEL))]
    namespace: String,

    #[command(flatten)]
    access: Access,
}

fn sized(text: &str) -> Result<(String, Quantity), &'static str> {
    let (name, size) = pair(text)?;
    let size = Quantity(size);
    nanos(&size).map(|_| (name, size)).ok_or("the size is no quantity, such as `200Gi`")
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
