"""Model files: `archive` is the format, and `storage` moves an estimator in and out of it."""
