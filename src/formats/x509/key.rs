//! Generates private keys, reads them from PEM, and offers them to rcgen, which has none without C code.

use chacha20::ChaCha20Rng;
use p256::ecdsa::signature::Signer;
use rayon::prelude::*;
use rcgen::{PublicKeyData, SignatureAlgorithm, SigningKey};
use rsa::pkcs1::{DecodeRsaPrivateKey, EncodeRsaPrivateKey, EncodeRsaPublicKey, LineEnding};
use rsa::pkcs8::DecodePrivateKey;
use rsa::rand_core::SeedableRng;
use sha2::{Digest, Sha256, Sha512};

use super::pem;
use crate::formats::Random;

const RSA_BITS: usize = 4096;
const NO_KEY: &str = "no key could be generated";

enum Private {
    Rsa(Box<rsa::PrivateKey>),
    P256(p256::ecdsa::SigningKey),
    P384(p384::ecdsa::SigningKey),
}

pub(crate) struct Key {
    private: Private,
    /// As a certificate holds it.
    public: Vec<u8>,
}

impl Key {
    fn rsa(private: rsa::PrivateKey) -> Option<Key> {
        let public = private.as_public_key().to_pkcs1_der().ok()?.into_vec();
        Some(Key { public, private: Private::Rsa(Box::new(private)) })
    }

    fn p256(secret: p256::SecretKey) -> Key {
        let private = p256::ecdsa::SigningKey::from(secret);
        Key { public: private.verifying_key().to_sec1_point(false).as_bytes().into(), private: Private::P256(private) }
    }

    fn p384(secret: p384::SecretKey) -> Key {
        let private = p384::ecdsa::SigningKey::from(secret);
        Key { public: private.verifying_key().to_sec1_point(false).as_bytes().into(), private: Private::P384(private) }
    }

    /// Each takes seconds, so they are made on all cores.
    pub fn generate_rsa(count: usize, random: Random<'_>) -> Result<Vec<Key>, String> {
        let mut seeds = vec![[0_u8; 32]; count];
        seeds.iter_mut().for_each(|seed| random(seed));
        let generate = |seed| Key::rsa(rsa::PrivateKey::new(&mut ChaCha20Rng::from_seed(seed), RSA_BITS).ok()?);
        let keys: Option<Vec<Key>> = seeds.into_par_iter().map(generate).collect();
        keys.ok_or_else(|| NO_KEY.to_owned())
    }

    /// One draw in four billion is past the curve's order, and is drawn again.
    pub fn generate_p256(random: Random<'_>) -> Result<Key, String> {
        let draw = |_| {
            let mut bytes = [0; 32];
            random(&mut bytes);
            p256::SecretKey::from_slice(&bytes).ok()
        };
        (0..4).find_map(draw).map(Key::p256).ok_or_else(|| NO_KEY.to_owned())
    }

    /// The first key in `text`, in PKCS#1, PKCS#8 or SEC 1. Like Go, it goes by the bytes and not by the label.
    pub fn from_pem(text: &[u8]) -> Option<Key> {
        let (_, der) = pem::blocks(text).find(|(label, _)| label.ends_with("PRIVATE KEY"))?;
        let rsa = rsa::PrivateKey::from_pkcs1_der(&der).ok().or_else(|| rsa::PrivateKey::from_pkcs8_der(&der).ok());
        let p256 = || p256::SecretKey::from_sec1_der(&der).ok().or_else(|| p256::SecretKey::from_pkcs8_der(&der).ok());
        let p384 = || p384::SecretKey::from_sec1_der(&der).ok().or_else(|| p384::SecretKey::from_pkcs8_der(&der).ok());
        rsa.and_then(Key::rsa).or_else(|| p256().map(Key::p256)).or_else(|| p384().map(Key::p384))
    }

    /// In PKCS#1 or SEC 1, as the operators write theirs.
    pub fn to_pem(&self) -> Result<String, String> {
        let pem = match &self.private {
            Private::Rsa(key) => key.to_pkcs1_pem(LineEnding::LF).ok(),
            Private::P256(key) => p256::SecretKey::from(key).to_sec1_pem(LineEnding::LF).ok(),
            Private::P384(key) => p384::SecretKey::from(key).to_sec1_pem(LineEnding::LF).ok(),
        };
        Ok(pem.ok_or("a key could not be written")?.as_str().to_owned())
    }

    /// The signature of a JWT with the algorithm ES256, if this is a P-256 key.
    pub fn sign_es256(&self, message: &[u8]) -> Option<Vec<u8>> {
        let Private::P256(key) = &self.private else { return None };
        key.try_sign(message).ok().map(|signature: p256::ecdsa::Signature| signature.to_bytes().to_vec())
    }

    pub(super) fn is_rsa(&self) -> bool {
        matches!(self.private, Private::Rsa(_))
    }

    /// By the first method of RFC 7093.
    pub(super) fn identifier(&self) -> Vec<u8> {
        Sha256::digest(&self.public)[..20].to_vec()
    }
}

impl PublicKeyData for Key {
    fn der_bytes(&self) -> &[u8] {
        &self.public
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        match self.private {
            Private::Rsa(_) => &rcgen::PKCS_RSA_SHA512,
            Private::P256(_) => &rcgen::PKCS_ECDSA_P256_SHA256,
            Private::P384(_) => &rcgen::PKCS_ECDSA_P384_SHA384,
        }
    }
}

impl SigningKey for Key {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        let signature = match &self.private {
            Private::Rsa(key) => key.pkcs1v15_sign::<Sha512>(message).ok(),
            Private::P256(key) => key.try_sign(message).ok().map(|it: p256::ecdsa::DerSignature| it.as_bytes().into()),
            Private::P384(key) => key.try_sign(message).ok().map(|it: p384::ecdsa::DerSignature| it.as_bytes().into()),
        };
        signature.ok_or(rcgen::Error::RemoteKeyError)
    }
}
