"""Which notes are worth showing unasked: for a file, a failure or a prompt."""
