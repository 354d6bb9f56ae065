//! Holds what a system knows about a workload, as data. It is printed on the workload, so that specs, rendered files
//! and live objects can all be compared by code that knows no system. `docs/reference/formats.md` describes the format.

use serde::{Deserialize, Serialize};

use super::{Lookup, Procedure};
use crate::diagnostic::Code;
use crate::k8s::Strings;

/// The version of the printed form.
const FORMAT: u32 = 1;

/// The `what` of a [`Rule::Fixed`] whose value names a Secret without which the data cannot be read.
pub(crate) const KEY_SECRET: &str = "keySecretName";

/// Systems write it with fixed words, and it is read back as `Rule<String>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub(crate) enum Rule<S = &'static str> {
    /// Removing or renaming the workload strands its data.
    HoldsData,
    /// Its pods vote, so a majority of them must stay up.
    Quorum,
    /// It is one of this many `voters`. Two new ones could outvote the old, so they join one at a time.
    JoinsAlone { voters: u64 },
    /// Its data is in the folders that are looked up, and must stay on the same volumes and nodes.
    Data {
        /// The code of the [`Rule::EphemeralData`] that holds for a folder which goes with the pod.
        #[serde(skip_serializing_if = "Option::is_none")]
        if_ephemeral: Option<S>,
        /// An emptyDir that is there only for want of a claim. Installing with the data on it is a danger.
        #[serde(skip_serializing_if = "Option::is_none")]
        default_volume: Option<S>,
    },
    /// The database has stored the password or key that is looked up, so that must not change.
    Credential {
        what: S,
        /// For a value in a Secret: enough to tell that it has changed, for a reader that has no Secrets.
        #[serde(skip_serializing_if = "Option::is_none")]
        fingerprint: Option<String>,
    },
    /// It is [`Rule::Unprotected`] and public if a Service of one of the `types` leads to its pods, or is named in
    /// `services`. Given a lookup, it is so only while that finds no password.
    NoLogin {
        how: S,
        types: Vec<S>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        services: Vec<String>,
    },
    /// Its image must not be of a later minor release than those of these workloads.
    NotNewer { than: Vec<String> },
    /// The data in `path` goes with the pod: a restart or a lower count loses it.
    EphemeralData { path: String },
    /// The data in `path` is on a claim. It does not follow a change from or to another claim, or none.
    OnClaim { path: String },
    /// Kubernetes deletes the claims along with the workload.
    DeletesClaims,
    /// The workload's `replicas` must not fall.
    NoScaleDown,
    /// A person must restart its pods: a change to their template takes a procedure.
    RestartByHand,
    /// The Job cannot finish as things stand, so a change must not add it.
    CannotFinish,
    /// `values` may gain members, and must lose none.
    OnlyGrows { what: S, values: Vec<String> },
    /// `value` must not change or, given `to`, must not change to that.
    Fixed {
        what: S,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        value: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        to: Option<S>,
    },
    /// The version moves by one minor release at a time. It rises after the workloads in `after`
    /// have risen, and falls before them.
    Version {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        value: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        after: Vec<String>,
        /// The last minor release of each major one that has ended.
        #[serde(default = "Vec::new")]
        ends: Vec<S>,
    },
    /// The minor version must not fall.
    NoDowngrade {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        value: String,
    },
    /// The data belongs to this minor version, which may rise only if the new side `upgrades` it.
    DataVersion {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        value: String,
        upgrades: bool,
    },
    /// The workload must not come to its `Version` from one between `first` and `last`.
    NotFrom { first: S, last: S },
    /// Earlier output had an init container of this name, which may have done harm that outlasts it.
    FaultyInitContainer { name: S },
    /// Whoever reaches it can log in. A change must not bring that about, or make it public.
    Unprotected { how: S, is_public: bool },
    /// Of the workloads of its step that state this, only the one that leads is ever Ready.
    Standby,
    /// `value` must not fall. No value stands for no bound, which is above every number.
    NotLower { what: String, value: Option<u64> },
    /// It deletes what is beyond `value`. So `value` must not fall, and an owner that had no such bound must not get one.
    Retains { what: String, value: Option<u64> },
    /// The owner's workloads in `set` hold copies of each other's data: one change may remove at
    /// most `spare` of them.
    Redundant { set: S, spare: u64 },
    /// The workload is known by its name: a change must not remove it and also add one to the
    /// owner's `set`, which would be the same member under a new name.
    KeepsName { set: S },
    /// The system remembers the members that have left the `set` of `KeepsName`, so one that joins needs a name
    /// that none of them had.
    NeedsUnusedName { set: S },
    /// Nothing stands in for its pods: the system is down while one of them restarts.
    RestartIsOutage,
    /// These objects, as `KIND/NAME`, are left out for now and must not be pruned.
    Keeps { objects: Vec<String> },
    /// The owner depends on the values of these minted Secrets, whether or not a pod reads them.
    Needs { secrets: Vec<String> },
    /// Work in progress ends with its pod: at a restart, a lower count, a removal, or under a new autoscaler.
    RunsTasks,
    /// The workloads of a namespace that state this code and `what` must all have the same `value`.
    Agrees { what: S, value: String },
    /// All its pods mount `claim`. If more than one pod does, the claim needs one of the access `modes`.
    SharesClaim { claim: String, modes: Vec<S> },
    /// Pods that match its selector and belong to something else do its work too, until they are deleted.
    ReplacesPods,
    /// The `value` of each of these variables holds a credential, and must never be shown. None of
    /// them may have come from a Secret before.
    PlainCredentials { variables: Vec<String> },
    /// Its `replicas` is 0 only for now, and stands for this many `pods`.
    Suspended { pods: i64 },
    /// Its resource leaves these procedures out, so `apply` does not do their work either.
    Skips { procedures: Vec<S> },
    /// A danger with this code takes a person, who runs the system's script of this `name` with these `variables`.
    Script { name: S, variables: Strings },
}

