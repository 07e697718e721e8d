"""Editing rules that test who did what to whom, in new sentences built from real clauses.

Each public function is a rule. It draws clauses from `sampler`, and returns a hypothesis with one
premise that entails it and one that does not, or None if the clauses do not suit the rule. An
option that is listed twice in a random choice is twice as likely.
"""

from nli.text.edits import word_lists
from nli.text.edits.clause import Clause, NounPhrase
from nli.text.edits.contrast import Contrast
from nli.text.edits.english import PAST, conjugate, inflect, join_words, may_corefer
from nli.text.edits.sampler import SentenceSampler

# The voice of the premises and the voice of the hypothesis, which usually differ.
VOICES = (
    *[("active", "passive")] * 3,
    *[("passive", "active")] * 3,
    ("passive", "passive"),
    ("active", "active"),
)


def passive(sampler: SentenceSampler) -> Contrast | None:
    """Switch between the active and the passive voice, with the roles kept or reversed.

    Example:
        Sentence:        The cook films the cyclists.
        Hypothesis:      The cyclists are filmed by the cook.
        Entailed by:     The cook films the cyclists.
        Not entailed by: The cyclists film the cook.
    """
    clause = sampler.reversible_clause() if sampler.chance(0.35) else sampler.clause()
    if not clause.object or may_corefer(clause.subject.head, clause.object.head):
        return None
    # A singular object with no determiner, as in "plays tennis", makes a poor subject.
    is_bare_singular = not clause.object.determiner and not clause.object.is_plural
    if is_bare_singular or clause.verb in word_lists.SYMMETRIC_LINKS:
        return None
    entailing, non_entailing = sampler.in_random_order(clause, clause.swapped())
    shortened = sampler.shorten_clause(entailing)
    premise_voice, hypothesis_voice = sampler.choice(VOICES)
    if hypothesis_voice == "passive":
        hypothesis = shortened.passive(with_agent=sampler.chance(0.8))
    else:
        hypothesis = str(shortened)
    if premise_voice == "passive":
        return Contrast(hypothesis, entailing.passive(), non_entailing.passive())
    return Contrast(hypothesis, entailing, non_entailing)


def reorder_nouns(sampler: SentenceSampler) -> Contrast:
    """Reorder three nouns, in one way that keeps their roles and in one that does not.

    Two nouns can change places without changing the meaning if "and" joins them, or if the verb
    is mutual, like "meet".

    Example:
        Hypothesis:      The librarian shoved the dogs and the man.
        Entailed by:     The librarian shoved the man and the dogs.
        Not entailed by: The dogs shoved the man and the librarian.
    """
    clause = sampler.reversible_clause()
    assert clause.object
    first, second = clause.subject, clause.object
    third = sampler.person(first, second)

    if sampler.chance(0.25):
        # "A meets B" follows from "B near C meets A", but not from "C near B meets A".
        mutual = clause._replace(verb=sampler.choice(word_lists.MUTUAL_VERBS))
        preposition = sampler.choice(word_lists.SPATIAL_PREPOSITIONS)
        return Contrast(
            mutual,
            mutual.swapped().with_subject(second.followed_by(f"{preposition} {third}")),
            mutual.swapped().with_subject(third.followed_by(f"{preposition} {second}")),
        )

    def with_nouns(subject: NounPhrase, direct_object: NounPhrase) -> Clause:
        return clause._replace(subject=subject, object=direct_object)

    tested = _coordinate(first, second) if sampler.chance(0.6) else sampler.choice((first, second))
    hypothesis = with_nouns(tested, third)
    entailing = with_nouns(_coordinate(second, first), third)
    # In the other premise, a noun from the hypothesis's subject becomes the object.
    if tested == second:
        non_entailing = with_nouns(_coordinate(first, third), second)
    else:
        non_entailing = with_nouns(_coordinate(second, third), first)
    if sampler.chance():  # put the nouns that "and" joins in the object instead
        return Contrast(hypothesis.swapped(), entailing.swapped(), non_entailing.swapped())
    return Contrast(hypothesis, entailing, non_entailing)


