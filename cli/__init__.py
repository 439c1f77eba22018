"""The command line. Modules here import the engine only inside commands, to keep `--help` fast."""
