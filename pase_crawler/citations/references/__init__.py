"""Reference strings: the parser, and what is known of their wording and of the lists that they stand in."""