def lift_clause(sampler: SentenceSampler) -> Contrast | None:
    """Take one clause out of a complex premise, and use it as the hypothesis.

    The noun just before a verb is often not its subject, so the words of the hypothesis may stand
    together in a premise that does not entail it. One of four constructions is chosen at random.

    Example:
        Sentence:        The poet runs on a beach.
        Hypothesis:      The poet runs on a beach.
        Entailed by:     The poet who robs two dogs runs on a beach.
        Not entailed by: Two dogs that rob the poet run on a beach.
    """
    # Each construction gets `main`, such as "the poet runs on a beach", and `interaction`, in
    # which someone else acts on the subject of `main`, such as "two dogs rob the poet".
    main = sampler.animate_clause()
    main = main.with_subject(main.subject.without_postmodifiers())
    interaction = sampler.reversible_clause(main.subject, tense=main.tense)
    interaction = interaction._replace(object=main.subject)
    [construction] = sampler.choices(
        (_modified_noun, _reduced_relative, _object_or_embedded_subject, _object_or_next_subject),
        weights=(7, 1, 1, 1),
    )
    if interaction.verb == main.verb:
        return None
    return construction(sampler, main, interaction)


def _modified_noun(sampler: SentenceSampler, main: Clause, interaction: Clause) -> Contrast:
    """Modify one noun with a phrase that has another noun. The two premises swap these nouns.

    "The poet behind the cook runs" entails that the poet runs, but not that the cook runs.
    """
    preposition = sampler.choice(word_lists.SPATIAL_PREPOSITIONS)
    modifier_type = sampler.choice(
        (
            "prepositional",  # the poet behind the cook
            "prepositional",
            "subject relative",  # the poet who robs the cook
            "present participle",  # the poet robbing the cook
            "object relative",  # the poet who the cook robs
            "past participle",  # the poet robbed by the cook
        )
    )
    # A relative clause is sometimes put on the object of a new clause, and not on the subject of
    # `main`, as in "the nurse greets the poet who robs the cook".
    is_relative = modifier_type in ("subject relative", "object relative")
    modifies_object = is_relative and sampler.chance(0.25)
    new_clause = sampler.reversible_clause(main.subject, interaction.subject, tense=main.tense)
    uses_that = sampler.chance(0.3)

    def clause_about(noun: NounPhrase) -> Clause:
        return new_clause._replace(object=noun) if modifies_object else main.with_subject(noun)

    def modify(noun: NounPhrase, inner: NounPhrase) -> NounPhrase:
        """Return `noun` followed by a modifier that mentions `inner`."""
        pronoun = "that" if uses_that else noun.relative_pronoun
        verb, tense = interaction.verb, interaction.tense
        modifiers = {
            "prepositional": f"{preposition} {inner}",
            "subject relative": f"{pronoun} {Clause(noun, verb, inner, tense=tense).predicate()}",
            "present participle": f"{inflect(verb, 'VBG')} {inner}",
            "object relative": f"{pronoun} {Clause(inner, verb, tense=tense)}",
            "past participle": f"{inflect(verb, 'VBN')} by {inner}",
        }
        return noun.followed_by(modifiers[modifier_type])

    first, second = sampler.in_random_order(main.subject, interaction.subject)
    if modifier_type != "prepositional" and sampler.chance(0.4):  # ask what the modifier says
        hypothesis = interaction._replace(subject=first, object=second)
        if modifier_type in ("object relative", "past participle"):  # the inner noun acts
            hypothesis = hypothesis.swapped()
    else:
        hypothesis = clause_about(first)
    return Contrast(
        sampler.shorten_clause(hypothesis),
        clause_about(modify(first, second)),
        clause_about(modify(second, first)),
    )


def _reduced_relative(sampler: SentenceSampler, main: Clause, interaction: Clause) -> Contrast:
    """Contrast an active relative clause with a passive one, which may lack "who was".

    "The boy who paid at the market left" entails "the boy paid at the market". "The boy paid at
    the market left" does not, since it means that he was paid. `interaction` is not needed here.
    """
    noun = main.subject
    verb = sampler.choice(word_lists.OPTIONALLY_TRANSITIVE_VERBS)
    place = sampler.choice(word_lists.PLACE_PHRASES)
    passive_verb = conjugate(verb, PAST, noun.is_plural, passive=True)
    active_modifier = f"{noun.relative_pronoun} {inflect(verb, 'VBD')}"
    passive_modifier = sampler.choice(
        (inflect(verb, "VBN"), f"{noun.relative_pronoun} {passive_verb}")
    )
    active_premise, passive_premise = (
        main._replace(subject=noun.followed_by(f"{modifier} {place}"), tense=PAST)
        for modifier in (active_modifier, passive_modifier)
    )
    if sampler.chance(0.3):
        return Contrast(f"{noun} {passive_verb} {place}", passive_premise, active_premise)
    hypothesis = Clause(noun, verb, phrases=(place,), tense=PAST)
    return Contrast(hypothesis, active_premise, passive_premise)


