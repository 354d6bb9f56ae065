//! Builds the config of a server's timbertruck sidecar.

use serde::Serialize;

use super::File;
use super::logging::LogFiles;
use crate::formats::yson::Format;
use crate::k8s::list;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::{Delivery, Server};
use crate::systems::ytsaurus::spec::{BaseLogger, LogFormat};

#[derive(Serialize)]
struct Config<'c> {
    work_dir: String,
    json_logs: Option<Vec<Log<'c>>>,
    yson_logs: Option<Vec<Log<'c>>>,
}

#[derive(Serialize)]
struct Log<'c> {
    name: String,
    log_file: String,
    queue_batch_size: i32,
    yt_queue: [Queue<'c>; 1],
}

#[derive(Serialize)]
struct Queue<'c> {
    cluster: &'c str,
    queue_path: String,
    producer_path: String,
}

pub(in super::super) fn timbertruck(
    cluster: &Cluster<'_, '_>,
    server: &Server<'_, '_>,
    delivery: &Delivery<'_>,
) -> File {
    let files = LogFiles { folder: delivery.logs_folder, prefix: server.names.component.traits().kebab };
    let proxy = cluster.http_proxy_address();
    let log = |logger: &BaseLogger| {
        let name = format!("{}-{}", files.prefix, logger.name);
        let table = |table| format!("{}/{name}/{table}", delivery.destination);
        let queue = Queue { cluster: &proxy, queue_path: table("queue"), producer_path: table("producer") };
        Log { name, log_file: files.path(logger), queue_batch_size: 8 << 20, yt_queue: [queue] }
    };
    let loggers = || delivery.loggers.iter().map(|logger| &logger.base);
    let config = Config {
        work_dir: format!("{}/timbertruck", delivery.logs_folder),
        json_logs: list(loggers().filter(|logger| logger.format != LogFormat::Yson).map(log)),
        yson_logs: list(loggers().filter(|logger| logger.format == LogFormat::Yson).map(log)),
    };
    File::new(&server.names.timbertruck_file(), Format::Yaml, &config)
}
