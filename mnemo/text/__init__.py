"""What a text's words give: keywords, names, tags, triggers and a title."""
