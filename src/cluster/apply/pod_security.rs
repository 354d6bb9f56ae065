//! Finds the workloads whose pods Pod Security would refuse. The server takes such a workload with only a warning, and
//! gives the same warning where the namespace only asks for one.

use k8s_openapi::api::core::v1::{EmptyDirVolumeSource, Pod, Volume};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::cluster::client::Error;
use crate::cluster::client::refusal::shortened;
use crate::cluster::rollout::{Run, Write};
use crate::cluster::set::drift::as_input;
use crate::diagnostic::codes;
use crate::formats::yaml::encode;

/// Has the server try one pod, if `warning` gives a reason to.
pub(super) async fn check(run: Run<'_>, write: &Write<'_>, warning: &str) -> Result<(), Error> {
    let is_at_risk = warning.starts_with("would violate PodSecurity") && makes_pods(write);
    let (id, Some(mut spec)) = (&write.wanted.id, write.wanted.pod.as_deref().filter(|_| is_at_risk).cloned()) else {
        return Ok(());
    };
    // The account and the claims may not be there yet, and the policy has no rule for either.
    (spec.service_account_name, spec.service_account) = (None, None);
    for template in write.wanted.tree.items_at(&["spec", "volumeClaimTemplates"]) {
        let name = template["metadata"]["name"].text().unwrap_or_default().to_owned();
        let empty_dir = Some(EmptyDirVolumeSource::default());
        let volumes = spec.volumes.get_or_insert_default();
        volumes.retain(|volume| volume.name != name);
        volumes.push(Volume { name, empty_dir, ..Volume::default() });
    }
    let pod = id.beside("", "Pod", "offprint-trial");
    let metadata = ObjectMeta { name: Some(pod.name.to_string()), ..ObjectMeta::default() };
    let answer = run.connection.create(&pod, &encode(&Pod { metadata, spec: Some(spec), status: None }), true).await?;
    run.connection.take_warnings();
    match answer.as_ref().err().and_then(|status| status.message.split_once("violates PodSecurity ")) {
        Some((_, why)) => Err(Error::refused(
            codes::REJECTED,
            format!("Pod Security would refuse the pods of {id}: {}", shortened(why)),
            "add `harden: [pod-security]` to the project file, patch the `securityContext`, or relax the namespace",
        )),
        None => Ok(()),
    }
}

fn makes_pods(Write { wanted, live, .. }: &Write<'_>) -> bool {
    live.is_none_or(|live| {
        let (was, is) = (as_input(live, &wanted.tree), &wanted.tree);
        ["template", "jobTemplate"].iter().any(|key| was["spec"][key] != is["spec"][key])
            || wanted.spec.replicas > live.spec.replicas
    })
}
