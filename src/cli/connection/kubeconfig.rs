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
        return Err("no file was found in `KUBECONFIG` or, if that is unset, at `~/.kube/config`".to_owned());
    }
    let merged = files.iter().try_fold(Kubeconfig::default(), |all, file| {
        let mut one = Kubeconfig::read_from(file)?;
        one.current_context.take_if(|name| name.is_empty());
        all.merge(one)
    });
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
    let of_environment = variable(&["HTTPS_PROXY", "https_proxy"])
        .filter(|_| !is_exempt(server, &variable(&["NO_PROXY", "no_proxy"]).unwrap_or_default()));
    let url = cluster.proxy_url.clone().filter(|url| !url.is_empty()).or(of_environment);
    let url =
        url.map(|url| if url.contains("://") { url.replace("socks5h:", "socks5:") } else { format!("http://{url}") });
    url.map(|url| url.parse().map_err(|_| "the proxy's address is not a URL".to_owned())).transpose()
}

/// The matcher follows curl. Go also exempts loopback, and takes `*.DOMAIN`, a port, and `*` for any address.
fn is_exempt(server: &http::Uri, listed: &str) -> bool {
    let port = format!(":{}", server.port_u16().unwrap_or(443));
    let entries = listed.split(',').map(str::trim).map(|entry| match entry {
        "*" => "*,0.0.0.0/0,::/0",
        entry => entry.strip_suffix(&port).unwrap_or(entry).trim_start_matches('*'),
    });
    let exempt = Vec::from_iter(entries.chain(["localhost", "127.0.0.0/8", "::1"])).join(",");
    Matcher::builder().https("http://proxy").no(exempt).build().intercept(server).is_none()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        for (server, exempting, others) in [
            (
                "https://api.example.com",
                &["*", "a, example.com,", ".example.com", "*.example.com", "api.example.com:443"][..],
                &["", "ample.com", "example.com:1"][..],
            ),
            ("https://192.0.2.1:6443", &["*", "192.0.2.0/24", "192.0.2.1:6443"], &[",", "192.0.2.2", "192.0.2.1:443"]),
            ("https://127.0.0.1:6443", &[""], &[]),
        ] {
            let server = server.parse().unwrap();
            exempting.iter().for_each(|listed| assert!(is_exempt(&server, listed), "{server} {listed}"));
            others.iter().for_each(|listed| assert!(!is_exempt(&server, listed), "{server} {listed}"));
        }
    }
}
