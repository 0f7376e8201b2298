"""Each tool's part. A task takes a session and a `Job`, times its work, and verifies its counts."""
