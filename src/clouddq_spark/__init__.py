"""Data-quality checks for any Spark."""
