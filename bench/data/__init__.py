"""The corpora: fetching them, our labels for them, and opening them."""
