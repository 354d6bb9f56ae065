//! Configures an exec node's slots, and what isolates the jobs in them: CRI, Porto or nothing.

use serde::Serialize;

use super::amounts::{Room, first_mount};
use super::nodes::Disk;
use super::{six_decimals, unless_empty};
use crate::k8s::list;
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::server::{Cri, Server};
use crate::systems::ytsaurus::spec::{CommonSpec, ExecNodesSpec, InstanceSpec, LocationType};

#[derive(Serialize)]
pub(super) struct SlotManager<'c> {
    locations: Vec<SlotLocation<'c>>,
    job_environment: Environment<'c>,
    pub do_not_set_user_id: Option<bool>,
    enable_tmpfs: bool,
}

#[derive(Serialize)]
struct SlotLocation<'c> {
    #[serde(flatten)]
    disk: Disk<'c>,
    disk_quota: Option<i64>,
    disk_usage_watermark: i64,
    enable_disk_quota: bool,
}

#[derive(Serialize)]
struct Environment<'c> {
    r#type: &'static str,
    start_uid: i32,
    #[serde(flatten)]
    cri: Option<CriEnvironment<'c>>,
}

#[derive(Serialize)]
struct CriEnvironment<'c> {
    cri_executor: Executor<'c>,
    cri_image_cache: Option<ImageCache>,
    job_proxy_image: Option<&'c str>,
    job_proxy_bind_mounts: Option<Vec<Bind<'c>>>,
    use_job_proxy_from_image: bool,
}

#[derive(Serialize)]
struct Executor<'c> {
    runtime_endpoint: String,
    image_endpoint: String,
    namespace: &'c str,
    base_cgroup: &'c str,
    retry_backoff_time: Option<i64>,
    retry_attempts: Option<i32>,
    retry_timeout: Option<i64>,
}

#[derive(Serialize)]
struct ImageCache {
    capacity: Option<i64>,
    always_pull_latest: Option<bool>,
    /// The operator's spelling.
    #[serde(rename = "pullPeriod")]
    pull_period: Option<i64>,
    image_size_estimation: Option<i64>,
    image_compression_ratio_estimation: Option<f64>,
}

#[derive(Serialize)]
struct Bind<'c> {
    external_path: &'c str,
    internal_path: &'c str,
    read_only: bool,
}

impl<'c> SlotManager<'c> {
    pub fn of(common: &'c CommonSpec, server: &Server<'_, 'c>, spec: &'c ExecNodesSpec) -> SlotManager<'c> {
        const LARGEST_RESERVE: i64 = 10 << 30;
        let locations = server.instance.locations_of(LocationType::Slots).map(|location| {
            let disk_quota = Room::of(location, server.instance).request;
            let disk_usage_watermark = disk_quota.map_or(0, |quota| (quota / 10).min(LARGEST_RESERVE));
            SlotLocation { disk: Disk::of(location), disk_quota, disk_usage_watermark, enable_disk_quota: false }
        });
        let cri = Cri::of(spec);
        let (r#type, enable_tmpfs) = match &cri {
            Some(cri) => ("cri", spec.privileged && (!cri.is_isolated || shares_slot_mounts(server.instance))),
            None if common.use_porto => ("porto", true),
            None => ("simple", spec.privileged),
        };
        let under_cri = spec.job_environment.as_ref().filter(|_| cri.is_some());
        let cri = cri.map(|cri| CriEnvironment::of(common, server, spec, &cri));
        SlotManager {
            locations: locations.collect(),
            job_environment: Environment { r#type, start_uid: 19500, cri },
            do_not_set_user_id: under_cri.map(|it| it.do_not_set_user_id.unwrap_or(true)),
            enable_tmpfs,
        }
    }
}

/// Whether a tmpfs that the node mounts in a slot shows in the `jobs` container.
fn shares_slot_mounts(instance: &InstanceSpec) -> bool {
    instance.locations_of(LocationType::Slots).all(|location| {
        first_mount(instance, &location.path).and_then(|it| it.mount_propagation.as_deref()) == Some("Bidirectional")
    })
}

impl<'c> CriEnvironment<'c> {
    fn of(common: &'c CommonSpec, server: &Server<'_, 'c>, spec: &ExecNodesSpec, cri: &Cri<'c>) -> CriEnvironment<'c> {
        let milliseconds = |seconds: Option<i32>| unless_empty(i64::from(seconds?) * 1000);
        let (endpoint, timeout) = (format!("unix://{}", cri.socket()), cri.spec.api_retry_timeout_seconds);
        let image_cache = server.instance.first_location(LocationType::ImageCache).map(|location| ImageCache {
            capacity: Room::of(location, server.instance).request,
            always_pull_latest: cri.spec.always_pull_latest_image,
            pull_period: milliseconds(cri.spec.image_pull_period_seconds),
            image_size_estimation: cri.spec.image_size_estimation,
            image_compression_ratio_estimation: (cri.spec.image_compression_ratio_estimation)
                .map(|ratio| six_decimals((ratio as f32).into())),
        });
        // Without binds, a job's files are links into the cache, which it must then see.
        let has_links = spec.job_environment.as_ref().is_some_and(|it| it.use_artifact_binds == Some(false));
        let caches = server.instance.locations_of(LocationType::ChunkCache).filter(|_| has_links);
        let certificates = common.ca_root_bundle.as_ref().map(|_| paths::CA_ROOT_BUNDLE);
        let binds = certificates.into_iter().chain(caches.map(|location| location.path.as_str()));
        CriEnvironment {
            cri_executor: Executor {
                runtime_endpoint: endpoint.clone(),
                image_endpoint: endpoint,
                namespace: cri.spec.cri_namespace.as_deref().unwrap_or("yt"),
                base_cgroup: cri.spec.base_cgroup.as_deref().unwrap_or("/yt"),
                retry_backoff_time: timeout.map(|_| 1000),
                retry_attempts: timeout.and_then(unless_empty),
                retry_timeout: milliseconds(timeout),
            },
            cri_image_cache: image_cache,
            job_proxy_image: unless_empty(common.job_image.as_deref().unwrap_or(server.image)),
            job_proxy_bind_mounts: list(binds.map(|path| Bind {
                external_path: path,
                internal_path: path,
                read_only: true,
            })),
            use_job_proxy_from_image: false,
        }
    }
}
