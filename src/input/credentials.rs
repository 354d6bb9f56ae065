//! Recognises a credential in a name, a value or a line of text.

/// The endings of names under which people keep credentials, less their `_`, `-` and `.`.
const CREDENTIALS: [&str; 17] = [
    "password",
    "passwd",
    "pwd",
    "pass",
    "passphrase",
    "secretkey",
    "accesskey",
    "sharedkey",
    "privatekey",
    "apikey",
    "accountkey",
    "clientsecret",
    "keysecret",
    "appsecret",
    "jwtsecret",
    "token",
    "credentials",
];

pub(super) fn names_credential(name: &str) -> bool {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let letters =
        || name.bytes().rev().filter(|byte| !matches!(byte, b'_' | b'-' | b'.')).map(|byte| byte.to_ascii_lowercase());
    let last = letters().next();
    let is_ending = |word: &&str| word.bytes().next_back() == last && letters().take(word.len()).eq(word.bytes().rev());
    CREDENTIALS.iter().any(is_ending) || names_password(name)
}

/// Takes in slips such as `pasword`: those are the lines that get a diagnostic.
fn names_password(name: &str) -> bool {
    let last = name.rsplit(['_', '-', '.']).next().unwrap_or_default();
    let is_close = || strsim::osa_distance(&last.to_ascii_lowercase(), "password") <= 2;
    last.eq_ignore_ascii_case("pw") || ((6..=10).contains(&last.len()) && last.contains(['s', 'S']) && is_close())
}

/// Each name in `text`, with all that follows it.
fn names(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let mut rest = text;
    std::iter::from_fn(move || {
        let from = &rest[rest.find(is_part)?..];
        let (name, after) = from.split_at(from.find(|c| !is_part(c)).unwrap_or(from.len()));
        rest = after;
        Some((name, after.trim_start_matches([' ', '\t', '"', '\'', '\\'])))
    })
}

/// Whether `rest`, which follows a name, gives it a switch or an empty string, and nothing more.
fn gives_nothing(rest: &str) -> bool {
    let Some(value) = rest.strip_prefix([':', '=']).map(str::trim_start) else { return false };
    let mut after = ["true", "false", "\"\"", "''"].iter().filter_map(|word| value.strip_prefix(word));
    after.any(|after| after.trim_start().chars().next().is_none_or(|next| matches!(next, ',' | '}')))
}

/// Whether `line` may set a credential, as `password: x`, `aws_s3_secret_key = x`, `password x` or `user:x@host` do.
pub(super) fn sets_credential(line: &str) -> bool {
    let sets = |(name, rest): (&str, &str)| {
        if rest.starts_with([':', '=']) {
            return names_credential(name) && !gives_nothing(rest);
        }
        names_password(name) && names(rest).next().is_some_and(|(next, _)| next != "valueFrom")
    };
    names(line).any(sets) || has_login(line)
}

/// Whether `text` names a credential whose value may stand anywhere in it.
pub(super) fn mentions_credential(text: &str) -> bool {
    names(text).any(|(name, rest)| names_credential(name) && !gives_nothing(rest)) || has_login(text)
}

/// Whether `text` is YAML with a variable like `name: DB_PASSWORD`, whose value is on another line.
pub(super) fn declares_credential(text: &str) -> bool {
    let is_credential = |rest| names(rest).next().is_some_and(|(name, _)| names_credential(name));
    text.contains("value") && names(text).any(|(key, rest)| key == "name" && is_credential(rest))
}

/// Whether a variable's value is a credential, or has one in it. `$(OTHER)` only refers to one.
pub(crate) fn holds_credential(name: &str, value: &str) -> bool {
    let is_reference = value.strip_prefix("$(").is_some_and(|rest| rest.find(')').map(|at| at + 1) == Some(rest.len()));
    let is_value = !is_reference && !["", "true", "false"].contains(&value);
    (is_value && names_credential(name)) || embeds_credential(value)
}

/// Whether a URL, a list of options or some JSON has a credential in it.
pub(super) fn embeds_credential(text: &str) -> bool {
    let is_json = text.trim_start().starts_with(['{', '[']);
    let embeds = |(name, rest): (&str, &str)| {
        let value = rest.strip_prefix('=').or(rest.strip_prefix(':').filter(|_| is_json)).map(str::trim_start);
        let starts = ["$(", "${", "&", ";", "\"\"", "true", "false"];
        value.is_some_and(|value| !value.is_empty() && !starts.iter().any(|start| value.starts_with(start)))
            && names_credential(name)
    };
    ((is_json || text.contains('=')) && names(text).any(embeds)) || has_login(text)
}

/// `SCHEME://USER:PASSWORD@HOST`, or Oracle's `jdbc:oracle:thin:USER/PASSWORD@HOST`.
fn has_login(text: &str) -> bool {
    let is_password = |text: &str| !text.is_empty() && !text.starts_with("$(");
    let starts_with_port = |text: &str| {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.len() < text.len() && rest.starts_with(['/', '?', ';', ',', '"'])
    };
    let logs_in = |before: &str| match before.rsplit_once("://") {
        Some((_, login)) => login.split_once(':').is_some_and(|(_, rest)| is_password(rest) && !starts_with_port(rest)),
        None => before.split_once("jdbc:").and_then(|it| it.1.split_once('/')).is_some_and(|it| is_password(it.1)),
    };
    text.contains('@') && text.split_whitespace().filter_map(|word| word.rsplit_once('@')).any(|it| logs_in(it.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_credentials_from_references_to_them() {
        let sets = ["password: x", "aws_s3_secret_key = x", r#"{"MYSQL_PWD":"x"}"#, "url: mysql://u:x@host/db"];
        for line in sets.into_iter().chain(["pasword: x", "password x", "{name: DB_PASSWORD, value: x}"]) {
            assert!(sets_credential(line), "{line}");
        }
        let refers = ["secretKeyRef: {name: a}", "secrets:", "automountServiceAccountToken: true", "key: password"];
        for line in refers.into_iter().chain(["image: a/b@sha256:c", r#"{password: "", a: b}"#]) {
            assert!(!sets_credential(line), "{line}");
        }
    }

    #[test]
    fn finds_a_password_in_each_kind_of_url() {
        for url in [
            "jdbc:postgresql://db/ds?user=u&password=x",
            "jdbc:mysql://u:x/y@db:3306/ds",
            "jdbc:mysql://(host=db,password1=x)/ds",
            "jdbc:sqlserver://db;PWD=x",
            "jdbc:oracle:thin:u/x@db:1521/ds",
        ] {
            assert!(holds_credential("URL", url), "{url}");
        }
        for url in [
            "jdbc:postgresql://compass:5432/ds?user=u@server",
            "jdbc:postgresql://db/ds?password=$(FROM_SECRET)",
            "jdbc:mysql://u:$(FROM_SECRET)@db/ds",
            "jdbc:oracle:thin:@//db:1521/ds",
        ] {
            assert!(!holds_credential("URL", url), "{url}");
        }
    }
}
