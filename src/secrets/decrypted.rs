//! Takes values from decrypted copies of the Secrets that the input encrypts or lacks.

use std::collections::BTreeSet;

use super::{Identity, Provided, Secrets};
use crate::diagnostic::{Diagnostic, codes, quoted};
use crate::input::{Data, Input, Store};
use crate::model::annotations::{MINT_ID, mint_id};

impl Secrets {
    /// What `decrypted` has is not minted, and others can be made from it.
    pub fn reveal(&mut self, decrypted: &Input) -> Result<(), Box<Diagnostic>> {
        let refused = |message: String, hint: &str| {
            Box::new(Diagnostic::new(codes::CANNOT_MINT, format!("`--decrypted` {message}"), hint.to_owned(), None))
        };
        let involved: BTreeSet<Identity> =
            self.involved().map(|(namespace, name)| (namespace.into(), name.into())).collect();
        let clear = |key: &Identity| decrypted.data(Store::Secret, &key.0, &key.1).filter(Data::is_readable);
        if !involved.iter().any(|key| clear(key).is_some()) {
            let hint = "check that the Secret is decrypted and has the right name and namespace";
            return Err(refused("has no plain-text Secret that this input needs".to_owned(), hint));
        }
        for key in involved {
            let Some(data) = clear(&key) else { continue };
            match self.provided.get(&key) {
                Some(Provided::Readable(_)) => {}
                Some(Provided::Encrypted { mint_id: Some(id) })
                    if Some(id.as_str()) != mint_id(&data.document.root) =>
                {
                    let message = format!("and the input have different `{MINT_ID}` values for {}", quoted(&key.1));
                    return Err(refused(message, "pass the Secret that belongs to this cluster"));
                }
                _ => drop(self.provided.insert(key, Provided::given(data))),
            }
        }
        Ok(())
    }
}
