//! Turns the flags of `render --layout flux` into the settings of the Kustomizations.

use std::path::{Component, Path, PathBuf};

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::flags::following;
use super::tree::List;
use crate::diagnostic::{Diagnostic, choices, codes, quoted};
use crate::k8s::names::{DNS_LABEL, DNS_SUBDOMAIN};
use crate::output::flux::{Flux, SourceRef};

const SOURCES: [&str; 4] = ["GitRepository", "OCIRepository", "Bucket", "ExternalArtifact"];
const DEFAULT: &str = "flux-system";

#[derive(Args, Clone, Default)]
pub(super) struct FluxFlags {
    /// The Flux source that holds the output folder [default: GitRepository/flux-system]
    #[arg(long, value_name = "[KIND/]NAME", value_parser = source, help_heading = "Flux")]
    flux_source: Option<SourceRef>,

    /// The output folder's path in that source [default: the value of `--output-dir`]
    #[arg(long, value_name = "PATH", help_heading = "Flux")]
    flux_path: Option<String>,

    /// The prefix of the Kustomizations' names [default: the path, with `-` in place of `/`]
    ///
    /// Each output folder in a cluster needs its own prefix. For the path `.`, the default is the
    /// source's name. If you change the prefix, Flux deletes the old Kustomizations' workloads.
    #[arg(long, value_name = "NAME", value_parser = following(DNS_SUBDOMAIN), help_heading = "Flux")]
    #[arg(verbatim_doc_comment)]
    flux_name: Option<String>,

    /// The namespace of the Kustomizations and of the source [default: flux-system]
    ///
    /// If you change it, Flux deletes the old Kustomizations' workloads.
    #[arg(long, value_name = "NAMESPACE", value_parser = following(DNS_LABEL), help_heading = "Flux")]
    #[arg(verbatim_doc_comment)]
    flux_namespace: Option<String>,

    /// The Secret with the keys that decrypt SOPS files [default: the Flux controller's own keys]
    #[arg(long, value_name = "NAME", value_parser = following(DNS_SUBDOMAIN), help_heading = "Flux")]
    flux_decryption_secret: Option<String>,
}

/// The settings of the Flux Kustomizations. Each key matches a `--flux-` flag of `offprint render`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Flux")]
pub(super) struct WrittenFlux {
    /// The Flux source that holds the output folder, as `[KIND/]NAME`. The default is `GitRepository/flux-system`.
    source: Option<String>,
    /// The output folder's path in that source. The default is its path in the Git repository.
    path: Option<String>,
    /// The prefix of the Kustomizations' names. The default is the path, with `-` in place of `/`.
    name: Option<String>,
    /// The namespace of the Kustomizations and of the source. The default is `flux-system`.
    namespace: Option<String>,
    /// The Secret with the keys that decrypt SOPS files. By default, the Flux controller uses its own keys.
    decryption_secret: Option<String>,
}

impl WrittenFlux {
    /// The key of each value that is not valid, with a hint.
    pub fn mistakes(&self) -> impl Iterator<Item = (&'static str, String)> {
        let against = |rule, name: &Option<String>| following(rule)(name.as_ref()?).err().map(str::to_owned);
        let hints = [
            ("source", self.source.as_ref().and_then(|it| source(it).err())),
            ("name", against(DNS_SUBDOMAIN, &self.name)),
            ("namespace", against(DNS_LABEL, &self.namespace)),
            ("decryptionSecret", against(DNS_SUBDOMAIN, &self.decryption_secret)),
        ];
        hints.into_iter().filter_map(|(key, hint)| Some((key, hint?)))
    }

    pub fn flags(self, default_path: PathBuf) -> FluxFlags {
        FluxFlags {
            flux_source: self.source.and_then(|it| source(&it).ok()),
            flux_path: Some(self.path.unwrap_or_else(|| default_path.display().to_string())),
            flux_name: self.name,
            flux_namespace: self.namespace,
            flux_decryption_secret: self.decryption_secret,
        }
    }
}

