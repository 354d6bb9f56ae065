//! Runs `kustomize` and `helm`, with no plugins, and takes what they print as input.

use std::path::Path;
use std::process::{Command, Stdio};

use super::selection::Chart;
use crate::api::Refused;
use crate::diagnostic::{Diagnostic, Location, codes, visible};
use crate::input::{Input, Source};
use crate::model::annotations::HELM_HOOK;

const KUSTOMIZE: &str = "kustomize build";
const HELM: &str = "helm template";

#[cfg(feature = "cluster")]
pub(super) fn has_made(source: &Source) -> bool {
    [KUSTOMIZE, HELM].iter().any(|title| source.name.ends_with(&format!(" ({title})")))
}

pub(super) fn kustomize(folder: &Path) -> Result<Source, Refused> {
    let mut command = Command::new("kustomize");
    command.arg("build").arg(Path::new(".").join(folder));
    Ok(named(folder, KUSTOMIZE, output_of(command, KUSTOMIZE, folder)?))
}

/// Helm would take a path that is not there for a repository's chart, or for a URL.
pub(super) fn helm(chart: &Chart, namespace: &str, api_versions: &[String]) -> Result<Source, Refused> {
    if let Some(absent) = [&chart.path].into_iter().chain(&chart.values).find(|path| !path.exists()) {
        let message = format!("there is no `{}`", absent.display());
        let hint = "the chart and its values must be local files; download a chart with `helm pull --untar`";
        return Err(failure(absent, message, hint));
    }
    let mut command = Command::new("helm");
    command.env("HELM_NO_PLUGINS", "1").env("HELM_PLUGINS", "");
    command.args(["template", "--skip-tests", "--namespace", namespace, &chart.release]);
    command.arg(Path::new(".").join(&chart.path));
    // Helm reads each of these as a line of CSV.
    let field = |path: &Path| Path::new(".").join(path).display().to_string().replace('"', "\"\"");
    command.args(chart.values.iter().map(|file| format!("--values=\"{}\"", field(file))));
    command.args(api_versions.iter().filter(|api| !api.trim().is_empty()).map(|api| format!("--api-versions={api}")));
    let printed = output_of(command, HELM, &chart.path)?;
    Ok(named(&chart.path, HELM, without_other_hooks(&String::from_utf8_lossy(&printed)).into_bytes()))
}

/// Helm prints the hooks for a deletion or a rollback too, which would be applied like any object. Their lines stay, empty.
fn without_other_hooks(printed: &str) -> String {
    const BETWEEN: &str = "\n---\n";
    let is_for_another_time = |document: &str| {
        let (root, _) = Input::default().add_lone_document(Source::new(String::new(), document.as_bytes().to_vec()));
        let hooks = root["metadata"]["annotations"][HELM_HOOK].text();
        hooks.is_some_and(|hooks| !hooks.contains("-install") && !hooks.contains("-upgrade"))
    };
    let kept = printed.split(BETWEEN).map(|document| {
        if document.contains(HELM_HOOK) && is_for_another_time(document) {
            "\n".repeat(document.matches('\n').count())
        } else {
            document.to_owned()
        }
    });
    Vec::from_iter(kept).join(BETWEEN)
}

/// A message about the output names it `PATH (title)`, and counts its lines.
fn named(path: &Path, title: &str, output: Vec<u8>) -> Source {
    Source::new(format!("{} ({title})", path.display()), output)
}

fn output_of(mut command: Command, title: &str, path: &Path) -> Result<Vec<u8>, Refused> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().map_err(|error| {
        let message = format!("cannot run `{program}` for `{}`: {error}", path.display());
        failure(path, message, &format!("install {program}, and put it on PATH"))
    })?;
    if !output.status.success() {
        let said: String =
            String::from_utf8_lossy(&output.stderr).lines().map(|it| format!("\n{}", visible(it))).collect();
        let message = format!("`{title}` failed for `{}`:{said}", path.display());
        return Err(failure(path, message, &format!("fix the error that {program} reports")));
    }
    Ok(output.stdout)
}

fn failure(path: &Path, message: String, hint: &str) -> Refused {
    let place = Location::start_of(path.display().to_string());
    Refused::new(vec![Diagnostic::new(codes::BUILD, message, hint.to_owned(), Some(place))])
}
