"""Tree patterns for corpora, with a learned reranker."""
