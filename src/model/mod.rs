//! Defines what a system is given, and what it returns: objects in named steps, with facts about them.

mod absent_secrets;
mod allowance;
pub(crate) mod annotations;
mod context;
mod facts;
mod given_job;
pub(crate) mod hardening;
mod lookup;
mod object;
mod options;
pub(crate) mod procedure;
mod report;
mod secret;
mod step;
mod system;
mod takeover;
mod unknown_fields;

pub(crate) use absent_secrets::Remedy;
pub(crate) use allowance::Allowance;
pub(crate) use context::Context;
pub(crate) use facts::{Cover, Fact, Facts, KEY_SECRET, Rule, Stated};
pub(crate) use given_job::{GivenJob, NeededJob, Workloads};
pub(crate) use hardening::Hardening;
pub(crate) use lookup::{Lookup, Setting, StatedVersion};
pub(crate) use object::{FEWEST_FOR_A_CORE, Generated, Object, following};
pub use options::Options;
pub(crate) use procedure::{Part, Procedure, Task, Turn};
pub(crate) use report::Report;
pub(crate) use secret::{NeededSecret, Random, SecretData};
pub(crate) use step::Step;
pub(crate) use system::{CustomResource, Kind, Refusal, System};
pub(crate) use takeover::{Declared, Identities, Lease, Takeover};
