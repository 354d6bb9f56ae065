//! Builds the Job that runs one script to its end.

use k8s_openapi::api::batch::v1::{Job, JobSpec};
use k8s_openapi::api::core::v1::PodSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::Strings;
use super::pod::template;

/// It has no TTL, because Argo CD and Flux would create a deleted Job again, and so run it again.
pub(crate) struct ScriptJob {
    pub metadata: ObjectMeta,
    /// No Service of the system may select these, or it would take the pod for a server.
    pub pod_labels: Option<Strings>,
    pub pod_annotations: Option<Strings>,
    pub pod: PodSpec,
    /// How often a failed script runs again. Kubernetes' default is 6.
    pub retries: Option<i32>,
}

impl ScriptJob {
    pub fn new(metadata: ObjectMeta, pod: PodSpec) -> ScriptJob {
        ScriptJob { metadata, pod_labels: None, pod_annotations: None, pod, retries: None }
    }

    pub fn build(self) -> Job {
        let template = template(self.pod_labels, self.pod_annotations, self.pod);
        let spec = JobSpec { backoff_limit: self.retries, template, ..JobSpec::default() };
        Job { metadata: self.metadata, spec: Some(spec), status: None }
    }
}
