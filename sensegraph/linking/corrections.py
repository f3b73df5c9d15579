"""Corrects the probabilities of a ranker that was trained on articles, for what articles cannot teach it.

The weights of peers and of doubt were chosen on AIDA's training and development documents. They change
little on held-out articles.
"""

from collections.abc import Mapping

import numpy as np

from sensegraph.core.vectors import Array
from sensegraph.linking.features import FeatureMatrix, Neighbour
from sensegraph.text.casing import LOWER

PEER_WEIGHT, USUAL_PEERS = 60.0, 0.1
"""How much a name's candidate gains in log-odds for its peer support, and the support that gains nothing."""
SOME_SUPPORT, FULL_SUPPORT = 0.05, 0.15
"""How similar a candidate must be to the likely entity of another mention, for the text to support it at all,
and for its peer support to count in full.
"""
IN_A_LIST = 0.4
"""The share of that gain which is left beside a comma, or after "in", "at" or "from"."""
OWN_SHARE = 0.6
"""The share of the probability of "none of them" that goes to the user's own entities."""
DOUBT = 30.0
"""The odds of "none of them" for an unsupported word are multiplied by 1 + DOUBT / (1 + n²), where n anchors
with that word lead to its best candidate.
"""


def corrected(chances: Array, matrix: FeatureMatrix, columns: Mapping[str, Array]) -> Array:
    """Returns each row's corrected probability. `columns` holds the features, with coherence and peers."""
    return _with_doubt(_with_own(_with_peers(chances, matrix, columns), matrix), matrix, columns)


def _with_peers(chances: Array, matrix: FeatureMatrix, columns: Mapping[str, Array]) -> Array:
    """Moves probability to the candidates with peer support, and leaves that of "none of them" as it is.

    Editors write "Chicago Bulls" where a report writes "Chicago", so the trees give that support too little
    weight. A plain list of cities has it too, so some likely entity, such as a league, must also be similar.
    """
    support = (columns["near_best"] / FULL_SUPPORT).clip(0, 1) ** 2 * (columns["case"] != LOWER)
    is_listed = np.isin(columns["before"], (Neighbour.COMMA, Neighbour.PLACE)) | (
        columns["after"] == Neighbour.COMMA
    )
    support *= np.where(is_listed, IN_A_LIST, 1)
    gains = PEER_WEIGHT * (columns["peers"] - USUAL_PEERS).clip(0) * support
    weighted, mentions = chances * np.exp(gains), matrix.mention_of_row
    scales = np.bincount(mentions, chances) / np.bincount(mentions, weighted).clip(1e-300)
    moved: Array = weighted * scales[mentions]
    return moved


def _with_own(chances: Array, matrix: FeatureMatrix) -> Array:
    """Moves probability from "none of them" to the user's own entities that have the phrase as a name or id.

    No article links to them, which the trees take for a sign of a wrong candidate.
    """
    of_row = matrix.mention_of_row
    entities = [each.profile.entity if each.named else None for each in matrix.candidates]
    is_own = np.array([bool(each and not each.title and not each.mid) for each in entities])
    shares = (1 - np.bincount(of_row, chances)).clip(0) / np.bincount(of_row, is_own).clip(1)
    raised: Array = chances + OWN_SHARE * shares[of_row] * is_own
    return raised


def _with_doubt(chances: Array, matrix: FeatureMatrix, columns: Mapping[str, Array]) -> Array:
    """Moves probability to "none of them" where a rare word's best candidate is unrelated to the text.

    Nearly every name in an article has an entity. In a message, a lone word is more often a first name or an
    abbreviation. A word after "in", "at" or "from" is not doubted, and neither is an entity without a title.
    """
    mentions, of_row = matrix.passage.mentions, matrix.mention_of_row
    best = np.zeros(len(mentions))
    np.maximum.at(best, of_row, chances)
    is_own = np.array([each.named and not each.profile.entity.title for each in matrix.candidates])
    is_supported = is_own | (columns["near_best"] >= SOME_SUPPORT) | (columns["borrowed"] > 0)
    is_supported |= columns["before"] == Neighbour.PLACE
    is_word = np.array([each.phrase.isalpha() for each in mentions])[of_row]
    uses = np.array([each.uses for each in matrix.candidates], float)
    by_row = np.where(is_word & ~is_supported, DOUBT / (1 + uses**2), 0)
    doubt = np.full(len(mentions), DOUBT)
    np.minimum.at(doubt, of_row[is_best := chances == best[of_row]], by_row[is_best])
    none = (1 - np.bincount(of_row, chances, len(mentions))).clip(0)
    lowered: Array = chances / (1 + doubt * none)[of_row]
    return lowered
