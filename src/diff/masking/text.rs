//! Recognises the text that nobody would take for a credential: switches, numbers, sizes, levels, short words, flags,
//! paths, hosts and images. All else could be one.

use super::names;
use crate::k8s::{Version, image};

const SWITCHES: [&str; 11] = ["", "true", "false", "yes", "no", "on", "off", "none", "null", "enabled", "disabled"];
const LEVELS: [&str; 12] = [
    "trace", "debug", "verbose", "info", "notice", "warn", "warning", "error", "severe", "critical", "fatal", "default",
];
const UNITS: [&str; 27] = [
    "b", "k", "m", "g", "t", "p", "kb", "mb", "gb", "tb", "ki", "mi", "gi", "ti", "pi", "kib", "mib", "gib", "tib",
    "ns", "us", "ms", "s", "h", "d", "w", "u",
];
/// A longer word that stands alone could be a password.
const LONGEST_BARE_WORD: usize = 6;
/// A port has no more.
const MOST_BARE_DIGITS: usize = 5;
const LONGEST_WORD: usize = 16;
/// As `log4j` has.
const LONGEST_MIXED_WORD: usize = 5;

fn is_among(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// `8030`, `1.5Gi`, `30s` or `-1`. A long number passes if it is round, or has a unit or the name of a measure.
fn is_number(name: &str, text: &str) -> bool {
    let text = text.strip_prefix('-').unwrap_or(text).trim_end_matches('%');
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let is_round = || number.parse::<u64>().is_ok_and(|it| it % 1000 == 0 || it % 1024 == 0);
    let is_short = number.split('.').all(|digits| digits.len() <= MOST_BARE_DIGITS);
    number.starts_with(|c: char| c.is_ascii_digit())
        && (unit.is_empty() || is_among(&UNITS, unit))
        && (is_short || is_round() || names::has_measure(name))
}

/// What may be shown even under a credential's name, as in `auth_enabled` and `token_ttl`.
pub(super) fn is_switch_or_measure(name: &str, value: &str) -> bool {
    is_among(&SWITCHES, value) || (names::ends_in_measure(name) && (is_number(name, value) || is_among(&LEVELS, value)))
}

/// Whether it reads like `node01`, `log4j` or `formatMsgNoLookups`, and not like letters drawn at random.
fn is_readable(word: &str) -> bool {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_one_case = !word.contains(char::is_uppercase) || !word.contains(char::is_lowercase);
    if !letters.bytes().all(|it| it.is_ascii_alphabetic()) {
        return has_one_case
            && letters.len() <= LONGEST_MIXED_WORD
            && word.len() - letters.len() <= 1
            && word.bytes().all(|it| it.is_ascii_alphanumeric());
    }
    if has_one_case {
        return letters.len() <= LONGEST_WORD && word.len() - letters.len() <= 2;
    }
    let humps =
        1 + letters.as_bytes().windows(2).filter(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase()).count();
    letters == word && (3 * humps..=LONGEST_WORD * humps).contains(&word.len())
}

/// `is_roomy` says that its place shows it to be a name, as in a path, a host or a flag.
fn is_plain_word(name: &str, word: &str, is_roomy: bool) -> bool {
    let is_short = word.len() <= if word.bytes().all(|it| it.is_ascii_alphabetic()) { LONGEST_BARE_WORD } else { 4 };
    is_number(name, word)
        || is_among(&SWITCHES, word)
        || is_among(&LEVELS, word)
        || ((is_short || is_roomy) && is_readable(word))
}

/// Whether a key or a flag reads like one, so that it cannot be a value that was taken for one.
pub(in crate::diff) fn is_name(text: &str) -> bool {
    let is_attached = text.starts_with("-p") && !matches!(text, "-p" | "-port");
    let text = text.strip_prefix("-D").unwrap_or(text);
    !is_attached && text.split(['-', '_', '.', '/', '@']).all(|word| is_plain_word("", word, true))
}

/// The options of the JVM that set memory, the collector or its log.
fn is_jvm_option(token: &str) -> bool {
    let size = ["-Xmx", "-Xms", "-Xss", "-Xmn"].iter().find_map(|flag| token.strip_prefix(flag));
    let switch = token.strip_prefix("-XX:").and_then(|rest| rest.strip_prefix(['+', '-']));
    size.is_some_and(|size| is_number("size", size))
        || token.starts_with("-Xlog:")
        || switch.is_some_and(|it| it.bytes().all(|it| it.is_ascii_alphanumeric()))
}

/// One token, which has no space or quote in it.
fn is_plain_token(name: &str, token: &str, is_roomy: bool) -> bool {
    if is_number(name, token) || is_jvm_option(token) || !token.contains(char::is_alphanumeric) && token.len() <= 2 {
        return true;
    }
    if let Some((key, value)) = token.split_once('=').filter(|(key, value)| !key.is_empty() && !value.starts_with('='))
    {
        let is_key = key.split([':', '?']).all(is_name);
        let is_value = match names::could_be_of_credential(key) {
            true => !value.is_empty() && is_switch_or_measure(key, value),
            false => !value.is_empty() && is_plain_token(key, value, false),
        };
        return is_key && is_value;
    }
    let tag = image::tag(token).filter(|_| (image::REFERENCE.accepts)(token));
    let is_version = |tag: &str| tag.contains('.') && Version::in_tag(tag).is_some() && is_name(tag);
    if tag.is_some_and(is_version) {
        return true;
    }
    let is_image = token.contains('/') && tag.is_some();
    // A webhook's secret is in its path.
    if let Some((host, path)) =
        token.split_once("://").filter(|it| it.0.starts_with("http")).and_then(|it| it.1.split_once('/'))
    {
        return is_plain_token("", host, true) && is_plain_token("", path, false);
    }
    // `$NAME` refers to a value, and a digest is public.
    let token =
        token.strip_prefix('$').map_or(token, |rest| if rest.contains(char::is_lowercase) { token } else { "" });
    let token = token.split_once("@sha256:").filter(|_| is_image).map_or(token, |(image, _)| image);
    // `user:password` has a colon too.
    let is_port = |rest: &str| rest.split('/').next().is_some_and(|port| port.is_empty() || is_number("", port));
    let colons_are_plain = is_image || token.trim_start_matches("jdbc:").split(':').skip(1).all(is_port);
    let is_flag = token.starts_with("--") || token.starts_with("-D") || token.starts_with("-X");
    let is_place = token.starts_with(['/', '.']) || token.contains(':') || token.matches('.').count() >= 2;
    let is_roomy = is_roomy || is_image || is_flag || is_place || names::is_of_choice(name);
    let words = Vec::from_iter(token.split(['-', '_', '.', '/', ':', '+', '*']));
    colons_are_plain
        && (token == "-p" || !token.starts_with("-p"))
        && (is_roomy || words.len() <= 3)
        && words.iter().all(|word| is_plain_word(name, word, is_roomy))
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"'`,;&<>()[]{}".contains(c)).filter(|token| !token.is_empty())
}

