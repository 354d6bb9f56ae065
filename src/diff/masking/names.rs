//! Tells from a name what kind of value stands under it.

/// A name with one of these anywhere in it could be a credential's.
const PARTS: [&str; 30] = [
    "auth",
    "bearer",
    "cipher",
    "connectionstr",
    "cookie",
    "cred",
    "crypt",
    "digest",
    "hmac",
    "identified",
    "jaas",
    "jwt",
    "key",
    "licen",
    "login",
    "netrc",
    "pass",
    "pasw",
    "pepper",
    "phrase",
    "private",
    "pwd",
    "salt",
    "secret",
    "session",
    "signature",
    "token",
    "userinfo",
    "vault",
    "webhook",
];
/// So could one that has one of these as a whole word, or a word such as `rootpw`.
const WORDS: [&str; 16] = [
    "ak", "code", "dsn", "hash", "nonce", "otp", "pat", "pin", "psk", "psw", "sas", "seed", "sig", "sk", "totp",
    "users",
];
/// A name that ends in one of these is of a number or a level.
const MEASURES: [&str; 33] = [
    "age",
    "bytes",
    "capacity",
    "count",
    "cpu",
    "days",
    "gb",
    "hours",
    "interval",
    "kb",
    "length",
    "level",
    "limit",
    "max",
    "mb",
    "memory",
    "millis",
    "min",
    "minutes",
    "ms",
    "num",
    "percent",
    "period",
    "port",
    "quota",
    "ratio",
    "sec",
    "seconds",
    "size",
    "threads",
    "timeout",
    "ttl",
    "watermark",
];
/// A name that ends in one of these is of a choice or of a place, which may be any word.
const CHOICES: [&str; 42] = [
    "address",
    "addresses",
    "bucket",
    "class",
    "codec",
    "compression",
    "database",
    "dir",
    "directory",
    "domain",
    "driver",
    "encoding",
    "endpoint",
    "engine",
    "env",
    "environment",
    "file",
    "format",
    "host",
    "image",
    "kind",
    "lang",
    "locale",
    "method",
    "mode",
    "name",
    "namespace",
    "path",
    "policy",
    "pool",
    "profile",
    "protocol",
    "provider",
    "region",
    "role",
    "server",
    "strategy",
    "timezone",
    "type",
    "tz",
    "version",
    "zone",
];

/// The words of `aws_s3.secretKey`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in " ".chars().chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_ascii_lowercase() && letter.is_ascii_uppercase()).then_some(' '));
        spaced.push(if letter.is_ascii_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

pub(super) fn could_be_of_credential(name: &str) -> bool {
    let words = words(name);
    let letters = words.concat();
    let is_one = |word: &String| WORDS.contains(&word.as_str()) || word.ends_with("pw");
    PARTS.iter().any(|part| letters.contains(part)) || words.iter().any(is_one)
}

pub(super) fn ends_in_measure(name: &str) -> bool {
    words(name).last().is_some_and(|word| MEASURES.contains(&word.as_str()))
}

/// As in `max_rows` too.
pub(super) fn has_measure(name: &str) -> bool {
    words(name).iter().any(|word| MEASURES.contains(&word.as_str()))
}

pub(super) fn is_of_choice(name: &str) -> bool {
    words(name).last().is_some_and(|word| CHOICES.contains(&word.as_str()))
}
