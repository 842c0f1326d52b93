"""The agent store: its layout, and the storages that can hold it."""
