//! Formats the adoption plan. What the apply changes and restarts is left to the comparison.

use std::collections::BTreeMap;

use super::release::{Edit, Release};
use super::{Goal, claims};
use crate::cluster::apply::refusals::TOOLS;
use crate::cluster::apply::survey::{Installation, Survey};
use crate::cluster::apply::unadopted::identities;
use crate::cluster::client::ApiObject;
use crate::diagnostic::visible;
use crate::k8s::Id;

#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, depth: usize, text: &str) {
        self.0 += &format!("{}{}\n", "  ".repeat(depth), visible(text));
    }

    fn list(&mut self, heading: &str, lines: impl IntoIterator<Item = String>) {
        for (index, line) in lines.into_iter().enumerate() {
            if index == 0 {
                self.line(1, heading);
            }
            self.line(2, &line);
        }
    }
}

pub(super) fn text(survey: &Survey<'_>, release: &Release<'_>, goal: Goal) -> String {
    let mut page = Page::default();
    let (freed, switched) = (release.needing(Edit::Free), release.needing(Edit::OnDelete));
    for installation in &survey.installations {
        let own = |all: &[&ApiObject]| -> Vec<Id> {
            all.iter().map(|it| it.id.clone()).filter(|id| installation.objects.contains(id)).collect()
        };
        let resource = survey.found.get(&installation.id);
        let fate = if resource.is_some() {
            "will be deleted, and the objects that it owns will stay"
        } else {
            "is not in the cluster"
        };
        page.line(0, &format!("{} {fate}.", installation.id));
        page.list("Freed from the operator:", tally(&own(&freed)));
        page.list("Deleted with it:", tally(installation.middle.iter().filter(|id| survey.found.contains_key(*id))));
        page.list("Switched to `OnDelete`, which restarts nothing:", own(&switched).iter().map(Id::title));
        page.list("Claims kept:", claims::in_use(survey, installation).iter().map(|it| it.id.name.to_string()));
        bare_pods(&mut page, installation, goal);
        let is_replaced = |id: &Id| installation.replaced_pods().any(|pod| pod == id);
        let rest = installation.objects.iter().filter(|id| !survey.is_wanted(id) && !is_replaced(id));
        let rest = rest.filter(|id| !id.is("", "PersistentVolumeClaim"));
        page.list("Not in the output, and left for you to delete:", rest.map(Id::title));
        page.list("Identities to commit:", identities(survey, installation));
        let advice = installation.declared.takeover.advice.iter().map(|line| (*line).to_owned());
        page.list(
            "Before you go on:",
            resource.into_iter().flat_map(keepers).chain(advice.filter(|_| resource.is_some())),
        );
        page.0.push('\n');
    }
    for manager in release.managers.iter().filter(|_| goal == Goal::Released) {
        page.line(0, &format!("For the next sync to drop the fields that `{manager}` set and the output lacks:"));
        let annotation = "argocd.argoproj.io/client-side-apply-migration-manager";
        page.line(1, &format!("Argo CD: `ServerSideApply=true`, and `{annotation}: {manager}` on the Application"));
        page.line(1, &format!("Flux: `--override-manager={manager}` on kustomize-controller"));
        page.0.push('\n');
    }
    page.0
}

/// "Service (4), StatefulSet (2)"
fn tally<'a>(ids: impl IntoIterator<Item = &'a Id>) -> Option<String> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    ids.into_iter().for_each(|id| *counts.entry(&id.kind).or_default() += 1);
    let parts: Vec<String> = counts.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn bare_pods(page: &mut Page, installation: &Installation<'_>, goal: Goal) {
    let heading = match (goal, installation.declared.takeover.pods_give_way_in_turn) {
        (Goal::Adopted, true) => "Bare pods that restart under a workload, one at a time:",
        (Goal::Adopted, false) => "Bare pods that are deleted once the new pods are ready:",
        (Goal::Released, true) => {
            "Bare pods for you to delete, each once its workload is there and all others are ready:"
        }
        (Goal::Released, false) => "Bare pods for you to delete once the new pods are ready:",
    };
    let each = installation
        .replaced
        .iter()
        .flat_map(|(workload, pods)| pods.iter().map(|pod| format!("{} -> {}", pod.title(), workload.id.title())));
    page.list(heading, each);
}

/// Whatever made the resource would make it again.
fn keepers(resource: &ApiObject) -> Vec<String> {
    let tool = TOOLS.iter().find(|(key, _)| resource.mark(key).is_some()).map(|(_, tool)| (*tool).to_owned());
    let keepers = resource.owners().map(|owner| owner.title()).chain(tool);
    keepers.map(|it| format!("{it} manages this resource: keep it from creating the resource again.")).collect()
}
