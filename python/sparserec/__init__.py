"""Recommendation on large, sparse data.

model = sparserec.fit(orders)          # a data frame, a SciPy matrix or a path
model.recommend(["ann", "bob"])        # a frame: user, item, rank, score, fallback
sparserec.evaluate(orders)             # which model does best on this data
"""

from sparserec import datasets, models
from sparserec._core import instruction_set, version
from sparserec._errors import (
    ArgumentError,
    DataError,
    Error,
    FileError,
    MemoryLimitError,
    MissingFileError,
    Notice,
    NumericalError,
    UnsupportedError,
)
from sparserec._evaluation import evaluate, experiments, reproduce, tune
from sparserec._fitting import fit
from sparserec._linalg import neighbors, svds
from sparserec._model import Filter, Lists, Model, Validation, load
from sparserec._reading import Fold, read, split
from sparserec._results import Evaluation, Reproduction, Tuning

__version__: str = version

__all__ = [
    "ArgumentError",
    "DataError",
    "Error",
    "Evaluation",
    "FileError",
    "Filter",
    "Fold",
    "Lists",
    "MemoryLimitError",
    "MissingFileError",
    "Model",
    "Notice",
    "NumericalError",
    "Reproduction",
    "Tuning",
    "UnsupportedError",
    "Validation",
    "datasets",
    "evaluate",
    "experiments",
    "fit",
    "instruction_set",
    "load",
    "models",
    "neighbors",
    "read",
    "reproduce",
    "split",
    "svds",
    "tune",
]
