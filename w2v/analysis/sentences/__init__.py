"""Sentences as weighted means of their words."""
