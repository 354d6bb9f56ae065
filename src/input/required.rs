//! Lists the required fields of Kubernetes' own types. k8s-openapi fills a missing one with a zero value, and only its
//! schemas say which they are. Building those costs more than a render, so the list stands here, and a test compares it
//! with the schemas of every type that we read.

pub(crate) fn required_fields(name: &str) -> &'static [&'static str] {
    match name {
        "ConfigMapEnvSource"
        | "ConfigMapProjection"
        | "ConfigMapVolumeSource"
        | "Container"
        | "EnvVar"
        | "EphemeralContainer"
        | "MetricIdentifier"
        | "PodOS"
        | "PodResourceClaim"
        | "PodSchedulingGate"
        | "ResourceClaim"
        | "SecretEnvSource"
        | "SecretProjection"
        | "Volume" => &["name"],
        "IPBlock" => &["cidr"],
        "AppArmorProfile" | "MetricSpec" | "MetricTarget" | "SeccompProfile" => &["type"],
        "ClusterTrustBundleProjection"
        | "DownwardAPIVolumeFile"
        | "HostPathVolumeSource"
        | "ServiceAccountTokenProjection" => &["path"],
        "GRPCAction" | "HTTPGetAction" | "ServicePort" | "TCPSocketAction" => &["port"],
        "AWSElasticBlockStoreVolumeSource" | "CinderVolumeSource" | "PortworxVolumeSource" => &["volumeID"],
        "CrossVersionObjectReference" | "Subject" | "TypedLocalObjectReference" | "TypedObjectReference" => {
            &["kind", "name"]
        }
        "CSIVolumeSource" | "FlexVolumeSource" => &["driver"],
        "ConfigMapKeySelector" | "SecretKeySelector" => &["key", "name"],
        "DaemonSetSpec" | "DeploymentSpec" | "StatefulSetSpec" => &["selector", "template"],
        "ExternalMetricSource" | "PodsMetricSource" => &["metric", "target"],
        "HTTPHeader" | "Sysctl" => &["name", "value"],
        "LabelSelectorRequirement" | "NodeSelectorRequirement" => &["key", "operator"],
        "AzureDiskVolumeSource" => &["diskName", "diskURI"],
        "AzureFileVolumeSource" => &["secretName", "shareName"],
        "CephFSVolumeSource" => &["monitors"],
        "ContainerPort" => &["containerPort"],
        "ContainerResizePolicy" => &["resourceName", "restartPolicy"],
        "ContainerResourceMetricSource" => &["container", "name", "target"],
        "ContainerRestartRule" | "PodFailurePolicyRule" => &["action"],
        "ContainerRestartRuleOnExitCodes" => &["operator"],
        "FileKeySelector" => &["key", "path", "volumeName"],
        "GCEPersistentDiskVolumeSource" => &["pdName"],
        "GitRepoVolumeSource" => &["repository"],
        "GlusterfsVolumeSource" => &["endpoints", "path"],
        "HPAScalingPolicy" => &["periodSeconds", "type", "value"],
        "HorizontalPodAutoscalerSpec" => &["maxReplicas", "scaleTargetRef"],
        "HostAlias" => &["ip"],
        "ISCSIVolumeSource" => &["iqn", "lun", "targetPortal"],
        "KeyToPath" => &["key", "path"],
        "NFSVolumeSource" => &["path", "server"],
        "NodeSelector" => &["nodeSelectorTerms"],
        "ObjectFieldSelector" => &["fieldPath"],
        "ObjectMetricSource" => &["describedObject", "metric", "target"],
        "OwnerReference" => &["apiVersion", "kind", "name", "uid"],
        "PersistentVolumeClaimTemplate" => &["spec"],
        "PersistentVolumeClaimVolumeSource" => &["claimName"],
        "PhotonPersistentDiskVolumeSource" => &["pdID"],
        "PodAffinityTerm" => &["topologyKey"],
        "PodCertificateProjection" => &["keyType", "signerName"],
        "PodFailurePolicy" | "SuccessPolicy" => &["rules"],
        "PodFailurePolicyOnExitCodesRequirement" => &["operator", "values"],
        "PodFailurePolicyOnPodConditionsPattern" => &["status", "type"],
        "JobSpec" => &["template"],
        "PolicyRule" => &["verbs"],
        "CronJobSpec" => &["jobTemplate", "schedule"],
        "ClusterRoleBinding" | "RoleBinding" => &["roleRef"],
        "RoleRef" => &["apiGroup", "kind", "name"],
        "PodReadinessGate" => &["conditionType"],
        "PodSpec" => &["containers"],
        "PreferredSchedulingTerm" => &["preference", "weight"],
        "QuobyteVolumeSource" => &["registry", "volume"],
        "RBDVolumeSource" => &["image", "monitors"],
        "ResourceFieldSelector" => &["resource"],
        "ResourceMetricSource" => &["name", "target"],
        "ScaleIOVolumeSource" => &["gateway", "secretRef", "system"],
        "SleepAction" => &["seconds"],
        "TopologySpreadConstraint" => &["maxSkew", "topologyKey", "whenUnsatisfiable"],
        "VolumeDevice" => &["devicePath", "name"],
        "VolumeMount" => &["mountPath", "name"],
        "VsphereVirtualDiskVolumeSource" => &["volumePath"],
        "WeightedPodAffinityTerm" => &["podAffinityTerm", "weight"],
        _ => &[],
    }
}
