"""Read the lists and spreadsheets that users supply."""