/// Says that a procedure makes it safe to break a rule by fewer or more members, or by a new credential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cover {
    pub procedure: String,
    /// What it does, as `diff` says it. `{}` stands for the members.
    pub how: String,
}

/// A rule, and the code under which breaking it is reported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fact<S = &'static str> {
    pub code: S,
    #[serde(flatten)]
    pub rule: Rule<S>,
    /// Where the rule's value is found. Then the rule's own stands only if none can be read there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Lookup>,
    #[serde(rename = "coveredBy", skip_serializing_if = "Option::is_none")]
    pub cover: Option<Cover>,
    /// How to mend the spec, for a rule that `render` warns of.
    #[serde(skip)]
    pub hint: String,
}

impl Fact {
    pub fn new(code: Code, rule: Rule) -> Fact {
        Fact { code: code.name, rule, from: None, cover: None, hint: String::new() }
    }

    /// `value` must not change at all.
    pub fn fixed(code: Code, what: &'static str, value: impl ToString) -> Fact {
        Fact::new(code, Rule::Fixed { what, value: value.to_string(), to: None })
    }

    /// What `lookup` finds must not change at all.
    pub fn fixed_in(code: Code, what: &'static str, lookup: Lookup) -> Fact {
        Fact::fixed(code, what, "").found_in(lookup)
    }

    pub fn data(moved: Code, ephemeral: Option<Code>, folders: Lookup) -> Fact {
        let rule = Rule::Data { if_ephemeral: ephemeral.map(|code| code.name), default_volume: None };
        Fact::new(moved, rule).found_in(folders)
    }

    pub fn credential(code: Code, what: &'static str, lookup: Lookup) -> Fact {
        Fact::new(code, Rule::Credential { what, fingerprint: None }).found_in(lookup)
    }

    pub fn found_in(self, lookup: Lookup) -> Fact {
        Fact { from: Some(lookup), ..self }
    }

