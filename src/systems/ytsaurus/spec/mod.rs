//! Defines the custom resources, in the operator's field names and with the CRDs' defaults. The comments are the
//! schema's descriptions. Groups are boxed, since decoding moves the whole spec several times.

mod cluster;
mod common;
mod exec;
mod instance;
mod logs;
mod proxies;
mod remote;
mod servers;
mod services;
mod storage;

pub(super) use cluster::*;
pub(super) use common::*;
pub(super) use exec::*;
pub(super) use instance::*;
pub(super) use logs::*;
pub(super) use proxies::*;
pub(super) use remote::*;
pub(super) use servers::*;
pub(super) use services::*;
pub(super) use storage::*;

fn yes() -> bool {
    true
}

fn number<const N: i32>() -> i32 {
    N
}

fn default_name() -> String {
    "default".to_owned()
}

fn node_port() -> String {
    "NodePort".to_owned()
}
