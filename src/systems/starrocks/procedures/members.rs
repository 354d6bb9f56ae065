//! Prints the Jobs that drain, gate and deregister the members, and marks the dangers that they take away.

use super::{Client, Files, beside_fe, files};
use crate::input::Input;
use crate::k8s::given;
use crate::k8s::pod::env;
use crate::model::{Context, Object, Procedure, Task, Turn};
use crate::systems::starrocks::names::{Names, Role};
use crate::systems::starrocks::resolve::Server;
use crate::systems::starrocks::{codes, facts};

const DRAIN: Files = files!("drain.sh");
const GATE: Files = files!("gate.sh");
const DEREGISTER: Files = files!("deregister.sh", "rejoin.sh");

/// After the workers. `PostSync` would not come while an autoscaler has no metrics.
const DEREGISTER_WAVE: i32 = 3;

/// `servers` start with FE.
pub(super) fn add<'a>(
    cx: &Context<'a, '_>,
    client: &Client<'_>,
    servers: &[&Server<'a, '_>],
    objects: &mut Vec<Object<'a>>,
) {
    let fe = servers[0];
    let scripts =
        |procedure: Procedure, files| procedure.scripts(&fe.names.prefix, &cx.document.namespace, files, fe.at);
    let stateful = || servers.iter().filter(|server| server.names.role != Role::Cn).map(|server| &server.names);
    let claims = || [env("FE_CLAIMS", &fe.storage.data_claims())];
    cover(client, fe, objects);

    // One Job does both, so that no vote is taken away in a change that the backends then refuse.
    let drain = scripts(Procedure::Drain, DRAIN);
    let task = client.task(Procedure::Drain, stateful().map(Names::workload).collect());
    objects.extend([drain.config_map(), drain.job(&drain.name, 0, client.pod("drain.sh", claims()), task)]);

    let gate = scripts(Procedure::Gate, GATE);
    objects.push(gate.config_map());
    for (wave, names) in (0..).zip(stateful()) {
        let task = client.task(Procedure::Gate, vec![names.workload()]);
        objects.push(gate.job(
            &fe.names.job(&format!("gate-{}", names.role.name())),
            wave,
            client.pod("gate.sh", []),
            task,
        ));
    }

    objects.extend(deregister(cx, client, servers));
    let task = Task { turn: Turn::First, ..client.task(Procedure::Deregister, vec![fe.names.workload()]) };
    let pod = client.pod("rejoin.sh", claims());
    objects.push(beside_fe(scripts(Procedure::Deregister, DEREGISTER).job(&fe.names.job("rejoin"), 1, pod, task)));
}

/// `servers` are those of a cluster, or a warehouse's one.
pub(super) fn deregister<'a>(
    cx: &Context<'a, '_>,
    client: &Client<'_>,
    servers: &[&Server<'a, '_>],
) -> Vec<Object<'a>> {
    let Server { names, at, .. } = servers[0];
    let scripts = Procedure::Deregister.scripts(&names.prefix, &cx.document.namespace, DEREGISTER, *at);
    let workers = || servers.iter().filter(|server| server.names.role != Role::Fe);
    // A component that has left the spec leaves its nodes in the list too.
    let roles: &[Role] = if names.role == Role::Fe { &[Role::Be, Role::Cn] } else { &[Role::Cn] };
    let all = Vec::from_iter(roles.iter().map(|role| Names::new(&names.prefix, &names.namespace, *role).workload()));
    let task = client.task(Procedure::Deregister, workers().map(|server| server.names.workload()).collect());
    let pod = client.pod("deregister.sh", [env("WORKLOADS", &all.join(" "))]);
    let job = scripts.job(&names.job("deregister"), DEREGISTER_WAVE, pod, Task { turn: Turn::First, ..task });
    let mut objects = vec![scripts.config_map(), job];

    for server in workers().filter(|server| server.names.role == Role::Cn && is_autoscaled(server, cx.input)) {
        let workload = server.names.workload();
        let pod = client.pod("deregister.sh", [env("WORKLOADS", &workload), env("PATIENCE_SECONDS", "60")]);
        let task = client.task(Procedure::Deregister, vec![workload]);
        objects.push(scripts.cron_job(&names.job("deregister-cn"), "*/5 * * * *", pod, task));
    }
    objects
}

fn is_autoscaled(server: &Server<'_, '_>, input: &Input) -> bool {
    let given = [("autoscaling", "HorizontalPodAutoscaler"), ("keda.sh", "ScaledObject")];
    let mut given = given.iter().flat_map(|(group, kind)| input.in_namespace(group, kind, &server.names.namespace));
    let workload = server.names.workload();
    server.autoscaling.is_some()
        || given.any(|it| it.root.text_at(&["spec", "scaleTargetRef", "name"]) == Some(&workload))
}

fn cover(client: &Client<'_>, fe: &Server<'_, '_>, objects: &mut [Object<'_>]) {
    // A frontend exits once it is dropped, and under `OrderedReady` two that are down block each other's removal.
    if given(&fe.spec.pod_management_policy) != Some("OrderedReady") {
        facts::cover(objects, codes::FEWER_FE, Procedure::Drain, "drops {} from the frontends' vote first");
    }
    if client.cluster.is_shared_data {
        facts::cover(objects, codes::FEWER_BE, Procedure::Deregister, "drops {} from the cluster afterwards");
    } else {
        facts::cover(objects, codes::FEWER_BE, Procedure::Drain, "moves the tablets off {} first");
    }
}
