"""Stand-ins for arangod and arangosh. They start, refuse and exit as the real ones do, and store no documents."""
