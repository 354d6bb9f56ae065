//! Finished objects to a cluster that runs them. It knows no system by name, and keeps its state in the cluster.
