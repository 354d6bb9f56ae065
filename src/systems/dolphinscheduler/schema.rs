//! Builds the Job that creates or upgrades the database's tables, if `offprint.dev/schema-repository` asks for it. The
//! operator leaves that to a person.

use k8s_openapi::api::core::v1::{Container, PodSpec};

use super::annotations::{self, SCHEMA_REPOSITORY};
use super::env::{self, DATABASE};
use super::resolve::Server;
use super::spec::PodPolicy;
use super::{facts, image, names, needs, workloads};
use crate::diagnostic::{Problem, codes};
use crate::k8s::ScriptJob;
use crate::k8s::{list, pod};
use crate::model::{Context, Object};

/// The master's pod, less its labels and affinity: the Services and the masters' own anti-affinity
/// must not take it for a master.
pub(super) fn job<'a>(
    cx: &mut Context<'a, '_>,
    master: &Server<'a, '_>,
    policy: Option<&PodPolicy>,
) -> Option<Object<'a>> {
    let (repository, at) = annotations::read(cx.document, SCHEMA_REPOSITORY)?;
    let image = image::join(cx, repository, master.version, SCHEMA_REPOSITORY, at);
    needs::driver(cx, master, &image, at);

    let is_given = env::find(&master.env, DATABASE).is_some();
    let database = needs::dialect(master).filter(|_| !is_given).map(|word| pod::env(DATABASE, word));
    if database.is_none() && !is_given {
        let message = "the schema Job cannot tell the kind of database from `url`";
        let hint = format!(
            "start it with `jdbc:postgresql:` or `jdbc:mysql:`, or add to `spec.pod.envs`: `- {{name: {DATABASE}, value: postgresql}}`"
        );
        let url = master.at.key("datasource").key("url").span;
        cx.add(Problem::new(codes::INVALID_VALUE, url, message, hint).also(at.span, "this asks for the Job"));
    }
    let container = Container {
        args: list(["tools/bin/upgrade-schema.sh".to_owned()]),
        env: list(database.into_iter().chain(master.env.iter().cloned())),
        ..workloads::container(master, "schema", &image)
    };
    let pod = PodSpec {
        affinity: None,
        restart_policy: Some("Never".to_owned()),
        ..workloads::pod_spec(master, policy, container)
    };
    let pod_annotations = policy.and_then(|policy| policy.annotations.clone());
    let job =
        ScriptJob { pod_annotations, ..ScriptJob::new(names::metadata("ds-schema", master.namespace()), pod) }.build();
    let facts = Vec::from_iter(facts::credentials(master));
    Some(Object { facts, ..Object::new(job, names::schema_step(), master.at) })
}