/// Each token is the name of the next, as in `--password x`. `in_file` lets the first be a command or a keyword.
fn are_plain(name: &str, text: &str, in_file: bool) -> bool {
    let text = text.replace("${", "$").replace("$(", "$");
    let all = Vec::from_iter(tokens(&text).filter(|token| !matches!(*token, "=" | ":")));
    // A password may have brackets or commas in it, so short pieces alone prove nothing.
    let is_split_word = all.len() > 1 && !text.trim().contains([' ', ',', '<', '$', ';']);
    let is_plain = |(index, token): (usize, &&str)| {
        let before = index.checked_sub(1).map(|before| all[before]).filter(|before| !before.contains('='));
        let names_one = names::could_be_of_credential(token) && !token.contains('=') && !token.contains('/');
        let follows_letter = before.is_some_and(|it| it.len() == 2 && it.starts_with('-') && it != "-c" && it != "-e");
        let is_value = is_plain_token(before.unwrap_or(name), token, in_file && index == 0 && all.len() > 1);
        is_value && !names_one && (!follows_letter || token.starts_with(['-', '/', '$']) || is_number("", token))
    };
    let is_bare = |token: &&&str| token.bytes().all(|it| it.is_ascii_alphabetic());
    let is_phrase = !in_file && !text.contains(',') && all.iter().filter(is_bare).count() >= 3;
    !is_split_word && !is_phrase && all.iter().enumerate().all(is_plain)
}

/// Whether a value under a harmless name may be shown.
pub(super) fn is_plain(name: &str, value: &str) -> bool {
    are_plain(name, value, false)
}

pub(super) fn is_plain_line(line: &str) -> bool {
    are_plain("", line, true)
}
