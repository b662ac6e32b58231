"""All that lies behind `send`: the client, retries, streams and prices. Start at sender.py."""
