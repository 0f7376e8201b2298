"""Tests with real servers, real processes and fresh environments."""
