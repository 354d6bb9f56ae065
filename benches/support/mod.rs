//! A namespace of a throwaway cluster, for the benchmarks that need one.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;

pub type Outcome<T> = Result<T, Box<dyn Error>>;

const SPEC: &str = include_str!("../../fixtures/starrocks/minimal.yaml");

pub struct Site {
    namespace: String,
    kubeconfig: String,
}

impl Site {
    pub fn new(namespace: &str) -> Outcome<Site> {
        let path = std::env::var("OFFPRINT_TEST_KUBECONFIG").ok().filter(|path| !path.is_empty());
        let kubeconfig = path.ok_or("OFFPRINT_TEST_KUBECONFIG must name a throwaway cluster")?;
        let site = Site { namespace: namespace.to_owned(), kubeconfig };
        site.kubectl(&["create", "namespace", namespace])?;
        Ok(site)
    }

    pub fn command(&self, program: &str, words: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(words).args(["--kubeconfig", &self.kubeconfig, "-n", &self.namespace]);
        command
    }

    pub fn offprint(&self, verb: &str, specs: &Path) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_offprint"), &[verb, "--name", "fleet"]);
        command.arg(specs);
        command
    }

    pub fn kubectl(&self, words: &[&str]) -> Outcome<String> {
        stdout(self.command("kubectl", words))
    }
}

pub fn stdout(mut command: Command) -> Outcome<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The arguments that are not cargo's own.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect()
}

/// A StarRocks cluster of one frontend and one backend.
pub fn write_cluster(folder: &Path, index: usize, version: &str) -> std::io::Result<()> {
    let spec = SPEC.replace("demo", &format!("c{index}")).replace("replicas: 3", "replicas: 1");
    fs::write(folder.join(format!("{index}.yaml")), spec.replace("3.5.7", version))
}
