//! Holds the writes that an apply has planned, and sends one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use kube::core::Status;

use super::disks::Disk;
use super::{Action, Event, Run};
use crate::cluster::client::refusal::{message_for, shortened};
use crate::cluster::client::{ApiObject, ApplyOptions, Class, Error};
use crate::cluster::set::drift::keep_subjects;
use crate::cluster::set::{Desired, DesiredObject, Live, Redactor};
use crate::diagnostic::{codes, quoted};
use crate::input::{Node, Value};
use crate::k8s::Id;

pub(crate) const REPLICAS: [&str; 2] = ["spec", "replicas"];
/// Holds `replicas` from when we let go of it until an autoscaler first sets it.
pub(crate) const REPLICAS_MANAGER: &str = "offprint-replicas";

pub(crate) struct Writes<'a> {
    /// The cluster as it was when they were planned.
    pub live: &'a Live,
    pub planned: BTreeMap<&'a Id, Write<'a>>,
    /// The objects that have had their turn, which for some comes before their stage.
    begun: RefCell<BTreeSet<Id>>,
    /// The StatefulSets whose gate has just passed.
    pub(super) gated: RefCell<BTreeSet<Id>>,
}

pub(crate) struct Write<'a> {
    pub wanted: &'a DesiredObject,
    pub live: Option<&'a ApiObject>,
    pub action: Action,
    /// An autoscaler of the input sets its `replicas`.
    pub is_autoscaled: bool,
    /// It takes `replicas` back from an autoscaler that is gone from the input.
    pub takes_replicas: bool,
    /// It is a Job that is marked to be deleted and made anew if it cannot change in place.
    pub may_be_recreated: bool,
    /// It is such a Job, and is made anew in any case.
    pub runs_again: bool,
    /// The claim templates that ask for more than the live StatefulSet's.
    pub growing: Vec<Disk>,
}

impl<'a> Writes<'a> {
    pub fn new(live: &'a Live, writes: impl Iterator<Item = Write<'a>>) -> Writes<'a> {
        let planned = writes.map(|write| (&write.wanted.id, write)).collect();
        Writes { live, planned, begun: RefCell::default(), gated: RefCell::default() }
    }

    pub fn get(&self, id: &Id) -> Option<&Write<'a>> {
        self.planned.get(id)
    }

    pub fn growing(&self) -> Vec<Disk> {
        self.planned.values().flat_map(|write| write.growing.clone()).collect()
    }

    pub fn creates(&self, id: &Id) -> bool {
        self.get(id).is_some_and(|write| write.action == Action::Created)
    }

    pub fn creates_namespace_of(&self, id: &Id) -> bool {
        self.creates(&Id::new("", "Namespace", "", &id.namespace))
    }

    pub(super) fn has_begun(&self, id: &Id) -> bool {
        self.begun.borrow().contains(id)
    }

    /// Returns false if the object has had its turn already.
    pub(super) fn take_turn(&self, id: &Id) -> bool {
        self.begun.borrow_mut().insert(id.clone())
    }
}

