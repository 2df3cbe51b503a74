"""Explore a site from its home page, and write the config that gets all its items."""
