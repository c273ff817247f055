"""Words, escaping and Markdown, for whatever is shown to people."""
