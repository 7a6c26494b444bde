"""The scripts behind the manual's figures and the shipped models. Run them from the checkout."""
