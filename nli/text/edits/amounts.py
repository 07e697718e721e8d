"""Editing rules about numbers, dates and quantifiers.

Each public function is a rule. It draws a clause from `sampler`, and returns a hypothesis with one
premise that entails it and one that does not. An option that is listed twice in a random choice is
twice as likely.
"""

from nli.corpus.labels import CONTRADICTION, NEUTRAL
from nli.text.edits import word_lists
from nli.text.edits.clause import Clause
from nli.text.edits.contrast import Contrast
from nli.text.edits.english import PAST, PRESENT, spell_number
from nli.text.edits.sampler import SentenceSampler

# A position in a sentence is upward-entailing if the sentence stays true when the phrase there is
# made more general: "some tall men run" entails "some men run". It is downward-entailing if the
# phrase can be made more specific: "no men run" entails "no tall men run".
#
# These quantifiers have the same direction (upward or downward) in their subject and in their
# predicate.
UPWARD = word_lists.split_on_commas(
    "some, a, several, at least two, at least five, more than three, a few"
)
DOWNWARD = word_lists.split_on_commas(
    "no, no, at most three, fewer than five, no more than two, none of the"
)
# These are all the words that make the subject, or the predicate, upward- or downward-entailing.
UPWARD_IN_SUBJECT = [*UPWARD, "not every", "not all"]
DOWNWARD_IN_SUBJECT = [*DOWNWARD, "every", "all", "each"]
UPWARD_IN_PREDICATE = [*UPWARD, "every", "all", "each", "most", "many", "the"]
DOWNWARD_IN_PREDICATE = [*DOWNWARD, "few", "not every", "not all", "not", "n't", "never", "without"]
SINGULAR_QUANTIFIERS = ("a", "every", "each", "not every")  # these take a singular noun


def number(sampler: SentenceSampler) -> Contrast:
    """Give a noun a count in each premise, and ask about an exact count or a bound.

    Example:
        Sentence:        The cook washes a pan.
        Hypothesis:      More than four cooks wash a pan.
        Entailed by:     Six cooks wash a pan.
        Contradicted by: 2 cooks wash a pan.
    """
    limit = sampler.choice((8, 13, 21, 100))  # so that small numbers are the most common
    low, bound, high = sorted(sampler.sample(range(2, limit), 3))

    def write(count: int) -> str:
        """Write `count` in words or in digits, at random."""
        return spell_number(count) if sampler.chance(0.6) else str(count)

    if sampler.chance(0.4):
        true_count, false_count = sampler.in_random_order(low, high)
        claimed = write(true_count)
    else:
        if sampler.chance():
            true_count, false_count, comparisons = high, low, ("more than", "over", "at least")
        else:
            true_count, false_count, comparisons = low, high, ("fewer than", "under", "at most")
        claimed = f"{sampler.choice(comparisons)} {write(bound)}"

    if sampler.chance(0.7):  # only the subject is counted
        clause = sampler.animate_clause()
        hypothesis, entailing, contradicting = (
            clause.with_subject(clause.subject.with_determiner(amount))
            for amount in (claimed, write(true_count), write(false_count))
        )
        return Contrast(hypothesis, entailing, contradicting, CONTRADICTION)

    # Both premises have both numbers, and differ in which noun each number counts.
    clause = sampler.reversible_clause()

    def with_amounts(subject_amount: str, object_amount: str) -> Clause:
        assert clause.object
        return clause._replace(
            subject=clause.subject.with_determiner(subject_amount),
            object=clause.object.with_determiner(object_amount),
        )

    clauses = [
        with_amounts(claimed, ""),
        with_amounts(write(true_count), write(false_count)),
        with_amounts(write(false_count), write(true_count)),
    ]
    if sampler.chance():  # ask about the object instead
        clauses = [counted.swapped() for counted in clauses]
    hypothesis, entailing, contradicting = clauses
    return Contrast(hypothesis, entailing, contradicting, CONTRADICTION)


