//! Turns `log_pvc_name` and `lib_pvc_name` into volumes. Each names one claim for all the pods.

use k8s_openapi::api::core::v1::{Volume, VolumeMount};

use super::env::POD_NAME;
use super::names::Role;
use super::resolve::Server;
use super::{autoscaler, codes, namespace};
use crate::diagnostic::Problem;
use crate::input::Node;
use crate::k8s::given;
use crate::k8s::pod::{claim_volume, empty_dir, mount, read_only};
use crate::model::Context;

pub(super) const LOG_FOLDER: &str = "/opt/dolphinscheduler/logs";
const LOG_KEY: &str = "log_pvc_name";

/// A folder of the container, and the claim behind it, if any.
pub(super) struct Folder<'s> {
    pub mount: VolumeMount,
    pub claim: Option<&'s str>,
    /// The access modes that let pods on several nodes use it.
    pub modes: &'static [&'static str],
    key: &'static str,
}

pub(super) fn folders<'s>(server: &Server<'_, 's>, lib_claim: Option<&'s str>) -> Vec<Folder<'s>> {
    let logs = Folder {
        mount: VolumeMount { sub_path_expr: Some(format!("$({POD_NAME})")), ..mount("ds-log", LOG_FOLDER, "") },
        claim: given(&server.spec.log_pvc_name),
        modes: &["ReadWriteMany"],
        key: LOG_KEY,
    };
    let programs = Folder {
        mount: read_only("ds-soft", "/opt/soft"),
        claim: lib_claim,
        modes: &["ReadWriteMany", "ReadOnlyMany"],
        key: "lib_pvc_name",
    };
    if server.role == Role::Worker { vec![logs, programs] } else { vec![logs] }
}

impl Folder<'_> {
    pub fn volume(&self) -> Volume {
        self.claim.map_or_else(|| empty_dir(&self.mount.name), |claim| claim_volume(&self.mount.name, claim))
    }

    /// Only a claim that is in the input can be checked.
    pub fn check_sharing(&self, cx: &mut Context<'_, '_>, server: &Server<'_, '_>) {
        let found = self.claim.and_then(|name| cx.input.find("", "PersistentVolumeClaim", server.namespace(), name));
        let Some(claim) = found else { return };
        let modes = claim.place().key("spec").key("accessModes");
        let mut given_modes = modes.node.map_or(&[][..], Node::items).iter().filter_map(Node::text);
        if given_modes.any(|mode| self.modes.contains(&mode)) || !self.is_shared(cx, server) {
            return;
        }
        let message = format!("several pods mount {}, and only those on one node can start", claim.title());
        let hint = format!("use a claim with the access mode `{}`", self.modes.join("` or `"));
        let problem = Problem::new(codes::CLAIM_MODE, server.at.key(self.key).span, message, hint);
        cx.add(problem.also(modes.span, "its access modes"));
    }

    fn is_shared(&self, cx: &Context<'_, '_>, server: &Server<'_, '_>) -> bool {
        if server.role == Role::Master {
            return server.replicas > 1;
        }
        let of_masters = namespace::find(cx, Role::Master).and_then(|master| master.root.text_at(&["spec", LOG_KEY]));
        autoscaler::most_workers(cx).unwrap_or(server.replicas.into()) > 1 || of_masters == self.claim
    }
}
