"""SQL as text and trees: quoting, templates, and the reading of users' SQL. No Spark here."""
