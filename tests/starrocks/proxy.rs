//! The proxy's nginx.conf.

use std::process::Command;

use crate::support::{Run, offprint, run};

fn with_resolver(resolver: &str) -> Run {
    let input = format!(
        "{{apiVersion: starrocks.com/v1, kind: StarRocksCluster, metadata: {{name: c}},
          spec: {{starRocksFeSpec: {{image: fe}}, starRocksFeProxySpec: {{resolver: {resolver:?}}}}}}}"
    );
    offprint(&["render", "-n", "olap", "--cluster-domain", "example.test", "-"], input)
}

fn conf(run: &Run) -> String {
    run.object("ConfigMap/c-fe-proxy")["data"]["nginx.conf"].as_str().unwrap().to_owned()
}

#[test]
fn the_cluster_domain_is_in_both_addresses() {
    let conf = conf(&with_resolver(""));
    assert!(conf.contains("resolver kube-dns.kube-system.svc.example.test valid=10s;"), "{conf}");
    assert!(conf.contains("\"http://c-fe-service.olap.svc.example.test:8030\""), "{conf}");
}

#[test]
fn a_resolver_cannot_add_directives() {
    for resolver in ["10.0.0.1; root /", "a\nb", "a }", "$host", "a #", "ipv6=off", "fd00::a", "a:99999"] {
        assert_eq!(with_resolver(resolver).codes(), ["invalid-value"], "{resolver}");
    }
}

/// nginx looks a resolver's name up when it loads the file, so these need no DNS.
#[test]
#[ignore = "needs nginx"]
fn nginx_accepts_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("nginx.conf");
    let test = |conf: String| {
        // Keep what nginx creates inside the folder.
        std::fs::write(&file, conf.replace(" /tmp/", &format!(" {}/", folder.path().display()))).unwrap();
        run(Command::new("nginx").args(["-t", "-e", "stderr", "-c"]).arg(&file), "")
    };
    for resolver in ["127.0.0.1", "localhost:5353", "127.0.0.1 [::1]:53 ipv6=off"] {
        test(conf(&with_resolver(resolver))).success();
    }
    assert_eq!(test(conf(&with_resolver("127.0.0.1")).replace("sendfile", "sendfiles")).status, Some(1));
}
