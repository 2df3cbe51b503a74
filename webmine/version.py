"""The release number, on its own so that a build can read it without importing anything."""

VERSION = "0.2.0"
