"""Editing rules that test whether a sentence asserts a clause, leaves it open, or denies it.

Each public function is a rule. It draws clauses from `sampler`, and returns a hypothesis with one
premise that entails it and one that does not, or None if the clauses do not suit the rule. An
option that is listed twice in a random choice is twice as likely.
"""

from nli.corpus.labels import CONTRADICTION, NEUTRAL
from nli.text.edits import word_lists
from nli.text.edits.clause import Clause
from nli.text.edits.contrast import Contrast
from nli.text.edits.english import PAST, PRESENT
from nli.text.edits.sampler import SentenceSampler

# The weakest styles of negation, which every other style entails: "never runs" entails "does not
# run". The docstring of `_negate` shows all the styles.
BASIC_NEGATIONS = ("not", "n't", "not", "n't", "false")


def negation(sampler: SentenceSampler) -> Contrast | None:
    """Negate a clause in one premise and affirm it in the other. The hypothesis may do either.

    Example:
        Sentence:        The tenant was washing a pan.
        Hypothesis:      The tenant wasn't washing a pan.
        Entailed by:     The tenant was never washing a pan.
        Contradicted by: The tenant was really washing a pan.
    """
    clause = sampler.animate_clause() if sampler.chance() else sampler.clause()
    clause = clause.with_definite_subject()
    style = sampler.choice(_negation_styles(clause))
    affirmed, negated = _affirm(sampler, clause, style), _negate(clause, style)

    # Often add an unrelated clause, which is negated when the main one is not. Both premises then
    # have a negation, and the model must work out which clause it applies to.
    if sampler.chance(0.6):
        extra = sampler.animate_clause(clause.subject, tense=clause.tense).with_definite_subject()
        if extra.verb == clause.verb:
            return None
        negated_extra = _negate(extra, sampler.choice(("not", "n't", "never")))
        separator = sampler.choice((", and ", ", but ", ". ", ", while "))
        # "It is false that" must come last, or it could be read as denying both clauses.
        if style == "false" or sampler.chance():
            affirmed = f"{negated_extra}{separator}{affirmed}"
            negated = f"{extra}{separator}{negated}"
        else:
            affirmed = f"{affirmed}{separator}{negated_extra}"
            negated = f"{negated}{separator}{extra}"

    # The hypothesis may shorten "the tall man" to "the man", but not "no tall man" to "no man".
    if style != "no":
        clause = clause.with_subject(sampler.shorten_noun(clause.subject))
    if sampler.chance():
        return Contrast(clause, affirmed, negated, CONTRADICTION)
    hypothesis = _negate(clause, sampler.choice((*BASIC_NEGATIONS, style)))
    return Contrast(hypothesis, negated, affirmed, CONTRADICTION)


def _negation_styles(clause: Clause) -> list[str]:
    """Return the styles of negation that suit the subject and the tense of `clause`."""
    styles = [*BASIC_NEGATIONS, "never"]
    if clause.subject.animate_singular:
        styles.append("no")
        if clause.subject.relative_pronoun == "who":  # a person, and not an animal
            styles.append("nobody")
        if clause.tense in (PAST, PRESENT):
            styles += ["fail", "without"]
    return styles


def _negate(clause: Clause, style: str) -> str:
    """Write the negation of `clause` in one of these styles, shown for "the man runs".

    - "not", "n't", "never": the man does not run, doesn't run, never runs
    - "false": it is not true that the man runs
    - "fail": the man fails to run
    - "without": the man leaves without running
    - "no", "nobody": no man runs, nobody runs
    """
    if style == "false":
        return f"it is {'false' if clause.subject.is_plural else 'not true'} that {clause}"
    if style == "fail":
        return f"{_subject_with_verb(clause, 'fail')} to {clause.nonfinite_predicate()}"
    if style == "without":
        return f"{_subject_with_verb(clause, 'leave')} without {clause.nonfinite_predicate('VBG')}"
    if style == "no":
        return str(clause.with_subject(clause.subject._replace(determiner="no")))
    if style == "nobody":
        singular_clause = clause.with_subject(clause.subject._replace(is_plural=False))
        return f"nobody {singular_clause.predicate()}"
    return f"{clause.subject} {clause.predicate(style)}"


def _affirm(sampler: SentenceSampler, clause: Clause, style: str) -> str:
    """Write `clause` as true, in wording that mirrors its negation in `style`.

    "Fails to run" is mirrored by "manages to run", so that length does not reveal the label.
    """
    if style == "false":
        return f"it is {sampler.choice(('true', 'a fact', 'the case'))} that {clause}"
    if style == "fail":
        return f"{_subject_with_verb(clause, 'manage')} to {clause.nonfinite_predicate()}"
    if style == "without":
        return f"{_subject_with_verb(clause, 'leave')} after {clause.nonfinite_predicate('VBG')}"
    adverb = sampler.choice(("", "", "really", "also", "actually", "still"))
    return f"{clause.subject} {clause.predicate(adverb)}"


