//! Times `offprint render` beside `helm template` and `kustomize build` printing the same objects
//! from literal files, which is their best case.
//! Whole processes take turns, so that each starts with the caches that another has left.
//!
//! `cargo bench` runs it, and `cargo bench --bench helm -- FILE...` on those inputs instead. It needs
//! `helm`, `kustomize`, `timeout` and GNU `time` on PATH.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

type Outcome<T> = Result<T, Box<dyn Error>>;

const OFFPRINT: &str = env!("CARGO_BIN_EXE_offprint");
const FEWEST_ROUNDS: usize = 21;
/// Rounds go on for this long too. Those of a short command would otherwise all fall in one spell of a noisy machine.
const SHORTEST: Duration = Duration::from_secs(3);
/// A command that has used this much gets no further round, and a single run of kustomize is cut off here.
const LONGEST: Duration = Duration::from_secs(20);

/// Fixtures, and how many copies of each, every copy in a namespace of its own.
const CASES: &[(&str, usize)] = &[
    (STARROCKS, 1),
    ("fixtures/ytsaurus/minimal.yaml", 1),
    ("fixtures/ytsaurus/large/complete.yaml", 1),
    ("fixtures/dolphinscheduler/cluster.yaml", 1),
    ("fixtures/elasticsearch/openshift.yaml", 1),
    ("fixtures/arangodb/cluster.yaml", 1),
    (STARROCKS, 100),
    (STARROCKS, 1000),
];
const STARROCKS: &str = "fixtures/starrocks/complete.yaml";

fn main() -> Outcome<()> {
    let versions = [stdout(&["helm", "version", "--short"])?, stdout(&["kustomize", "version"])?];
    println!("helm {}, kustomize {}\n", versions[0].trim(), versions[1].trim());
    println!("| Input | Objects | offprint | Helm | kustomize | Helm ÷ offprint | offprint's memory | Helm's memory |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let given: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    if !given.is_empty() {
        return given.iter().try_for_each(|file| compare(file, 1));
    }
    CASES.iter().try_for_each(|&(fixture, copies)| compare(fixture, copies))?;
    compare_fleets()
}

fn compare(fixture: &str, copies: usize) -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    let (specs, chart) = (folder.path().join("specs"), folder.path().join("chart"));
    write_specs(&read(fixture)?, copies, &specs)?;
    write_literal(&specs, &chart)?;
    let (longest, literal) = (LONGEST.as_secs().to_string(), chart.join("literal"));
    let key = write_key(folder.path())?;
    let ours = [OFFPRINT, "render", text(&specs)?, &key];
    let helm = ["helm", "template", text(&chart)?];
    let kustomize = ["kustomize", "build", text(&literal)?];

    let kinds = |yaml: String| {
        let mut kinds: Vec<String> = yaml.lines().filter(|line| line.starts_with("kind: ")).map(Into::into).collect();
        kinds.sort();
        kinds
    };
    let objects = kinds(stdout(&ours)?);
    // Its time grows with the square of the objects.
    let by_kustomize = command(&[&["timeout", &longest], &kustomize[..]].concat()).output()?;
    let is_cut_off = by_kustomize.status.code() == Some(124);
    if objects != kinds(stdout(&helm)?) || !(is_cut_off || objects == kinds(String::from_utf8(by_kustomize.stdout)?)) {
        return Err(format!("{fixture}: Helm or kustomize printed other objects").into());
    }

    let times = medians(&[&ours, &helm])?;
    let of_kustomize =
        if is_cut_off { format!("over {longest} s") } else { format!("{:.0} ms", medians(&[&kustomize])?[0]) };
    println!(
        "| {copies} × `{}` | {} | {:.1} ms | {:.0} ms | {} | {:.1} | {:.0} MiB | {:.0} MiB |",
        fixture.trim_start_matches("fixtures/"),
        objects.len(),
        times[0],
        times[1],
        of_kustomize,
        times[1] / times[0],
        peak_memory(&ours)?,
        peak_memory(&helm)?,
    );
    Ok(())
}

