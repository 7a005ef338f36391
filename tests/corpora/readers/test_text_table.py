import pytest

from nmt.base.errors import NmtError

PAIRS = [("No", "Nein"), ("dog", "Hund")]


@pytest.mark.parametrize(("name", "delimiter"), [("a.tsv", "\t"), ("a.csv", ","), ("a.CSV", ";")])
@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("No|Nein\ndog|Hund", None),
        ("No|Nein|\ndog|Hund|", None),
        ("|No|Nein\n|dog|Hund", None),
        ("DE|en-US\nNein|No\nHund|dog", None),
        ("id|German|note| English \n1|Nein||No\n2|Hund|pet|dog", None),
        ("Deutsch|Englisch\nNein|No\nHund|dog", None),
        ("German (Germany)|English (U.S.)\nNein|No\nHund|dog", None),
        ("en|de\nNo|Nein\n\ufeffen|de\ndog|Hund", None),
        ("target|source\nNein|No\nHund|dog", None),
        ("My words\n\nde|en\nNein|No\n|\nHund|dog", None),
        ("My words|\nExported|today\nde|en\nNein|No\nHund|dog", None),
        ("My words\nNo|Nein\ndog|Hund", None),
        ("en|de\nNo|Nein\nen|de\ndog|Hund", None),
        ("en|de\nNo|Nein|spare\ndog|Hund|spare", None),
        ("Title\nmt|Ref|src\nx|Nein|No\nx|Hund|dog", ("src", "ref")),
        ("1|Nein|No\n2|Hund|dog", ("3", "2")),
        ("en-US|en-GB|de\nx|No|Nein\nx|dog|Hund", ("2", "3")),
        ("fr|it\nNo|Nein\ndog|Hund", ("1", "2")),
    ],
)
def test_layouts(read, name, delimiter, text, columns):
    assert read(name, text.replace("|", delimiter), columns=columns) == PAIRS


@pytest.mark.parametrize(
    ("name", "text", "columns", "message"),
    [
        ("a.csv", "src,mt,ref\na,b,c", None, "'src', 2 'mt', 3 'ref'.*--columns"),
        ("a.tsv", "en-US\ten-GB\tde\na\tb\tc", None, "'en-US' and 'en-GB' match.*--columns"),
        ("a.tsv", "en\tfr\na\tb", None, "no column matches the language de"),
        ("a.tsv", "English\tFrench\na\tb", None, "no column matches the language de"),
        ("a.tsv", "it\tfr\na\tb", None, "no column is named en or de"),
        ("a.tsv", "1\ta\tb\n2\tc\td\n3\te\tf", None, "column 1 holds only numbers"),
        ("a.csv", "src,ref\na,b", ("src", "rfe"), "no column 'rfe'"),
        ("a.csv", "a,b", ("1", "3"), "no column '3'"),
        ("a.csv", "a,a,b\n1,2,3", ("a", "b"), "several columns"),
        ("a.csv", "en,de\na,b\nwell, yes,ja\nc,d", None, "line 3: more than the 2 cells"),
        ("a.tsv", "Well, yes.\nWell, no.", None, "expected a source and a target"),
        ("a.txt", "a ||| b\nc\n", None, r"line 2: expected one \|\|\|"),
        ("a.txt", "a ||| b ||| 0-0\n", None, r"line 1: expected one \|\|\|"),
    ],
)
def test_doubt_is_a_message(read, name, text, columns, message):
    with pytest.raises(NmtError, match=message):
        read(name, text, columns=columns)


def test_titles_are_counted_and_short_rows_have_an_empty_side(read, skipped):
    assert read("a.tsv", "Title\nen\tde\na\tb\nc\n") == [("a", "b"), ("c", "")]
    assert skipped == {"title rows": 1}


def test_rows_past_the_sample_are_read(read):
    pairs = [(f"s{number}", f"t{number}") for number in range(350)]
    assert read("a.tsv", "\n" * 200 + "\n".join(map("\t".join, pairs))) == pairs


def test_a_stray_tab_gives_one_warning(read, caplog):
    assert len(read("a.tsv", "a\tb\nc\td\te\nf\tg\th\ni\tj\nk\tl")) == 5
    assert len(caplog.records) == 1
    assert "line 2" in caplog.text


def test_barred_files_keep_their_line_numbers(read):
    assert read("a.txt", "en ||| de\n\n||| b\n") == [("en", "de"), ("", ""), ("", "b")]