impl Write<'_> {
    /// What is sent, given the object as it now is.
    pub fn object(&self, run: Run<'_>, live: Option<&ApiObject>) -> Node {
        let mut object = self.wanted.marked(run.set);
        if let Some(live) = live.filter(|_| self.wanted.is_shared() && object.get("subjects").is_some()) {
            keep_subjects(&mut object, live);
            *object.reach(&["metadata", "resourceVersion"]) = live.metadata.resource_version.as_str().into();
        }
        object
    }

    pub fn options(&self, Run { settings, .. }: Run<'_>) -> ApplyOptions {
        let takes: &[&str] = if self.takes_replicas { &[".spec.replicas"] } else { &[] };
        let force = settings.force_conflicts || settings.repairs || settings.takes_over;
        ApplyOptions { force, takes, ..ApplyOptions::PLAIN }
    }

    /// Asks the server, since a comparison would take each default or respelt quantity for a change.
    pub async fn is_taken_in_place(&self, run: Run<'_>) -> Result<bool, Error> {
        let options = ApplyOptions { dry_run: true, ..self.options(run) };
        let answer = run.connection.apply(&self.wanted.id, &self.object(run, None), options).await?;
        Ok(!answer.is_err_and(|status| matches!(status.code, 409 | 422)))
    }

    /// Applies the object as the input has it.
    pub async fn send(&self, run: Run<'_>, live: Option<&ApiObject>) -> Result<(), Error> {
        self.send_as(run, &self.object(run, live), self.options(run)).await
    }

    /// A TTL could delete a Job before we have seen how it ended. So it gets that only afterwards, from [`Write::send`].
    pub(super) async fn send_without_ttl(&self, run: Run<'_>, live: Option<&ApiObject>) -> Result<(), Error> {
        let mut object = self.object(run, live);
        if self.wanted.has_ttl() {
            object.remove(&["spec"], &["ttlSecondsAfterFinished"]);
        }
        self.send_as(run, &object, self.options(run)).await
    }

    pub(super) async fn send_as(&self, run: Run<'_>, object: &Node, options: ApplyOptions) -> Result<(), Error> {
        let answer = run.connection.apply(&self.wanted.id, object, options).await?;
        answer.map(drop).map_err(|status| refused(run.desired, self.wanted, &status))
    }

    /// Sets one number, under a manager that is to hold only that.
    pub(super) async fn send_field(
        &self,
        run: Run<'_>,
        keys: &[&str],
        number: i64,
        options: ApplyOptions,
    ) -> Result<(), Error> {
        let mut object = Node::from(Value::Null);
        for keys in [&["apiVersion"][..], &["kind"], &["metadata", "name"], &["metadata", "namespace"]] {
            *object.reach(keys) = self.wanted.tree.at(keys).unwrap_or(Node::NULL).clone();
        }
        *object.reach(keys) = Value::Int(number).into();
        self.send_as(run, &object, options).await
    }
}

/// Turns the server's refusal of `wanted` into an error that quotes no credential.
pub(crate) fn refused(desired: &Desired, wanted: &DesiredObject, status: &Status) -> Error {
    let details = status.details.as_ref();
    let is_terminating = details.is_some_and(|it| it.causes.iter().any(|cause| cause.reason == "NamespaceTerminating"));
    if is_terminating || (status.code == 404 && details.is_some_and(|it| it.kind == "namespaces")) {
        let how = if is_terminating { "is being deleted" } else { "was not found" };
        let message = format!("the input has objects in the namespace {}, which {how}", quoted(&wanted.id.namespace));
        let hint = "create the namespace, or check `-n` and the `metadata.namespace` of your files";
        return Error::refused(codes::REJECTED, message, hint);
    }
    let why = Redactor::new(desired, wanted).hide_known(&message_for(&wanted.id, status));
    Error::answered(&format!("apply {}", wanted.id), status, &why)
}

/// Reports the server's warnings so far, and returns them.
pub(crate) fn tell_warnings(Run { connection, desired, journal, .. }: Run<'_>) -> Vec<(Id, String)> {
    let warnings = connection.take_warnings();
    for (id, text) in &warnings {
        let text = match desired.get(id) {
            _ if id.is("", "Secret") => "the server's message is withheld, as it may quote the Secret".to_owned(),
            Some(wanted) => Redactor::new(desired, wanted).hide_likely(text),
            None => Redactor::of(&[]).hide_likely(text),
        };
        journal.event(Event::Warned(id, &shortened(&text)));
    }
    warnings
}

pub(crate) fn being_deleted(live: &ApiObject) -> Option<Error> {
    let (code, hint) = if live.id.is("", "PersistentVolumeClaim") {
        let hint =
            "it is deleted once its pod stops: first set its volume's `persistentVolumeReclaimPolicy` to `Retain`";
        (codes::BEING_DELETED, hint)
    } else {
        (codes::CONFLICT, "wait until it is gone; if it stays, look at its finalizers")
    };
    live.is_being_deleted().then(|| Error::new(Class::NotReady, code, format!("{} is being deleted", live.id), hint))
}
