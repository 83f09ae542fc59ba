import numpy as np
from numpy.testing import assert_allclose

from atpil_ros.selection import (
    correlations,
    cosine_similarities,
    inverse_similarity_probabilities,
    log_det_gains,
    variance_reductions,
)

SEEN_FIRST_THRICE = np.diag([4.0, 1.0])
FIRST_SECOND_BLANK = np.array([np.diag([1.0, 0]), np.diag([0, 1.0]), np.zeros((2, 2))])


def chances(signatures):
    return inverse_similarity_probabilities(cosine_similarities(np.array(signatures)))


def test_log_det_gains_most_from_the_unseen_and_nothing_from_a_blank():
    assert_allclose(log_det_gains(SEEN_FIRST_THRICE, FIRST_SECOND_BLANK), np.log([5 / 4, 2, 1]))


def test_variance_falls_most_for_the_unseen_and_not_for_a_blank():
    reductions = variance_reductions(SEEN_FIRST_THRICE, FIRST_SECOND_BLANK)
    assert_allclose(reductions, [1 / 4 - 1 / 5, 1 - 1 / 2, 0])


def test_cosines_ignore_length():
    assert_allclose(cosine_similarities(np.array([[3, 4], [10, 0]])), [[1, 0.6], [0.6, 1]])


def test_correlations_are_pearsons():
    signatures = np.random.default_rng(0).normal(size=(3, 20))
    assert_allclose(correlations(signatures), np.corrcoef(signatures))


def test_a_constant_row_correlates_with_nothing_despite_rounding():
    assert_allclose(correlations(np.array([[0.1, 0.1, 0.1], [1, 2, 4]])), [[0, 0], [0, 1]])


def test_correlations_of_pixels_do_not_wrap_around():
    pixels = np.array([[200, 100, 0], [0, 100, 200]], dtype=np.uint8)
    assert_allclose(correlations(pixels), [[1, -1], [-1, 1]])


def test_copies_share_the_chance_of_one_orthogonal_perspective():
    assert_allclose(chances([[1, 0], [2, 0], [-1, 0], [0, 1]]), [1 / 6, 1 / 6, 1 / 6, 1 / 2])


def test_partly_similar_perspectives_are_chosen_by_their_inverse_totals():
    scores = 1 / np.array([1 + 0.6, 0.6 + 1 + 0.8, 0.8 + 1])
    assert_allclose(chances([[1, 0], [3, 4], [0, 1]]), scores / scores.sum())


def test_a_blank_is_chosen_only_when_all_are_blank():
    assert_allclose(chances([[0, 0], [1, 0]]), [0, 1])
    assert_allclose(chances([[0, 0], [0, 0]]), [0.5, 0.5])
