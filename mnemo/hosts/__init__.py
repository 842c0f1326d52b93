"""The paths, formats and limits of Claude Code, claude-mem and Codex."""
