"""Pods that do not come up, and what `apply` and `status` say of them."""
