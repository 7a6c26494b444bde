"""Scoring with a model's trees, through LightGBM's C interface.

Importing the Python package would import SciPy, and scikit-learn and pandas if they are there:
up to a second, in which no core searches.
"""

import ctypes
import weakref
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from vpematch.arrays import Floats
from vpematch.errors import InputError
from vpematch.learn.matrix import Matrix

SETTLED_MARGIN = 15
"""Twice the log-odds past which a candidate skips the remaining trees, as most soon do."""
ONE_THREAD = "num_threads=1"
"""Shards already run side by side."""
EARLY_STOP = f"pred_early_stop=true pred_early_stop_freq=10 pred_early_stop_margin={SETTLED_MARGIN}"
# From LightGBM's c_api.h.
FLOAT32, ROW_MAJOR, ALL_TREES = 0, 1, -1
SCORES, CONTRIBUTIONS = 0, 3


class Booster:
    def __init__(self, trees: str) -> None:
        """`trees` is a model in LightGBM's text format."""
        self._handle = ctypes.c_void_p()
        found = ctypes.byref(ctypes.c_int()), ctypes.byref(self._handle)
        _check(_library().LGBM_BoosterLoadModelFromString(trees.encode(), *found))
        weakref.finalize(self, _library().LGBM_BoosterFree, self._handle)

    def predict(self, matrix: Matrix) -> Floats:
        return self._run(matrix, SCORES, 1, f"{ONE_THREAD} {EARLY_STOP}")[:, 0]

    def contributions(self, matrix: Matrix) -> Floats:
        """What each column adds to each row's log-odds, and then what they are added to."""
        return self._run(matrix, CONTRIBUTIONS, matrix.shape[1] + 1, ONE_THREAD)

    def _run(self, matrix: Matrix, kind: int, width: int, options: str) -> Floats:
        rows, result = np.ascontiguousarray(matrix, np.float32), np.empty((len(matrix), width))
        if len(rows):
            given = ctypes.c_void_p(rows.ctypes.data), FLOAT32, *rows.shape, ROW_MAJOR
            asked = kind, 0, ALL_TREES, options.encode()
            found = ctypes.byref(ctypes.c_int64()), ctypes.c_void_p(result.ctypes.data)
            _check(_library().LGBM_BoosterPredictForMat(self._handle, *given, *asked, *found))
        return result


def _check(status: int) -> None:
    if status:
        problem = _library().LGBM_GetLastError().decode(errors="replace")
        raise InputError(f"LightGBM cannot read the model: {problem}")


@cache
def _library() -> ctypes.CDLL:
    """It is in the package's `lib` or `bin`, unless a distribution keeps it elsewhere."""
    package = find_spec("lightgbm")
    folders = (package and package.submodule_search_locations) or ()
    paths = [path for folder in folders for path in Path(folder).glob("*/lib_lightgbm.*")]
    if len(paths) == 1:
        library = ctypes.CDLL(str(paths[0]))
    else:
        from lightgbm.basic import _LIB as library  # type: ignore[attr-defined]
    library.LGBM_GetLastError.restype = ctypes.c_char_p
    return library
