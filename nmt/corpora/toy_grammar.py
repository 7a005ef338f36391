"""A small English-German grammar, which gives the demo a corpus without a download.

Word-for-word translation fails on it, so the attention has something to show:

    Today the old man picks up a ball.        Heute hebt der alte Mann einen Ball auf.
    We know that a girl has found the key.    Wir wissen, dass ein Mädchen den Schlüssel gefunden hat.

The finite verb comes second in a main clause and last in a subordinate one, a separable verb splits
around its object, and articles and adjectives agree with their noun in gender, number and case.
"""

from random import Random
from typing import Literal, NamedTuple

from nmt.corpora.readers.request import Pair

Case = Literal["nominative", "accusative", "dative"]
# Where the finite verb stands in German: after the subject, before it, or at the end.
Order = Literal["main", "inverted", "subordinate"]


class Noun(NamedTuple):
    english: str
    english_plural: str
    german: str
    german_plural: str
    gender: str


class Verb(NamedTuple):
    english: str
    english_singular: str
    english_participle: str
    german: str  # the infinitive and the plural, without the prefix
    german_singular: str
    german_participle: str
    prefix: str = ""


PEOPLE = [
    Noun("man", "men", "Mann", "Männer", "m"),
    Noun("teacher", "teachers", "Lehrer", "Lehrer", "m"),
    Noun("doctor", "doctors", "Arzt", "Ärzte", "m"),
    Noun("cook", "cooks", "Koch", "Köche", "m"),
    Noun("king", "kings", "König", "Könige", "m"),
    Noun("woman", "women", "Frau", "Frauen", "f"),
    Noun("queen", "queens", "Königin", "Königinnen", "f"),
    Noun("aunt", "aunts", "Tante", "Tanten", "f"),
    Noun("child", "children", "Kind", "Kinder", "n"),
    Noun("girl", "girls", "Mädchen", "Mädchen", "n"),
]
THINGS = [
    Noun("ball", "balls", "Ball", "Bälle", "m"),
    Noun("key", "keys", "Schlüssel", "Schlüssel", "m"),
    Noun("hat", "hats", "Hut", "Hüte", "m"),
    Noun("suitcase", "suitcases", "Koffer", "Koffer", "m"),
    Noun("bag", "bags", "Tasche", "Taschen", "f"),
    Noun("lamp", "lamps", "Lampe", "Lampen", "f"),
    Noun("bottle", "bottles", "Flasche", "Flaschen", "f"),
    Noun("book", "books", "Buch", "Bücher", "n"),
    Noun("picture", "pictures", "Bild", "Bilder", "n"),
    Noun("parcel", "parcels", "Paket", "Pakete", "n"),
]
PLACES = [
    Noun("garden", "gardens", "Garten", "Gärten", "m"),
    Noun("park", "parks", "Park", "Parks", "m"),
    Noun("kitchen", "kitchens", "Küche", "Küchen", "f"),
    Noun("city", "cities", "Stadt", "Städte", "f"),
    Noun("house", "houses", "Haus", "Häuser", "n"),
    Noun("village", "villages", "Dorf", "Dörfer", "n"),
]
VERBS = [
    Verb("see", "sees", "seen", "sehen", "sieht", "gesehen"),
    Verb("find", "finds", "found", "finden", "findet", "gefunden"),
    Verb("buy", "buys", "bought", "kaufen", "kauft", "gekauft"),
    Verb("carry", "carries", "carried", "tragen", "trägt", "getragen"),
    Verb("hide", "hides", "hidden", "verstecken", "versteckt", "versteckt"),
    Verb("sell", "sells", "sold", "verkaufen", "verkauft", "verkauft"),
    Verb("pick up", "picks up", "picked up", "heben", "hebt", "gehoben", prefix="auf"),
    Verb("throw away", "throws away", "thrown away", "werfen", "wirft", "geworfen", prefix="weg"),
    Verb("unpack", "unpacks", "unpacked", "packen", "packt", "gepackt", prefix="aus"),
    Verb("collect", "collects", "collected", "holen", "holt", "geholt", prefix="ab"),
    Verb("touch", "touches", "touched", "fassen", "fasst", "gefasst", prefix="an"),
    Verb("return", "returns", "returned", "geben", "gibt", "gegeben", prefix="zurück"),
]
PEOPLE_ADJECTIVES = [Pair("old", "alt"), Pair("young", "jung"), Pair("clever", "klug"), Pair("rich", "reich")]
THING_ADJECTIVES = [
    Pair("red", "rot"),
    Pair("green", "grün"),
    Pair("small", "klein"),
    Pair("heavy", "schwer"),
    Pair("new", "neu"),
    Pair("old", "alt"),
]
# The singular, then the plural.
MODALS = [
    (Pair("can", "kann"), Pair("can", "können")),
    (Pair("must", "muss"), Pair("must", "müssen")),
    (Pair("will", "wird"), Pair("will", "werden")),
    (Pair("wants to", "will"), Pair("want to", "wollen")),
]
PERFECT = (Pair("has", "hat"), Pair("have", "haben"))
ADVERBS = [
    Pair("today", "heute"),
    Pair("now", "jetzt"),
    Pair("perhaps", "vielleicht"),
    Pair("sadly", "leider"),
]
OPENINGS = [Pair("I think", "ich glaube"), Pair("we know", "wir wissen"), Pair("she says", "sie sagt")]
CONJUNCTIONS = [Pair("because", "weil"), Pair("although", "obwohl"), Pair("if", "wenn")]

