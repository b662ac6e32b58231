"""A run's record: its types, its files, and what earlier releases wrote."""
