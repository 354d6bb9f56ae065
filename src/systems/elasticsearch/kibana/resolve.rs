//! Settles a Kibana's spec and annotations. The annotations give what the operator reads from the cluster.

use super::NAME;
use crate::diagnostic::{Problem, codes as shared, quoted};
use crate::formats::duration;
use crate::input::{Document, Node, Place};
use crate::k8s::custom::openshift::{ConsoleExternalLogLink, ConsoleLink, Route};
use crate::k8s::names::{DNS_SUBDOMAIN, Rule};
use crate::model::annotations::Annotation;
use crate::model::{Context, Options};
use crate::systems::elasticsearch::names::Names;
use crate::systems::elasticsearch::resolve::{annotation, certificate_in, checked, is_openshift, refuse_unmanaged};
use crate::systems::elasticsearch::spec::KibanaSpec;
use crate::systems::elasticsearch::{CLUSTER, GROUP, certificates, codes, snapshots};

const ROUTE_HOST: &str = "offprint.dev/route-host";
const COOKIE_EXPIRE: &str = "offprint.dev/cookie-expire";
/// With the variable that each becomes, in the operator's order.
const PROXIES: [(&str, &str); 3] = [
    ("offprint.dev/https-proxy", "HTTPS_PROXY"),
    ("offprint.dev/http-proxy", "HTTP_PROXY"),
    ("offprint.dev/no-proxy", "NO_PROXY"),
];
pub(in crate::systems::elasticsearch) const ANNOTATIONS: &[&str] =
    &[ROUTE_HOST, COOKIE_EXPIRE, PROXIES[0].0, PROXIES[1].0, PROXIES[2].0];

/// All of the system's, the cluster's one included.
pub(in crate::systems::elasticsearch) const EXPLAINED: &[Annotation] = &[
    snapshots::EXPLAINED,
    Annotation::new(ROUTE_HOST, "Kibana", "Sets the host name of Kibana's Route. OpenShift's console links need it."),
    Annotation::new(
        COOKIE_EXPIRE,
        "Kibana",
        "Sets how long a login lasts. The default is `24h0m0s`. The operator reads this from `OAuth/cluster`.",
    ),
    Annotation::new(PROXIES[0].0, "Kibana", "Sets `HTTPS_PROXY`. The operator reads this from `Proxy/cluster`."),
    Annotation::new(PROXIES[1].0, "Kibana", "Sets `HTTP_PROXY`. The operator reads this from `Proxy/cluster`."),
    Annotation::new(PROXIES[2].0, "Kibana", "Sets `NO_PROXY`. The operator reads this from `Proxy/cluster`."),
];

const DURATION: Rule = Rule {
    accepts: |text| duration::parse(text).is_some(),
    hint: "write hours, minutes and seconds, such as `8h` or `8h30m0s`",
};

pub(super) struct Kibana<'a> {
    /// The Elasticsearch that it shows.
    pub cluster: Names<'a>,
    pub options: &'a Options,
    /// As that Elasticsearch says.
    pub mints_certificates: bool,
    pub host: Option<&'a str>,
    /// Whether it is the Kibana of OpenShift's own logging, which the console links to.
    pub is_in_console: bool,
    pub cookie_expire: &'a str,
    /// Variables in upper case, and their values.
    pub proxies: Vec<(&'static str, &'a str)>,
    /// What the router must trust to reach it, if the input has that in the clear.
    pub ca: Option<String>,
}

impl<'a> Kibana<'a> {
    /// `None` if there can be no such Kibana.
    pub fn resolve(cx: &mut Context<'a, '_>, spec: &KibanaSpec, at: Place<'a>) -> Option<Kibana<'a>> {
        let (document, options) = (cx.document, cx.options);
        refuse_unmanaged(cx, spec.management_state, at);
        if !is_openshift(options) || !options.serves_kind::<Route>() {
            let message = "Kibana logs users in through OpenShift, and `--api-versions` does not list its APIs";
            let hint = "on OpenShift, list `security.openshift.io/v1` and `route.openshift.io/v1`; elsewhere, remove the Kibana";
            cx.flag(codes::NEEDS_OPENSHIFT, document.place().key("kind"), message, hint);
        }
        let host = checked(cx, ROUTE_HOST, DNS_SUBDOMAIN);
        let cookie_expire = checked(cx, COOKIE_EXPIRE, DURATION).unwrap_or("24h0m0s");
        let cluster = cluster_of(cx).filter(|_| {
            cx.is_alone(shared::DUPLICATE, "both would make the same objects: remove one, or raise `replicas`")
        })?;

        let name = document.place().key("metadata").key("name");
        if document.name != NAME {
            let message =
                format!("the name {} has no effect: the objects are all named `{NAME}`", quoted(&document.name));
            cx.flag(shared::NO_EFFECT, name, message, format!("name it `{NAME}`"));
        }
        if spec.replicas.is_none() {
            cx.flag(codes::NO_KIBANA_REPLICAS, at, "Kibana has no `replicas`, so it gets no pod", "add `replicas: 1`");
        }
        let is_in_console = is_cluster_logging(document);
        let has_console = options.serves_kind::<ConsoleLink>() || options.serves_kind::<ConsoleExternalLogLink>();
        if is_in_console && has_console && annotation(document, ROUTE_HOST).is_none() {
            let hint = format!("set the annotation `{ROUTE_HOST}` to the host of the Route `{NAME}`");
            cx.flag(
                codes::NO_ROUTE_HOST,
                name,
                "the console's links to Kibana are left out: its host is not known",
                hint,
            );
        }
        Some(Kibana {
            cluster: Names { cluster: &cluster.name, namespace: &document.namespace },
            options,
            mints_certificates: certificates::are_managed(cluster),
            host,
            is_in_console,
            cookie_expire,
            proxies: PROXIES
                .iter()
                .filter_map(|(key, variable)| Some((*variable, annotation(document, key)?.0)))
                .collect(),
            ca: certificate_in(cx.input, &document.namespace, NAME, "ca"),
        })
    }
}

fn cluster_of<'a>(cx: &mut Context<'a, '_>) -> Option<&'a Document> {
    let (mut clusters, namespace) =
        (cx.input.in_namespace(GROUP, CLUSTER, &cx.document.namespace).iter(), quoted(&cx.document.namespace));
    let at = cx.document.name_span();
    let problem = match (clusters.next(), clusters.next()) {
        (Some(only), None) => return Some(only),
        (_, Some(second)) => {
            let message = format!("Kibana needs exactly one {CLUSTER} in its namespace, but {namespace} has several");
            Problem::new(shared::DUPLICATE, at, message, "give each a namespace of its own")
                .also(second.name_span(), "the second")
        }
        (None, None) => {
            let message = format!("Kibana needs an {CLUSTER} in its namespace, but the input has none in {namespace}");
            Problem::new(shared::MISSING_REFERENCE, at, message, "add it to the input, in the same namespace")
        }
    };
    cx.add(problem);
    None
}

fn is_cluster_logging(document: &Document) -> bool {
    let owners = document.root.items_at(&["metadata", "ownerReferences"]);
    let is_instance = |owner: &Node| {
        owner.text_at(&["kind"]) == Some("ClusterLogging") && owner.text_at(&["name"]) == Some("instance")
    };
    (document.name == NAME && document.namespace == "openshift-logging") || owners.iter().any(is_instance)
}
