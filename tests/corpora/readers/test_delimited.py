import pytest

from nmt.base.errors import NmtError
from nmt.corpora.readers.delimited import read_table


@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        ("a.csv", 'a,"b\nc"\n,\nd, "e,f"\n', [(1, ["a", "b\nc"]), (4, ["d", "e,f"])]),
        ("a.csv", "a, b;c\nd, e;f\n", [(1, ["a, b", "c"]), (2, ["d, e", "f"])]),
        ("a.csv", "a; b,c\nd,e\n", [(1, ["a; b", "c"]), (2, ["d", "e"])]),
        ("a.csv", "sep=|\na|b,c\n", [(2, ["a", "b,c"])]),
        ("a.csv", "a\rb,c\nd,e\n", [(1, ["a b", "c"]), (2, ["d", "e"])]),
        ("a.tsv", '"a\tb, c\n\t\nd"\t""\n', [(1, ['"a', "b, c"]), (3, ['d"', '""'])]),
    ],
)
def test_rows_and_their_lines(tmp_path, name, text, rows):
    (tmp_path / name).write_bytes(text.encode())
    assert list(read_table(tmp_path / name).rows) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [('a,b\nc,d\n"e,f\ng,h\n', "line 3: a quoted cell"), ("a,b\rc,d\r", "line 1: .*carriage returns")],
)
def test_broken_tables(tmp_path, text, message):
    (tmp_path / "a.csv").write_bytes(text.encode())
    with pytest.raises(NmtError, match=message):
        list(read_table(tmp_path / "a.csv").rows)
