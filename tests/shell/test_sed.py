import pytest
from hypothesis import given
from hypothesis import strategies as st

from rashomon.shell.sed import apply_sed

TEXT = "one a a\ntwo\n\nthree a\n"


@pytest.mark.parametrize(
    "script, expected",
    [
        ("s/a/b/", "one b a\ntwo\n\nthree b\n"),
        ("1s|a|<&>|g", "one <a> <a>\ntwo\n\nthree a\n"),
        ("/t/s/^/# /", "one a a\n# two\n\n# three a\n"),
        ("2,3d", "one a a\nthree a\n"),
        ("/two/,/^$/d; s/a$/z/", "one a z\nthree z\n"),
        ("$i\\  last", "one a a\ntwo\n\n  last\nthree a\n"),
        ("y/a/b/", None),
        ("; ".join(["s/a/" + "a" * 200 + "/g"] * 8), None),
    ],
)
def test_simple_scripts(script, expected):
    assert apply_sed(script, TEXT) == expected


@given(st.text("sdia/,$^&\\;1g\n", max_size=20))
def test_any_script_gives_a_text_or_nothing(script):
    assert isinstance(apply_sed(script, TEXT), (str, type(None)))
