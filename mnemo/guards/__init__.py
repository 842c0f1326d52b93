"""Guards: rules that check themselves."""
