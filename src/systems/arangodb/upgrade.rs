//! Adds what a change of version needs beyond the new image: the options that upgrade the data, the order of the
//! groups, and the facts for the releases that cannot simply be left.

use super::codes;
use super::image::{Image, stated_version};
use super::names::{Role, UPGRADE_FROM};
use super::resolve::{Cluster, Group};
use super::spec::Mode;
use crate::diagnostic::codes as shared;
use crate::k8s::Version;
use crate::model::{Context, Fact, Rule};

/// The release that corrected how indexes sort text.
const SORTS_CORRECTLY: Version = Version(3, 12, 4);

/// With this option a coordinator upgrades the cluster and then goes on serving, so no init container can have it.
const ONLINE: &str = "--cluster.upgrade=online";

fn is_online(cluster: &Cluster<'_>, role: Role) -> bool {
    role == Role::Coordinator && cluster.image.is_from(3, 6)
}

/// What `autoUpgrade` adds to the server itself. It would override the user's own choice, which comes earlier.
pub(super) fn server_option(cluster: &Cluster<'_>, group: &Group<'_>) -> Option<&'static str> {
    let has_own = group.spec.args.iter().any(|option| option.split('=').next() == Some("--cluster.upgrade"));
    (cluster.spec.upgrade.auto_upgrade && is_online(cluster, group.role) && !has_own).then_some(ONLINE)
}

/// What the init container `upgrade` adds to the server's command, if the group has that container.
pub(super) fn init_options(cluster: &Cluster<'_>, group: &Group<'_>) -> Option<Vec<&'static str>> {
    if !cluster.spec.upgrade.auto_upgrade || is_online(cluster, group.role) {
        return None;
    }
    // The operator also compacts under `optional-replace`. Here that would happen at every start of the pod,
    // and before 3.12.5-2 arangod does not know the option.
    let mut options = vec!["--database.auto-upgrade=true"];
    options.extend(cluster.spec.upgrade.debug_log.then_some("--log.level=all=debug"));
    Some(options)
}

fn sorts_correctly(image: &Image) -> bool {
    image.version >= SORTS_CORRECTLY || (image.floats && image.is_from(3, 12))
}

/// Whether coordinators go before DB-Servers, by the rule of `getUpgradeOrder`. Only the annotation tells the old version.
/// `upgrade.order` alone must not do it: a new cluster cannot start in that order, and the operator never starts one so.
pub(super) fn coordinators_go_first(cx: &mut Context<'_, '_>, mode: Mode, image: &Image) -> bool {
    let Some((from, node)) = stated_version(cx, UPGRADE_FROM).zip(cx.document.annotation(UPGRADE_FROM)) else {
        return false;
    };
    let go_first =
        mode == Mode::Cluster && (Version(3, 12, 0)..SORTS_CORRECTLY).contains(&from) && sorts_correctly(image);
    if go_first {
        let message = "coordinators come before DB-Servers, and Argo CD or Flux cannot start a new cluster that way";
        cx.flag(codes::COORDINATORS_FIRST, node.place(), message, "remove the annotation once the upgrade is done");
    } else {
        let message = format!("`{UPGRADE_FROM}` has no effect, because this upgrade uses the usual order");
        let hint = "remove it: a cluster needs it only to go from a 3.12 before 3.12.4 to a later release";
        cx.flag(shared::NO_EFFECT, node.place(), message, hint);
    }
    go_first
}

/// The groups in the order of their waves.
pub(super) fn in_order<'c, 'a>(cluster: &'c Cluster<'a>) -> Vec<&'c Group<'a>> {
    let mut groups = Vec::from_iter(&cluster.groups);
    groups.sort_by_key(|group| cluster.coordinators_go_first && group.role == Role::DbServer);
    groups
}

/// What a member of `role` must not come from without a person's check.
pub(super) fn facts(cluster: &Cluster<'_>, role: Role) -> Vec<Fact> {
    let not_from = |code, first| Fact::new(code, Rule::NotFrom { first, last: "3.12.3" });
    let mut facts = Vec::new();
    if is_online(cluster, role) && cluster.root_password.is_some() {
        // With `ONLINE` it was a whole coordinator that lacked the password's variable, and the first one creates root.
        facts.push(Fact::new(codes::PASSWORD_SKIPPED, Rule::FaultyInitContainer { name: "upgrade" }));
    }
    if sorts_correctly(&cluster.image) {
        if role == Role::DbServer && !cluster.coordinators_go_first {
            facts.push(not_from(codes::UPGRADE_ORDER, "3.12.0"));
        }
        // The operator replaces these DB-Servers: `IsUpgradeIndexOrderIssueEnabled`. A single server has the same indexes.
        if matches!(role, Role::DbServer | Role::Single) {
            facts.push(not_from(codes::INDEX_ORDER, "3.12.2"));
        }
    }
    facts
}
