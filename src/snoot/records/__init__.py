"""The result types, and how they word and draw themselves."""
