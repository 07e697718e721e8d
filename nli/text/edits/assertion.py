"""Rules that ask whether a clause is asserted, left open or denied."""

from nli.corpus.labels import CONTRADICTION, NEUTRAL
from nli.text.edits import words
from nli.text.edits.clause import Clause
from nli.text.edits.english import PAST, PRESENT
from nli.text.edits.pool import Contrast, Pool

PLAIN_DENIALS = ("not", "n't", "not", "n't", "false")  # which every other denial entails


def negation(pool: Pool) -> Contrast | None:
    clause = (pool.action() if pool.chance() else pool.clause()).definite()
    forms = [*PLAIN_DENIALS, "never"]
    if clause.subject.being:
        forms += ["no", "nobody"] if clause.subject.who == "who" else ["no"]
        forms += ["fail", "without"] if clause.tense in (PAST, PRESENT) else []
    form = pool.choice(forms)
    yes, no = _affirm(pool, clause, form), _deny(clause, form)
    if pool.chance(0.6):  # a second clause, which takes the negation when the first does not
        aside = pool.action(clause.subject, tense=clause.tense).definite()
        if aside.verb == clause.verb:
            return None
        denied = _deny(aside, pool.choice(("not", "n't", "never")))
        link = pool.choice((", and ", ", but ", ". ", ", while "))
        # "It is false that" comes last, where it cannot reach over the other clause.
        frame = link.join(("{1}", "{0}") if form == "false" or pool.chance() else ("{0}", "{1}"))
        yes, no = frame.format(yes, denied), frame.format(no, aside)
    if form != "no":  # "the tall man" is still "the man", but "no tall man" is not "no man"
        clause = clause.by(pool.trim(clause.subject))
    if pool.chance():
        return Contrast(clause, yes, no, CONTRADICTION)
    return Contrast(_deny(clause, pool.choice((*PLAIN_DENIALS, form))), no, yes, CONTRADICTION)


def _affirm(pool: Pool, clause: Clause, form: str) -> str:
    """The clause, often in as many words as its denial in this form has."""
    if form == "false":
        return f"it is {pool.choice(('true', 'a fact', 'the case'))} that {clause}"
    if form == "fail":
        return f"{_before(clause, 'manage')} to {clause.nonfinite()}"
    if form == "without":
        return f"{_before(clause, 'leave')} after {clause.nonfinite('VBG')}"
    stress = pool.choice(("", "", "really", "also", "actually", "still"))
    return f"{clause.subject} {clause.predicate(stress)}"


def _deny(clause: Clause, form: str) -> str:
    if form == "false":
        return f"it is {'false' if clause.subject.many else 'not true'} that {clause}"
    if form == "fail":
        return f"{_before(clause, 'fail')} to {clause.nonfinite()}"
    if form == "without":
        return f"{_before(clause, 'leave')} without {clause.nonfinite('VBG')}"
    if form == "no":
        return str(clause.by(clause.subject._replace(determiner="no")))
    if form == "nobody":
        return f"nobody {clause.by(clause.subject._replace(many=False)).predicate()}"
    return f"{clause.subject} {clause.predicate(form)}"


def _before(clause: Clause, verb: str) -> Clause:
    return Clause(clause.subject, verb, tense=clause.tense)


def embedding(pool: Pool) -> Contrast:
    """A clause under a verb, an adjective or an adverb."""
    shape = pool.choice(("that", "that", "to", "adjective", "adverb"))
    clause = (
        pool.action(tense=PAST) if shape == "to" else pool.clause(PAST if shape == "that" else "")
    )
    clause = clause.definite()
    if shape == "that":
        speaker = pool.person(clause.subject).counted("the", many=False)
        frame, lists = f"{speaker} {{}}{' that' * pool.chance(0.75)} {clause}", words.VERBS_OVER
    elif shape == "to":
        clause = clause.by(clause.subject.bare().counted("the", many=False))
        frame, lists = f"{clause.subject} {{}} to {clause.nonfinite()}", words.VERBS_BEFORE
    elif shape == "adjective":
        frame, lists = f"it is {{}} that {clause}", words.ADJECTIVES_OVER
    else:
        frame, lists = f"{{}}, {clause}", words.ADVERBS_OVER
    asserts, hedges, denies = (pool.choice(each) if each else "" for each in lists)
    if denies and pool.chance(0.3):
        yes, no = frame.format(asserts), frame.format(denies)
        if pool.chance():
            return Contrast(_deny(clause, pool.choice(("not", "n't"))), no, yes, CONTRADICTION)
        return Contrast(clause, yes, no, CONTRADICTION)
    if shape == "that" and pool.chance(0.2):  # what is presupposed survives a negation
        asserts = "did not " + pool.choice(("know", "realize", "notice", "regret", "forget"))
        hedges = "did not " + pool.choice(("say", "claim", "suggest", "assume", "argue"))
    return Contrast(pool.shorten(clause), frame.format(asserts), frame.format(hedges), NEUTRAL)


def conjunction(pool: Pool) -> Contrast | None:
    main = pool.clause(PAST if pool.chance(0.4) else "")
    side = pool.action(main.subject, tense=main.tense)
    if main.verb == side.verb:
        return None
    asked = pool.choice((main, side))
    if pool.chance(0.2):
        both = f"{main}, {pool.choice(('and', 'but', 'yet', 'so', 'and also'))} {side}"
        either = f"{pool.choice(('', '', 'either '))}{main}, or {side}"
        return Contrast(pool.shorten(asked), both, either, NEUTRAL)
    asserting, others = words.ASSERT_BOTH, words.ASSERT_NEITHER
    if main.tense == PAST:  # of a habit, "when" and "after" mean little more than "if"
        asserting = asserting + words.TEMPORAL
    if asked is main:
        asserting = asserting + words.ASSERT_MAIN
    else:
        others = others + words.ASSERT_MAIN
    frame = pool.choice((f"{{}} {side}, {main}", f"{main}{pool.choice(('', ','))} {{}} {side}"))
    entailing, other = (frame.format(pool.choice(each)) for each in (asserting, others))
    return Contrast(pool.shorten(asked), entailing, other, NEUTRAL)
