"""Replacements for Scrapy's own commands. Scrapy imports every module here."""

import gc

# Only Scrapy's command line imports this package. The imports that follow make no garbage, and a
# crawl makes millions of short-lived objects but few cycles.
gc.set_threshold(20_000, 20, 100)
