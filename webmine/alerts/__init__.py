"""Tell people of the changes that they care about, through Apprise."""
