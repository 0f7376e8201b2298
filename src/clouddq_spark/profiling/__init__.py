"""Describes a table, and proposes rules for it."""
