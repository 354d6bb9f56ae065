//! Finds the Job that gives root its first password, as the upstream chart's `initPassword` does.
//! Servers that log in with that password cannot join until it has run, so it goes beside FE.

use k8s_openapi::api::core::v1::Container;

use super::job_text::{JobText, containers, variable_sources};
use super::names::{Names, Role};
use super::{CLUSTER, GROUP, codes};
use crate::diagnostic::{Problem, quoted};
use crate::input::{Document, Input, Store};
use crate::k8s::items;
use crate::model::annotations::{self, ARGO_WAVE};
use crate::model::{Context, GivenJob, NeededJob};

/// The variable that the entrypoints' `mysql` reads.
pub(super) const PASSWORD: &str = "MYSQL_PWD";

pub(super) fn needed<'a>(given: &mut GivenJob<'a, '_>) -> Option<NeededJob<'a>> {
    let job = given.document;
    let script = JobText::read(job, given.input)?;
    let is_seen = sets_root_password(&script.text);
    if !is_seen && !is_charts(job, &script) {
        return None;
    }
    let cluster = cluster_of(given, &script)?;
    // Servers with no password can join only before the Job has run.
    if !servers(given, cluster).any(has_password) {
        return None;
    }
    let frontends = Names::new(&cluster.name, &cluster.namespace, Role::Fe).workload();
    let workload = *given.workloads.get(&(cluster.namespace.as_str(), frontends.as_str()))?;
    let needed = NeededJob::beside(workload, cluster, is_seen && !may_run_again(&script.text));
    warn(given, &needed);
    Some(needed)
}

/// The user's Job that gives this cluster its first password. It logs in with none, so ours must not come first.
pub(super) fn own_job<'a>(cx: &Context<'a, '_>, secret: Option<&str>) -> Option<&'a Document> {
    let (input, cluster) = (cx.input, cx.document);
    input.in_namespace("batch", "Job", &cluster.namespace).iter().find(|job| {
        let script = JobText::read(job, input).filter(|it| sets_root_password(&it.text) || is_charts(job, it));
        script.is_some_and(|script| match addresses(&script).next() {
            Some(_) => named_cluster(input, &job.namespace, &script).is_some_and(|it| std::ptr::eq(it, cluster)),
            None => secrets_read(&script).any(|name| Some(name) == secret),
        })
    })
}

/// The chart's script may be outside the input, but its Job still has this word.
fn is_charts(job: &Document, script: &JobText) -> bool {
    !script.text.contains("mysql") && (job.name.contains("initpwd") || script.text.contains("initpwd"))
}

fn warn(given: &mut GivenJob<'_, '_>, needed: &NeededJob<'_>) {
    let job = given.document;
    match job.annotation(ARGO_WAVE) {
        Some(own) if annotations::wave(own.text()) != needed.wave => {
            let message = format!(
                "{} sets root's password, so the cluster {} can only start if the Job is in FE's wave, {}",
                job.title(),
                quoted(&needed.owner.name),
                needed.wave
            );
            given.report.add(job, Problem::new(codes::PASSWORD_WAVE, own.span, message, "remove this annotation"));
        }
        None if needed.runs_once => {
            let message =
                format!("{} would fail once root has a password, and Argo CD runs it at each sync", job.title());
            let hint = "make it exit with 0 when its login is refused (error 1045), or remove it after the install";
            given.report.add(job, Problem::new(codes::PASSWORD_RERUN, job.name_span(), message, hint));
        }
        _ => {}
    }
}

fn sets_root_password(text: &str) -> bool {
    let spaced = text.replace('=', " = ").replace("\\n", " ");
    let is_gap = |it: char| !it.is_alphanumeric() && !"_=".contains(it);
    let words: Vec<&str> = spaced.split(is_gap).filter(|word| !word.is_empty()).collect();
    let is_root = logs_in_as_root(text);
    let by_statement = (0..words.len()).any(|start| match words[start..] {
        ["set", "password", "for", "root", ..] => true,
        ["set", "password", "=", ..] => is_root,
        ["alter", "user", "root", ref rest @ ..] | ["alter", "user", "if", "exists", "root", ref rest @ ..] => {
            rest.iter().take(2).any(|word| *word == "identified")
        }
        _ => false,
    });
    let by_command = |line: &str| line.contains("mysqladmin") && line.split_whitespace().any(|it| it == "password");
    by_statement || (is_root && text.replace("\\\n", " ").lines().any(by_command))
}

