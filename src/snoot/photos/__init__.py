"""Find photos, and decode them."""
