"""What a release, its graph and its findings are. Every other folder speaks in these terms."""
