"""Relations between nodes, such as dominance and precedence."""
