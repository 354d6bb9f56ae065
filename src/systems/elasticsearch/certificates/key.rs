//! RSA keys: made from random bytes, read from PEM, and offered to rcgen, which has none without C code.

use chacha20::ChaCha20Rng;
use rcgen::{PKCS_RSA_SHA512, PublicKeyData, SignatureAlgorithm, SigningKey};
use rsa::PrivateKey;
use rsa::pkcs1::{DecodeRsaPrivateKey, EncodeRsaPrivateKey, EncodeRsaPublicKey, LineEnding};
use rsa::pkcs8::DecodePrivateKey;
use rsa::rand_core::SeedableRng;
use sha2::{Digest, Sha256, Sha512};

use crate::model::Random;

const BITS: usize = 4096;

pub(super) struct Key {
    private: PrivateKey,
    /// In PKCS#1, as a certificate holds it.
    public: Vec<u8>,
}

impl Key {
    fn new(private: PrivateKey) -> Option<Key> {
        Some(Key { public: private.as_public_key().to_pkcs1_der().ok()?.into_vec(), private })
    }

    /// Each takes seconds, so each has a thread.
    pub fn generate(count: usize, random: Random<'_>) -> Result<Vec<Key>, String> {
        let keys: Option<Vec<Key>> = std::thread::scope(|scope| {
            let start = |_| {
                let mut seed = [0; 32];
                random(&mut seed);
                scope.spawn(move || Key::new(PrivateKey::new(&mut ChaCha20Rng::from_seed(seed), BITS).ok()?))
            };
            let threads: Vec<_> = (0..count).map(start).collect();
            threads.into_iter().map(|thread| thread.join().ok()?).collect()
        });
        keys.ok_or_else(|| "no key could be generated".to_owned())
    }

    /// PKCS#1 or PKCS#8, as the operator takes.
    pub fn from_pem(pem: &[u8]) -> Option<Key> {
        let pem = std::str::from_utf8(pem).ok()?.trim();
        Key::new(PrivateKey::from_pkcs1_pem(pem).ok().or_else(|| PrivateKey::from_pkcs8_pem(pem).ok())?)
    }

    pub fn to_pem(&self) -> Result<String, String> {
        let pem = self.private.to_pkcs1_pem(LineEnding::LF).map_err(|_| "a key could not be written")?;
        Ok(pem.as_str().to_owned())
    }

    /// By the first method of RFC 7093.
    pub fn identifier(&self) -> Vec<u8> {
        Sha256::digest(&self.public)[..20].to_vec()
    }
}

impl PublicKeyData for Key {
    fn der_bytes(&self) -> &[u8] {
        &self.public
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        &PKCS_RSA_SHA512
    }
}

impl SigningKey for Key {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        self.private.pkcs1v15_sign::<Sha512>(message).map_err(|_| rcgen::Error::RemoteKeyError)
    }
}