/// `diff` on two fleets in which every cluster differs, beside rendering the two.
fn compare_fleets() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
    write_specs(&read(STARROCKS)?, 100, &old)?;
    write_specs(&read(STARROCKS)?.replace("= INFO", "= WARN").replace("32Gi", "48Gi"), 100, &new)?;
    let (old, new) = (text(&old)?, text(&new)?);
    let key = write_key(folder.path())?;
    let times = medians(&[
        &[OFFPRINT, "diff", old, new, &key],
        &[OFFPRINT, "render", old, &key],
        &[OFFPRINT, "render", new, &key],
        &[OFFPRINT, "render", old],
    ])?;
    let (diff, both) = (times[0], times[1] + times[2]);
    println!("\n`diff` of two fleets of 100: {diff:.0} ms, {:.1}× the {both:.0} ms of rendering both", diff / both);
    println!("`render` of one with no hash key: {:.0} ms", times[3]);
    Ok(())
}

/// Returns the flag that names it. With no key, hashing a plain password is slow on purpose.
fn write_key(folder: &Path) -> Outcome<String> {
    let file = folder.join("key");
    fs::write(&file, "a key for the benchmark, and for nothing else")?;
    Ok(format!("--hash-key-file={}", text(&file)?))
}

fn read(fixture: &str) -> Outcome<String> {
    Ok(fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(fixture))?)
}

/// A file for each copy.
fn write_specs(spec: &str, copies: usize, folder: &Path) -> Outcome<()> {
    fs::create_dir(folder)?;
    for copy in 0..copies {
        let moved = spec.replace("namespace: ", &format!("namespace: n{copy}-"));
        fs::write(folder.join(format!("{copy}.yaml")), if copy == 0 { spec } else { &moved })?;
    }
    Ok(())
}

/// A chart with a file of what we print for each of `specs`, and in it a kustomization that Helm ignores.
fn write_literal(specs: &Path, chart: &Path) -> Outcome<()> {
    let (templates, literal) = (chart.join("templates"), chart.join("literal"));
    fs::create_dir_all(&templates)?;
    fs::create_dir_all(&literal)?;
    fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: literal, version: 1.0.0}")?;
    fs::write(chart.join(".helmignore"), "literal/")?;
    let mut kustomization = String::from("resources:\n");
    for entry in fs::read_dir(specs)? {
        let entry = entry?;
        let rendered = stdout(&[OFFPRINT, "render", text(&entry.path())?])?;
        fs::write(templates.join(entry.file_name()), rendered.replace("{{", "{{`{{`}}"))?;
        fs::write(literal.join(entry.file_name()), rendered)?;
        kustomization += &format!("- {}\n", entry.file_name().display());
    }
    Ok(fs::write(literal.join("kustomization.yaml"), kustomization)?)
}

fn text(path: &Path) -> Outcome<&str> {
    Ok(path.to_str().ok_or("the temporary folder's name is not UTF-8")?)
}

/// `helm template` needs no cluster, and is given none.
fn command(words: &[&str]) -> Command {
    let mut command = Command::new(words[0]);
    // Cargo sets this, and the loader would look in each of its folders for each library.
    command.args(&words[1..]).env("KUBECONFIG", "/dev/null").env_remove("LD_LIBRARY_PATH");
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

/// Of each command's time, in milliseconds. They take turns.
fn medians(commands: &[&[&str]]) -> Outcome<Vec<f64>> {
    let mut times: Vec<Vec<Duration>> = vec![Vec::new(); commands.len()];
    let start = Instant::now();
    for _ in (0..).take_while(|round| *round < FEWEST_ROUNDS || start.elapsed() < SHORTEST) {
        for (words, so_far) in commands.iter().zip(&mut times) {
            if so_far.iter().sum::<Duration>() < LONGEST {
                so_far.push(time(words)?);
            }
        }
    }
    let median = |mut all: Vec<Duration>| {
        all.sort();
        all[all.len() / 2].as_secs_f64() * 1000.0
    };
    Ok(times.into_iter().map(median).collect())
}

/// The largest resident set, in MiB.
fn peak_memory(words: &[&str]) -> Outcome<f64> {
    let output = command(&[&["time", "--format", "%M"], words].concat()).stdout(Stdio::null()).output()?;
    Ok(String::from_utf8(output.stderr)?.lines().last().ok_or("`time` printed nothing")?.parse::<f64>()? / 1024.0)
}
