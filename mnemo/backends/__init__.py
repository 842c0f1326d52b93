"""One package for each destination, behind the Protocol in `base`."""
