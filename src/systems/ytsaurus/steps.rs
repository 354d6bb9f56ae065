//! The order in which a cluster's parts are applied.

use crate::model::Step;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    ImageHeaters = 1,
    Masters,
    /// The Job that sets up a new cluster.
    MasterInit,
    /// The Job that restarts new masters once their cells have roles.
    MasterCells,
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

impl Stage {
    pub fn step(self) -> Step {
        let name = match self {
            Stage::ImageHeaters => "image-heaters",
            Stage::Masters => "masters",
            Stage::MasterInit => "master-init",
            Stage::MasterCells => "master-cells",
            Stage::Servers => "servers",
            Stage::Bundles => "bundles",
            Stage::Tables => "tables",
            Stage::Services => "services",
            Stage::EngineUsers => "engine-users",
            Stage::EngineReleases => "engine-releases",
            Stage::Cliques => "cliques",
        };
        Step::named(self as i32, name)
    }
}
