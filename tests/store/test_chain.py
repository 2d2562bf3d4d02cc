import pytest

from rashomon.store import chain, journal


@pytest.fixture
def lines():
    head, made = journal.EMPTY, []
    for number in range(1, 6):
        head, line = journal.encode(head, {"type": "prompt", "at": number, "turn": f"t{number}"})
        made.append(line)
    return made


def faults(lines):
    return chain.parse(b"".join(lines)).faults


def test_a_whole_chain_reads_back(lines):
    read = chain.parse(b"".join(lines))
    assert ([record["at"] for record in read.records], read.faults, read.head[0]) == ([1, 2, 3, 4, 5], [], 5)


def test_a_changed_line_is_named(lines):
    lines[2] = lines[2].replace(b"t3", b"t9")
    assert faults(lines) == ["line 3 was changed"]


def test_a_line_changed_along_with_its_own_digests_breaks_the_next_link(lines):
    lines[2] = journal.encode(chain.parse(b"".join(lines[:2])).head, {"type": "prompt", "at": 3, "turn": "t9"})[1]
    assert faults(lines) == ["line 4 does not link to the line before it: one of them was changed"]


def test_a_removed_line_is_named(lines):
    del lines[1]
    assert faults(lines) == ["line 2 holds record 3, not 2: a line was removed or moved"]


def test_reordered_lines_are_named(lines):
    lines[1], lines[2] = lines[2], lines[1]
    assert faults(lines)[0].startswith("line 2 holds record 3")


def test_a_line_emptied_by_hand_is_named(lines):
    link, summed, number, _ = chain.split(lines[3].rstrip())
    lines[3] = journal.line_of(link, summed, number, chain.EMPTIED)
    assert faults(lines) == ["line 4 was emptied, and no gap record says so"]


def test_a_torn_line_costs_only_itself(lines, tmp_path):
    path = tmp_path / "j.jsonl"
    path.write_bytes(b"".join(lines[:4]) + lines[4][:70])
    opened = journal.Journal(str(path))
    opened.write(journal.encode(chain.read(str(path)).head, {"type": "end", "at": 9})[1])
    opened.close()
    read = chain.read(str(path))
    assert read.faults == ["line 5 is torn or was changed"]
    assert [record["type"] for record in read.records] == ["prompt"] * 4 + ["gap", "end"]
