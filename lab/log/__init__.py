"""A run's log: the types of its records, its files, and what earlier releases wrote."""
