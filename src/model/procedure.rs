//! Lets a system declare what an operator does at run time, as Jobs. `render/procedures/` finishes them, and
//! `docs/reference/procedures.md` describes what their scripts are given.

use k8s_openapi::api::batch::v1::{
    CronJob, CronJobSpec, Job, JobSpec, JobTemplateSpec, PodFailurePolicy, PodFailurePolicyOnPodConditionsPattern,
    PodFailurePolicyRule,
};
use k8s_openapi::api::core::v1::{Container, PodSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::annotations::PROCEDURE;
use super::{Object, Step};
use crate::input::{Node, Place};
use crate::k8s::names::shortened;
use crate::k8s::pod::{config_map_volume, cpu_and_memory, read_only, template};
use crate::k8s::{Resource, config_map, metadata, strings, text};

/// Where a Job finds its scripts.
pub(crate) const SCRIPTS_PATH: &str = "/offprint";
const SCRIPTS_VOLUME: &str = "offprint-scripts";
/// A CronJob's limit. It leaves a Job room for the ending of its record.
const LONGEST_NAME: usize = 52;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Procedure {
    Password,
    Drain,
    Gate,
    Deregister,
    GrowDisks,
    Unstick,
}

/// When a step runs within its wave. Flux and `apply` keep this order, and Argo CD starts the whole wave at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Turn {
    /// With the wave's other objects.
    #[default]
    First,
    Second,
    Third,
    Fourth,
    /// Once all that has left the input is deleted. No step waits for it.
    AfterPruning,
}

/// What an object has to do with a procedure.
#[derive(Clone)]
pub(crate) enum Part {
    /// It is printed only for the procedure.
    Added(Procedure),
    /// It runs the procedure's script.
    Runs(Box<Task>),
    /// A member needs it for as long as that is being drained.
    OutlastsDrain,
}

/// What `render/procedures/` needs to finish a Job.
#[derive(Clone)]
pub(crate) struct Task {
    pub procedure: Procedure,
    pub turn: Turn,
    /// The workload that it takes after, once that is patched. The pod gets whatever it leaves unset of that one's
    /// image, pull secrets, account, security contexts, node selector, tolerations and priority.
    pub like: String,
    /// The variables that it takes from that workload's main container. If there are any, it takes `envFrom` too.
    pub borrowed: &'static [&'static str],
    /// The workloads that a gate stands before, or whose members are drained or deregistered.
    pub workloads: Vec<String>,
}

impl Procedure {
    pub const ALL: [Procedure; 6] = {
        use Procedure::*;
        [Password, Drain, Gate, Deregister, GrowDisks, Unstick]
    };

    /// They talk to Kubernetes, and `apply` does their work itself.
    pub const OF_KUBERNETES: [Procedure; 2] = [Procedure::GrowDisks, Procedure::Unstick];

    pub const fn name(self) -> &'static str {
        match self {
            Procedure::Password => "password",
            Procedure::Drain => "drain",
            Procedure::Gate => "gate",
            Procedure::Deregister => "deregister",
            Procedure::GrowDisks => "grow-disks",
            Procedure::Unstick => "unstick",
        }
    }

    /// The one that a printed object belongs to.
    pub fn of(object: &Node) -> Option<Procedure> {
        let label = object.text_at(&["metadata", "labels", PROCEDURE])?;
        Procedure::ALL.into_iter().find(|it| it.name() == label)
    }

    /// Those that a word of `offprint.dev/skip` or `--skip` names. It is empty for an unknown word.
    pub fn named(word: &str) -> impl Iterator<Item = Procedure> {
        Procedure::ALL.into_iter().filter(move |it| word == "all" || word == it.name())
    }

    pub fn metadata(self, name: &str, namespace: &str) -> ObjectMeta {
        metadata(&shortened(name, LONGEST_NAME), namespace, strings([(PROCEDURE, self.name())]))
    }

    /// An object that only this procedure needs. Its metadata must come from [`Procedure::metadata`].
    pub fn object<'a>(self, resource: impl Into<Resource>, step: Step, origin: Place<'a>) -> Object<'a> {
        Object { part: Some(Part::Added(self)), ..Object::new(resource, step, origin) }
    }

    /// `stem` is the cluster's name, and `files` are each a name and a text.
    pub fn scripts<'a>(
        self,
        stem: &str,
        namespace: &'a str,
        files: &'static [(&'static str, &'static str)],
        origin: Place<'a>,
    ) -> Scripts<'a> {
        let name = shortened(&format!("{stem}-{}", self.name()), LONGEST_NAME);
        Scripts { procedure: self, name, namespace, files, origin }
    }
}

impl Turn {
    const NAMES: [(Turn, &str); 4] =
        [(Turn::Second, "2"), (Turn::Third, "3"), (Turn::Fourth, "4"), (Turn::AfterPruning, "after-pruning")];

