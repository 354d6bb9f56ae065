//! Measures `offprint watch` on 100 clusters: how soon it acts, and its peak memory. Linux only.
//!
//! `OFFPRINT_TEST_KUBECONFIG=FILE cargo bench --bench watch` runs it. It needs `kubectl` on PATH, and a
//! throwaway control plane whose pods become ready.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

type Outcome<T> = Result<T, Box<dyn Error>>;

const CLUSTERS: usize = 100;
const TRIES: usize = 3;
const NAMESPACE: &str = "watch-benchmark";
const SPEC: &str = include_str!("../fixtures/starrocks/minimal.yaml");

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn main() -> Outcome<()> {
    let specs = tempfile::tempdir()?;
    let write_all = |version: &str| (0..CLUSTERS).try_for_each(|index| write(specs.path(), index, version));
    write_all("3.5.7")?;
    kubectl(&["create", "namespace", NAMESPACE])?;
    let mut watch = Command::new(env!("CARGO_BIN_EXE_offprint"));
    watch.arg("watch").arg(specs.path()).args(["--name", "fleet", "-n", NAMESPACE, "--leader-elect"]);
    watch.args(["--kubeconfig", &kubeconfig()?, "--listen", "127.0.0.1:0"]);
    let watcher = Watcher(watch.stderr(Stdio::null()).spawn()?);

    settle("3.5.7")?;
    println!("peak memory, installed: {:.0} MiB", peak_memory(&watcher)?);
    for index in 0..TRIES {
        let workload = format!("statefulset/c{index}-fe");
        write(specs.path(), index, "3.5.8")?;
        let is_written = || Ok(kubectl(&["get", &workload, "-o", "yaml"])?.contains(":3.5.8"));
        println!("from an edit to the write: {:.1} s", time_until(is_written, Duration::from_millis(50))?);
        settle(":3.5.")?;

        let service = format!("service/c{index}-be-service");
        kubectl(&["delete", &service])?;
        let is_back = || Ok(!kubectl(&["get", &service, "--ignore-not-found"])?.is_empty());
        println!("from a deleted Service to its return: {:.1} s", time_until(is_back, Duration::from_millis(50))?);
        settle(":3.5.")?;
    }
    write_all("3.5.9")?;
    settle("3.5.9")?;
    println!("peak memory, all rolled: {:.0} MiB", peak_memory(&watcher)?);
    Ok(())
}

/// One frontend and one backend.
fn write(folder: &Path, index: usize, version: &str) -> std::io::Result<()> {
    let spec = SPEC.replace("demo", &format!("c{index}")).replace("replicas: 3", "replicas: 1");
    fs::write(folder.join(format!("{index}.yaml")), spec.replace("3.5.7", version))
}

/// Until every pod runs an image of `version`, and the watcher has had time to end its pass.
fn settle(version: &str) -> Outcome<()> {
    let pods = "jsonpath={range .items[*]}{.spec.containers[0].image} {.status.phase}{'\\n'}{end}";
    let runs = |line: &&str| line.contains(version) && line.ends_with("Running");
    let all_run = || Ok(kubectl(&["get", "pods", "-o", pods])?.lines().filter(runs).count() == 2 * CLUSTERS);
    time_until(all_run, Duration::from_secs(2))?;
    sleep(Duration::from_secs(10));
    Ok(())
}

/// In seconds.
fn time_until(is_done: impl Fn() -> Outcome<bool>, pause: Duration) -> Outcome<f64> {
    let start = Instant::now();
    while !is_done()? {
        if start.elapsed() > Duration::from_secs(900) {
            return Err("the watcher has not done it in 15 minutes".into());
        }
        sleep(pause);
    }
    Ok(start.elapsed().as_secs_f64())
}

fn kubeconfig() -> Outcome<String> {
    let path = std::env::var("OFFPRINT_TEST_KUBECONFIG").ok().filter(|path| !path.is_empty());
    Ok(path.ok_or("OFFPRINT_TEST_KUBECONFIG must name a throwaway cluster")?)
}

fn kubectl(words: &[&str]) -> Outcome<String> {
    let output =
        Command::new("kubectl").args(["--kubeconfig", &kubeconfig()?, "-n", NAMESPACE]).args(words).output()?;
    if !output.status.success() {
        return Err(format!("kubectl {words:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// In MiB.
fn peak_memory(watcher: &Watcher) -> Outcome<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", watcher.0.id()))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("the watcher has ended")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}
