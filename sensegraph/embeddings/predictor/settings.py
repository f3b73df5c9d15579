"""The settings of the predictor."""

from dataclasses import dataclass

from sensegraph.core.settings import setting
from sensegraph.embeddings.settings import EPOCHS_HELP, MAX_DIM, VectorKeywords, VectorSettings


@dataclass(frozen=True)
class PredictorSettings(VectorSettings):
    dim: int = setting(128, "Dimensions of a vector.", 2, MAX_DIM, role="shape")
    epochs: int = setting(8, EPOCHS_HELP)
    rules: int = setting(96, "Path rules to keep for each relation and direction, at most.", 1, 1000)
    articles: bool = setting(True, "Take the articles' links and text as further evidence for facts.")


class PredictorKeywords(VectorKeywords, total=False):
    """`PredictorSettings` as keyword arguments, for editors and type checkers."""

    rules: int
    articles: bool