    /// It is empty for the first.
    pub fn name(self) -> &'static str {
        Turn::NAMES.into_iter().find(|(turn, _)| *turn == self).map_or("", |(_, name)| name)
    }

    pub fn named(name: &str) -> Turn {
        Turn::NAMES.into_iter().find(|(_, known)| *known == name).map_or(Turn::First, |(turn, _)| turn)
    }
}

impl Task {
    /// Within a wave the password comes first, since the others log in with it.
    pub fn new(procedure: Procedure, like: impl Into<String>, workloads: Vec<String>) -> Task {
        let turn = match procedure {
            Procedure::Password | Procedure::GrowDisks | Procedure::Unstick => Turn::Second,
            Procedure::Drain => Turn::Third,
            Procedure::Gate | Procedure::Deregister => Turn::Fourth,
        };
        Task { procedure, turn, like: like.into(), borrowed: &[], workloads }
    }
}

/// The files of one procedure of one cluster, and the Jobs that run them.
pub(crate) struct Scripts<'a> {
    procedure: Procedure,
    /// `CLUSTER-PROCEDURE`, which also suits a procedure's only Job.
    pub name: String,
    namespace: &'a str,
    files: &'static [(&'static str, &'static str)],
    origin: Place<'a>,
}

impl<'a> Scripts<'a> {
    pub fn config_map(&self) -> Object<'a> {
        let data = self.files.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).collect();
        let map = config_map(self.procedure.metadata(&self.name, self.namespace), data);
        self.procedure.object(map, Step::Config, self.origin)
    }

    /// A Job in a step of its own name. `pod` has one container, with the parameters in its variables.
    pub fn job(&self, name: &str, wave: i32, pod: PodSpec, task: Task) -> Object<'a> {
        let metadata = self.procedure.metadata(name, self.namespace);
        let step = Step::named(wave, metadata.name.clone().unwrap_or_default());
        self.running(Job { metadata, spec: Some(self.job_spec(pod)), status: None }, step, task)
    }

    /// For work that no change of the input announces, such as an autoscaler's.
    pub fn cron_job(&self, name: &str, schedule: &str, pod: PodSpec, task: Task) -> Object<'a> {
        let job = JobSpec { active_deadline_seconds: Some(600), ..self.job_spec(pod) };
        let spec = CronJobSpec {
            concurrency_policy: text("Forbid"),
            failed_jobs_history_limit: Some(1),
            job_template: JobTemplateSpec { metadata: None, spec: Some(job) },
            schedule: schedule.to_owned(),
            successful_jobs_history_limit: Some(0),
            ..CronJobSpec::default()
        };
        let metadata = self.procedure.metadata(name, self.namespace);
        self.running(
            CronJob { metadata, spec: Some(spec), status: None },
            Step::Last,
            Task { turn: Turn::First, ..task },
        )
    }

    fn running(&self, resource: impl Into<Resource>, step: Step, task: Task) -> Object<'a> {
        // Each run reads the scripts anew, and a newer offprint is no reason for one.
        let unread = self.files.iter().map(|&(file, _)| (self.name.clone(), file)).collect();
        Object { part: Some(Part::Runs(Box::new(task))), unread, ..Object::new(resource, step, self.origin) }
    }

    fn job_spec(&self, mut pod: PodSpec) -> JobSpec {
        for main in pod.containers.iter_mut().take(1) {
            main.name = self.procedure.name().to_owned();
            main.volume_mounts.get_or_insert_default().push(read_only(SCRIPTS_VOLUME, SCRIPTS_PATH));
        }
        pod.volumes.get_or_insert_default().push(config_map_volume(SCRIPTS_VOLUME, &self.name, None));
        job_spec(self.procedure, PodSpec { automount_service_account_token: Some(false), ..pod })
    }
}

/// A script does its own waiting, and ends with the reason. So only a pod that is evicted runs again.
pub(crate) fn job_spec(procedure: Procedure, mut pod: PodSpec) -> JobSpec {
    for Container { resources, termination_message_policy, .. } in &mut pod.containers {
        resources.get_or_insert_with(|| cpu_and_memory(["10m", "64Mi"], ["1", "512Mi"]));
        *termination_message_policy = text("FallbackToLogsOnError");
    }
    let evicted = PodFailurePolicyOnPodConditionsPattern { type_: "DisruptionTarget".into(), status: "True".into() };
    let again =
        PodFailurePolicyRule { action: "Ignore".into(), on_pod_conditions: Some(vec![evicted]), on_exit_codes: None };
    let labels = strings([(PROCEDURE, procedure.name())]);
    // A shell ignores SIGTERM, and must not work on beside the Job that replaces it.
    (pod.restart_policy, pod.termination_grace_period_seconds) = (text("Never"), Some(1));
    JobSpec {
        backoff_limit: Some(0),
        pod_failure_policy: Some(PodFailurePolicy { rules: vec![again] }),
        template: template(Some(labels), None, pod),
        ..JobSpec::default()
    }
}
