# The plugin wants this file, and refuses an empty one.
unused: {permissions: []}
