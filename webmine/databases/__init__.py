"""Write records as a typed table in the user's own SQLite, DuckDB or PostgreSQL database."""
