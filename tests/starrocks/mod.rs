//! StarRocks' rules that a snapshot would not show.

mod conf;
mod facts;
mod password;
mod procedures;
mod proxy;
mod restore;
mod scripts;

/// A cluster `c` whose FE and BE both read the ConfigMap `conf`. `more` is added to each of the two.
fn cluster(more: &str, fe_conf: &str, be_conf: &str) -> String {
    let [fe, be] = ["fe", "be"].map(|role| match more.contains("storageVolumes") {
        true => more.to_owned(),
        false => format!("{}, {more}", crate::support::throwaway(role)),
    });
    format!(
        "apiVersion: starrocks.com/v1
kind: StarRocksCluster
metadata: {{name: c}}
spec:
  starRocksFeSpec: {{image: fe:3.5.7, configMapInfo: {{configMapName: conf, resolveKey: fe.conf}}, {fe}}}
  starRocksBeSpec: {{image: be:3.4.2-rc1, configMapInfo: {{configMapName: conf, resolveKey: be.conf}}, {be}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {{name: conf}}
data:
  be.conf: {be_conf:?}
  fe.conf: |
    # first line
    {}
",
        fe_conf.replace('\n', "\n    ")
    )
}
