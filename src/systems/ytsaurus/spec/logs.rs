//! Defines logs, and their delivery into the cluster's own tables.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What text and structured logs share.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct BaseLogger {
    /// The log's name, which is part of its file's name.
    pub name: String,
    /// How each entry is written.
    pub format: LogFormat,
    /// The least severe level to write.
    pub min_log_level: LogLevel,
    /// How the file is compressed.
    pub compression: LogCompression,
    /// Name old files by time, and not by number.
    pub use_timestamp_suffix: bool,
    /// Count messages by call site.
    pub enable_anchor_profiling: Option<bool>,
    /// When to start a new file, and how many to keep.
    pub rotation_policy: Option<RotationPolicy>,
}

/// A log of messages.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TextLogger {
    #[serde(rename = "...base")]
    #[schemars(flatten)]
    pub base: BaseLogger,
    /// Where it goes.
    pub writer_type: Option<WriterType>,
    /// The categories to write or to leave out.
    pub categories_filter: Option<CategoriesFilter>,
}

/// A log of events with fields. It needs one of `category` and `categoriesFilter`.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StructuredLogger {
    #[serde(rename = "...base")]
    #[schemars(flatten)]
    pub base: BaseLogger,
    /// The one category to write, such as `Access`.
    pub category: Option<String>,
    /// The categories to write or to leave out.
    pub categories_filter: Option<CategoriesFilter>,
    /// Send it to a queue in the cluster, with a timbertruck sidecar. That needs an image and a `Logs` location.
    pub enable_delivery: Option<bool>,
}

/// A choice among a log's categories.
#[derive(Clone, Deserialize, JsonSchema)]
pub(crate) struct CategoriesFilter {
    /// Whether `values` are kept or left out.
    #[serde(rename = "type")]
    pub kind: Option<FilterType>,
    /// The categories.
    #[serde(default)]
    pub values: Vec<String>,
}

/// When a log starts a new file, and when old ones go.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RotationPolicy {
    /// Start a new file this often.
    pub rotation_period_milliseconds: Option<i64>,
    /// Start a new file at this size.
    pub max_segment_size: Option<Quantity>,
    /// The most space for all the files.
    pub max_total_size_to_keep: Option<Quantity>,
    /// The most files.
    pub max_segment_count_to_keep: Option<i64>,
}

/// The sidecar that delivers structured logs. A master cell's own settings win, field by field.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TimbertruckSpec {
    /// The sidecar's image.
    pub image: Option<String>,
    /// The folder in YTsaurus for the queues: `//sys/admin/logs` by default.
    pub directory_path: Option<String>,
}

/// How an entry is written.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LogFormat {
    #[default]
    PlainText,
    Json,
    Yson,
}

/// How severe a message is.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LogLevel {
    Trace,
    Debug,
    #[default]
    Info,
    Warning,
    Error,
}

/// How a file is compressed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LogCompression {
    #[default]
    None,
    Gzip,
    Zstd,
}

/// Where a log goes.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WriterType {
    File,
    Stderr,
}

/// What a filter does with its categories.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FilterType {
    Exclude,
    Include,
}