fn source(text: &str) -> Result<SourceRef, String> {
    let (kind, name) = text.split_once('/').unwrap_or((SOURCES[0], text));
    let kind = SOURCES.into_iter().find(|known| known.eq_ignore_ascii_case(kind));
    let kind = kind.ok_or_else(|| format!("the kind must be {}", choices(SOURCES)))?;
    Ok(SourceRef { kind, name: following(DNS_SUBDOMAIN)(name)? })
}

impl FluxFlags {
    /// What these leave unset comes from `other`.
    pub fn or(self, other: FluxFlags) -> FluxFlags {
        FluxFlags {
            flux_source: self.flux_source.or(other.flux_source),
            flux_path: self.flux_path.or(other.flux_path),
            flux_name: self.flux_name.or(other.flux_name),
            flux_namespace: self.flux_namespace.or(other.flux_namespace),
            flux_decryption_secret: self.flux_decryption_secret.or(other.flux_decryption_secret),
        }
    }

    pub fn is_any_given(&self) -> bool {
        let texts = [&self.flux_path, &self.flux_name, &self.flux_namespace, &self.flux_decryption_secret];
        self.flux_source.is_some() || texts.iter().any(|flag| flag.is_some())
    }

    /// `old` is the list of the tree that is in `folder` now. The settings count only if no
    /// diagnostic is an error.
    pub fn settle(self, folder: &Path, old: Option<&List>) -> (Flux, Vec<Diagnostic>) {
        let source = self.flux_source.unwrap_or_else(|| SourceRef { kind: SOURCES[0], name: DEFAULT.to_owned() });
        let given = self.flux_path.as_deref().map_or(folder, Path::new);
        let parts: Vec<Component> = given.components().filter(|part| *part != Component::CurDir).collect();
        let is_inside = parts.iter().all(|part| matches!(part, Component::Normal(_)));
        let words: Vec<_> = parts.iter().map(|part| part.as_os_str().to_string_lossy()).collect();

        let mut diagnostics = Vec::new();
        let (path, named_after) = if is_inside {
            (words.iter().fold(".".to_owned(), |path, word| format!("{path}/{word}")), &words[..])
        } else {
            let path = given.to_string_lossy().trim_end_matches('/').to_owned();
            let message =
                format!("Flux may not find {}, because it looks from the root of the repository", quoted(&path));
            let hint = "render from the root of the repository, or give the folder's path in it with `--flux-path`";
            diagnostics.push(Diagnostic::new(codes::FLUX_PATH, message, hint.to_owned(), None));
            (path, &words[words.len() - 1..])
        };

        // The path tells this tree from others in the cluster. At the root, the source does.
        let derived = label(&named_after.join("/")).unwrap_or_else(|| source.name.clone());
        if let Some(old) = old.and_then(|old| old.flux_name.as_ref())
            && self.flux_name.is_none()
            && *old != derived
        {
            let message = format!(
                "the Kustomizations would be renamed from {} to {}, and Flux would delete their workloads",
                quoted(old),
                quoted(&derived)
            );
            let hint = format!("keep them with `--flux-name {old:.253}`; if this folder is a copy, give a new name");
            diagnostics.push(Diagnostic::new(codes::FLUX_RENAME, message, hint, None));
        }
        if let Some(old) = old.and_then(|old| old.flux_namespace.as_ref())
            && self.flux_namespace.is_none()
            && old != DEFAULT
        {
            let message =
                format!("the Kustomizations would move out of {}, and Flux would delete their workloads", quoted(old));
            diagnostics.push(Diagnostic::new(
                codes::FLUX_RENAME,
                message,
                format!("keep them with `--flux-namespace {old:.63}`"),
                None,
            ));
        }
        let flux = Flux {
            name: self.flux_name.unwrap_or(derived),
            namespace: self.flux_namespace.unwrap_or_else(|| DEFAULT.to_owned()),
            source,
            path,
            decryption_secret: self.flux_decryption_secret,
        };
        (flux, diagnostics)
    }
}

/// Its letters and digits, in lower case, with `-` for whatever stood between them.
fn label(text: &str) -> Option<String> {
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    (!words.is_empty()).then(|| words.join("-").to_ascii_lowercase())
}
