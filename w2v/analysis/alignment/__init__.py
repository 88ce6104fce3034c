"""Bringing two spaces together: translation, and the drift of meaning."""
