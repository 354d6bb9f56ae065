"""ArangoDB's scenario. No registry has its server, so stand-ins of ours run in the pods."""