    pub fn covered_by(self, procedure: Procedure, how: &str) -> Fact {
        Fact { cover: Some(Cover { procedure: procedure.name().to_owned(), how: how.to_owned() }), ..self }
    }
}

impl Fact<String> {
    /// Returns it without what it has recorded of Secrets.
    pub fn less_what_was_seen(&self) -> Fact<String> {
        let mut fact = self.clone();
        if let Some(Lookup::Setting(setting)) = &mut fact.from {
            setting.seen = None;
        }
        if let Rule::Credential { fingerprint, .. } = &mut fact.rule {
            *fingerprint = None;
        }
        fact
    }
}

impl<S: AsRef<str>> Rule<S> {
    /// Whether it says that the workload has data which must not be lost.
    pub fn holds_data(&self) -> bool {
        matches!(self, Rule::HoldsData | Rule::Redundant { .. })
    }

    /// The Secret without which the workload's data cannot be read, if the rule names one.
    pub fn key_secret(&self) -> Option<&str> {
        match self {
            Rule::Fixed { what, value, .. } if what.as_ref() == KEY_SECRET => Some(value),
            _ => None,
        }
    }
}

/// All that is printed on one workload.
pub(crate) struct Facts<'a> {
    /// `KIND/NAME` of the custom resource.
    pub owner: String,
    pub step: &'a str,
    /// The one that lookups are about.
    pub container: &'a str,
    /// The words of `offprint.dev/allow` that accept a danger.
    pub allow: Vec<&'a str>,
    pub facts: &'a [Fact],
}

impl Facts<'_> {
    /// JSON with one fact to a line, so that a changed fact is a changed line in a review.
    pub fn to_json(&self) -> String {
        fn add(out: &mut Vec<u8>, before: &str, value: &impl Serialize) {
            out.extend_from_slice(before.as_bytes());
            serde_json::to_writer(out, value).expect("facts hold only strings and lists");
        }
        let mut out = Vec::with_capacity(1000);
        add(&mut out, "{\"format\":", &FORMAT);
        add(&mut out, ",\"owner\":", &self.owner);
        add(&mut out, ",\"step\":", &self.step);
        if self.facts.iter().any(|fact| fact.from.is_some()) {
            add(&mut out, ",\"container\":", &self.container);
        }
        if !self.allow.is_empty() {
            add(&mut out, ",\"allow\":", &self.allow);
        }
        out.extend_from_slice(b",\"facts\":[");
        for (index, fact) in self.facts.iter().enumerate() {
            add(&mut out, if index == 0 { "\n " } else { ",\n " }, fact);
        }
        out.extend_from_slice(b"]}");
        String::from_utf8(out).expect("JSON is text")
    }
}

/// [`Facts`] as they are read back from a workload, which any release may have printed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stated {
    pub owner: String,
    #[serde(default)]
    pub step: String,
    /// Facts from before there were lookups have none.
    pub container: Option<String>,
    #[serde(default)]
    pub allow: Vec<String>,
    #[serde(deserialize_with = "those_known")]
    pub facts: Vec<Fact<String>>,
}

impl Stated {
    pub fn read(json: &str) -> Option<Stated> {
        serde_json::from_str(json).ok()
    }

    /// Returns them as JSON for an older version of the workload, which has none. That has accepted nothing, and may
    /// have read other Secrets.
    #[cfg(feature = "cluster")]
    pub fn as_borrowed(&self) -> String {
        let facts = self.facts.iter().map(Fact::less_what_was_seen).collect();
        serde_json::to_string(&Stated { allow: Vec::new(), facts, ..self.clone() }).expect("facts have a form in JSON")
    }
}

/// A later release may have added rules.
fn those_known<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Fact<String>>, D::Error> {
    let all = Vec::<serde_json::Value>::deserialize(deserializer)?;
    Ok(all.into_iter().filter_map(|fact| Fact::deserialize(fact).ok()).collect())
}
