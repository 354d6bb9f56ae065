"""Stands in for the servers."""
