//! Builds the two config files of the web interface.

use serde::Serialize;

use super::File;
use crate::formats::yson::Format;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::spec::UiSpec;

#[derive(Serialize)]
struct Clusters<'c> {
    clusters: [Entry<'c>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'c> {
    id: &'c str,
    name: &'c str,
    proxy: String,
    external_proxy: Option<&'c str>,
    secure: bool,
    authentication: &'static str,
    group: &'c str,
    theme: &'c str,
    environment: &'c str,
    description: &'c str,
    primary_master: Master,
    urls: Option<Icons<'c>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Master {
    cell_tag: u16,
}

#[derive(Serialize)]
struct Icons<'c> {
    icon: &'c str,
    icon2x: &'c str,
    iconbig: Option<&'c str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Custom<'c> {
    odin_base_url: Option<&'c str>,
    ui_settings: Option<Settings>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    direct_download: bool,
}

pub(in super::super) fn ui(cluster: &Cluster<'_, '_>, spec: &UiSpec) -> Vec<File> {
    let entry = Entry {
        id: cluster.naming.cluster,
        name: cluster.naming.cluster,
        proxy: cluster.http_proxy_address(),
        external_proxy: spec.external_proxy.as_deref(),
        secure: spec.secure,
        authentication: "basic",
        group: spec.group.as_deref().unwrap_or("My YTsaurus clusters"),
        theme: &spec.theme,
        environment: &spec.environment,
        description: spec.description.as_deref().unwrap_or("My first YTsaurus. Handle with care."),
        primary_master: Master { cell_tag: cluster.primary.tag },
        urls: spec.urls.as_ref().map(|it| Icons { icon: &it.icon, icon2x: &it.icon2x, iconbig: it.iconbig.as_deref() }),
    };
    let custom = Custom {
        odin_base_url: spec.odin_base_url.as_deref(),
        ui_settings: spec.direct_download.map(|direct_download| Settings { direct_download }),
    };
    vec![
        File::new("clusters-config.json", Format::Json, &Clusters { clusters: [entry] }),
        File::new("common.js", Format::Module, &custom),
    ]
}
