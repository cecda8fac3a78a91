"""What the extractors of tables, figures and algorithms share. Typesetters call these three floats."""
