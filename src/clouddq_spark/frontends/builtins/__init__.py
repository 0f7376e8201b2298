"""The rule types that YAML specs and the builder share. Each is one entry in `definitions`."""
