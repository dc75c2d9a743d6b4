"""Write records: as text, JSON or CSV, and onto copies of photos."""
