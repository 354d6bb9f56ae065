//! Settles the image, count, log delivery and container runtime of one group of servers.

use super::names::{Component, Names};
use super::spec::{
    CommonSpec, CriService, CriSpec, ExecNodesSpec, HttpProxiesSpec, InstanceSpec, JobRuntime, KafkaProxiesSpec,
    LocationType, MasterCachesSpec, MastersSpec, NodesSpec, RpcProxiesSpec, RpcTransport, Shutdown, StructuredLogger,
    TcpProxiesSpec, TimbertruckSpec, YqlAgentsSpec,
};
use super::{mounts, paths};
use crate::input::Place;
use crate::k8s::given;
use crate::k8s::path;

/// What a server is, with the part of the spec that is its own.
#[derive(Clone, Copy)]
pub(super) enum Role<'s> {
    Master(&'s MastersSpec),
    MasterCache(&'s MasterCachesSpec),
    HttpProxy(&'s HttpProxiesSpec),
    RpcProxy(&'s RpcProxiesSpec),
    TcpProxy(&'s TcpProxiesSpec),
    KafkaProxy(&'s KafkaProxiesSpec),
    DataNode(&'s NodesSpec),
    ExecNode(&'s ExecNodesSpec),
    TabletNode(&'s NodesSpec),
    YqlAgent(&'s YqlAgentsSpec),
    /// A server with no fields of its own.
    Plain(Component, &'s InstanceSpec),
}

impl<'s> Role<'s> {
    fn parts(self) -> (Component, &'s InstanceSpec, &'s str) {
        match self {
            Role::Master(it) => (Component::Master, &it.instance, ""),
            Role::MasterCache(it) => (Component::MasterCache, &it.instance, ""),
            Role::HttpProxy(it) => (Component::HttpProxy, &it.instance, &it.role),
            Role::RpcProxy(it) => (Component::RpcProxy, &it.instance, &it.role),
            Role::TcpProxy(it) => (Component::TcpProxy, &it.instance, &it.role),
            Role::KafkaProxy(it) => (Component::KafkaProxy, &it.instance, &it.role),
            Role::DataNode(it) => (Component::DataNode, &it.instance, &it.name),
            Role::ExecNode(it) => (Component::ExecNode, &it.node.instance, &it.node.name),
            Role::TabletNode(it) => (Component::TabletNode, &it.instance, &it.name),
            Role::YqlAgent(it) => (Component::YqlAgent, &it.instance, ""),
            Role::Plain(component, instance) => (component, instance, ""),
        }
    }

    pub fn component(self) -> Component {
        self.parts().0
    }

    /// A proxy's `role` or a node's `name`, as written.
    pub fn group(self) -> &'s str {
        self.parts().2
    }
}

pub(super) struct Server<'a, 's> {
    pub names: Names<'s>,
    /// The group's place in the spec.
    pub at: Place<'a>,
    pub role: Role<'s>,
    pub instance: &'s InstanceSpec,
    pub image: &'s str,
    /// 0 while maintenance shuts it down. Configs count with `instance.instance_count`.
    pub replicas: i32,
    pub monitoring_port: i32,
    /// Its own `nativeTransport`, or else the cluster's.
    pub transport: Option<&'s RpcTransport>,
    pub delivery: Option<Delivery<'s>>,
}

impl<'a, 's> Server<'a, 's> {
    pub fn new(
        names: Names<'s>,
        role: Role<'s>,
        common: &'s CommonSpec,
        is_local: bool,
        at: Place<'a>,
    ) -> Server<'a, 's> {
        let (component, instance, _) = role.parts();
        let is_stopped = common.maintenance.as_ref().is_some_and(|maintenance| match maintenance.shutdown {
            Shutdown::Compute => matches!(component, Component::ExecNode | Component::YqlAgent),
            Shutdown::Everything => true,
            Shutdown::ExceptMasters => component != Component::Master,
            Shutdown::Tablets => component == Component::TabletNode,
        });
        let own = if let Role::Master(master) = role { master.timbertruck.as_ref() } else { None };
        Server {
            names,
            at,
            role,
            instance,
            image: instance.image.as_deref().unwrap_or(&common.core_image),
            replicas: if is_stopped { 0 } else { instance.instance_count },
            monitoring_port: instance.monitoring_port.unwrap_or(component.traits().monitoring_port),
            transport: instance.native_transport.as_ref().or(common.native_transport.as_ref()),
            delivery: Delivery::of(instance, own, common.timbertruck.as_ref()).filter(|_| is_local),
        }
    }

    /// The image of a master's `hydraPersistenceUploader`.
    pub fn uploader_image(&self) -> Option<&'s str> {
        let Role::Master(master) = self.role else { return None };
        master.hydra_persistence_uploader.as_ref()?.image.as_deref()
    }
}

/// What a server's timbertruck sidecar sends, and where.
pub(super) struct Delivery<'s> {
    pub image: &'s str,
    /// The path of the server's first `Logs` location.
    pub logs_folder: &'s str,
    /// The folder in YTsaurus.
    pub destination: &'s str,
    pub loggers: Vec<&'s StructuredLogger>,
}

impl<'s> Delivery<'s> {
    /// A cell with a `timbertruck` of its own sends every structured log, unless one of them says yes or no.
    fn loggers(instance: &'s InstanceSpec, has_own: bool) -> Vec<&'s StructuredLogger> {
        let all = &instance.structured_loggers;
        let sends_all = has_own && all.iter().all(|logger| logger.enable_delivery.is_none());
        all.iter().filter(|logger| sends_all || logger.enable_delivery == Some(true)).collect()
    }

    fn of(
        instance: &'s InstanceSpec,
        own: Option<&'s TimbertruckSpec>,
        common: Option<&'s TimbertruckSpec>,
    ) -> Option<Delivery<'s>> {
        // The sidecar could not see such a folder.
        if instance
            .locations_of(LocationType::Logs)
            .any(|it| mounts::holder(&instance.volume_mounts, &it.path).is_none())
        {
            return None;
        }
        let settings = || own.into_iter().chain(common);
        Some(Delivery {
            loggers: Some(Delivery::loggers(instance, own.is_some())).filter(|loggers| !loggers.is_empty())?,
            image: settings().find_map(|it| given(&it.image))?,
            logs_folder: &instance.first_location(LocationType::Logs)?.path,
            destination: settings().find_map(|it| given(&it.directory_path)).unwrap_or("//sys/admin/logs"),
        })
    }
}

/// An exec node's `jobEnvironment.cri`, with its defaults. The service may be `none`.
pub(super) struct Cri<'s> {
    pub spec: &'s CriSpec,
    pub service: CriService,
    pub runtime: Option<&'s JobRuntime>,
    pub is_isolated: bool,
    /// The path of the first `ImageCache` location.
    pub storage: Option<&'s str>,
    /// 0 turns metrics off.
    pub monitoring_port: i32,
}

impl<'s> Cri<'s> {
    pub fn of(exec: &'s ExecNodesSpec) -> Option<Cri<'s>> {
        let environment = exec.job_environment.as_ref()?;
        let spec = environment.cri.as_ref()?;
        Some(Cri {
            spec,
            service: spec.cri_service.unwrap_or(CriService::Containerd),
            runtime: environment.runtime.as_ref(),
            is_isolated: environment.isolated.unwrap_or(true),
            storage: exec.node.instance.first_location(LocationType::ImageCache).map(|it| it.path.as_str()),
            monitoring_port: spec.monitoring_port.unwrap_or(10026),
        })
    }

    pub fn socket(&self) -> String {
        let name = if self.service == CriService::Containerd { "containerd.sock" } else { "cri.sock" };
        path::join(self.storage.unwrap_or(paths::CONFIG), name)
    }
}
