"""The breeds that snoot knows: names, aliases, types and facts."""
