"""What stands behind the agents' one `send` function. Importing the SDK takes seconds."""
