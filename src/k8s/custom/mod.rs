//! Defines the kinds of other projects that systems generate. Each has the fields that we set and those that a patch is
//! likely to. A patch that sets another is refused, as a typo would be.

/// Declares an object: `apiVersion`, `kind` and `metadata`, then its own fields.
macro_rules! custom_kind {
    ($(#[$note:meta])* $kind:ident in $group:literal / $version:literal / $plural:literal, $scope:ident {
        $($(#[$field_note:meta])* $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$note])*
        #[serde(rename_all = "camelCase")]
        pub(crate) struct $kind {
            pub api_version: String,
            pub kind: String,
            pub metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,
            $($(#[$field_note])* pub $field: $type),*
        }

        impl k8s_openapi::Resource for $kind {
            const API_VERSION: &str = concat!($group, "/", $version);
            const GROUP: &str = $group;
            const KIND: &str = stringify!($kind);
            const VERSION: &str = $version;
            const URL_PATH_SEGMENT: &str = $plural;
            type Scope = k8s_openapi::$scope;
        }

        impl $kind {
            /// With nothing but its identity set.
            pub fn new(metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta) -> $kind {
                let api_version = <$kind as k8s_openapi::Resource>::API_VERSION.to_owned();
                $kind { api_version, kind: stringify!($kind).to_owned(), metadata, $($field: Default::default()),* }
            }
        }
    };
}

pub(crate) mod monitoring;
pub(crate) mod openshift;
