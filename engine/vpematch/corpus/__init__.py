"""Trees as arrays, and views of them."""
