//! Builds the ConfigMap that the nodes mount.

use minijinja::context;

use super::resolve::Cluster;
use super::snapshots;
use crate::formats::template::Template;
use crate::k8s::{config_map, metadata, strings};
use crate::model::{Object, Step};

const SETTINGS: &str = "elasticsearch.yml";
const INDEX_SETTINGS: &str = "index_settings";
pub(super) const READY: &str = "ready.sh";

/// The first two vary only by counts that the setup Job gives the running cluster, and scaling must
/// restart nothing. `path.repo` comes with a mount, which restarts the nodes. The kubelet reads the probe anew each time.
pub(super) const UNHASHED: [&str; 3] = [SETTINGS, INDEX_SETTINGS, READY];

static ELASTICSEARCH_YML: Template = Template::new(include_str!("../../../templates/elasticsearch/elasticsearch.yml"));
static LOG4J2: Template = Template::new(include_str!("../../../templates/elasticsearch/log4j2.properties"));

pub(super) fn objects<'a>(cluster: &Cluster<'a>) -> [Object<'a>; 1] {
    let (names, logging) = (cluster.names, &cluster.logging);
    let settings = ELASTICSEARCH_YML.fill(context! {
        // Every master must be asked in each round. Behind a ClusterIP, new ones can miss the elected one.
        discovery_host => names.host(&names.masters()),
        is_on_openshift => cluster.is_on_openshift,
        quorum => cluster.quorum(),
        data_nodes => cluster.data_nodes,
        snapshots => cluster.snapshot_claim.map(|_| snapshots::PATH),
    });
    let log4j2 = LOG4J2.fill(context! {
        level => logging.level.as_str(),
        security_level => logging.security_level.as_str(),
        appender => logging.appender.as_str(),
    });
    let data = strings([
        (SETTINGS, &settings),
        (INDEX_SETTINGS, &format!("PRIMARY_SHARDS={}\nREPLICA_SHARDS={}\n", cluster.shards(), cluster.replicas)),
        ("log4j2.properties", &log4j2),
        (READY, include_str!("../../../templates/elasticsearch/ready.sh")),
    ]);
    let map = config_map(metadata(names.cluster, names.namespace, cluster.labels.clone()), data);
    [Object::new(map, Step::Config, cluster.at)]
}
