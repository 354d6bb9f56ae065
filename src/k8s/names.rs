//! States the API server's rules for names, labels and keys.

use sha2::{Digest, Sha256};

/// A name that is too long is cut, and ends in a hash that keeps it apart from others.
pub(crate) fn shortened(name: &str, longest: usize) -> String {
    if name.len() <= longest {
        return name.to_owned();
    }
    let (tag, kept) = (tag(name), longest - 9);
    format!("{}-{tag}", format!("{name:.kept$}").trim_end_matches(['-', '.']))
}

/// Eight hex digits that keep apart two names which were cut or made safe.
pub(crate) fn tag(name: &str) -> String {
    hex::encode(&Sha256::digest(name)[..4])
}

/// A rule for a piece of text, and how to say it to someone who broke it.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub accepts: fn(&str) -> bool,
    pub hint: &'static str,
}

pub(crate) const DNS_LABEL: Rule = Rule {
    accepts: |name| name.len() <= 63 && is_label(name),
    hint: "use at most 63 lower-case letters, digits and `-`, with no `-` at either end",
};

pub(crate) const DNS_SUBDOMAIN: Rule = Rule {
    accepts: is_subdomain,
    hint: "use at most 253 lower-case letters, digits, `-` and `.`, each part starting and ending with a letter or digit",
};

pub(crate) const SERVICE_NAME: Rule = Rule {
    accepts: |name| name.len() <= 63 && is_label(name) && name.starts_with(|c: char| c.is_ascii_lowercase()),
    hint: "a Service's name has at most 63 lower-case letters, digits and `-`, and starts with a letter",
};

/// The API server takes 63, but the controller adds 11 to make a label, and then creates no pod.
pub(crate) const STATEFUL_SET_NAME: Rule = Rule {
    accepts: |name| name.len() <= 52 && is_label(name),
    hint: "a StatefulSet's name has at most 52 lower-case letters, digits and `-`; a longer one gets no pods",
};

/// The controller adds 11 to name each Job, and a Job's name becomes a label.
pub(crate) const CRON_JOB_NAME: Rule = Rule {
    accepts: |name| name.len() <= 52 && is_subdomain(name),
    hint: "a CronJob's name has at most 52 lower-case letters, digits, `-` and `.`",
};

/// It becomes the value of a label on its pods.
pub(crate) const JOB_NAME: Rule = Rule {
    accepts: |name| name.len() <= 63 && is_subdomain(name),
    hint: "use at most 63 lower-case letters, digits, `-` and `.`, with a letter or digit at each end",
};

/// Roles and their bindings, and whatever else need only be a segment of a URL.
pub(crate) const RBAC_NAME: Rule = Rule {
    accepts: |name| !matches!(name, "" | "." | "..") && !name.contains(['/', '%']),
    hint: "use a name with no `/` or `%`",
};

pub(crate) const LABEL_KEY: Rule = Rule {
    accepts: is_qualified,
    hint: "a key is an optional DNS prefix and `/`, then at most 63 letters, digits, `-`, `_` and `.`, starting and ending with a letter or digit",
};

pub(crate) const ANNOTATION_KEY: Rule =
    Rule { accepts: |key| is_qualified(key) || is_qualified(&key.to_ascii_lowercase()), ..LABEL_KEY };

pub(crate) const LABEL_VALUE: Rule = Rule {
    accepts: |value| value.is_empty() || is_word(value),
    hint: "a label's value has at most 63 letters, digits, `-`, `_` and `.`, and starts and ends with a letter or digit",
};

pub(crate) const PORT_NAME: Rule = Rule {
    accepts: |name| {
        name.len() <= 15 && is_label(name) && !name.contains("--") && name.contains(|c: char| c.is_ascii_lowercase())
    },
    hint: "a port's name has at most 15 lower-case letters, digits and single `-`, with at least one letter",
};

pub(crate) const DATA_KEY: Rule = Rule {
    accepts: |key| (1..=253).contains(&key.len()) && is_made_of(key, b"_.-") && key != "." && !key.starts_with(".."),
    hint: "a key has at most 253 letters, digits, `-`, `_` and `.`",
};

pub(crate) const ENV_NAME: Rule = Rule {
    accepts: |name| !name.is_empty() && name.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='),
    hint: "a variable's name is printable ASCII with no `=`",
};

