//! Reads the operator's three logging annotations, for `log4j2.properties` and the proxy.

use super::resolve::annotation;
use crate::diagnostic::{choices, codes, quoted};
use crate::model::Context;

const PROXY_LEVEL: &str = "elasticsearch.openshift.io/loglevel";
const SERVER_LEVEL: &str = "elasticsearch.openshift.io/esloglevel";
const APPENDER: &str = "elasticsearch.openshift.io/develLogAppender";

const LEVELS: [&str; 8] = ["off", "fatal", "error", "warn", "info", "debug", "trace", "all"];
/// Those that `log4j2.properties` defines.
const APPENDERS: [&str; 5] =
    ["console", "rolling", "deprecation_rolling", "index_search_slowlog_rolling", "index_indexing_slowlog_rolling"];

/// Each is one word, so it cannot add a line to the file.
pub(super) struct Logging {
    /// Of the proxy and the security plugin.
    pub security_level: String,
    pub level: String,
    pub appender: String,
}

impl Logging {
    pub fn resolve(cx: &mut Context<'_, '_>) -> Logging {
        let appender = annotation(cx.document, APPENDER).map_or(APPENDERS[0], |(name, at)| {
            APPENDERS.into_iter().find(|known| *known == name).unwrap_or_else(|| {
                let message = format!("there is no log appender {}, so nothing would be logged", quoted(name));
                cx.flag(codes::INVALID_VALUE, at, message, "use `console` or `rolling`");
                APPENDERS[0]
            })
        });
        Logging {
            security_level: level(cx, PROXY_LEVEL),
            level: level(cx, SERVER_LEVEL),
            appender: appender.to_owned(),
        }
    }
}

fn level(cx: &mut Context<'_, '_>, key: &str) -> String {
    const DEFAULT: &str = "info";
    let Some((level, at)) = annotation(cx.document, key) else { return DEFAULT.to_owned() };
    let hint = format!("use {}", choices(LEVELS));
    if !level.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        cx.flag(codes::INVALID_VALUE, at, format!("{} is not a log level", quoted(level)), hint);
        return DEFAULT.to_owned();
    }
    if !LEVELS.iter().any(|known| known.eq_ignore_ascii_case(level)) {
        cx.flag(codes::NO_EFFECT, at, format!("Elasticsearch does not know the log level {}", quoted(level)), hint);
    }
    level.to_owned()
}
