"""What every scenario shares: building images, driving the cluster, and checking."""