def _subject_with_verb(clause: Clause, verb: str) -> Clause:
    """Return a clause of just the subject of `clause` and a new `verb`, in the same tense."""
    return Clause(clause.subject, verb, tense=clause.tense)


def embedding(sampler: SentenceSampler) -> Contrast:
    """Put a clause under a verb, adjective or adverb that asserts it, leaves it open or denies it.

    "Knew that" asserts a clause, "hoped that" leaves it open, and "pretended that" denies it.

    Example:
        Sentence:      Two dogs run on a beach.
        Hypothesis:    The dogs run on a beach.
        Entailed by:   Undoubtedly, the dogs run on a beach.
        Neutral given: Possibly, the dogs run on a beach.
    """
    construction = sampler.choice(("that", "that", "to", "adjective", "adverb"))
    # In each template, {} is the place for the embedding word.
    if construction == "that":  # the poet knew that the dogs ran
        clause = sampler.clause(PAST).with_definite_subject()
        speaker = sampler.person(clause.subject).with_determiner("the", is_plural=False)
        optional_that = " that" if sampler.chance(0.75) else ""
        template, options = f"{speaker} {{}}{optional_that} {clause}", word_lists.THAT_VERBS
    elif construction == "to":  # the dog managed to run
        clause = sampler.animate_clause(tense=PAST)
        subject = clause.subject.without_postmodifiers().with_determiner("the", is_plural=False)
        clause = clause.with_subject(subject)
        template = f"{subject} {{}} to {clause.nonfinite_predicate()}"
        options = word_lists.INFINITIVE_VERBS
    elif construction == "adjective":  # it is clear that the dogs run
        clause = sampler.clause().with_definite_subject()
        template, options = f"it is {{}} that {clause}", word_lists.THAT_ADJECTIVES
    else:  # clearly, the dogs run
        clause = sampler.clause().with_definite_subject()
        template, options = f"{{}}, {clause}", word_lists.SENTENCE_ADVERBS
    asserting = sampler.choice(options.asserting)
    hedging = sampler.choice(options.hedging)
    denying = sampler.choice(options.denying) if options.denying else ""

    if denying and sampler.chance(0.3):
        affirmed, denied = template.format(asserting), template.format(denying)
        if sampler.chance():
            hypothesis = _negate(clause, sampler.choice(("not", "n't")))
            return Contrast(hypothesis, denied, affirmed, CONTRADICTION)
        return Contrast(clause, affirmed, denied, CONTRADICTION)
    # A presupposition survives negation: "did not know that the dogs ran" still says they ran.
    if construction == "that" and sampler.chance(0.2):
        asserting = "did not " + sampler.choice(("know", "realize", "notice", "regret", "forget"))
        hedging = "did not " + sampler.choice(("say", "claim", "suggest", "assume", "argue"))
    return Contrast(
        sampler.shorten_clause(clause),
        template.format(asserting),
        template.format(hedging),
        NEUTRAL,
    )


def conjunction(sampler: SentenceSampler) -> Contrast | None:
    """Join two clauses by a conjunction that asserts the hypothesis, and by one that does not.

    Example:
        Sentences:     Two dogs ran on a beach. The cook washed a pan.
        Hypothesis:    The cook washed a pan.
        Entailed by:   Two dogs ran on a beach, since the cook washed a pan.
        Neutral given: Two dogs ran on a beach, unless the cook washed a pan.
    """
    main = sampler.clause(PAST if sampler.chance(0.4) else "")
    subordinate = sampler.animate_clause(main.subject, tense=main.tense)
    if main.verb == subordinate.verb:
        return None
    tested = sampler.choice((main, subordinate))
    if sampler.chance(0.2):  # "and" asserts both clauses, and "or" asserts neither
        both = f"{main}, {sampler.choice(('and', 'but', 'yet', 'so', 'and also'))} {subordinate}"
        either = f"{sampler.choice(('', '', 'either '))}{main}, or {subordinate}"
        return Contrast(sampler.shorten_clause(tested), both, either, NEUTRAL)

    # Sort the conjunctions by whether they assert the tested clause.
    asserting = list(word_lists.ASSERT_BOTH_CLAUSES)
    non_asserting = list(word_lists.ASSERT_NEITHER_CLAUSE)
    if main.tense == PAST:
        asserting += word_lists.ASSERT_BOTH_IN_PAST_TENSE
    if tested is main:
        asserting += word_lists.ASSERT_MAIN_CLAUSE_ONLY
    else:
        non_asserting += word_lists.ASSERT_MAIN_CLAUSE_ONLY
    # In each template, {} is the place for the conjunction.
    comma = sampler.choice(("", ","))
    template = sampler.choice((f"{{}} {subordinate}, {main}", f"{main}{comma} {{}} {subordinate}"))
    entailing = template.format(sampler.choice(asserting))
    non_entailing = template.format(sampler.choice(non_asserting))
    return Contrast(sampler.shorten_clause(tested), entailing, non_entailing, NEUTRAL)
