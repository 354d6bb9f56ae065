//! Picks a server's config files, and builds those of the servers that have no fields of their own.

use serde::Serialize;

use super::common::Common;
use super::{Empty, File, client, exec, master, nodes, proxies, yql};
use crate::formats::yson::{Format, Yson};
use crate::systems::ytsaurus::names::Component;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::{Role, Server};

pub(in super::super) fn server(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> Vec<File> {
    let value = match server.role {
        Role::Master(spec) => master::master(cluster, server, spec),
        Role::HttpProxy(spec) => proxies::http(cluster, server, spec),
        Role::RpcProxy(spec) => proxies::rpc(cluster, server, spec),
        Role::TcpProxy(spec) => proxies::tcp(cluster, server, spec),
        Role::KafkaProxy(spec) => proxies::kafka(cluster, server, spec),
        Role::DataNode(spec) => nodes::data(cluster, server, spec),
        Role::TabletNode(spec) => nodes::tablet(cluster, server, spec),
        Role::ExecNode(spec) => exec::exec(cluster, server, spec),
        Role::YqlAgent(spec) => yql::agent(cluster, server, spec),
        Role::MasterCache(_) | Role::Plain(..) => plain(cluster, server),
    };
    let own = File { name: server.names.config_file(), format: Format::Yson, value };
    [own].into_iter().chain(matches!(server.role, Role::Master(_)).then(|| client(cluster))).collect()
}

/// The sections of each server's own.
#[derive(Serialize)]
#[serde(untagged)]
enum Own<'c> {
    Discovery {
        discovery_server: Discovery<'c>,
    },
    Scheduler {
        scheduler: Scheduler,
    },
    ControllerAgent {
        controller_agent: ControllerAgent,
    },
    QueryTracker {
        user: &'static str,
        create_state_tables_on_startup: bool,
    },
    QueueAgent {
        user: &'static str,
        queue_agent: QueueAgent,
    },
    BundleController {
        enable_bundle_controller: bool,
        enable_cell_balancer: bool,
        bundle_controller: BundleController<'c>,
        election_manager: Election,
    },
    TabletBalancer {
        tablet_balancer: TabletBalancer,
    },
}

#[derive(Serialize)]
struct Discovery<'c> {
    server_addresses: &'c [String],
}

#[derive(Serialize)]
struct Scheduler {
    operations_cleaner: Cleaner,
}

#[derive(Serialize)]
struct Cleaner {
    enable_operation_archivation: Option<bool>,
}

#[derive(Serialize)]
struct ControllerAgent {
    enable_tmpfs: bool,
    use_columnar_statistics_default: bool,
    alert_manager: Alerts,
}

#[derive(Serialize)]
struct Alerts {
    low_cpu_usage_alert_statistics: [&'static str; 2],
}

#[derive(Serialize)]
struct QueueAgent {
    stage: &'static str,
}

#[derive(Serialize)]
struct BundleController<'c> {
    cluster: &'c str,
    root_path: &'static str,
    bundle_scan_period: i32,
    hulk_allocations_path: String,
    hulk_allocations_history_path: String,
    hulk_deallocations_path: String,
    hulk_deallocations_history_path: String,
    has_instance_allocator_service: bool,
    enable_spare_node_assignment: bool,
}

#[derive(Serialize)]
struct Election {
    lock_path: &'static str,
}

#[derive(Serialize)]
struct TabletBalancer {
    worker_thread_pool_size: i32,
}

fn plain(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> Yson {
    let common = Common::new(cluster, server);
    match server.names.component {
        Component::Discovery => {
            let discovery_server = Discovery { server_addresses: &cluster.discovery_addresses };
            common.with_bus_client().and(Own::Discovery { discovery_server })
        }
        Component::Scheduler => {
            // The archive is a dynamic table, which only a tablet node can serve.
            let has_no_archive = cluster.servers_of(Component::TabletNode).next().is_none();
            let operations_cleaner = Cleaner { enable_operation_archivation: has_no_archive.then_some(false) };
            common.and(Own::Scheduler { scheduler: Scheduler { operations_cleaner } })
        }
        Component::ControllerAgent => common.and(Own::ControllerAgent {
            controller_agent: ControllerAgent {
                enable_tmpfs: true,
                use_columnar_statistics_default: true,
                alert_manager: Alerts { low_cpu_usage_alert_statistics: ["/job/cpu/system", "/job/cpu/user"] },
            },
        }),
        Component::QueryTracker => {
            common.and(Own::QueryTracker { user: "query_tracker", create_state_tables_on_startup: true })
        }
        Component::QueueAgent => {
            let queue_agent = QueueAgent { stage: "production" };
            common.with_bus_client().and(Own::QueueAgent { user: "queue_agent", queue_agent })
        }
        Component::BundleController => common.and(bundle_controller(cluster.naming.cluster)),
        Component::TabletBalancer => {
            common.and(Own::TabletBalancer { tablet_balancer: TabletBalancer { worker_thread_pool_size: 3 } })
        }
        // Master caches, Cypress proxies and offshore data gateways.
        _ => common.with_bus_client().and(Empty {}),
    }
}

fn bundle_controller(cluster: &str) -> Own<'_> {
    let requests = |name: &str| format!("//sys/bundle_controller/internal_allocations/{name}");
    Own::BundleController {
        enable_bundle_controller: true,
        enable_cell_balancer: false,
        bundle_controller: BundleController {
            cluster,
            root_path: "//sys/bundle_controller/controller",
            bundle_scan_period: 1000,
            hulk_allocations_path: requests("allocation_requests"),
            hulk_allocations_history_path: requests("allocation_requests_history"),
            hulk_deallocations_path: requests("deallocation_requests"),
            hulk_deallocations_history_path: requests("deallocation_requests_history"),
            has_instance_allocator_service: false,
            enable_spare_node_assignment: false,
        },
        election_manager: Election { lock_path: "//sys/bundle_controller/coordinator/lock" },
    }
}