# By gender ("p" is the plural) and case: the article, and the ending of an adjective after it.
DEFINITE = {
    "m": {"nominative": ("der", "e"), "accusative": ("den", "en"), "dative": ("dem", "en")},
    "f": {"nominative": ("die", "e"), "accusative": ("die", "e"), "dative": ("der", "en")},
    "n": {"nominative": ("das", "e"), "accusative": ("das", "e"), "dative": ("dem", "en")},
    "p": {"nominative": ("die", "en"), "accusative": ("die", "en")},
}
INDEFINITE = {
    "m": {"nominative": ("ein", "er"), "accusative": ("einen", "en"), "dative": ("einem", "en")},
    "f": {"nominative": ("eine", "e"), "accusative": ("eine", "e"), "dative": ("einer", "en")},
    "n": {"nominative": ("ein", "es"), "accusative": ("ein", "es"), "dative": ("einem", "en")},
    "p": {"nominative": ("zwei", "e"), "accusative": ("zwei", "e")},
}


def generate_pairs(count: int, seed: int) -> list[Pair]:
    """`count` pairs whose English sides all differ. The grammar holds billions."""
    random = Random(seed)
    pairs: dict[str, Pair] = {}
    while len(pairs) < count:
        english, german = _sentence(random)
        pairs[english] = Pair(_as_sentence(english), _as_sentence(german))
    return list(pairs.values())


def _sentence(random: Random) -> Pair:
    shape = random.choices(["plain", "adverb", "reported", "reason last", "reason first"], [3, 2, 3, 1, 1])[0]
    if shape == "plain":
        return _clause(random, "main")
    if shape == "adverb":
        adverb, clause = random.choice(ADVERBS), _clause(random, "inverted")
        return Pair(f"{adverb.source} {clause.source}", f"{adverb.target} {clause.target}")
    if shape == "reported":
        opening, clause = random.choice(OPENINGS), _clause(random, "subordinate")
        return Pair(f"{opening.source} that {clause.source}", f"{opening.target}, dass {clause.target}")

    conjunction, clause = random.choice(CONJUNCTIONS), _clause(random, "subordinate", brief=True)
    reason = Pair(f"{conjunction.source} {clause.source}", f"{conjunction.target} {clause.target}")
    if shape == "reason last":
        main = _clause(random, "main", brief=True)
        return Pair(f"{main.source} {reason.source}", f"{main.target}, {reason.target}")
    main = _clause(random, "inverted", brief=True)
    return Pair(f"{reason.source}, {main.source}", f"{reason.target}, {main.target}")


def _clause(random: Random, order: Order, brief: bool = False) -> Pair:
    plural = random.random() < 0.3
    subject = _noun_phrase(random, PEOPLE, PEOPLE_ADJECTIVES, "nominative", plural)
    rest = _noun_phrase(random, THINGS, THING_ADJECTIVES, "accusative", plural=random.random() < 0.3)
    if not brief and random.random() < 0.3:
        place = _noun_phrase(random, PLACES, [], "dative", plural=False)
        german_place = f"in {place.target}".replace("in dem", "im")
        rest = Pair(f"{rest.source} in {place.source}", f"{rest.target} {german_place}")

    # German has a finite verb, and a closing part that stays at the end wherever the finite verb goes.
    verb = random.choice(VERBS)
    tense = random.choice(["present", "present", "perfect", "modal"])
    if tense == "present":
        english_verb = verb.english if plural else verb.english_singular
        finite, closing = verb.german if plural else verb.german_singular, verb.prefix
    elif tense == "perfect":
        english_verb = f"{PERFECT[plural].source} {verb.english_participle}"
        finite, closing = PERFECT[plural].target, verb.prefix + verb.german_participle
    else:
        modal = random.choice(MODALS)[plural]
        english_verb = f"{modal.source} {verb.english}"
        finite, closing = modal.target, verb.prefix + verb.german

    if order == "main":
        german = [subject.target, finite, rest.target, closing]
    elif order == "inverted":
        german = [finite, subject.target, rest.target, closing]
    elif tense == "present":  # at the end, a verb joins its prefix again
        german = [subject.target, rest.target, closing + finite]
    else:
        german = [subject.target, rest.target, closing, finite]
    return Pair(f"{subject.source} {english_verb} {rest.source}", " ".join(filter(None, german)))


def _noun_phrase(random: Random, nouns: list[Noun], adjectives: list[Pair], case: Case, plural: bool) -> Pair:
    noun = random.choice(nouns)
    definite = random.random() < 0.6
    article, ending = (DEFINITE if definite else INDEFINITE)["p" if plural else noun.gender][case]
    english, german = (noun.english_plural, noun.german_plural) if plural else (noun.english, noun.german)
    if adjectives and random.random() < 0.4:
        adjective = random.choice(adjectives)
        english, german = f"{adjective.source} {english}", f"{adjective.target}{ending} {german}"
    indefinite = "two" if plural else "an" if english[0] in "aeiou" else "a"
    return Pair(f"{'the' if definite else indefinite} {english}", f"{article} {german}")


def _as_sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
