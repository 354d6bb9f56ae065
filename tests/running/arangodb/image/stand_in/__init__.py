"""Stand-ins for arangod and arangosh. They start, refuse and exit as the real ones do. A document is just its key."""
