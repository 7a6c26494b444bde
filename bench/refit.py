"""Refit every shipped model from the fitting sets.

python bench/refit.py DATA [--parsed FOLDER]
"""

import vpc_fit
import vpe_fit

if __name__ == "__main__":
    options = vpc_fit.argument_parser(__doc__).parse_args()
    for pack in (vpe_fit, vpc_fit):
        pack.refit(options.data, options.parsed)
