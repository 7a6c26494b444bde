"""Files to shards to results: listing, cutting, caching and sharing out the work."""
