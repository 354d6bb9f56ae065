//! Makes pods pass Pod Security's `restricted`, or names those that cannot.

use std::collections::BTreeMap;

use crate::diagnostic::{Problem, Span, codes};
use crate::input::Document;
use crate::k8s::{pod_security, text};
use crate::model::annotations::SKIP_HARDENING;
use crate::model::hardening::{HardeningRules, User};
use crate::model::{Generated, Options, Report};

/// A message names this many workloads.
const MOST_NAMED: usize = 5;

pub(super) fn restrict(
    objects: &mut [Generated<'_>],
    document: &Document,
    rules: &HardeningRules,
    options: &Options,
    report: &mut Report,
) {
    // OpenShift gives each pod a user, and refuses one that has chosen its own.
    let is_on_openshift = options.api_versions.iter().any(|api| api.starts_with("security.openshift.io/"));
    let mut refused: BTreeMap<String, (Span, Vec<String>)> = BTreeMap::new();
    for one in objects {
        let (title, span, is_procedure) = (one.title(), one.object.origin.span, one.object.procedure().is_some());
        let Some(pod) = one.object.resource.pod_mut() else { continue };
        let user = if pod_security::names_its_users(pod) { User::OfImage } else { (rules.user)(document) };
        let obstacle = match (pod_security::forbidden(pod), &user) {
            (Some(what), _) => Some(format!("the pod has {what}")),
            (None, User::Root(why)) => Some(format!("the pod names no user, and {why}")),
            _ => None,
        };
        if let Some(obstacle) = obstacle {
            // A procedure's pod takes after a server's, which is named already.
            if !is_procedure || !one.patches.is_empty() {
                refused.entry(obstacle).or_insert((span, Vec::new())).1.push(title);
            }
            continue;
        }
        if let (User::Id(id), false) = (user, is_on_openshift) {
            let shared = pod.security_context.get_or_insert_default();
            shared.run_as_user = Some(id);
            shared.run_as_group.get_or_insert(id);
            shared.fs_group.get_or_insert(id);
            shared.fs_group_change_policy = shared.fs_group_change_policy.take().or(text("OnRootMismatch"));
        }
        if !is_procedure {
            (rules.prepare)(pod, &one.container);
        }
        pod_security::restrict(pod);
    }
    for (obstacle, (span, titles)) in refused {
        let more =
            titles.len().checked_sub(MOST_NAMED).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
        let named = titles[..titles.len().min(MOST_NAMED)].join(", ") + &more.unwrap_or_default();
        let message = format!("{named} cannot pass Pod Security's `restricted`: {obstacle}");
        let hint = format!("change that, or annotate the resource with `{SKIP_HARDENING}: pod-security`");
        report.add(document, Problem::new(codes::CANNOT_HARDEN, span, message, hint));
    }
}
