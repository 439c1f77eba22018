"""Ranges of hidden hands, playouts on them, and the coach."""
