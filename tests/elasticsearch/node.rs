//! Real programs on loopback: a node of Elasticsearch, and nginx in the place of its proxy.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::probe::Probe;
use super::variables;
use crate::support::{Run, run};

pub const ADDRESSES: [&str; 3] = ["127.0.0.11", "127.0.0.12", "127.0.0.13"];
pub const TOKEN: &str = "the-pods-token";
const NOBODY: u32 = 65534;

pub struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It may have exited already.
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(300));
    }
}

pub struct Node {
    process: Option<Process>,
    pub probe: Probe,
    folder: TempDir,
    workload: String,
    address: &'static str,
}

impl Node {
    /// The Deployment `index`, counted from 0, with the rendered files less the settings of plugins.
    pub fn new(rendered: &Run, index: usize) -> Node {
        let (address, workload) = (ADDRESSES[index], format!("Deployment/logs-cdm-a-{}", index + 1));
        for port in [9200, 9300] {
            TcpListener::bind((address, port)).expect("the port is free, so whatever answers on it later is ours");
        }
        let (folder, files) = (TempDir::new().unwrap(), rendered.object("ConfigMap/logs")["data"].clone());
        fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
        let config = folder.path().join("config");
        fs::create_dir(&config).unwrap();
        let mut settings: serde_yaml::Mapping =
            serde_yaml::from_str(files["elasticsearch.yml"].as_str().unwrap()).unwrap();
        assert!(settings.remove("opendistro_security").and(settings.remove("prometheus")).is_some());
        fs::write(config.join("elasticsearch.yml"), serde_yaml::to_string(&settings).unwrap()).unwrap();
        fs::write(config.join("log4j2.properties"), files["log4j2.properties"].as_str().unwrap()).unwrap();
        for path in [folder.path(), &config] {
            std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).expect("the test runs as root");
        }
        let node = Node { process: None, probe: Probe::new(rendered, &workload, address), folder, workload, address };
        node.let_find(&ADDRESSES);
        node
    }

    /// What the Service for discovery resolves to.
    pub fn let_find(&self, masters: &[&str]) {
        let lines: String = masters.iter().map(|address| format!("{address} logs-masters.default.svc\n")).collect();
        let own_name = run(Command::new("uname").arg("-n"), "").stdout;
        fs::write(self.folder.path().join("config/hosts"), format!("127.0.0.1 localhost {own_name}{lines}")).unwrap();
    }

    pub fn start(&mut self, rendered: &Run) {
        let installed = PathBuf::from(
            std::env::var("OFFPRINT_TEST_ELASTICSEARCH").expect("the folder that .ci/elasticsearch filled"),
        );
        let (home, folder) = (installed.join("home"), self.folder.path());
        let log = fs::File::create(folder.join("output")).unwrap();
        let mut java = Command::new(installed.join("jdk/bin/java"));
        java.args(["-Xms128m", "-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xverify:none"]);
        java.args(["-Des.distribution.flavor=oss", "-Des.distribution.type=zip", "-Dlog4j2.disable.jmx=true"]);
        java.args(["-Des.networkaddress.cache.ttl=0", "-Des.networkaddress.cache.negative.ttl=0"]);
        java.args(
            ["-Des.path.conf=config", "-Djdk.net.hosts.file=config/hosts", "-Djava.io.tmpdir=."]
                .map(|it| it.replace('=', &format!("={}/", folder.display()))),
        );
        java.arg(format!("-Des.path.home={}", home.display())).arg("-cp").arg(home.join("lib/*"));
        java.arg("org.elasticsearch.bootstrap.Elasticsearch");
        java.args(["data", "logs"].map(|name| format!("-Epath.{name}={}", folder.join(name).display())));
        // However full this machine's disk is.
        java.arg("-Ecluster.routing.allocation.disk.threshold_enabled=false");
        java.env_clear().envs(variables(&rendered.object(&self.workload)["spec"]["template"]["spec"]["containers"][0]));
        java.env("POD_IP", self.address).current_dir(folder).uid(NOBODY).gid(NOBODY);
        self.process = Some(Process(java.stderr(log.try_clone().unwrap()).stdout(log).spawn().expect("java starts")));
        self.probe = Probe::new(rendered, &self.workload, self.address);
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    pub fn url(&self) -> String {
        format!("http://{}:9200", self.address)
    }

    pub fn output(&self) -> String {
        fs::read_to_string(self.folder.path().join("output")).unwrap()
    }

    /// What `ready.sh` says while the headless Service lists `masters`: nothing if it passes.
    pub fn complaint(&mut self, masters: &[&str]) -> String {
        let has_exited = self.process.as_mut().is_some_and(|it| it.0.try_wait().unwrap().is_some());
        assert!(!has_exited, "{}", self.output());
        let outcome = run(&mut self.probe.command(&self.url(), masters), "");
        assert_eq!(outcome.status, Some(i32::from(!outcome.stdout.is_empty())), "{outcome:?}");
        outcome.stdout
    }
}

/// Serves `node` with the minted certificate, to the admin's certificate and to the token only. Returns its URL too.
pub fn proxy(keys: &Path, node: &Node) -> (Process, String) {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let paths =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let config = format!(
        r#"daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {paths} server {{
          listen {address} ssl; ssl_certificate logging-es.crt; ssl_certificate_key logging-es.key;
          ssl_client_certificate admin-ca; ssl_verify_client optional;
          set $who $ssl_client_s_dn$http_authorization;
          if ($who !~ "^(CN=system.admin,OU=OpenShift,O=Logging|Bearer {TOKEN})$") {{ return 403; }}
          location / {{ proxy_pass {}; }}
        }} }}"#,
        node.url()
    );
    fs::write(keys.join("nginx.conf"), config).unwrap();
    let nginx = Command::new("nginx").args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(keys).spawn();
    let process = Process(nginx.expect("nginx starts"));
    wait_until("nginx listens", || TcpStream::connect(address).is_ok());
    (process, format!("https://{address}"))
}
