"""Find where a page's scripts get its records, and write a step that reads them all."""
