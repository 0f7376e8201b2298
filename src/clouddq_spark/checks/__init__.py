"""What to check, as plain values: the language between the front ends and the engine."""
