//! Times `offprint render` beside `helm template` printing the same objects from literal files,
//! which is Helm's best case. Whole processes run in turn, so that both meet the same load.
//!
//! `cargo bench --bench helm [-- FILE...]` runs it, on more inputs if given. It needs `helm` and GNU `time` on PATH.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

type Outcome<T> = Result<T, Box<dyn Error>>;

const OFFPRINT: &str = env!("CARGO_BIN_EXE_offprint");
const ROUNDS: usize = 21;

/// Fixtures, and how many copies of each, every copy in a namespace of its own.
const CASES: &[(&str, usize)] = &[(STARROCKS, 1), (STARROCKS, 100), ("fixtures/ytsaurus/large/complete.yaml", 1)];
const STARROCKS: &str = "fixtures/starrocks/complete.yaml";

fn main() -> Outcome<()> {
    println!("helm {}", stdout(&["helm", "version", "--short"])?.trim());
    println!("| Input | Objects | offprint | Helm | Ratio | offprint's memory | Helm's memory |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let given = std::env::args().skip(1).filter(|word| !word.starts_with("--")).map(|file| (file, 1));
    for (fixture, copies) in CASES.iter().map(|&(file, copies)| (file.to_owned(), copies)).chain(given) {
        let folder = tempfile::tempdir()?;
        let (specs, chart) = (folder.path().join("specs"), folder.path().join("chart"));
        write_fleet(&fixture, copies, &specs, &chart)?;
        let ours = [OFFPRINT, "render", text(&specs)?];
        let theirs = ["helm", "template", text(&chart)?];

        let count = |yaml: String| yaml.lines().filter(|line| line.starts_with("kind: ")).count();
        let objects = count(stdout(&ours)?);
        if objects != count(stdout(&theirs)?) {
            return Err(format!("{fixture}: Helm printed another number of objects").into());
        }
        let [our_time, their_time] = medians(|_| Ok([time(&ours)?, time(&theirs)?]))?;
        println!(
            "| {copies} × `{fixture}` | {objects} | {our_time:.1} ms | {their_time:.0} ms | {:.0}× | {:.1} MiB | {:.0} MiB |",
            their_time / our_time,
            peak_memory(&ours)?,
            peak_memory(&theirs)?,
        );
    }
    compare_fleets()
}

/// `diff` on two fleets in which every cluster differs, beside rendering the two.
fn compare_fleets() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    let [old, new, chart] = ["old", "new", "chart"].map(|name| folder.path().join(name));
    write_fleet(STARROCKS, 100, &old, &chart)?;
    fs::create_dir(&new)?;
    for entry in fs::read_dir(&old)? {
        let entry = entry?;
        let edited = fs::read_to_string(entry.path())?.replace("= INFO", "= WARN").replace("32Gi", "48Gi");
        fs::write(new.join(entry.file_name()), edited)?;
    }
    let (old, new) = (text(&old)?, text(&new)?);
    let round = |_| {
        Ok([
            time(&[OFFPRINT, "diff", old, new])?,
            time(&[OFFPRINT, "render", old])? + time(&[OFFPRINT, "render", new])?,
        ])
    };
    let [diff, both] = medians(round)?;
    println!("\n`diff` of two fleets of 100: {diff:.0} ms, {:.1}× the {both:.0} ms of rendering both", diff / both);
    Ok(())
}

/// A file of specs for each copy, and a chart with a file of what we print for it.
fn write_fleet(fixture: &str, copies: usize, specs: &Path, chart: &Path) -> Outcome<()> {
    let spec = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(fixture))?;
    fs::create_dir_all(specs)?;
    fs::create_dir_all(chart.join("templates"))?;
    fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: literal, version: 1.0.0}")?;
    for copy in 0..copies {
        let file = specs.join(format!("{copy}.yaml"));
        let moved = spec.replace("namespace: ", &format!("namespace: n{copy}-"));
        fs::write(&file, if copy == 0 { &spec } else { &moved })?;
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

/// Of each of the two times that a round takes, in milliseconds.
fn medians(round: impl Fn(usize) -> Outcome<[Duration; 2]>) -> Outcome<[f64; 2]> {
    let mut rounds: Vec<[Duration; 2]> = (0..ROUNDS).map(round).collect::<Outcome<_>>()?;
    Ok([0, 1].map(|side| {
        rounds.sort_by_key(|round| round[side]);
        rounds[ROUNDS / 2][side].as_secs_f64() * 1000.0
    }))
}

/// The largest resident set, in MiB.
fn peak_memory(words: &[&str]) -> Outcome<f64> {
    let output = command(&[&["time", "--format", "%M"], words].concat()).stdout(Stdio::null()).output()?;
    Ok(String::from_utf8(output.stderr)?.lines().last().ok_or("`time` printed nothing")?.parse::<f64>()? / 1024.0)
}
