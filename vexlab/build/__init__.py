"""Recipes that turn sources into cached artifacts. Each returns its result's path, built or found."""
