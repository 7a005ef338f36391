import pytest

from nmt.text.conventions import NO_WORDS, Conventions
from nmt.text.learning import learn_conventions
from nmt.text.options import TextOptions
from nmt.text.protected import find_stretches
from nmt.text.reader import Reader


def written(line, direction="en de", conventions=NO_WORDS):
    reader = Reader(tuple(direction.split()), conventions)
    for stretch in reversed(find_stretches(line, reader, TextOptions())):
        if stretch.quantity:
            line = line[: stretch.start] + stretch.quantity + line[stretch.end :]
    return line


@pytest.mark.parametrize(
    ("direction", "line", "expected"),
    [
        ("en de", "Pay $1,234,567.50 or -1,500.", "Pay $1.234.567,50 or -1.500."),
        ("en de", "Perl 5.008 has 1,500", "Perl 5.008 has 1.500"),
        ("en de", "Add 2.25kg, 12.75% and 1.25 million", "Add 2,25kg, 12,75% and 1,25 million"),
        ("en de", "Between 1.25 and 2.50 seconds", "Between 1,25 and 2,50 seconds"),
        ("en de", "roughly 3.141, 1,500-2,000 or .5 miles", "roughly 3,141, 1.500-2.000 or 0,5 miles"),
        ("en de", "Up 3.5% on 0.25 square miles", "Up 3,5% on 0,25 square miles"),
        ("en de", "We gave Kim 1.125 kg, and Tom 1,500", "We gave Kim 1,125 kg, and Tom 1.500"),
        ("de en", "1.500.000 Leute", "1,500,000 Leute"),
        ("en de", "Python 3.5 takes 1.5 seconds", "Python 3.5 takes 1,5 seconds"),
        ("en fr", "Wait 1,500 seconds or 12,34,567", "Wait 1\u202f500 seconds or 1\u202f234\u202f567"),
        ("eng_Latn de-CH", "Wait 1,500.5 seconds", "Wait 1’500.5 seconds"),
        ("de en", "Etwa 1.500,5 oder 3,25 in Version 3.5", "Etwa 1,500.5 oder 3.25 in Version 3.5"),
        ("fr en", "En 2010 300 ou 1 500 000,5", "En 2010 300 ou 1,500,000.5"),
    ],
)
def test_a_quantity_is_written_as_the_target_language_does(direction, line, expected):
    assert written(line, direction).replace("'", "’") == expected


@pytest.mark.parametrize(
    ("direction", "line"),
    [
        ("en de", "Python 2.7 and 3.5, version 1.5, v1.500, 3.5.1 or section 4.2"),
        ("en de", "Then upgrade to 3.5"),
        ("en de", "It needs Perl 5.008 or later"),
        ("en de", "Install version 3.5 of it, or go to 3.6 in 10 seconds"),
        ("en de", "Python 3.5 drops 2.7 items"),
        ("en de", "Upgrade to 3.11 at 10.30 on solaris-2.6-sun4u"),
        ("en de", "In 1999, 15000 got 1,2,3 at 12:30 on 17.05.2024"),
        ("en de", "Call f(1,100) for [1,500], `1,500` or {1,500}"),
        ("de en", "Am 17.05. kam 192.168.100.200"),
        ("en ja", "Wait 1,500.5 seconds"),
        ("en xx", "Wait 1,500.5 seconds"),
    ],
)
def test_what_is_no_quantity_or_needs_no_change_stays(direction, line):
    assert written(line, direction) == line


def test_the_corpus_beats_cldr():
    pairs = [(f"Es {n},500 o {n}.5% en {n}.2", f"Es {n}'500 oder {n},5% in {n}.2") for n in range(1, 30)]
    learnt = Conventions.from_bytes(learn_conventions(pairs).to_bytes())
    assert written("Son 7,250.5 en 3.5", "es de", learnt) == "Son 7'250,5 en 3.5"
