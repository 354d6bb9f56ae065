//! Builds the rules and writers of a `logging` section.

use std::collections::BTreeMap;

use serde::Serialize;

use super::amounts::whole;
use super::unless_empty;
use crate::k8s::path;
use crate::systems::ytsaurus::names::Component;
use crate::systems::ytsaurus::server::Server;
use crate::systems::ytsaurus::spec::{
    BaseLogger, CategoriesFilter, CommonSpec, FilterType, LocationType, LogCompression, LogFormat, LogLevel,
    StructuredLogger, TextLogger, WriterType,
};

/// A logger that stands in when the spec has none.
#[derive(Clone, Copy)]
pub(super) struct Standard(&'static str, LogLevel, WriterType);

pub(super) const INFO: Standard = Standard("info", LogLevel::Info, WriterType::File);
pub(super) const DEBUG: Standard = Standard("debug", LogLevel::Debug, WriterType::File);
pub(super) const STDERR: Standard = Standard("stderr", LogLevel::Error, WriterType::Stderr);

#[derive(Clone, Default, Serialize)]
pub(super) struct Logging<'c> {
    rules: Vec<Rule<'c>>,
    writers: BTreeMap<&'c str, Writer>,
    flush_period: Option<i32>,
    enable_anchor_profiling: Option<bool>,
}

#[derive(Clone, Serialize)]
struct Rule<'c> {
    family: &'static str,
    min_level: LogLevel,
    writers: [&'c str; 1],
    include_categories: Option<Vec<&'c str>>,
    exclude_categories: Option<Vec<&'c str>>,
}

#[derive(Clone, Default, Serialize)]
struct Writer {
    r#type: Option<WriterType>,
    file_name: Option<String>,
    format: LogFormat,
    compression_method: Option<LogCompression>,
    enable_compression: Option<bool>,
    use_timestamp_suffix: Option<bool>,
    enable_system_messages: Option<bool>,
    rotation_policy: Option<Rotation>,
}

#[derive(Clone, Serialize)]
struct Rotation {
    rotation_period: Option<i64>,
    max_segment_size: Option<i64>,
    max_total_size_to_keep: Option<i64>,
    max_segment_count_to_keep: Option<i64>,
}

/// Where a process writes its logs, and what their names start with.
#[derive(Clone, Copy)]
pub(super) struct LogFiles<'c> {
    pub folder: &'c str,
    pub prefix: &'c str,
}

impl LogFiles<'_> {
    fn plain(self, logger: &str) -> String {
        path::join(self.folder, &format!("{}.{logger}.log", self.prefix))
    }

    pub fn path(self, logger: &BaseLogger) -> String {
        self.plain(&logger.name) + &extensions(logger)
    }
}

fn extensions(logger: &BaseLogger) -> String {
    let format = match logger.format {
        LogFormat::PlainText => "",
        LogFormat::Json => ".json",
        LogFormat::Yson => ".yson",
    };
    let compression = match logger.compression {
        LogCompression::None => "",
        LogCompression::Gzip => ".gzip",
        LogCompression::Zstd => ".zstd",
    };
    [format, compression].concat()
}

impl<'c> Logging<'c> {
    pub fn of_server(server: &Server<'_, 'c>, common: &CommonSpec) -> Logging<'c> {
        let (instance, component) = (server.instance, server.names.component);
        let folder = instance.first_location(LocationType::Logs).map_or("/var/log", |location| &location.path);
        let files = LogFiles { folder, prefix: component.traits().kebab };
        let standard: &[Standard] = match component {
            Component::KafkaProxy => &[INFO, STDERR, DEBUG],
            Component::YqlAgent => &[INFO, DEBUG, STDERR],
            _ => &[INFO, STDERR],
        };
        let mut logging = Logging::of_text(&instance.loggers, standard, files);
        instance.structured_loggers.iter().for_each(|logger| logging.add_structured(logger, files));
        let by_default = common.features.enable_anchor_profiling_by_default;
        let profiles = instance.loggers.iter().any(|it| it.base.enable_anchor_profiling.unwrap_or(by_default));
        Logging { enable_anchor_profiling: unless_empty(profiles), ..logging }
    }

    pub fn of_text(loggers: &'c [TextLogger], standard: &[Standard], files: LogFiles<'_>) -> Logging<'c> {
        let mut logging = Logging { flush_period: Some(3000), ..Logging::default() };
        let mut add =
            |rule: Rule<'c>, writer| logging.add(rule, Writer { enable_system_messages: Some(true), ..writer });
        for TextLogger { base, writer_type, categories_filter } in loggers {
            let rule = Rule::new("plain_text", &base.name, base.min_log_level, categories_filter);
            add(rule, Writer::new(base, *writer_type, files));
        }
        for &Standard(name, level, kind) in standard.iter().filter(|_| loggers.is_empty()) {
            let file_name = (kind == WriterType::File).then(|| files.plain(name));
            add(
                Rule::new("plain_text", name, level, &None),
                Writer { r#type: Some(kind), file_name, ..Writer::default() },
            );
        }
        logging
    }

    fn add_structured(&mut self, logger: &'c StructuredLogger, files: LogFiles<'_>) {
        let mut rule = Rule::new("structured", &logger.base.name, logger.base.min_log_level, &logger.categories_filter);
        if logger.categories_filter.is_none() {
            rule.include_categories = Some(vec![logger.category.as_deref().unwrap_or_default()]);
        }
        self.add(rule, Writer::new(&logger.base, Some(WriterType::File), files));
    }

    /// Loggers of one name each keep their rule, and share the last one's writer.
    fn add(&mut self, rule: Rule<'c>, writer: Writer) {
        self.writers.insert(rule.writers[0], writer);
        self.rules.push(rule);
    }
}

impl<'c> Rule<'c> {
    fn new(family: &'static str, name: &'c str, level: LogLevel, filter: &'c Option<CategoriesFilter>) -> Rule<'c> {
        let categories = |kind| {
            let filter = filter.as_ref().filter(|filter| filter.kind == Some(kind))?;
            crate::k8s::list(filter.values.iter().map(String::as_str))
        };
        Rule {
            family,
            min_level: level,
            writers: [name],
            include_categories: categories(FilterType::Include),
            exclude_categories: categories(FilterType::Exclude),
        }
    }
}

impl Writer {
    fn new(logger: &BaseLogger, kind: Option<WriterType>, files: LogFiles<'_>) -> Writer {
        let compression_method = unless_empty(logger.compression);
        Writer {
            r#type: kind,
            // The operator adds the extensions even where there is no file, and YTsaurus ignores them there.
            file_name: unless_empty(if kind == Some(WriterType::File) {
                files.path(logger)
            } else {
                extensions(logger)
            }),
            format: logger.format,
            compression_method,
            enable_compression: compression_method.map(|_| true),
            use_timestamp_suffix: unless_empty(logger.use_timestamp_suffix),
            enable_system_messages: None,
            rotation_policy: logger.rotation_policy.as_ref().map(|policy| Rotation {
                rotation_period: policy.rotation_period_milliseconds,
                max_segment_size: whole(&policy.max_segment_size),
                max_total_size_to_keep: whole(&policy.max_total_size_to_keep),
                max_segment_count_to_keep: policy.max_segment_count_to_keep,
            }),
        }
    }
}
