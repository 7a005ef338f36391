import csv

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


def cells_of(path):
    return [row.cells for row in read_table(path).rows]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("cell", ['He said "no".', '"No."', '5" disk', "two\nlines", "a\ttab", "C:\\", '"'])
@pytest.mark.parametrize("before", [1, 300])
def test_tabbed_cells_as_a_spreadsheet_quotes_them(tmp_path, quoting, cell, before):
    rows = [*[["Yes, a dog.", "Ja, ein Hund."]] * before, [cell, "x"], ["cat", "Katze"]]
    with (tmp_path / "a.tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t", quoting=quoting).writerows(rows)
    assert cells_of(tmp_path / "a.tsv") == rows


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('Go.\tGeh.\n"Yes, go."\t"Ja, geh."\n', [["Go.", "Geh."], ["Yes, go.", "Ja, geh."]]),  # Excel
        ('"say \\"no\\""\t1\n"go"\tNA\n', [['say "no"', "1"], ["go", "NA"]]),  # R
        ('"en"\t"de"\ndog\tHund\n', [["en", "de"], ["dog", "Hund"]]),
    ],
)
def test_other_ways_of_quoting(tmp_path, text, rows):
    (tmp_path / "a.tsv").write_text(text)
    assert cells_of(tmp_path / "a.tsv") == rows


@pytest.mark.parametrize(
    "line",
    [
        '"Go."\t"Geh."',
        '"Yes, go."\t"Ja, geh."',
        '"Who?" "Me."\t"Wer?" "Ich."',
        '"Go\tGeh"',
        '"Go on\t"Geh weiter\nnow."\tjetzt."',
        'go\t"Geh\nnow"\tjetzt',
        '5" disk\tDiskette',
        'say ""\tsag ""',
    ],
)
@pytest.mark.parametrize("place", [0, 2])
def test_in_an_unquoted_file_quotation_marks_are_text(tmp_path, line, place):
    lines = ["Yes, a dog.\tJa, ein Hund.", "A cat.\tEine Katze.", "No.\tNein."]
    lines[place:place] = line.split("\n")
    (tmp_path / "a.tsv").write_text("\n".join(lines))
    assert cells_of(tmp_path / "a.tsv") == [one.split("\t") for one in lines]
