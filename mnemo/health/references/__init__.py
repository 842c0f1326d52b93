"""Finding the files, folders and scripts that a text mentions, and telling which of them are gone."""
