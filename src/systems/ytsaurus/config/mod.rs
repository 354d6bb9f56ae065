//! Builds the config files that the operator's `pkg/ytconfig` generates, with the overrides merged in.
//!
//! Each file is a struct whose Rust types are its YSON types. A field that is `None` is left out.

mod amounts;
mod common;
mod connection;
mod cri;
mod exec;
mod job_environment;
mod job_proxy;
mod logging;
mod master;
mod nodes;
mod operation;
mod overrides;
mod patch;
mod proxies;
mod servers;
mod strawberry;
mod timbertruck;
mod tls;
mod ui;
mod yql;

use serde::Serialize;

use crate::formats::yson::{Format, Yson};

pub(super) use connection::{client, cluster_connection};
pub(super) use cri::cri;
pub(super) use operation::{Op, Operation};
pub(super) use overrides::Overrides;
pub(super) use patch::cypress_patch;
pub(super) use servers::server;
pub(super) use strawberry::{strawberry, strawberry_init};
pub(super) use timbertruck::timbertruck;
pub(super) use ui::ui;

pub(super) struct File {
    pub name: String,
    format: Format,
    value: Yson,
}

impl File {
    fn new(name: &str, format: Format, config: &impl Serialize) -> File {
        File { name: name.to_owned(), format, value: Yson::of(config) }
    }

    pub fn text(&self) -> String {
        self.format.write(&self.value)
    }
}

/// A section that turns something on by being there.
#[derive(Clone, Copy, Serialize)]
struct Empty {}

/// The operator leaves most keys out when they hold zero, `false` or nothing.
fn unless_empty<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

/// The operator writes every fraction with `%f`.
fn six_decimals(number: f64) -> f64 {
    format!("{number:.6}").parse().unwrap_or(number)
}
