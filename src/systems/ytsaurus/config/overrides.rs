//! Merges the ConfigMap that `configOverrides` names into generated files, as the operator's `ConfigMapBuilder` does.
//! Each value is YSON, whatever the format of its file.

use std::collections::{BTreeMap, BTreeSet};

use super::File;
use super::cri::{POLICY_FILE, SECCOMP_FILE, check_mirrors};
use crate::diagnostic::{Code, Problem, codes as shared, quoted, suggestion};
use crate::formats::yson::{self, Format, ReadError, Segment, Yson};
use crate::input::{Document, Entry, Node, Place};
use crate::k8s::Strings;
use crate::model::Context;
use crate::systems::ytsaurus::codes;
use crate::systems::ytsaurus::paths::{CONTAINERD_FILE, CRIO_FILE};

const MOST_BYTES: usize = 1 << 20;

/// The remote kinds, and the files that each can have.
const REMOTE_FILES: [(&str, &[&str]); 4] = [
    ("RemoteDataNodes", &["ytserver-data-node.yson"]),
    ("RemoteTabletNodes", &["ytserver-tablet-node.yson"]),
    ("OffshoreDataGateways", &["ytserver-offshore-data-gateway.yson"]),
    ("RemoteExecNodes", &["ytserver-exec-node.yson", CONTAINERD_FILE, CRIO_FILE, POLICY_FILE, SECCOMP_FILE]),
];

#[derive(Default)]
pub(in super::super) struct Overrides<'a> {
    config_map: Option<&'a Document>,
    entries: BTreeMap<&'a str, &'a Entry>,
    /// Each value is read once, however many files it goes into. `None` is for one that was refused.
    read: BTreeMap<&'a str, Option<Yson>>,
    /// Every key that would have matched.
    offered: BTreeSet<String>,
}

/// One value of the ConfigMap, for pointing into.
#[derive(Clone, Copy)]
pub(super) struct Override<'a>(&'a Entry);

impl<'a> Overrides<'a> {
    /// `at` is the spec, whose `configOverrides` names the ConfigMap.
    pub fn find(cx: &mut Context<'a, '_>, at: Place<'_>) -> Overrides<'a> {
        let at = at.key("configOverrides").key("name");
        let Some(name) = at.node.and_then(Node::text).filter(|name| !name.is_empty()) else {
            return Overrides::default();
        };
        let Some(document) = cx.referred(["", "ConfigMap"], name, at, "its values are merged into the configs") else {
            return Overrides::default();
        };
        if document.is_encrypted() {
            let message = format!("{} is encrypted, so its overrides cannot be merged", document.title());
            cx.flag(shared::ENCRYPTED, at, message, "keep it unencrypted: the generated configs are plain text anyway");
            return Overrides::default();
        }
        let entries = document.root.entries_at(&["data"]).iter().map(|entry| (entry.key.as_str(), entry)).collect();
        Overrides { config_map: Some(document), entries, ..Overrides::default() }
    }

    /// The data of the ConfigMap `config_map`. The key `FILE` is merged first, then `CONFIGMAP--FILE`.
    pub fn apply(
        &mut self,
        cx: &mut Context<'_, '_>,
        config_map: &str,
        files: impl IntoIterator<Item = File>,
    ) -> Strings {
        let mut data = Strings::new();
        for mut file in files {
            let mut last = None;
            for key in [file.name.clone(), format!("{config_map}--{}", file.name)] {
                if let Some((value, source)) = self.get(cx, key, file.format) {
                    file.value.merge(value);
                    last = Some(source);
                }
            }
            if let Some(source) = last {
                check_mirrors(cx, &file, source);
            }
            data.insert(file.name.clone(), file.text());
        }
        data
    }

    /// The map under `key`, if there is one and `format` can hold it.
    pub(super) fn get(
        &mut self,
        cx: &mut Context<'_, '_>,
        key: String,
        format: Format,
    ) -> Option<(&Yson, Override<'a>)> {
        self.config_map?;
        let found = self.entries.get(key.as_str()).copied();
        self.offered.insert(key);
        let entry = found?;
        let value = self.read.entry(&entry.key).or_insert_with(|| Override(entry).read(cx, format));
        Some((value.as_ref()?, Override(entry)))
    }

    /// After the last file: warns of each key that went into none.
    pub fn finish(mut self, cx: &mut Context<'_, '_>) {
        let Some(config_map) = self.config_map else { return };
        for entry in config_map.root.entries_at(&["binaryData"]) {
            let message = format!("the override {} is under `binaryData`, which is not read", quoted(&entry.key));
            cx.add(Problem::new(codes::UNMATCHED_OVERRIDE, entry.key_span, message, "move it to `data`"));
        }
        self.entries.retain(|key, _| !self.offered.contains(*key));
        let sharers = if self.entries.is_empty() { Vec::new() } else { sharers(cx, config_map) };
        for (key, entry) in &self.entries {
            let file = key.rsplit_once("--").map_or(*key, |(_, file)| file);
            // Remote nodes leave the judging to a cluster that reads the same ConfigMap.
            if sharers.iter().any(|files| files.is_none_or(|files| files.contains(&file))) {
                continue;
            }
            let alike = self.offered.iter().filter(|other| other.contains("--") == key.contains("--"));
            let hint = suggestion(key, alike.map(String::as_str))
                .unwrap_or_else(|| "use the name of a generated file, as `FILE` or `CONFIGMAP--FILE`".to_owned());
            let message = format!("the override {} matches no generated file", quoted(key));
            cx.add(Problem::new(codes::UNMATCHED_OVERRIDE, entry.key_span, message, hint));
        }
    }
}

/// The files of each other resource that takes its overrides from `config_map`. `None` is for a cluster.
fn sharers(cx: &Context<'_, '_>, config_map: &Document) -> Vec<Option<&'static [&'static str]>> {
    let shares = |other: &Document| {
        !std::ptr::eq(other, cx.document)
            && other.root.text_at(&["spec", "configOverrides", "name"]) == Some(&config_map.name)
    };
    let kinds = REMOTE_FILES.iter().map(|(kind, files)| (*kind, Some(*files))).chain([("Ytsaurus", None)]);
    let shared = kinds
        .filter(|(kind, _)| cx.input.in_namespace(cx.document.group(), kind, &config_map.namespace).iter().any(shares));
    shared.map(|(_, files)| files).collect()
}

