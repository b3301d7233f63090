import subprocess
import sys

import pytest
from rank_bm25 import BM25Plus

from tinyjuice.compressors.query_hits import matching
from tinyjuice.text.ranking import relevance, terms


@pytest.mark.parametrize(
    ("query", "passages"), [("cache", []), ("cache", ["", "cachet"]), ("", ["cache"]), ("?!", ["?!"])]
)
def test_nothing_scores_when_nothing_matches(query, passages):
    assert relevance(query, passages) == [0.0] * len(passages)


def test_scores_are_plain_floats_and_zero_without_a_term():
    scores = relevance("retry policy", ["it retries", "unrelated", "a retrospective"])
    assert scores[0] > 0 and scores[1:] == [0, 0]
    assert {type(score) for score in scores} == {float}


def test_a_term_that_every_passage_has_still_ranks_them():
    twice, once, diluted = relevance("cache", ["cache cache", "cache miss", "cache miss on a cold start"])
    assert twice > once > diluted > 0


def test_scores_are_those_of_an_index_of_every_word_and_passage():
    # The lengths average 4 with and without the passages that do not match.
    passages = ["disk full", "disk check took nine more seconds", "disk disk is slow", *["all is well here"] * 20]
    whole = BM25Plus([terms(passage) for passage in passages], k1=1.2, delta=0)
    assert relevance("disk full", passages) == pytest.approx(list(whole.get_scores(["disk", "full"])))


@pytest.mark.parametrize("word", ["retry", "hoping", "visibility", "probability", "dependency"])
def test_a_word_finds_itself_although_its_stem_is_spelt_otherwise(word):
    lines = ["other\n", f"{word}\n"]
    assert relevance(word, lines)[1] > 0
    assert matching(word, "".join(lines), [0, 6, 7 + len(word)], lines.__getitem__) == [1]


def test_numpy_is_not_loaded_without_a_match():
    program = """
import sys
from tinyjuice.text.ranking import relevance

relevance("", ["a b"])
relevance("c", ["a b"])
assert "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
