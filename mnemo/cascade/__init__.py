"""The save pipeline, its outbox, and undo."""
