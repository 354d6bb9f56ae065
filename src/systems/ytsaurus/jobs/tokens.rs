//! Describes the Secrets that hold the tokens of the cluster's own users, and the variables that Jobs read them by.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use k8s_openapi::api::core::v1::EnvVar;

use crate::input::Place;
use crate::k8s::pod::secret_env;
use crate::model::{Context, NeededSecret, SecretData};
use crate::systems::ytsaurus::names::{Component, Names, TOKEN_KEY};

/// States that the component needs the Secret `name`, and returns that name.
pub(super) fn need(cx: &mut Context<'_, '_>, names: &Names<'_>, name: String, at: Place<'_>) -> String {
    let is_for_ui = names.component == Component::Ui;
    cx.secrets.push(NeededSecret::new(names.metadata(&name), at.span, move |random, _, _| {
        let mut bytes = [0; 30];
        random(&mut bytes);
        let token = format!("ytct-ytop-{}", URL_SAFE_NO_PAD.encode(bytes));
        let mut data = SecretData::new();
        if is_for_ui {
            data.insert("yt-interface-secret.json".into(), format!(r#"{{"oauthToken" : "{token}"}}"#).into_bytes());
        }
        data.insert(TOKEN_KEY.into(), token.into_bytes());
        Ok(data)
    }));
    name
}

/// The token of the user that a script creates. Under its own key's name, `yt` would try to log in with it.
pub(super) fn user_token(secret: &str) -> EnvVar {
    token("USER_TOKEN", secret)
}

pub(super) fn token(variable: &str, secret: &str) -> EnvVar {
    secret_env(variable, secret, TOKEN_KEY)
}
