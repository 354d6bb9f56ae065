//! A cluster to its config files, as typed values.
