"""All SQL that the engine writes, as Jinja templates."""
