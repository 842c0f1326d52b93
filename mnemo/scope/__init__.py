"""Which files of a repository a text names, and which a rule governs."""