def _object_or_embedded_subject(
    sampler: SentenceSampler, main: Clause, interaction: Clause
) -> Contrast:
    """Follow a verb with a noun that is either its object or the subject of an embedded clause.

    "The boy believed the girl who left" entails "the boy believed the girl". "The boy believed
    the girl left" does not.
    """
    verb = sampler.choice(word_lists.OBJECT_OR_CLAUSE_VERBS)
    hypothesis = interaction._replace(verb=verb, tense=PAST)
    subject_and_verb = str(hypothesis._replace(object=None))  # the boy believed
    predicate = main._replace(tense=PAST).predicate()  # left
    optional_that = sampler.choice(("", "that"))
    non_entailing = join_words(subject_and_verb, optional_that, str(main.subject), predicate)
    if sampler.chance():  # the girl the boy believed left
        entailing = f"{main.subject} {subject_and_verb} {predicate}"
    else:
        entailing = f"{hypothesis} {main.subject.relative_pronoun} {predicate}"
    return Contrast(hypothesis, entailing, non_entailing)


def _object_or_next_subject(
    sampler: SentenceSampler, main: Clause, interaction: Clause
) -> Contrast:
    """Follow a verb with a noun that is either its object or the subject of the next clause.

    "While the boy watched the girl the cook left" entails "the boy watched the girl". "While the
    cook and the boy watched the girl left" does not. Half of the time a comma marks the boundary.
    """
    verb = sampler.choice(word_lists.OPTIONALLY_TRANSITIVE_VERBS)
    hypothesis = interaction._replace(verb=verb, tense=PAST)
    main = main._replace(tense=PAST)
    third = sampler.person(main.subject, interaction.subject)
    conjunction = sampler.choice(("while", "when", "after", "as", "because", "although"))
    comma = sampler.choice(("", ","))
    intransitive = hypothesis._replace(subject=_coordinate(third, hypothesis.subject), object=None)
    return Contrast(
        hypothesis,
        f"{conjunction} {hypothesis}{comma} {main.with_subject(third)}",
        f"{conjunction} {intransitive}{comma} {main}",
    )


def swap_across_sentences(sampler: SentenceSampler) -> Contrast | None:
    """Build a passage of two to four sentences, and swap the subjects of two of them.

    Example:
        Sentences:       Two dogs ran on a beach. The fishermen opened a box.
        Hypothesis:      The fishermen opened a box.
        Entailed by:     Two dogs ran on a beach. The fishermen opened a box.
        Not entailed by: The fishermen ran on a beach. Two dogs opened a box.
    """
    clauses = [sampler.animate_clause()]
    for _ in range(sampler.randint(1, 3)):
        subjects = [clause.subject for clause in clauses]
        clauses.append(sampler.animate_clause(*subjects, tense=clauses[0].tense))
    if len({clause.verb for clause in clauses}) < len(clauses):  # a verb is repeated
        return None
    first, second, *others = clauses
    swapped = [first.with_subject(second.subject), second.with_subject(first.subject), *others]
    entailing, non_entailing = sampler.in_random_order(clauses, swapped)
    order = sampler.sample(range(len(clauses)), len(clauses))
    return Contrast(
        sampler.shorten_clause(entailing[0]),
        ". ".join(str(entailing[index]) for index in order),
        ". ".join(str(non_entailing[index]) for index in order),
    )


def _coordinate(first: NounPhrase, second: NounPhrase) -> NounPhrase:
    """Join two noun phrases with "and". The result takes a plural verb."""
    return first.followed_by(f"and {second}")._replace(is_plural=True)
