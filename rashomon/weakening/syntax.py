"""How each language writes tests, skips and assertions, one stripped line at a time."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Header = tuple[str, str]

TEST, GROUP, HELPER, PLAIN_CLASS = "test", "group", "helper", "class"


class Syntax:
    """`header` gives the kind and name of what a line opens. The other fields are the starts of lines."""

    __slots__ = ("assertions", "attribute", "blocks", "comment", "focuses", "header", "skips", "test_marks")

    def __init__(
        self,
        header: Callable[[str], Header | None],
        assertions: str,
        skips: str,
        focuses: str = "",
        test_marks: str = "",
        attribute: str = "@",
        comment: str = "//",
        blocks: tuple[tuple[str, str], ...] = (("/*", "*/"),),
    ) -> None:
        self.header = header
        self.assertions = _starts(assertions)
        self.skips = _starts(skips)
        self.focuses = _starts(focuses)
        self.test_marks = _starts(test_marks)
        self.attribute = attribute
        self.comment = comment
        self.blocks = blocks


def _starts(listed: str) -> tuple[str, ...]:
    return tuple(listed.split("|")) if listed else ()


def _name(text: str) -> str:
    return text.partition("(")[0].partition("<")[0].strip(" :{")


def _title(text: str) -> str:
    """The first string literal in the text, or "" when there is none."""
    starts = [at for quote in "'\"`" if (at := text.find(quote)) >= 0]
    return text[min(starts) + 1 :].partition(text[min(starts)])[0] if starts else ""


def _python(line: str) -> Header | None:
    if line.startswith(("def ", "async def ")):
        name = _name(line.partition("def ")[2])
        return TEST if name.startswith("test") else HELPER, name
    if line.startswith("class "):
        collected = line.startswith("class Test") or "(" in line
        return GROUP if collected else PLAIN_CLASS, _name(line[6:])
    return None


_BLOCKS = {
    **dict.fromkeys(("it", "test", "xit", "xtest", "fit", "specify", "xspecify", "scenario", "xscenario"), TEST),
    **dict.fromkeys(("describe", "xdescribe", "fdescribe", "context", "xcontext", "fcontext", "suite"), GROUP),
}
_BLOCK_STARTS = (*_BLOCKS, "Deno.test", "RSpec.")
_MODIFIERS = {"skip", "only", "todo", "each", "concurrent", "serial", "failing", "fails", "fixme", "skipIf", "runIf"}


def _js(line: str) -> Header | None:
    if line.startswith(_BLOCK_STARTS):
        callee, _, rest = line.removeprefix("Deno.").replace("test.describe", "describe", 1).partition("(")
        base, *modifiers = callee.partition("`")[0].split(".")
        # Playwright's test.skip(condition, "why") is a statement in a test, and no test itself.
        statement = modifiers in (["skip"], ["fixme"]) and rest[:1] not in "'\"`"
        if base in _BLOCKS and _MODIFIERS.issuperset(modifiers) and not statement:
            return _BLOCKS[base], _title(rest.rpartition(")(")[2] if modifiers else rest)
    elif line.startswith(("function ", "async function ", "export function ")):
        return HELPER, _name(line.partition("function ")[2])
    elif line.startswith(("beforeEach(", "beforeAll(", "afterEach(", "afterAll(")):
        return HELPER, _name(line)
    return None


def _ruby(line: str) -> Header | None:
    if line.startswith(_BLOCK_STARTS):
        word, _, rest = line.removeprefix("RSpec.").replace("(", " ", 1).partition(" ")
        if word in _BLOCKS and not rest.startswith("="):
            return _BLOCKS[word], _title(rest) or rest
    return _python(line.replace(" < ", "(", 1)) if line.startswith(("def ", "class ")) else None


def _go(line: str) -> Header | None:
    if line.startswith("func "):
        name = _name(line.partition(") ")[2] if line.startswith("func (") else line[5:])
        collected = name.startswith(("Test", "Fuzz", "Example")) and name != "TestMain"
        return TEST if collected else HELPER, name
    return (TEST, _title(line)) if line.startswith('t.Run("') else None


def _rust(line: str) -> Header | None:
    if line.startswith(("fn ", "async fn ", "pub fn ", "pub async fn ", "pub(crate) fn ")):
        return HELPER, _name(line.partition("fn ")[2])
    return None


def _java(line: str) -> Header | None:
    if line.startswith(("void ", "fun ", "public ", "private ", "protected ", "static ", "class ", "final class ")):
        if "class " in line:
            return GROUP, line.partition("class ")[2].partition(" ")[0]
        if "=" not in line.partition("(")[0] and not line.endswith(";"):
            name = _name(line)
            return HELPER, _title(name) or name.rpartition(" ")[2]
    return None


def _swift(line: str) -> Header | None:
    if line.startswith(("func ", "private func ", "@Test", "@MainActor func ")) and "func " in line:
        name = _name(line.partition("func ")[2])
        return TEST if name.startswith("test") or line.startswith("@Test") else HELPER, name
    return _java(line) if line.startswith(("class ", "final class ")) else None


SYNTAXES = {
    "csharp": Syntax(
        _java,
        assertions="Assert.|await Assert.|CollectionAssert.|StringAssert.",
        skips="[Fact(Skip|[Theory(Skip|[Ignore|[Explicit|Assert.Ignore(|Assert.Inconclusive(|Assert.Skip(",
        test_marks="[Fact|[Theory|[Test]|[Test,|[Test(|[TestCase|[TestMethod|[DataTestMethod",
        attribute="[",
    ),
    "swift": Syntax(
        _swift,
        assertions="XCTAssert|XCTFail(|try XCTAssert|#expect(|#expect {|try #require(|await #expect(",
        skips="throw XCTSkip|try XCTSkip|XCTExpectFailure|@Test(.disabled|@Suite(.disabled",
        test_marks="@Test",
        blocks=(("/*", "*/"), ('"""', '"""')),
    ),
    "python": Syntax(
        _python,
        assertions="assert |assert(|assert_|self.assert|self.fail(|with pytest.raises|with pytest.warns|pytest.raises|"
        "with self.assert|pytest.fail(|np.testing.assert|expect(|await expect(",
        skips="@pytest.mark.skip|@pytest.mark.xfail|@mark.skip|@mark.xfail|@unittest.skip|@unittest.expectedFailure|"
        "@skip|@expectedFailure|pytest.skip(|pytest.xfail(|self.skipTest(|raise unittest.SkipTest|raise SkipTest|"
        "pytestmark = pytest.mark.skip|pytestmark = pytest.mark.xfail|pytestmark = [pytest.mark.skip|"
        "__test__ = False|collect_ignore",
        comment="#",
        blocks=(('"""', '"""'), ("'''", "'''")),
    ),
    "js": Syntax(
        _js,
        assertions="expect(|expect.soft(|expect.poll(|assert|t.is(|t.true(|t.deepEqual(|t.equal(|t.assert|t.throws",
        skips="xit(|xtest(|xdescribe(|xcontext(|this.skip(|t.skip(|ctx.skip(|test.skip(|test.fixme(|test.fail(|pending(",
        focuses="fit(|fdescribe(",
        blocks=(("/*", "*/"), ("`", "`")),
    ),
    "go": Syntax(
        _go,
        assertions="t.Error|t.Fatal|t.Fail|assert|require.|s.Equal|s.Require|s.NoError|suite.Equal|Expect(|g.Expect(",
        skips="t.Skip|s.T().Skip|suite.T().Skip|//go:build ignore|// +build ignore",
        blocks=(("/*", "*/"), ("`", "`")),
    ),
    "rust": Syntax(
        _rust,
        assertions="assert|prop_assert|insta::assert|pretty_assertions::assert|#[should_panic",
        skips="#[ignore|#[cfg(any())]|#[cfg(false)]",
        test_marks="#[test|#[tokio::test|#[async_std::test|#[rstest|#[sqlx::test|#[actix_web::test|#[wasm_bindgen_test",
        attribute="#[",
    ),
    "ruby": Syntax(
        _ruby,
        assertions="expect(|expect |expect{|is_expected|assert|refute|must_|_(",
        skips="xit |xit(|xspecify |xscenario |xdescribe |xcontext |RSpec.xdescribe |skip |skip(|pending |pending(",
        focuses="fit |fit(|fdescribe |fcontext ",
        attribute="#[",
        comment="#",
        blocks=(("=begin", "=end"),),
    ),
    "java": Syntax(
        _java,
        assertions="assert|Assert|verify(|Mockito.verify(|fail(|.andExpect(",
        skips="@Disabled|@Ignore|@org.junit.jupiter.api.Disabled|@org.junit.Ignore|assumeTrue(false|assumeFalse(true|"
        "Assumptions.assumeTrue(false|Assume.assumeTrue(false|@Test(enabled = false|@Test(enabled=false",
        test_marks="@Test|@ParameterizedTest|@RepeatedTest|@org.junit.Test|@org.junit.jupiter.api.Test",
        blocks=(("/*", "*/"), ('"""', '"""')),
    ),
}
