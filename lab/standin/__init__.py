"""A strict fake of the API, and the two commands that play against it."""