impl Override<'_> {
    fn text(&self) -> &str {
        self.0.node.text().unwrap_or_default()
    }

    /// Reports a problem with the value at `path`. The message follows the override's name.
    pub fn flag(self, cx: &mut Context<'_, '_>, code: Code, path: &[Segment], message: &str, hint: &str) {
        let span = cx.input.inside(&self.0.node).span(yson::locate(self.text(), path));
        cx.add(Problem::new(code, span, format!("the override {} {message}", quoted(&self.0.key)), hint));
    }

    fn read(self, cx: &mut Context<'_, '_>, format: Format) -> Option<Yson> {
        if self.0.node.text().is_none() && !self.0.node.is_null() {
            let message =
                format!("the override {} is {}, not a string", quoted(&self.0.key), self.0.node.value.description());
            cx.add(Problem::new(
                shared::WRONG_TYPE,
                self.0.span(),
                message,
                "put it in quotes, or in a block under `|`",
            ));
            return None;
        }
        if self.text().trim_ascii().is_empty() {
            return None;
        }
        if self.text().len() > MOST_BYTES {
            let message = format!("the override {} is over the limit of {MOST_BYTES} bytes", quoted(&self.0.key));
            cx.add(Problem::new(shared::LIMIT, self.0.key_span, message, "no ConfigMap can hold more"));
            return None;
        }
        let parsed = Yson::parse(self.text()).map_err(|error| self.refuse(cx, format, error)).ok()?;
        // Go reads the outermost value into a map, past any attributes.
        let mut value = if let Yson::Attributed(_, value) = parsed { *value } else { parsed };
        match value {
            Yson::Map(_) => self.settle(cx, format, &mut value),
            Yson::Entity => return None,
            _ => {
                self.flag(cx, codes::INVALID_OVERRIDE, &[], "is not a map", "write it as `{key = value; ...}`");
                return None;
            }
        }
        Some(value)
    }

    fn refuse(self, cx: &mut Context<'_, '_>, format: Format, error: ReadError) {
        let example = "`{key = \"text\"; inner = {on = %true; list = [1; 2]}}`";
        let (code, hint) = match format {
            _ if error.is_limit => (shared::LIMIT, "nest it less deeply".to_owned()),
            Format::Yson => {
                (codes::INVALID_OVERRIDE, format!("YSON has no commas or comments, and looks like {example}"))
            }
            _ => (codes::INVALID_OVERRIDE, format!("an override is YSON even for a {} file: {example}", format.name())),
        };
        let span = cx.input.inside(&self.0.node).span(error.range);
        let message = format!("the override {} cannot be read as YSON: {}", quoted(&self.0.key), error.message);
        cx.add(Problem::new(code, span, message, hint));
    }

    /// Rounds numbers as the operator does, and reports what would not reach the file as it was written.
    fn settle(self, cx: &mut Context<'_, '_>, format: Format, value: &mut Yson) {
        // Finding a place reads the text again, so only the first few are looked for.
        let mut reports = 0..20;
        value.walk(&mut |path, value| {
            if let Some(what) = format.lacks(value)
                && reports.next().is_some()
            {
                let message = format!("has {what}, which {} cannot hold", format.name());
                self.flag(cx, codes::INVALID_OVERRIDE, path, &message, "remove it, or give it another value");
            }
            // YTsaurus reads such a string as a boolean, and the programs of other formats do not.
            if format != Format::Yson
                && matches!(value.text(), Some("true" | "false"))
                && reports.next().is_some()
                && !self.text()[yson::locate(self.text(), path)].starts_with('"')
            {
                let hint = "write `%true` or `%false`, or put the word in quotes";
                self.flag(
                    cx,
                    codes::DOUBTFUL_OVERRIDE,
                    path,
                    "has a bare `true` or `false`, which YSON reads as a string",
                    hint,
                );
            }
            if let Yson::Double(number) = value
                && number.is_finite()
            {
                let written = std::mem::replace(number, super::six_decimals(*number));
                if written != *number && reports.next().is_some() {
                    let message = "has a number that is rounded to six decimals, as the operator rounds it";
                    self.flag(cx, codes::ROUNDED_OVERRIDE, path, message, "write it with six decimals or fewer");
                }
            }
        });
    }
}
