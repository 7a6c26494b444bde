"""Refit every shipped model from the fitting sets.

python -m bench.refit DATA [--parsed FOLDER]
"""

from bench.data.corpora import argument_parser
from bench.ellipsis import antecedents
from bench.ellipsis import fit as ellipsis
from bench.particles import fit as particles

if __name__ == "__main__":
    options = argument_parser(__doc__).parse_args()
    for pack in (ellipsis, antecedents, particles):
        pack.refit(options.data, options.parsed)
