"""From YAML files or Python values to checked fields, with the line of every mistake."""
