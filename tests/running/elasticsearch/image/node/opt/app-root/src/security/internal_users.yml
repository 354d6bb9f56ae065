# The plugin wants this file, and refuses an empty one. No password has this hash.
nobody: {hash: none}
