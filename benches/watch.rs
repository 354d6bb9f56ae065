//! Measures `offprint watch` on a fleet: how soon it acts, and its peak memory. Linux only.
//!
//! `OFFPRINT_TEST_KUBECONFIG=FILE cargo bench --bench watch -- CLUSTERS` runs it. It needs `kubectl` on PATH, and a
//! throwaway control plane whose pods become ready.

mod support;

use std::fs;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use support::{Outcome, Site, arguments, write_cluster};

const TRIES: usize = 3;

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn main() -> Outcome<()> {
    let clusters: usize = arguments().first().map_or(Ok(100), |count| count.parse())?;
    let (site, specs, log) = (Site::new("watch-benchmark")?, tempfile::tempdir()?, tempfile::NamedTempFile::new()?);
    (0..clusters).try_for_each(|index| write_cluster(specs.path(), index, "3.5.7"))?;
    let mut watch = site.offprint("watch", specs.path());
    watch.args(["--leader-elect", "--listen", "127.0.0.1:0", "--timeout", "1h"]);
    let mut watcher = Watcher(watch.stdout(Stdio::null()).stderr(log.reopen()?).spawn()?);
    let mut passes = 0;
    let mut settle = |watcher: &mut Watcher| {
        let synced = || Ok::<_, std::io::Error>(fs::read_to_string(&log)?.matches(r#""message":"synced""#).count());
        time_until(|| Ok(synced()? > passes || watcher.0.try_wait()?.is_some()))?;
        // Its own writes bring one more pass.
        sleep(Duration::from_secs(5 + clusters as u64 / 50));
        passes = synced()?;
        peak_memory(watcher)
    };

    println!("peak memory, installed: {:.0} MiB", settle(&mut watcher)?);
    for index in 0..TRIES {
        let workload = format!("statefulset/c{index}-fe");
        write_cluster(specs.path(), index, "3.5.8")?;
        let is_written = || Ok(site.kubectl(&["get", &workload, "-o", "yaml"])?.contains(":3.5.8"));
        println!("from an edit to the write: {:.1} s", time_until(is_written)?);
        settle(&mut watcher)?;

        let service = format!("service/c{index}-be-service");
        site.kubectl(&["delete", &service])?;
        let is_back = || Ok(!site.kubectl(&["get", &service, "--ignore-not-found"])?.is_empty());
        println!("from a deleted Service to its return: {:.1} s", time_until(is_back)?);
        settle(&mut watcher)?;
    }
    println!("peak memory, after those: {:.0} MiB", peak_memory(&watcher)?);
    Ok(())
}

/// In seconds.
fn time_until(mut is_done: impl FnMut() -> Outcome<bool>) -> Outcome<f64> {
    let start = Instant::now();
    while !is_done()? {
        if start.elapsed() > Duration::from_secs(3600) {
            return Err("the watcher has not done it in an hour".into());
        }
        sleep((start.elapsed() / 50).max(Duration::from_millis(50)));
    }
    Ok(start.elapsed().as_secs_f64())
}

/// In MiB.
fn peak_memory(watcher: &Watcher) -> Outcome<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", watcher.0.id()))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("the watcher has ended")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}
