//! Lists each group's members from the counts, the annotation and `status`. An ID is a member's identity: the agency
//! knows it by that, and its disk is marked with it.

use std::collections::BTreeMap;

use super::codes;
use super::names::{MEMBER_IDS, Names, Role};
use super::spec::Mode;
use crate::diagnostic::{Problem, Span, codes as shared, quoted};
use crate::input::Node;
use crate::k8s::names::DNS_LABEL;
use crate::model::Context;
use crate::model::annotations::words;

/// With the longest role and one letter of the deployment's name, a host name still fits.
const LONGEST_SUFFIX: usize = 48;

pub(super) struct Member {
    /// Such as `PRMR-00000000`.
    pub id: String,
    /// Of its Deployment and its Service, and its host name.
    pub name: String,
    /// Unused for a member with no data.
    pub claim: String,
}

impl Member {
    /// The ID less its prefix.
    pub fn suffix(&self) -> &str {
        self.id.split_once('-').map_or("", |(_, suffix)| suffix)
    }
}

/// The IDs that the resource states.
pub(super) struct Stated<'a> {
    /// The role of each, and where it is written.
    ids: BTreeMap<&'a str, (Role, Span)>,
    /// By ID, the claims that `status` names.
    claims: BTreeMap<&'a str, &'a str>,
    /// Where `status.members` is, if the IDs come from there.
    pub status: Option<Span>,
}

impl<'a> Stated<'a> {
    pub fn read(cx: &mut Context<'a, '_>, mode: Mode) -> Stated<'a> {
        let status = cx.document.place().key("status").key("members");
        let reported = || Role::ALL.into_iter().flat_map(|role| status.key(role.key()).node).flat_map(Node::items);
        let claim = |member: &'a Node| {
            let name = member.text_at(&["persistentVolumeClaim", "name"]);
            let name = name.or(member.text_at(&["persistentVolumeClaimName"])).filter(|name| !name.is_empty());
            member.text_at(&["id"]).zip(name)
        };
        let mut stated = Stated { ids: BTreeMap::new(), claims: reported().filter_map(claim).collect(), status: None };
        if let Some(list) = cx.document.annotation(MEMBER_IDS) {
            let inside = cx.input.inside(list);
            for (id, range) in words(list.text().unwrap_or_default()) {
                stated.add(cx, mode, id, inside.span(range));
            }
        } else {
            for member in reported() {
                stated.add(cx, mode, member.text_at(&["id"]).unwrap_or_default(), member.place().key("id").span);
                stated.status = Some(status.span);
            }
        }
        stated
    }

    fn add(&mut self, cx: &mut Context<'_, '_>, mode: Mode, id: &'a str, span: Span) {
        let role = id
            .split_once('-')
            .filter(|(_, suffix)| suffix.len() <= LONGEST_SUFFIX && (DNS_LABEL.accepts)(suffix))
            .and_then(|(prefix, _)| Role::ALL.into_iter().find(|role| role.prefix() == prefix));
        let Some(role) = role else {
            let hint = "write `AGNT-`, `PRMR-`, `CRDN-` or `SNGL-`, then lower-case letters and digits";
            return cx.add(Problem::new(
                codes::MEMBER_IDS,
                span,
                format!("{} is not a valid member ID", quoted(id)),
                hint,
            ));
        };
        if !Role::of(mode).contains(&role) {
            let message =
                format!("{} is an ID for `{}`, which the mode `{}` does not have", quoted(id), role.key(), mode.name());
            cx.add(Problem::new(codes::MEMBER_IDS, span, message, "check `mode`, or remove the ID"));
        } else if self.ids.insert(id, (role, span)).is_some() {
            let message = format!("the ID {} is given twice", quoted(id));
            cx.add(Problem::new(shared::DUPLICATE, span, message, "give each member an ID of its own"));
        }
    }

    /// A member that `status` has and the annotation lacks would give way to a new one.
    fn warn_of_unlisted(&self, cx: &mut Context<'_, '_>, role: Role) {
        let reported = cx.document.root.at(&["status", "members", role.key()]).filter(|_| self.status.is_none());
        for member in reported.map_or(&[][..], Node::items) {
            if let Some(id) = member.text_at(&["id"]).filter(|id| !self.ids.contains_key(id)) {
                let message =
                    format!("{} is not in `{MEMBER_IDS}`, so a new, empty member takes its place", quoted(id));
                cx.flag(codes::UNLISTED_MEMBER, member.place().key("id"), message, "add it to the annotation");
            }
        }
    }

    /// As the annotation would list them.
    pub fn listed(&self) -> String {
        Vec::from_iter(self.ids.keys().copied()).join(",")
    }

    /// Those stated, then the lowest free numbers, sorted by ID.
    pub fn members(&self, cx: &mut Context<'_, '_>, names: Names<'_>, role: Role, count: usize) -> Vec<Member> {
        let own: Vec<_> = self.ids.iter().filter(|(_, (of, _))| *of == role).collect();
        if let Some((_, (_, span))) = own.get(count) {
            let message = format!("there are {} IDs for `{}`, whose `count` is {count}", own.len(), role.key());
            let hint =
                format!("raise `count`, or choose the members that stay by listing only those in `{MEMBER_IDS}`");
            cx.add(Problem::new(codes::MEMBER_IDS, *span, message, hint));
        }
        if own.len() < count {
            self.warn_of_unlisted(cx, role);
        }
        let numbered = (0..).map(|number: usize| format!("{}-{number:08}", role.prefix()));
        let free = numbered.filter(|id| !self.ids.contains_key(id.as_str()));
        let mut ids: Vec<String> = own.iter().map(|(id, _)| (**id).to_owned()).chain(free).take(count).collect();
        ids.sort_unstable();
        let member = |id: String| {
            let suffix = &id[role.prefix().len() + 1..];
            let usual = || format!("{}-{}-{suffix}", names.deployment, role.name());
            let claim = self.claims.get(id.as_str()).map_or_else(usual, |claim| (*claim).to_owned());
            Member { name: names.member(role, suffix), claim, id }
        };
        ids.into_iter().map(member).collect()
    }
}
