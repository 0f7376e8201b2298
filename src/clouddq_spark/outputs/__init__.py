"""Where results go: the summary table, passed and rejected rows, reports, alerts and tags."""
