//! Reads and writes the list of the files that we wrote into a folder. It is a stored format, which
//! `docs/reference/formats.md` describes.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Failure, is_ours, unwritable};
use crate::diagnostic::{Diagnostic, codes, quoted};
use crate::model::annotations::FACTS;
use crate::output::flux::{Drained, Earlier, Flux};
use crate::output::json;

pub(in crate::cli) const NAME: &str = ".offprint-files";
const FORMAT: u32 = 1;

#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::cli) struct List {
    format: u32,
    /// What the names of the tree's Kustomizations start with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flux_name: Option<String>,
    /// Where those are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flux_namespace: Option<String>,
    /// How many renders have emptied a step.
    #[serde(skip_serializing_if = "Option::is_none")]
    flux_removals: Option<u32>,
    /// How many levels above the tree a folder of its input is, if one is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_above: Option<usize>,
    pub files: BTreeSet<String>,
}

impl List {
    pub(super) fn new(flux: Option<(&Flux, u32)>, input_above: Option<usize>, files: BTreeSet<String>) -> List {
        let (flux_name, flux_namespace) = flux.map(|(flux, _)| (flux.name.clone(), flux.namespace.clone())).unzip();
        let flux_removals = flux.map(|(_, removals)| removals).filter(|count| *count > 0);
        List { format: FORMAT, flux_name, flux_namespace, flux_removals, input_above, files }
    }

    /// Whether a workload that we generated is among the files in `folder`.
    pub fn has_workloads(&self, folder: &Path) -> bool {
        self.files.iter().any(|file| fs::read_to_string(folder.join(file)).is_ok_and(|text| text.contains(FACTS)))
    }

    /// The steps of a Flux tree in `folder` that hold drained members, or did. One whose file has been deleted is done.
    pub fn earlier(&self, folder: &Path) -> Earlier {
        let steps = self.files.iter().filter(|file| self.flux_name.is_some() && !file.contains('/'));
        let read = |file: &String| {
            let text = fs::read_to_string(folder.join(file)).ok().filter(|_| is_ours(folder, file))?;
            let step = file.strip_suffix(".yaml")?;
            Some((step.to_owned(), Drained::read(step, &text)?))
        };
        Earlier { steps: steps.filter_map(read).collect(), removals: self.flux_removals.unwrap_or(0) }
    }

    /// `None` if we have never written to the folder.
    pub fn read(folder: &Path) -> Result<Option<List>, Failure> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = folder.join(NAME);
        let refused = |what: &str, hint: &str| {
            let message = format!("`{}` {what}", path.display());
            Box::new(Diagnostic::new(codes::FOREIGN_FILE, message, hint.to_owned(), None))
        };
        let restore = "restore it from version control, or empty the folder and render again";
        let bytes = match fs::symlink_metadata(&path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            Ok(metadata) if !metadata.is_file() => return Err(refused("is not a regular file", restore)),
            _ => fs::read(&path).map_err(unwritable(&path))?,
        };
        if let Ok(Version { format }) = serde_json::from_slice(&bytes)
            && format != FORMAT
        {
            return Err(refused(
                &format!("is in format {format}, and this offprint reads {FORMAT}"),
                "upgrade offprint",
            ));
        }
        let list: List = serde_json::from_slice(&bytes).map_err(|_| refused("is not a list of files", restore))?;
        match list.files.iter().find(|file| !could_be_ours(file)) {
            Some(file) => Err(refused(&format!("lists {}, which offprint cannot have written", quoted(file)), restore)),
            None => Ok(Some(list)),
        }
    }

    pub(super) fn to_json(&self) -> String {
        json::pretty(self)
    }
}

/// The list comes from a repository that others write to, and what it names gets removed.
fn could_be_ours(path: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.');
    let is_part = |part: &str| !part.is_empty() && !part.starts_with('.') && part.bytes().all(is_plain);
    path.split('/').all(is_part) && (path.ends_with(".yaml") || path.ends_with(".json"))
}
