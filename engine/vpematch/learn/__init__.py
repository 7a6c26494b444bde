"""From rules to a reranker: the matrix, fitting, predicting and scoring."""
