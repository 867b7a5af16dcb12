"""Recipes that turn sources into cached artifacts. Each returns the path of its result."""
