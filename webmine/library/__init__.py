"""Crawl, and read the store, from a Python program or a notebook."""
