"""Rules about how many, and when."""

from nli.corpus.labels import CONTRADICTION, NEUTRAL
from nli.text.edits import words
from nli.text.edits.clause import Clause
from nli.text.edits.english import PAST, PRESENT, spell
from nli.text.edits.pool import Contrast, Pool

# Determiners, by whether a statement stays true as its subject, or its predicate, says less.
UPWARD = words.listed("some, a, several, at least two, at least five, more than three, a few")
DOWNWARD = words.listed("no, no, at most three, fewer than five, no more than two, none of the")
SUBJECT = {True: [*UPWARD, "not every", "not all"], False: [*DOWNWARD, "every", "all", "each"]}
PREDICATE = {
    True: [*UPWARD, "every", "all", "each", "most", "many", "the"],
    False: [*DOWNWARD, "few", "not every", "not all", "not", "n't", "never", "without"],
}
SINGULAR = ("a", "every", "each", "not every")


def number(pool: Pool) -> Contrast:
    low, bound, high = sorted(pool.sample(range(2, pool.choice((8, 13, 21, 100))), 3))

    def write(count: int) -> str:
        return spell(count) if pool.chance(0.6) else str(count)

    if pool.chance(0.4):
        true, false = pool.either_way(low, high)
        asked = write(true)
    else:
        above = pool.chance()
        true, false = (high, low) if above else (low, high)
        bounds = ("more than", "over", "at least") if above else ("fewer than", "under", "at most")
        asked = f"{pool.choice(bounds)} {write(bound)}"
    if pool.chance(0.7):
        clause = pool.action()
        entailing, other = (clause.by(clause.subject.counted(write(n))) for n in (true, false))
        clause = clause.by(clause.subject.counted(asked))
        return Contrast(clause, entailing, other, CONTRADICTION)
    deed = pool.deed()
    assert deed.object
    one, two = deed.subject, deed.object

    def say(first: str, second: str) -> Clause:
        return deed._replace(subject=one.counted(first), object=two.counted(second))

    clauses = say(asked, ""), say(write(true), write(false)), say(write(false), write(true))
    hypothesis, entailing, other = map(Clause.swapped, clauses) if pool.chance() else clauses
    return Contrast(hypothesis, entailing, other, CONTRADICTION)


def date(pool: Pool) -> Contrast:
    clause = pool.clause(PAST)
    shape = pool.choice(("weekday", "month", "year", "bound", "bound"))
    year = pool.randint(1850, 2020)
    earlier, later = year - pool.randint(1, 40), year + pool.randint(1, 40)
    if shape == "weekday":
        asked, false = (f"on {day}" for day in pool.sample(words.WEEKDAYS, 2))
        true = asked
    elif shape == "month":
        asked, other = (f"in {month}" for month in pool.sample(words.MONTHS, 2))
        true, false = (f"{month} {year}" for month in (asked, other))
    elif shape == "year":
        asked, month = f"in {year}", pool.choice(("", pool.choice(words.MONTHS) + " "))
        true, false = f"in {month}{year}", f"in {month}{pool.choice((earlier, later))}"
    else:
        side, first, second = pool.choice((("before", earlier, later), ("after", later, earlier)))
        asked, true, false = f"{side} {year}", f"in {first}", f"in {second}"
    given, asking = pool.choices(("{0} {1}", "{1}, {0}"), k=2)
    hypothesis = asking.format(pool.shorten(clause), asked)
    return Contrast(hypothesis, given.format(clause, true), given.format(clause, false))


def quantifier(pool: Pool) -> Contrast:
    """One premise says more than the hypothesis and one less. The context decides which entails."""
    clause, upward = pool.action(tense=pool.choice((PAST, PRESENT))), pool.chance()
    if pool.chance():
        word, steps = pool.choice(SUBJECT[upward]), _narrower_subjects(pool, clause)
    else:
        word, steps = pool.choice(PREDICATE[upward]), _narrower_predicates(pool, clause)
    wide, middle, narrow = (_quantify(step, word) for step in steps)
    entailing, other = (narrow, wide) if upward else (wide, narrow)
    return Contrast(middle, entailing, other, NEUTRAL)


def _narrower_subjects(pool: Pool, clause: Clause) -> list[Clause]:
    noun = clause.subject
    tails = noun.tails or (f"{pool.choice(words.LINKS)} {pool.person(noun).definite()}",)
    narrow = noun._replace(adjectives=noun.adjectives or (pool.choice(words.TRAITS),), tails=tails)
    middle = narrow.bare() if pool.chance() else narrow._replace(adjectives=())
    return [clause.by(each) for each in (narrow.bare()._replace(adjectives=()), middle, narrow)]


def _narrower_predicates(pool: Pool, clause: Clause) -> list[Clause]:
    phrases = clause.phrases or (pool.choice(words.SETTINGS),)
    thing, fewer = clause.object, clause._replace(phrases=phrases[:-1])
    clause = clause._replace(phrases=phrases)
    if thing and thing.adjectives and thing.determiner in ("a", "an", ""):
        plain = thing._replace(adjectives=())
        middle = pool.choice((fewer, clause._replace(object=plain)))
        return [fewer._replace(object=plain), middle, clause]
    time = pool.choice(words.TIMES)
    middle = pool.choice((clause, fewer._replace(phrases=(*fewer.phrases, time))))
    return [fewer, middle, clause._replace(phrases=(*phrases, time))]


def _quantify(clause: Clause, word: str) -> str:
    subject = clause.subject.definite()
    if word in ("not", "n't", "never"):
        return f"{subject} {clause.predicate(word)}"
    if word == "without":
        return f"{subject} left without {clause.nonfinite('VBG')}"
    return str(clause.by(subject.counted(word, many=word not in SINGULAR)))
