//! Digests a Secret's values for what is printed of them, so that testing a guess at one is slow.
//!
//! `docs/reference/formats.md` describes the format.

use std::collections::{BTreeSet, HashMap};

use argon2::{Algorithm, Argon2, Params, Version};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

pub(super) type ValueDigest = [u8; 32];

/// OWASP's first choice for Argon2id: 19 MiB, two passes, one lane.
const COST: Params = match Params::new(19 * 1024, 2, 1, None) {
    Ok(params) => params,
    Err(_) => panic!("the parameters are in range"),
};
/// Our shortest minted token has 40 characters of URL-safe base64 in a row.
const SHORTEST_RANDOM: usize = 32;

/// One value of a ConfigMap or Secret.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Digested {
    pub sha256: ValueDigest,
    /// It is a plain value of a Secret that a person could have chosen.
    pub is_guessable: bool,
}

impl Digested {
    pub fn public(value: &[u8]) -> Digested {
        Digested { sha256: Sha256::digest(value).into(), is_guessable: false }
    }

    /// `may_be_minted` says that offprint or an operator would generate the Secret. A person may still have written it.
    pub fn secret(key: &str, value: &[u8], may_be_minted: bool) -> Digested {
        let is_minted = may_be_minted && ((key, value) == ("username", b"root") || has_random_word(value));
        Digested { is_guessable: !(value.is_empty() || is_minted || is_pem(value)), ..Digested::public(value) }
    }
}

/// Whether it holds a private key, or nothing but certificates.
fn is_pem(value: &[u8]) -> bool {
    let text = String::from_utf8_lossy(value);
    let is_one_block = |part: &str| part.trim_start().starts_with("-----BEGIN CERTIFICATE-----");
    let mut parts = text.split("-----END CERTIFICATE-----").filter(|part| !part.trim().is_empty());
    (text.contains("-----BEGIN ") && text.contains("PRIVATE KEY-----"))
        || (text.trim_end().ends_with("-----END CERTIFICATE-----") && parts.all(is_one_block))
}

/// A random word goes back and forth between digits, small letters and capitals far more often than a phrase does.
fn has_random_word(value: &[u8]) -> bool {
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let turns = |pair: &&[u8]| pair.iter().all(u8::is_ascii_alphanumeric) && class(pair[0]) != class(pair[1]);
    let words = value.split(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte));
    let mut long = words.filter(|word| word.len() >= SHORTEST_RANDOM);
    long.any(|word| word.windows(2).filter(turns).count() >= 10 && BTreeSet::from_iter(word).len() >= 10)
}

/// A value, with the namespace, name and key that it is under.
pub(super) type Located<'a> = ([&'a str; 3], Digested);

/// Appends each text after its length.
pub(super) fn frame(texts: &[&str], bytes: &mut Vec<u8>) {
    for text in texts {
        bytes.extend((text.len() as u64).to_be_bytes());
        bytes.extend(text.as_bytes());
    }
}

/// The slow digests of one render.
#[derive(Default)]
pub(super) struct Hardened<'a>(HashMap<Located<'a>, ValueDigest>);

impl<'a> Hardened<'a> {
    /// Works out each once, however many pods read it.
    pub fn new(values: impl Iterator<Item = Located<'a>>) -> Hardened<'a> {
        let guessable = BTreeSet::from_iter(values.filter(|(_, value)| value.is_guessable));
        Hardened(guessable.into_par_iter().map(|located| (located, argon2(&located))).collect())
    }

    pub fn digest(&self, located: Located<'a>) -> ValueDigest {
        self.0.get(&located).copied().unwrap_or(located.1.sha256)
    }
}

fn argon2((place, value): &Located<'_>) -> ValueDigest {
    let (mut salt, mut digest) = (Vec::new(), [0; 32]);
    frame(place, &mut salt);
    Argon2::new(Algorithm::Argon2id, Version::V0x13, COST)
        .hash_password_into(&value.sha256, &Sha256::digest(salt), &mut digest)
        .expect("the lengths are fixed, and in range");
    digest
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEX: &str = "5f1d9a0c7be34e6f8a2b4c6d8e0f1a3b5c7d9e1f2a4b6c8d0e2f4a6b8c0d2e4f";
    const CERTIFICATE: &str = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";

    fn is_guessable(value: &str, may_be_minted: bool) -> bool {
        Digested::secret("key", value.as_bytes(), may_be_minted).is_guessable
    }

    #[test]
    fn what_a_person_could_choose_is_guessable_even_in_a_minted_secret() {
        let with_certificate = format!("password = 123456\n{CERTIFICATE}");
        for value in ["123456", "correct-horse-battery-staple-2024-and-more", &"a1".repeat(32), &with_certificate] {
            assert!(is_guessable(value, true), "{value}");
        }
    }

    #[test]
    fn keys_certificates_and_minted_values_are_not() {
        let key = "-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----";
        for value in [key, CERTIFICATE, &CERTIFICATE.repeat(2), ""] {
            assert!(!is_guessable(value, false), "{value}");
        }
        assert_eq!([is_guessable(HEX, true), is_guessable(HEX, false)], [false, true]);
        assert!(!is_guessable("Zq8Xw3kT0b-mP4vL7cN2dR_9hJ5sY1aF6g-U3eB8iK", true));
    }
}