/// True unless every `mysql` login names another user. A variable may hold `root`.
fn logs_in_as_root(text: &str) -> bool {
    let joined = text.replace("\\\n", " ").replace("--user=", "-u").replace("--user ", "-u").replace(" -u ", " -u");
    let commands = joined.lines().filter_map(|line| Some(line.split_once("mysql")?.1));
    let mut users = commands.flat_map(str::split_whitespace).filter_map(|word| word.strip_prefix("-u")).peekable();
    users.peek().is_none() || users.any(|user| user.trim_matches(['"', '\'']) == "root" || user.contains('$'))
}

/// Whether it logs in with a password, or shows a sign of coping with a refused login.
fn may_run_again(text: &str) -> bool {
    let signs = ["1045", "denied", "|| true", "exit 0", "mysql_pwd", "--password", "-p$", "-p\""];
    signs.iter().any(|sign| text.contains(sign))
}

/// By the FE address that the Job names. If it builds that from variables, by the password's Secret.
fn cluster_of<'a>(given: &GivenJob<'a, '_>, script: &JobText) -> Option<&'a Document> {
    let (input, home) = (given.input, given.document.namespace.as_str());
    if addresses(script).next().is_some() {
        return named_cluster(input, home, script);
    }
    let read: Vec<&str> = secrets_read(script).collect();
    let clusters = input.in_namespace(GROUP, CLUSTER, home).iter();
    let sharing = clusters.filter(|it| servers(given, it).flat_map(secrets).any(|name| read.contains(&name)));
    sharing.min_by_key(|it| !words(script).any(|word| word == it.name) && !given.document.name.starts_with(&*it.name))
}

fn words(script: &JobText) -> impl Iterator<Item = &str> {
    script.text.split(|it: char| !it.is_ascii_alphanumeric() && !".-".contains(it))
}

fn addresses(script: &JobText) -> impl Iterator<Item = (&str, Option<&str>)> {
    words(script).filter_map(address)
}

fn named_cluster<'a>(input: &'a Input, home: &str, script: &JobText) -> Option<&'a Document> {
    addresses(script).find_map(|(name, namespace)| {
        let find = |name| input.find(GROUP, CLUSTER, namespace.unwrap_or(home), name);
        // `-hHOST` and `${VARIABLE:-HOST}` have something in front.
        [Some(name), name.strip_prefix("-h"), name.strip_prefix('-')].into_iter().flatten().find_map(find)
    })
}

fn secrets_read(script: &JobText) -> impl Iterator<Item = &str> {
    let volumes = items(&script.pod.volumes).iter().filter_map(|it| it.secret.as_ref()?.secret_name.as_deref());
    containers(&script.pod).flat_map(secrets).chain(volumes)
}

/// The cluster's name in a host name of FE's, and the namespace if there is one.
fn address(host: &str) -> Option<(&str, Option<&str>)> {
    let mut labels = host.split('.');
    let name = labels.find_map(|label| label.strip_suffix("-fe-search").or(label.strip_suffix("-fe-service")))?;
    (!name.is_empty()).then(|| (name, labels.next().filter(|namespace| !namespace.is_empty())))
}

/// The containers of FE, BE and CN, with their patches.
fn servers<'r>(given: &GivenJob<'_, 'r>, cluster: &Document) -> impl Iterator<Item = &'r Container> {
    let found = [Role::Fe, Role::Be, Role::Cn].map(|role| {
        let name = Names::new(&cluster.name, &cluster.namespace, role).workload();
        let workload = *given.workloads.get(&(cluster.namespace.as_str(), name.as_str()))?;
        workload.resource.pod()?.containers.iter().find(|container| container.name == role.name())
    });
    found.into_iter().flatten()
}

/// What `envFrom` brings may be outside the input, so it counts.
fn has_password(server: &Container) -> bool {
    items(&server.env).iter().any(|variable| variable.name == PASSWORD)
        || !items(&server.env_from).is_empty()
        || items(&server.command).iter().chain(items(&server.args)).any(|word| word.contains(PASSWORD))
}

fn secrets(container: &Container) -> impl Iterator<Item = &str> {
    variable_sources(container).into_iter().filter(|(store, ..)| *store == Store::Secret).map(|(_, name, _)| name)
}
