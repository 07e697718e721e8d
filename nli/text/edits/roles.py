"""Rules that ask who did what, in sentences built from real clauses."""

from nli.text.edits import words
from nli.text.edits.clause import Clause, Noun
from nli.text.edits.english import PAST, alike, conjugate, inflect, join
from nli.text.edits.pool import Contrast, Pool


def passive(pool: Pool) -> Contrast | None:
    clause = pool.deed() if pool.chance(0.35) else pool.clause()
    if not clause.object or alike(clause.subject.head, clause.object.head):
        return None
    if clause.verb in words.SYMMETRIC or not (clause.object.determiner or clause.object.many):
        return None
    kept, swapped = pool.either_way(clause, clause.swapped())
    asked = pool.shorten(kept)
    voices = pool.choice(("AP", "AP", "AP", "PA", "PA", "PA", "PP", "AA"))
    hypothesis = asked.passive(agent=pool.chance(0.8)) if voices[1] == "P" else str(asked)
    say = Clause.passive if voices[0] == "P" else Clause.__str__
    return Contrast(hypothesis, say(kept), say(swapped))


def reorder(pool: Pool) -> Contrast:
    """Nouns change places at no cost where they are conjuncts, or what they do is mutual."""
    deed = pool.deed()
    assert deed.object
    one, two = deed.subject, deed.object
    three = pool.person(one, two)

    def say(subject: Noun, thing: Noun) -> Clause:
        return deed._replace(subject=subject, object=thing)

    if pool.chance(0.25):
        deed = deed._replace(verb=pool.choice(words.MUTUAL_DEEDS))
        link = pool.choice(words.LINKS)
        entailing, other = _tailed(two, link, three), _tailed(three, link, two)
        return Contrast(say(one, two), say(entailing, one), say(other, one))
    asked = _both(one, two) if pool.chance(0.6) else pool.choice((one, two))
    # Whoever is asked about takes the other role in the second premise.
    mixed = say(_both(one, three), two) if asked == two else say(_both(two, three), one)
    clauses = say(asked, three), say(_both(two, one), three), mixed
    hypothesis, entailed_by, not_by = map(Clause.swapped, clauses) if pool.chance() else clauses
    return Contrast(hypothesis, entailed_by, not_by)


def lift(pool: Pool) -> Contrast | None:
    """One clause of a premise, in which the noun next to a verb is often not its subject."""
    main = pool.action()
    main = main.by(main.subject.bare())
    deed = pool.deed(main.subject, tense=main.tense)._replace(object=main.subject)
    shape = pool.choices(
        (_modified_subject, _reduced_relative, _object_or_subject, _unmarked_boundary), (7, 1, 1, 1)
    )[0]
    return shape(pool, main, deed) if deed.verb != main.verb else None


def _modified_subject(pool: Pool, main: Clause, deed: Clause) -> Contrast:
    link, ongoing = pool.choice(words.LINKS), inflect(deed.verb, "VBG")
    shape = pool.choice(("phrase", "phrase", "does", "doing", "undergoes", "done"))
    inner_first = shape in ("undergoes", "done")
    on_object = shape in ("does", "undergoes") and pool.chance(0.25)
    outer, that = pool.deed(main.subject, deed.subject, tense=main.tense), pool.chance(0.3)

    def say(head: Noun, inner: Noun) -> Clause:
        who = "that" if that else head.who
        tails = {
            "phrase": f"{link} {inner}",
            "does": f"{who} {deed._replace(subject=head, object=inner).predicate()}",
            "doing": f"{ongoing} {inner}",
            "undergoes": f"{who} {Clause(inner, deed.verb, tense=deed.tense)}",
            "done": f"{inflect(deed.verb, 'VBN')} by {inner}",
        }
        noun = head._replace(tails=(tails[shape],))
        return outer._replace(object=noun) if on_object else main.by(noun)

    one, two = pool.either_way(main.subject, deed.subject)
    if shape != "phrase" and pool.chance(0.4):
        asked = deed._replace(subject=one, object=two)
        asked = asked.swapped() if inner_first else asked
    else:
        asked = outer._replace(object=one) if on_object else main.by(one)
    return Contrast(pool.shorten(asked), say(one, two), say(two, one))


def _reduced_relative(pool: Pool, main: Clause, deed: Clause) -> Contrast:
    """That "the boy paid at the market left" does not mean that he paid."""
    noun, verb, place = (
        main.subject,
        pool.choice(words.OPTIONAL_OBJECT),
        pool.choice(words.SETTINGS),
    )
    done = conjugate(verb, PAST, noun.many, passive=True)
    active = f"{noun.who} {inflect(verb, 'VBD')}"
    inactive = pool.choice((inflect(verb, "VBN"), f"{noun.who} {done}"))
    entailing, other = (
        main._replace(subject=_tailed(noun, tail, place), tense=PAST) for tail in (active, inactive)
    )
    if pool.chance(0.3):
        return Contrast(f"{noun} {done} {place}", other, entailing)
    return Contrast(Clause(noun, verb, None, (place,), PAST), entailing, other)


def _object_or_subject(pool: Pool, main: Clause, deed: Clause) -> Contrast:
    """That "the boy believed the girl left" does not mean that he believed her."""
    asked = deed._replace(verb=pool.choice(words.OBJECT_OR_CLAUSE), tense=PAST)
    predicate = main._replace(tense=PAST).predicate()
    embedded = join(str(asked._replace(object=None)), pool.choice(("", "that")), str(main.subject))
    entailing = f"{asked} {main.subject.who} {predicate}"
    if pool.chance():
        entailing = f"{main.subject} {asked._replace(object=None)} {predicate}"
    return Contrast(asked, entailing, f"{embedded} {predicate}")


def _unmarked_boundary(pool: Pool, main: Clause, deed: Clause) -> Contrast:
    """That "while the boy watched the girl left" does not mean that he watched her."""
    asked = deed._replace(verb=pool.choice(words.OPTIONAL_OBJECT), tense=PAST)
    main, third = main._replace(tense=PAST), pool.person(main.subject, deed.subject)
    when = pool.choice(("while", "when", "after", "as", "because", "although"))
    comma = pool.choice(("", ","))
    alone = asked._replace(subject=_both(third, asked.subject), object=None)
    return Contrast(
        asked, f"{when} {asked}{comma} {main.by(third)}", f"{when} {alone}{comma} {main}"
    )


def passage(pool: Pool) -> Contrast | None:
    """Several sentences, of which two trade subjects."""
    first = pool.action()
    clauses = [first]
    for _ in range(pool.randint(1, 3)):
        clauses.append(pool.action(*(each.subject for each in clauses), tense=first.tense))
    if len({each.verb for each in clauses}) < len(clauses):
        return None
    second = clauses[1]
    mixed = [first.by(second.subject), second.by(first.subject), *clauses[2:]]
    true, false = pool.either_way(clauses, mixed)
    order = pool.sample(range(len(clauses)), len(clauses))
    entailing, other = (". ".join(str(told[at]) for at in order) for told in (true, false))
    return Contrast(pool.shorten(true[0]), entailing, other)


def _both(one: Noun, other: Noun) -> Noun:
    return one._replace(tails=(f"and {other}",), many=True)


def _tailed(noun: Noun, link: str, other: object) -> Noun:
    return noun._replace(tails=(f"{link} {other}",))
