"""What runs on Claude Code's hook events."""
