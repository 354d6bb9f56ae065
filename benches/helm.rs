//! Times `offprint render` beside `helm template` printing the same objects from literal files,
//! which is Helm's best case. Whole processes run in turn, so that both meet the same load.
//!
//! `cargo bench` runs it. It needs `helm` and GNU `time` on PATH.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

type Outcome<T> = Result<T, Box<dyn Error>>;

const OFFPRINT: &str = env!("CARGO_BIN_EXE_offprint");
const ROUNDS: usize = 21;

/// Fixtures, and how many copies of each, every copy in a namespace of its own.
const CASES: &[(&str, usize)] =
    &[("starrocks/complete", 1), ("starrocks/complete", 100), ("ytsaurus/large/complete", 1)];

fn main() -> Outcome<()> {
    println!("helm {}", stdout(&["helm", "version", "--short"])?.trim());
    println!("| Input | Objects | offprint | Helm | Ratio | offprint's memory | Helm's memory |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for &(fixture, copies) in CASES {
        let folder = tempfile::tempdir()?;
        let (specs, chart) = (folder.path().join("specs"), folder.path().join("chart"));
        write_fleet(fixture, copies, &specs, &chart)?;
        let ours = [OFFPRINT, "render", text(&specs)?];
        let theirs = ["helm", "template", text(&chart)?];

        let count = |yaml: String| yaml.lines().filter(|line| line.starts_with("kind: ")).count();
        let objects = count(stdout(&ours)?);
        if objects != count(stdout(&theirs)?) {
            return Err(format!("{fixture}: Helm printed another number of objects").into());
        }
        let rounds: Vec<[Duration; 2]> =
            (0..ROUNDS).map(|_| Ok([time(&ours)?, time(&theirs)?])).collect::<Outcome<_>>()?;
        let [our_time, their_time] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side]).collect()));
        println!(
            "| {copies} × `{fixture}` | {objects} | {our_time:.1} ms | {their_time:.0} ms | {:.0}× | {:.1} MiB | {:.0} MiB |",
            their_time / our_time,
            peak_memory(&ours)?,
            peak_memory(&theirs)?,
        );
    }
    Ok(())
}

/// A file of specs for each copy, and a chart with a file of what we print for it.
fn write_fleet(fixture: &str, copies: usize, specs: &Path, chart: &Path) -> Outcome<()> {
    let spec = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/{fixture}.yaml")))?;
    fs::create_dir_all(specs)?;
    fs::create_dir_all(chart.join("templates"))?;
    fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: literal, version: 1.0.0}")?;
    for copy in 0..copies {
        let file = specs.join(format!("{copy}.yaml"));
        fs::write(&file, spec.replace("namespace: ", &format!("namespace: n{copy}-")))?;
        let rendered = stdout(&[OFFPRINT, "render", text(&file)?])?;
        fs::write(chart.join(format!("templates/{copy}.yaml")), rendered.replace("{{", "{{`{{`}}"))?;
    }
    Ok(())
}

fn text(path: &Path) -> Outcome<&str> {
    Ok(path.to_str().ok_or("the temporary folder's name is not UTF-8")?)
}

/// `helm template` needs no cluster, and is given none.
fn command(words: &[&str]) -> Command {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).env("KUBECONFIG", "/dev/null");
    command
}

fn stdout(words: &[&str]) -> Outcome<String> {
    let output = command(words).output().map_err(|error| format!("cannot run {}: {error}", words[0]))?;
    if !output.status.success() {
        return Err(format!("{words:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn time(words: &[&str]) -> Outcome<Duration> {
    let start = Instant::now();
    let status = command(words).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    if status.success() { Ok(start.elapsed()) } else { Err(format!("{words:?} failed").into()) }
}

/// In milliseconds.
fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// The largest resident set, in MiB.
fn peak_memory(words: &[&str]) -> Outcome<f64> {
    let output = command(&[&["time", "--format", "%M"], words].concat()).stdout(Stdio::null()).output()?;
    Ok(String::from_utf8(output.stderr)?.lines().last().ok_or("`time` printed nothing")?.parse::<f64>()? / 1024.0)
}
