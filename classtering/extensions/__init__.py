"""What we added to the report: a stronger search, its shortcuts, and label spreading."""
