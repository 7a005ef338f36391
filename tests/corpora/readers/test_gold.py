import pytest

from nmt.alignment.gold import GoldFile
from nmt.base.errors import NmtError
from nmt.base.links import GoldLinks


def gold_file(tmp_path, text, base=1):
    path = tmp_path / "gold.links"
    path.write_bytes(text.encode())
    return GoldFile(path, base)


def test_reads_sure_and_possible_links(tmp_path):
    gold = gold_file(tmp_path, "\ufeff1-1 2p3\t2?1 \r\n\r\n\r\n")
    assert gold.links(0, 2, 3) == GoldLinks({(0, 0)}, {(0, 0), (1, 2), (1, 0)})
    assert gold.links(1, 2, 3) == GoldLinks(set(), set())
    gold.check_used_up(2)


@pytest.mark.parametrize(
    ("text", "base", "advice"), [("0-1", 1, "--gold-base 0"), ("2p1", 0, "--gold-base 1")]
)
def test_a_link_outside_its_pair_suggests_the_other_base(tmp_path, text, base, advice):
    with pytest.raises(NmtError, match=f"line 2: .*{advice}"):
        gold_file(tmp_path, f"1-1\n{text}\n", base).links(1, 2, 2)


def test_what_is_not_a_link_names_its_line(tmp_path):
    with pytest.raises(NmtError, match="line 2: '1:2' is not a link"):
        gold_file(tmp_path, "1-1\n1:2\n")


def test_needs_one_line_for_each_pair(tmp_path):
    gold = gold_file(tmp_path, "1-1\n1-1\n")
    with pytest.raises(NmtError, match="2 lines, and there are more pairs"):
        gold.links(2, 1, 1)
    with pytest.raises(NmtError, match="2 lines for 1 pairs"):
        gold.check_used_up(1)
