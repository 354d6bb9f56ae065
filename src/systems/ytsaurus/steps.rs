//! Declares the order in which a cluster's parts are applied.

use super::mounts;
use super::names::Component;
use super::resolve::Cluster;
use super::server::{Role, Server};
use super::spec::LocationType;
use crate::model::{Object, Step};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    ImageHeaters = 1,
    Masters,
    /// The Jobs that set up a new cluster, and the Cypress proxies, which their client sends each request to.
    MasterInit,
    /// The other servers, the Jobs that create users, and YQL's Job.
    Servers,
    /// The tablet cell bundles, the UI and the YQL agents.
    Bundles,
    /// The Jobs that create tables, and strawberry's `cluster`.
    Tables,
    /// Query trackers, queue agents, strawberry and the Cypress patch.
    Services,
    /// CHYT's and SPYT's Jobs: the user, then the upload, then the clique.
    EngineUsers,
    EngineReleases,
    Cliques,
}

impl Phase {
    /// The phase of a component's workload.
    pub fn of(component: Component) -> Phase {
        match component {
            Component::Master => Phase::Masters,
            Component::CypressProxy => Phase::MasterInit,
            Component::Ui | Component::YqlAgent => Phase::Bundles,
            Component::QueryTracker | Component::QueueAgent | Component::Strawberry => Phase::Services,
            _ => Phase::Servers,
        }
    }

    pub fn step(self) -> Step {
        let name = match self {
            Phase::ImageHeaters => "image-heaters",
            Phase::Masters => "masters",
            Phase::MasterInit => "master-init",
            Phase::Servers => "servers",
            Phase::Bundles => "bundles",
            Phase::Tables => "tables",
            Phase::Services => "services",
            Phase::EngineUsers => "engine-users",
            Phase::EngineReleases => "engine-releases",
            Phase::Cliques => "cliques",
        };
        Step::named(self as i32, name)
    }
}

/// A pod is not ready while its sidecar fails, and a wave waits for ready pods. So a server whose
/// sidecar needs later steps shares its wave with them. The steps keep their names.
pub(super) fn join_waves(cluster: &Cluster<'_, '_>, objects: &mut [Object<'_>]) {
    let spans = cluster.servers.iter().filter_map(|server| {
        let needs = match server.role {
            _ if server.delivery.is_some() => Phase::Tables,
            Role::Master(spec) if server.uploader_image().is_some() || !spec.sidecars.is_empty() => Phase::Servers,
            _ => return None,
        };
        Some((Phase::of(server.names.component) as i32, needs as i32)).filter(|(own, needs)| own < needs)
    });
    let spans = spans.chain(cluster.servers.iter().filter_map(span_of_borrowed_claim));
    let Some((first, last)) = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { return };
    for object in objects {
        if let Step::Named { wave, .. } = &mut object.step
            && (first..=last).contains(wave)
        {
            *wave = first;
        }
    }
}

/// A Job that logs to the claim of its server's first pod cannot start before the StatefulSet has made that.
fn span_of_borrowed_claim(server: &Server<'_, '_>) -> Option<(i32, i32)> {
    let job = match server.names.component {
        Component::YqlAgent => Phase::Servers,
        Component::QueryTracker | Component::QueueAgent => Phase::Tables,
        _ => return None,
    };
    let is_claim = |name: &str| server.instance.volume_claim_templates.iter().any(|it| it.metadata.name == name);
    let log_mounts = mounts::of_locations(server.instance, &[LocationType::InitJobLogs]);
    log_mounts.iter().any(|it| is_claim(&it.name)).then_some((job as i32, Phase::of(server.names.component) as i32))
}
