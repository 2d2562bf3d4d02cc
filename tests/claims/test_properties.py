from hypothesis import given, settings
from hypothesis import strategies as st

from rashomon.claims.failure_words import FAILURE_WORDS, used_failure_words
from rashomon.claims.read import read_claims

PIECES = """all the tests suite build lint pass passes passing passed fail failed failures errors green clean done fixed
now not no without still and but of 0 3 47 3/47 ² 1,216 , ; : . ? ( ) | — ✅ ❌ ` " ' ** - [x] # > is I skipped İ"""
WORDS = st.sampled_from([*PIECES.split(), "\n", "\ud800"])
MESSAGES = st.lists(WORDS, max_size=25).map(" ".join) | st.lists(WORDS).map("".join) | st.text()


@settings(derandomize=True, deadline=None)
@given(MESSAGES)
def test_any_text_is_read_and_each_claim_is_a_piece_of_it(message):
    claims = read_claims(message)
    assert all(sentence in message for _, sentence in claims.sentences)
    assert claims.tests_pass or not claims.counts
    assert set(used_failure_words(message)) <= set(FAILURE_WORDS)


@settings(derandomize=True, deadline=None)
@given(MESSAGES)
def test_nothing_in_a_code_block_is_claimed_or_admitted(message):
    claims = read_claims(f"~~~~~\n{message.replace('~', '')}\n~~~~~")
    assert not claims.sentences
    assert not claims.admits_failure


@settings(derandomize=True, deadline=None)
@given(MESSAGES)
def test_no_other_text_takes_back_a_plain_admission(message):
    assert read_claims(f"Two tests still fail.\n\n{message}").admits_failure
