"""From labelled candidates to rules, features and a verdict."""
