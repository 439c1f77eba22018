"""The full-screen table, drawn with Textual."""