pub(crate) const SYSCTL_NAME: Rule = Rule {
    accepts: |name| name.len() <= 253 && name.split(['.', '/']).all(|part| is_label(part.replace('_', "-"))),
    hint: "write it as the kernel does, such as `net.core.somaxconn`",
};

pub(crate) const IP_ADDRESS: Rule = Rule {
    accepts: |address| address.parse::<std::net::IpAddr>().is_ok(),
    hint: "write an IPv4 or IPv6 address, such as `10.0.0.1`",
};

pub(crate) const CIDR: Rule =
    Rule { accepts: is_cidr, hint: "write an address and a prefix length, such as `10.0.0.0/8`" };

pub(crate) const RELATIVE_PATH: Rule = Rule {
    accepts: |path| !path.starts_with('/') && !path.split('/').any(|part| part == ".."),
    hint: "use a relative path with no `..`",
};

pub(crate) const ABSOLUTE_PATH: Rule = Rule {
    accepts: |path| path.starts_with('/') && !path.split('/').any(|part| part == ".."),
    hint: "use an absolute path with no `..`",
};

/// In a resolver's search list, a part may start with `_`, and the whole may end in `.`.
pub(crate) const SEARCH_DOMAIN: Rule = Rule {
    accepts: |domain| {
        let is_part = |part: &str| is_label(part.strip_prefix('_').unwrap_or(part).replace('_', "-"));
        domain == "." || (domain.len() <= 253 && domain.strip_suffix('.').unwrap_or(domain).split('.').all(is_part))
    },
    hint: "write a domain in lower case, such as `corp.example.com`",
};

/// Whether `text` has only ASCII letters, digits and `marks`.
pub(super) fn is_made_of(text: &str, marks: &[u8]) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
}

fn is_label(name: impl AsRef<[u8]>) -> bool {
    let name = name.as_ref();
    name.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && !matches!(name, [] | [b'-', ..] | [.., b'-'])
}

fn is_subdomain(name: &str) -> bool {
    name.len() <= 253 && name.split('.').all(is_label)
}

fn is_word(word: &str) -> bool {
    let ends = [word.as_bytes().first(), word.as_bytes().last()];
    word.len() <= 63 && is_made_of(word, b"_.-") && ends.iter().all(|end| end.is_some_and(u8::is_ascii_alphanumeric))
}

fn is_qualified(key: &str) -> bool {
    match key.find('/') {
        Some(slash) => is_subdomain(&key[..slash]) && is_word(&key[slash + 1..]),
        None => is_word(key),
    }
}

fn is_cidr(range: &str) -> bool {
    let Some((address, length)) = range.trim().split_once('/') else { return false };
    match (address.parse::<std::net::IpAddr>(), length.parse::<u8>()) {
        (Ok(address), Ok(length)) => length <= if address.is_ipv4() { 32 } else { 128 },
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_has_its_edge() {
        let (fits, too_long) = ("a".repeat(52), "a".repeat(53));
        for (rule, good, bad) in [
            (STATEFUL_SET_NAME, fits.as_str(), too_long.as_str()),
            (CRON_JOB_NAME, fits.as_str(), too_long.as_str()),
            (RBAC_NAME, "system:a", "a/b"),
            (DNS_LABEL, "1-a", "a.b"),
            (DNS_SUBDOMAIN, "a.b", "a..b"),
            (DNS_SUBDOMAIN, "a--a.b", "a-.b"),
            (DNS_SUBDOMAIN, "a.b-b", "a.-b"),
            (DNS_SUBDOMAIN, "0", ".a"),
            (DNS_SUBDOMAIN, "a", "a."),
            (ENV_NAME, " <>~", "a=b"),
            (SERVICE_NAME, "a1", "1a"),
            (LABEL_KEY, "example.com/A_b", "Example.com/a"),
            (ANNOTATION_KEY, "Example.com/a", "a/b/c"),
            (LABEL_VALUE, "", "a b"),
            (PORT_NAME, "http-2", "8080"),
            (DATA_KEY, ".hidden", "..data"),
            (SYSCTL_NAME, "net.ipv4.tcp_keepalive_time", "Net.core"),
            (CIDR, "::1/128", "10.0.0.0/33"),
            (ABSOLUTE_PATH, "/a/..b", "/a/../b"),
            (SEARCH_DOMAIN, "_a.b_c.", "a..b"),
            (RELATIVE_PATH, "a/..b", "a/../b"),
        ] {
            assert!((rule.accepts)(good), "{good}");
            assert!(!(rule.accepts)(bad), "{bad}");
        }
    }
}
