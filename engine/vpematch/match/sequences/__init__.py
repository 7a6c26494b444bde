"""Regular expressions over words, sisters and children."""
