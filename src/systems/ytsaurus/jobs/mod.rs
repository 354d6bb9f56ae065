//! A cluster to its init Jobs.

use super::resolve::Cluster;
use super::spec::{ChytSpec, SpytSpec};
use crate::input::Place;
use crate::model::{Context, Object};

pub(super) fn cluster<'a>(_: &mut Context<'a, '_>, _: &Cluster<'a, '_>) -> Vec<Object<'a>> {
    Vec::new()
}

pub(super) fn chyt<'a>(_: &mut Context<'a, '_>, _: &Cluster<'a, '_>, _: &ChytSpec, _: Place<'a>) -> Vec<Object<'a>> {
    Vec::new()
}

pub(super) fn spyt<'a>(_: &mut Context<'a, '_>, _: &Cluster<'a, '_>, _: &SpytSpec, _: Place<'a>) -> Vec<Object<'a>> {
    Vec::new()
}
