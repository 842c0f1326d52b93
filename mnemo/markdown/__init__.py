"""Markdown for every package: frontmatter, code, headings and lists."""
