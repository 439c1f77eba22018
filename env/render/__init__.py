"""One seat's knowledge, as text or as a picture."""
