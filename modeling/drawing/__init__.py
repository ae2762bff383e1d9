"""Charts and force plots as SVG. Pages and the annex use the same."""
