"""Enrolled dogs, and matching a photo against them. Start at `snoot.gallery.gallery.Gallery`."""
