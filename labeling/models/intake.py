"""What was imported and merged, kept so that it can be undone."""
