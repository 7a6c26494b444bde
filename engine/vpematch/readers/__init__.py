"""Text to shards: one module for each input format."""
