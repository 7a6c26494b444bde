"""How well induced packs do on unseen text."""
