//! Measures how long `offprint apply` keeps a person waiting.
//!
//! `OFFPRINT_TEST_KUBECONFIG=FILE cargo bench --bench apply` times a run with nothing to do, on a throwaway control plane
//! whose pods become ready. With `-- IMAGE`, an image that has `sh`, it times a rollout on a cluster whose pods run.
//! It needs `kubectl` on PATH.

mod support;

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use support::{Outcome, Site, arguments, stdout, write_cluster};

const CLUSTERS: usize = 100;
const TRIES: usize = 3;
const PODS: usize = 3;
const MIN_READY_SECONDS: usize = 5;

fn main() -> Outcome<()> {
    match arguments().first() {
        Some(image) => roll_out(image),
        None => rest(),
    }
}

fn rest() -> Outcome<()> {
    let (site, specs) = (Site::new("rest-benchmark")?, tempfile::tempdir()?);
    (0..CLUSTERS).try_for_each(|index| write_cluster(specs.path(), index, "3.5.7"))?;
    stdout(site.offprint("apply", specs.path()))?;
    for _ in 0..TRIES {
        let start = Instant::now();
        stdout(site.offprint("apply", specs.path()))?;
        println!("nothing to do for {CLUSTERS} clusters: {:.2} s", start.elapsed().as_secs_f64());
    }
    Ok(())
}

/// Each pod takes 2 seconds to stop and 5 to start.
fn database(image: &str, version: usize) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: StatefulSet, metadata: {{name: db}}, spec: {{
          replicas: {PODS}, minReadySeconds: {MIN_READY_SECONDS}, serviceName: db, selector: {{matchLabels: {{app: db}}}},
          volumeClaimTemplates: [{{metadata: {{name: data}},
            spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}}}],
          template: {{metadata: {{labels: {{app: db, version: v{version}}}}}, spec: {{containers: [{{name: db, image: '{image}',
            command: [sh, -c, 'trap \"sleep 2; exit\" TERM; sleep 5; touch /tmp/up; sleep 3600 & wait'],
            readinessProbe: {{exec: {{command: [test, -e, /tmp/up]}}, periodSeconds: 1}}}}]}}}}}}}}"
    )
}

fn roll_out(image: &str) -> Outcome<()> {
    let (site, specs) = (Site::new("rollout-benchmark")?, tempfile::tempdir()?);
    let apply = |version| {
        fs::write(specs.path().join("db.yaml"), database(image, version))?;
        let start = Instant::now();
        stdout(site.offprint("apply", specs.path())).map(|_| start.elapsed().as_secs_f64())
    };
    apply(0)?;
    let columns = r#"jsonpath={.metadata.name},{.metadata.deletionTimestamp},{.status.conditions[?(@.type=="Ready")].status}{"\n"}"#;
    for version in 1..=TRIES {
        let mut watch =
            site.command("kubectl", &["get", "pods", "--watch", "-o", columns]).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(watch.stdout.take().ok_or("kubectl has no output")?).lines().map_while(Result::ok);
        let away = std::thread::spawn(move || times_away(lines));
        let whole = apply(version);
        watch.kill().and_then(|()| watch.wait())?;
        let (whole, away) = (whole?, away.join().map_err(|_| "kubectl's output was not read")?);
        if away.len() != PODS {
            return Err(format!("{} of {PODS} pods were seen to restart", away.len()).into());
        }
        let own = away.iter().sum::<f64>() + (PODS * MIN_READY_SECONDS) as f64;
        println!("rollout: {whole:.1} s, the pods' own {own:.1} s, {:+.1}%", (whole / own - 1.0) * 100.0);
    }
    Ok(())
}

/// For each pod, the seconds from its deletion until the next of its name is Ready.
fn times_away(lines: impl Iterator<Item = String>) -> Vec<f64> {
    let (mut deleted, mut times) = (HashMap::new(), Vec::new());
    for line in lines {
        match Vec::from_iter(line.split(','))[..] {
            [name, "", "True"] => times.extend(deleted.remove(name).map(|at: Instant| at.elapsed().as_secs_f64())),
            [name, deletion, _] if !deletion.is_empty() => {
                _ = deleted.entry(name.to_owned()).or_insert_with(Instant::now)
            }
            _ => {}
        }
    }
    times
}
