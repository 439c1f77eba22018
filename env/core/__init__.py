"""The rules and what follows from them, compiled. Nothing here reads or writes anything."""
