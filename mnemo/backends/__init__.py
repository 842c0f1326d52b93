"""One module per destination, behind the Protocol in `base`."""
