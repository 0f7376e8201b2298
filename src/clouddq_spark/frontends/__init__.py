"""Ways to write rules. Each turns its input into checks, and none touches Spark."""