def date(sampler: SentenceSampler) -> Contrast:
    """Add a date to a clause, and ask about its weekday, month or year, or a bound on the year.

    Example:
        Sentence:        The girl opened a box.
        Hypothesis:      After 1889, the girl opened a box.
        Entailed by:     The girl opened a box in 1902.
        Not entailed by: The girl opened a box in 1852.
    """
    clause = sampler.clause(PAST)
    question = sampler.choice(("weekday", "month", "year", "bound", "bound"))
    year = sampler.randint(1850, 2020)
    earlier = year - sampler.randint(1, 40)
    later = year + sampler.randint(1, 40)
    if question == "weekday":
        day, other_day = sampler.sample(word_lists.WEEKDAYS, 2)
        claimed, true_date, false_date = f"on {day}", f"on {day}", f"on {other_day}"
    elif question == "month":
        month, other_month = sampler.sample(word_lists.MONTHS, 2)
        claimed = f"in {month}"
        true_date, false_date = f"in {month} {year}", f"in {other_month} {year}"
    elif question == "year":
        prefix = sampler.choice(("in", f"in {sampler.choice(word_lists.MONTHS)}"))
        other_year = sampler.choice((earlier, later))
        claimed, true_date, false_date = f"in {year}", f"{prefix} {year}", f"{prefix} {other_year}"
    else:
        bounds = ("before", earlier, later), ("after", later, earlier)
        preposition, true_year, false_year = sampler.choice(bounds)
        claimed = f"{preposition} {year}"
        true_date, false_date = f"in {true_year}", f"in {false_year}"
    premise_template, hypothesis_template = sampler.choices(
        ("{clause} {date}", "{date}, {clause}"), k=2
    )
    return Contrast(
        hypothesis_template.format(clause=sampler.shorten_clause(clause), date=claimed),
        premise_template.format(clause=clause, date=true_date),
        premise_template.format(clause=clause, date=false_date),
    )


def quantifier(sampler: SentenceSampler) -> Contrast:
    """Make one premise more specific than the hypothesis and one more general, under a quantifier.

    The quantifier decides which premise entails. After "some" it is the more specific one, and
    after "no" it is the more general one. This is known as monotonicity reasoning.

    Example:
        Sentence:      The tailor washes a pan.
        Hypothesis:    No tailors wash a pan by the river.
        Entailed by:   No tailors wash a pan.
        Neutral given: No tailors wash a pan by the river on weekends.
    """
    clause = sampler.animate_clause(tense=sampler.choice((PAST, PRESENT)))
    is_upward = sampler.chance()
    if sampler.chance():
        word = sampler.choice(UPWARD_IN_SUBJECT if is_upward else DOWNWARD_IN_SUBJECT)
        versions = _with_narrowing_subject(sampler, clause)
    else:
        word = sampler.choice(UPWARD_IN_PREDICATE if is_upward else DOWNWARD_IN_PREDICATE)
        versions = _with_narrowing_predicate(sampler, clause)
    general, hypothesis, specific = (_quantify(version, word) for version in versions)
    if is_upward:
        return Contrast(hypothesis, specific, general, NEUTRAL)
    return Contrast(hypothesis, general, specific, NEUTRAL)


def _with_narrowing_subject(sampler: SentenceSampler, clause: Clause) -> list[Clause]:
    """Return three versions of `clause`, each with a more specific subject than the one before.

    The subjects might be "cook", "shy cook" and "shy cook behind the poet". Modifiers are
    invented if the real subject lacks them.
    """
    specific = clause.subject
    if not specific.postmodifiers:
        preposition = sampler.choice(word_lists.SPATIAL_PREPOSITIONS)
        specific = specific.followed_by(f"{preposition} {sampler.person(specific).definite()}")
    if not specific.adjectives:
        specific = specific._replace(adjectives=(sampler.choice(word_lists.PERSON_ADJECTIVES),))
    middle = specific.without_postmodifiers() if sampler.chance() else specific.without_adjectives()
    general = specific.without_postmodifiers().without_adjectives()
    return [clause.with_subject(subject) for subject in (general, middle, specific)]


def _with_narrowing_predicate(sampler: SentenceSampler, clause: Clause) -> list[Clause]:
    """Return three versions of `clause`, each with a more specific predicate than the one before.

    They differ in two details. One is the clause's last phrase, which is invented if there is
    none. The other is the adjectives of an indefinite object, or else an invented time.
    """
    phrases = clause.phrases or (sampler.choice(word_lists.PLACE_PHRASES),)
    with_phrase = clause._replace(phrases=phrases)
    without_phrase = clause._replace(phrases=phrases[:-1])
    if clause.object and clause.object.adjectives and clause.object.determiner in ("a", "an", ""):
        plain_object = clause.object.without_adjectives()
        middle = sampler.choice((without_phrase, with_phrase._replace(object=plain_object)))
        return [without_phrase._replace(object=plain_object), middle, with_phrase]
    time = sampler.choice(word_lists.TIME_PHRASES)
    middle = sampler.choice((with_phrase, clause._replace(phrases=(*phrases[:-1], time))))
    return [without_phrase, middle, clause._replace(phrases=(*phrases, time))]


def _quantify(clause: Clause, word: str) -> str:
    """Write `clause` with `word`, which is a quantifier for its subject or a negation."""
    subject = clause.subject.definite()
    if word in ("not", "n't", "never"):
        return f"{subject} {clause.predicate(word)}"
    if word == "without":
        return f"{subject} left without {clause.nonfinite_predicate('VBG')}"
    is_plural = word not in SINGULAR_QUANTIFIERS
    return str(clause.with_subject(subject.with_determiner(word, is_plural)))
