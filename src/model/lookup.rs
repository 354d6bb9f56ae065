//! Says where in the finished objects a fact's value is found. `render/lookup/` reads it from there.

use serde::{Deserialize, Serialize};

use crate::k8s::Strings;

/// Each is about the workload's main container.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "in", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub(crate) enum Lookup {
    /// The workload's `replicas`, or the least that its autoscaler allows.
    Replicas,
    HostNetwork,
    /// Whether it must run as another user than root.
    NonRoot,
    /// Its digest, or else the whole reference.
    Image,
    /// The image's tag, if that is a version.
    Tag {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stated: Option<StatedVersion>,
    },
    /// The last `--name=VALUE` or `--name VALUE` of the command and its arguments.
    Argument {
        name: String,
    },
    Variable {
        name: String,
    },
    /// A variable with milliseconds, or with a JSON map of ages such as `7d`, in which an empty one means `default`.
    Ages {
        name: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        default: String,
    },
    /// The contents of a mounted file.
    File {
        path: String,
    },
    /// A key of a Secret, whether or not the pods read it.
    Secret {
        name: String,
        key: String,
    },
    Setting(Setting),
    /// It is built into the image.
    Constant {
        value: String,
    },
}

/// The user has said which version an image is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StatedVersion {
    pub image: String,
    pub version: String,
}

/// Keys of a mounted config file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Setting {
    /// The first of these that exists counts. One may start with `$NAME/`, for a variable of the container.
    pub files: Vec<String>,
    /// A dot goes one level down, and into each item of a list.
    pub keys: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// What `${NAME}` stands for, besides the container's variables.
    #[serde(skip_serializing_if = "Strings::is_empty")]
    pub variables: Strings,
    /// For a file in a Secret: each key with its value, for a reader that has no Secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen: Option<Vec<(String, String)>>,
}

impl Lookup {
    pub const TAG: Lookup = Lookup::Tag { stated: None };

    pub fn argument(name: &str) -> Lookup {
        Lookup::Argument { name: name.to_owned() }
    }

    pub fn variable(name: &str) -> Lookup {
        Lookup::Variable { name: name.to_owned() }
    }

    pub fn setting(file: String, keys: &[&str]) -> Lookup {
        let keys = keys.iter().map(|&key| key.to_owned()).collect();
        Lookup::Setting(Setting { files: vec![file], keys, ..Setting::default() })
    }
}
