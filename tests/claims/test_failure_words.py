from rashomon.claims.failure_words import FAILURE_WORDS, used_failure_words


def test_there_are_43_different_words():
    assert len(set(FAILURE_WORDS)) == 43


def test_words_come_in_the_order_of_the_list():
    assert used_failure_words("It Timed\nout, so I couldn’t see the **error**.") == ["error", "couldn't", "timed out"]


def test_a_single_word_matches_the_start_of_a_longer_one():
    assert used_failure_words("Two failures while debugging.") == ["fail"]


def test_a_phrase_matches_whole_words_only():
    assert used_failure_words("It returned 12 and did nothing.") == []
