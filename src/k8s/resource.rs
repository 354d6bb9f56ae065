//! Wraps the kinds that systems generate in one type that the passes can walk.

use k8s_openapi::Resource as _;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};
use k8s_openapi::api::autoscaling::v2::HorizontalPodAutoscaler;
use k8s_openapi::api::batch::v1::{CronJob, Job};
use k8s_openapi::api::core::v1::{
    ConfigMap, PersistentVolumeClaim, Pod, PodSpec, PodTemplateSpec, Secret, Service, ServiceAccount,
};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::api::rbac::v1::{ClusterRoleBinding, Role, RoleBinding};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::custom::monitoring::{PrometheusRule, ServiceMonitor};
use super::custom::openshift::{ConsoleExternalLogLink, ConsoleLink, Route, SecurityContextConstraints};

/// Makes a value of whichever type is asked for. [`Resource::remade`] picks the type.
pub(crate) trait Maker {
    fn make<T: DeserializeOwned>(self) -> Option<T>;
}

macro_rules! resources {
    ($($kind:ident),* $(,)?) => {
        #[derive(Clone, Debug)]
        pub(crate) enum Resource {
            $($kind(Box<$kind>)),*
        }

        $(impl From<$kind> for Resource {
            fn from(object: $kind) -> Resource {
                Resource::$kind(Box::new(object))
            }
        })*

        impl Resource {
            pub fn kind(&self) -> &'static str {
                match self { $(Resource::$kind(_) => $kind::KIND),* }
            }

            pub fn group(&self) -> &'static str {
                match self { $(Resource::$kind(_) => $kind::GROUP),* }
            }

            pub fn metadata(&self) -> &ObjectMeta {
                match self { $(Resource::$kind(object) => &object.metadata),* }
            }

            pub fn metadata_mut(&mut self) -> &mut ObjectMeta {
                match self { $(Resource::$kind(object) => &mut object.metadata),* }
            }

            /// A new resource of the same kind.
            pub fn remade(&self, maker: impl Maker) -> Option<Resource> {
                match self { $(Resource::$kind(_) => maker.make::<$kind>().map(Resource::from)),* }
            }

            /// Adds the schema of every kind to `generator`.
            #[cfg(test)]
            pub fn define_all(generator: &mut schemars::SchemaGenerator) {
                $(generator.subschema_for::<$kind>();)*
            }
        }

        impl Serialize for Resource {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self { $(Resource::$kind(object) => object.serialize(serializer)),* }
            }
        }
    };
}

resources![
    ClusterRoleBinding,
    ConfigMap,
    ConsoleExternalLogLink,
    ConsoleLink,
    CronJob,
    DaemonSet,
    Deployment,
    HorizontalPodAutoscaler,
    Job,
    NetworkPolicy,
    PersistentVolumeClaim,
    Pod,
    PodDisruptionBudget,
    PrometheusRule,
    Role,
    RoleBinding,
    Route,
    Secret,
    SecurityContextConstraints,
    Service,
    ServiceAccount,
    ServiceMonitor,
    StatefulSet,
];

impl Resource {
    pub fn name(&self) -> &str {
        self.metadata().name.as_deref().unwrap_or_default()
    }

    /// Empty for a cluster-wide object.
    pub fn namespace(&self) -> &str {
        self.metadata().namespace.as_deref().unwrap_or_default()
    }

    pub fn template(&self) -> Option<&PodTemplateSpec> {
        match self {
            Resource::CronJob(workload) => Some(&workload.spec.as_ref()?.job_template.spec.as_ref()?.template),
            Resource::DaemonSet(workload) => Some(&workload.spec.as_ref()?.template),
            Resource::Deployment(workload) => Some(&workload.spec.as_ref()?.template),
            Resource::Job(workload) => Some(&workload.spec.as_ref()?.template),
            Resource::StatefulSet(workload) => Some(&workload.spec.as_ref()?.template),
            _ => None,
        }
    }

    pub fn template_mut(&mut self) -> Option<&mut PodTemplateSpec> {
        match self {
            Resource::CronJob(workload) => Some(&mut workload.spec.as_mut()?.job_template.spec.as_mut()?.template),
            Resource::DaemonSet(workload) => Some(&mut workload.spec.as_mut()?.template),
            Resource::Deployment(workload) => Some(&mut workload.spec.as_mut()?.template),
            Resource::Job(workload) => Some(&mut workload.spec.as_mut()?.template),
            Resource::StatefulSet(workload) => Some(&mut workload.spec.as_mut()?.template),
            _ => None,
        }
    }

    pub fn pod_labels(&self) -> Option<&super::Strings> {
        self.template()?.metadata.as_ref()?.labels.as_ref()
    }

    pub fn pod(&self) -> Option<&PodSpec> {
        if let Resource::Pod(pod) = self { pod.spec.as_ref() } else { self.template()?.spec.as_ref() }
    }

    pub fn pod_mut(&mut self) -> Option<&mut PodSpec> {
        if let Resource::Pod(pod) = self { pod.spec.as_mut() } else { self.template_mut()?.spec.as_mut() }
    }

    pub fn selector(&self) -> Option<&LabelSelector> {
        match self {
            Resource::DaemonSet(workload) => Some(&workload.spec.as_ref()?.selector),
            Resource::Deployment(workload) => Some(&workload.spec.as_ref()?.selector),
            Resource::StatefulSet(workload) => Some(&workload.spec.as_ref()?.selector),
            _ => None,
        }
    }

    /// It is `None` for a workload whose count is left to an autoscaler.
    pub fn replicas(&self) -> Option<i32> {
        match self {
            Resource::Deployment(workload) => workload.spec.as_ref()?.replicas,
            Resource::StatefulSet(workload) => workload.spec.as_ref()?.replicas,
            _ => None,
        }
    }

    /// The count of a workload that can be scaled.
    pub fn replicas_mut(&mut self) -> Option<&mut Option<i32>> {
        match self {
            Resource::Deployment(workload) => Some(&mut workload.spec.as_mut()?.replicas),
            Resource::StatefulSet(workload) => Some(&mut workload.spec.as_mut()?.replicas),
            _ => None,
        }
    }

    pub fn claim_templates(&self) -> &[PersistentVolumeClaim] {
        match self {
            Resource::StatefulSet(set) => {
                set.spec.as_ref().map_or(&[], |spec| super::items(&spec.volume_claim_templates))
            }
            _ => &[],
        }
    }
}
