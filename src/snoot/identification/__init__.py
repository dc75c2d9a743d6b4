"""Locate subjects, give the verdict, and name the breed."""
