//! Reads a kubeconfig as kubectl does. kube's own loader fails on a missing file in `KUBECONFIG` and on an empty entry
//! in `NO_PROXY`, and takes a domain there for one host.

use std::path::{Path, PathBuf};

use hyper_util::client::proxy::matcher::Matcher;
use kube::Config;
use kube::config::{Cluster, Kubeconfig, KubeconfigError};

use crate::diagnostic::quoted;
use crate::input::Data;

/// A kubeconfig that is named and cannot be used is an error: no other cluster stands in for it.
pub(super) fn load(file: Option<&Path>, context: Option<&str>) -> Result<Config, String> {
    let listed = std::env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty());
    let default = std::env::home_dir().map(|home| home.join(".kube/config")).filter(|path| path.exists());
    let files: Vec<PathBuf> = match (file, listed) {
        (Some(file), _) => vec![file.to_owned()],
        (None, Some(listed)) => std::env::split_paths(&listed).filter(|path| path.exists()).collect(),
        (None, None) if default.is_none() && context.is_none() && variable(&["KUBERNETES_SERVICE_HOST"]).is_some() => {
            return Config::incluster().map_err(|error| error.to_string());
        }
        (None, None) => Vec::from_iter(default),
    };
    if files.is_empty() {
        return Err("no file of `KUBECONFIG` exists or, without that, no `~/.kube/config`".to_owned());
    }
    let merged = files.iter().try_fold(Kubeconfig::default(), |all, file| all.merge(Kubeconfig::read_from(file)?));
    resolve(merged.map_err(unread)?, context)
}

fn resolve(all: Kubeconfig, context: Option<&str>) -> Result<Config, String> {
    let name = context.or(all.current_context.as_deref()).ok_or("it has no current context")?;
    let context = all.contexts.into_iter().find(|it| it.name == name).and_then(|it| it.context);
    let context = context.ok_or_else(|| format!("it has no context {}", quoted(name)))?;
    let cluster = all.clusters.into_iter().find(|it| it.name == context.cluster).and_then(|it| it.cluster);
    let cluster = cluster.ok_or_else(|| format!("it has no cluster {}", quoted(&context.cluster)))?;
    let user = all.auth_infos.into_iter().find(|it| Some(&it.name) == context.user.as_ref());
    let mut auth_info = user.and_then(|it| it.auth_info).unwrap_or_default();
    if let Some(plugin) = auth_info.exec.as_mut().filter(|plugin| plugin.provide_cluster_info) {
        plugin.cluster = Some((&cluster).try_into().map_err(unread)?);
    }

    let server = cluster.server.as_deref().and_then(|url| url.parse().ok()).ok_or("its `server` is not a URL")?;
    let mut config = Config::new(server);
    config.root_cert = authorities(&cluster)?;
    config.proxy_url = proxy(&cluster, &config.cluster_url)?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    (config.auth_info, config.tls_server_name) = (auth_info, cluster.tls_server_name);
    Ok(config)
}

fn authorities(cluster: &Cluster) -> Result<Option<Vec<Vec<u8>>>, String> {
    let given = |field: &Option<String>| field.clone().filter(|text| !text.is_empty());
    let text = match (given(&cluster.certificate_authority_data), given(&cluster.certificate_authority)) {
        (Some(data), _) => Data::from_base64(&data).ok_or("its `certificate-authority-data` is not base64")?,
        (None, Some(path)) => std::fs::read(&path).map_err(|error| format!("{}: {error}", quoted(&path)))?,
        (None, None) => return Ok(None),
    };
    let blocks = pem::parse_many(text).map_err(|_| "its certificate authority is not PEM")?;
    Ok(Some(blocks.into_iter().filter(|it| it.tag() == "CERTIFICATE").map(pem::Pem::into_contents).collect()))
}

/// `NO_PROXY` holds for the environment's proxy, and not for the cluster's own.
fn proxy(cluster: &Cluster, server: &http::Uri) -> Result<Option<http::Uri>, String> {
    let of_environment = variable(&["HTTPS_PROXY", "https_proxy"]).filter(|proxy| {
        let exempt = variable(&["NO_PROXY", "no_proxy"]).unwrap_or_default().replace("*.", ".");
        Matcher::builder().https(proxy.as_str()).no(exempt).build().intercept(server).is_some()
    });
    let url = cluster.proxy_url.clone().filter(|url| !url.is_empty()).or(of_environment);
    let url = url.map(|url| if url.contains("://") { url } else { format!("http://{url}") });
    url.map(|url| url.parse().map_err(|_| "the proxy's address is not a URL".to_owned())).transpose()
}

fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}

fn unread(error: KubeconfigError) -> String {
    match error {
        // The parser quotes the file, which holds tokens.
        KubeconfigError::Parse(_) => "it is not a valid kubeconfig".to_owned(),
        _ => error.to_string(),
    }
}
