"""The vault's ordinary notes as one JSON file, for other programs."""
