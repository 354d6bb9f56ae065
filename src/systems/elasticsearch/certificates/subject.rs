//! Sets the subjects of the operator's CA and of the certificates that it signs.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::time::SystemTime;

use crate::formats::x509::{AltName, Authority, DAY, Draft, Key};
use crate::model::{Random, SecretData};

/// Where the CA's Secret holds its certificate and its key.
pub(super) const CA_KEYS: [&str; 2] = ["cert", "key"];
const CA_NAME: &str = "Logging Signing CA";
const CA_DAYS: u32 = 5 * 365 + 1;
const LEAF_DAYS: u32 = 2 * 365;
/// The security plugin takes only a certificate with this name for another node.
const NODE_MARK: AltName = AltName::Registered("1.2.3.4.5.5");

pub(super) struct Subject {
    pub common_name: String,
    pub hosts: Vec<String>,
    /// Also for `localhost` and its addresses.
    pub is_local: bool,
    pub is_node: bool,
}

impl Subject {
    pub fn client(common_name: &str) -> Subject {
        Subject { common_name: common_name.to_owned(), hosts: Vec::new(), is_local: false, is_node: false }
    }

    /// In PEM.
    pub fn certificate(
        &self,
        ca: &Authority,
        key: &Key,
        random: Random<'_>,
        now: SystemTime,
    ) -> Result<String, String> {
        let hosts = self.is_local.then(|| "localhost".to_owned()).into_iter().chain(self.hosts.iter().cloned());
        let mut names: Vec<AltName> = hosts.map(AltName::Host).collect();
        if self.is_local {
            names.extend([Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()].map(AltName::Address));
        }
        names.extend(self.is_node.then_some(NODE_MARK));
        ca.issue(&Draft { names: &names, ..draft("OpenShift", &self.common_name, now, LEAF_DAYS) }, key, random)
    }
}

/// The data of a new CA's Secret. Only the operator reads `serial`: our serial numbers are random.
pub(super) fn mint_authority(random: Random<'_>, now: SystemTime) -> Result<SecretData, String> {
    let key = Key::generate_rsa(1, random)?.remove(0);
    let certificate = Authority::self_signed(&draft(CA_NAME, CA_NAME, now, CA_DAYS), &key, random)?;
    let data = [(CA_KEYS[0], certificate), (CA_KEYS[1], key.to_pem()?), ("serial", "0".to_owned())];
    Ok(data.into_iter().map(|(name, value)| (name.to_owned(), value.into_bytes())).collect())
}

/// The security plugin maps roles by `CN=…,OU=…,O=Logging`. A node is both client and server.
fn draft<'a>(unit: &'a str, common_name: &'a str, now: SystemTime, days: u32) -> Draft<'a> {
    let (unit, until) = (Some(unit), now + DAY * days);
    Draft { organization: "Logging", unit, common_name, names: &[], is_for_server: false, from: now, until }
}
