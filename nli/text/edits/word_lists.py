"""The word lists that the editing rules choose from, and check sentences against.

The lists to choose from are long, so that a model trained on the generated pairs learns the
construction and not a few particular words. Their order matters: changing it changes the pairs
that a seed gives.
"""

from typing import NamedTuple


def split_on_commas(text: str) -> list[str]:
    """Split `text` into a list at its commas, so that an entry can have several words."""
    return [entry.strip() for entry in text.split(",")]


# A sentence with one of these words may not stay true when a modifier is deleted. For example,
# "no old man runs" does not entail "no man runs".
BLOCKS_DELETION = frozenset(
    """no not n't nt never none nobody nothing nowhere neither nor noone cannot without every each
    all any anyone anybody anything everyone everybody everything few fewer less least most more
    only exactly hardly barely scarcely rarely seldom almost nearly if unless whether or either
    except instead than too enough before until against fake false former alleged pretend pretends
    pretending imaginary would could should might may must ca can deny denies denied refuse refuses
    refused refusing fail fails failed failing avoid avoids avoided avoiding prevent prevents
    prevented lack lacks lacking doubt unable impossible what how why""".split()
)
# Adjectives that cannot be deleted or moved to another noun, because they count, rank or identify
# things, or are often part of a fixed name ("hot dog", "high school").
UNMOVABLE_ADJECTIVES = frozenset(
    """other same different own many several various multiple numerous much such first second third
    last next best whole entire certain single main front back middle opposite hot high""".split()
)
# Prepositions and verbs that can hold in both directions: if A is near B, then B is near A.
SYMMETRIC_LINKS = frozenset(
    """with near beside next alongside by opposite across among amongst between like as together
    meet marry hug kiss embrace fight battle face touch resemble join match date""".split()
)
# Clauses with these verbs are not rewritten. They sound odd in the progressive ("is knowing"), in
# the passive ("is had"), or with a different subject ("a man gathers").
UNSUITABLE_VERBS = frozenset(
    """be have do get know own need want like love hate contain include seem appear become mean cost
    remain consist belong gather surround try begin start say think feel let put""".split()
)
PLACE_ADVERBS = frozenset(
    "outside inside outdoors indoors downhill uphill underwater upstairs".split()
)

# Nouns for people and animals. Rules use these to recognise such subjects, and to invent them.
PEOPLE = """man woman boy girl child kid guy lady baby toddler teenager gentleman mother father
    accountant acrobat architect astronaut baker barber bartender biker boxer bride builder butcher
    captain carpenter cashier chef climber clown coach cook cowboy customer cyclist dancer dentist
    detective diver driver drummer editor electrician engineer farmer firefighter fisherman florist
    gardener golfer guard guest guide guitarist gymnast hiker hunter inspector janitor jockey jogger
    journalist juggler landlord librarian magician mayor mechanic miner monk musician neighbor nurse
    officer painter passenger pedestrian performer photographer pianist pilot player plumber poet
    policeman priest ranger referee reporter rider runner sailor sculptor shepherd shopper singer
    skateboarder skater skier snowboarder soldier spectator stranger surfer surgeon swimmer tailor
    teacher tenant translator traveler vendor veteran visitor volunteer waiter waitress welder
    worker wrestler""".split()
ANIMALS = "dog puppy cat kitten horse bird cow goat monkey".split()
# Nouns so general that they could refer to the same individual as any other noun for a person.
GENERIC_PEOPLE = "person adult individual human male female friend".split()
# Groups of nouns that could refer to the same individual, such as "chef" and "cook".
OVERLAPPING_NOUNS = [
    frozenset(group.split())
    for group in split_on_commas(
        """man guy gentleman boy father cowboy policeman fisherman monk priest waiter landlord,
        woman lady girl mother bride waitress, child kid boy girl baby toddler teenager,
        biker cyclist rider jockey, runner jogger, skater skateboarder, chef cook baker,
        performer musician singer drummer guitarist pianist dancer acrobat juggler magician clown,
        officer policeman detective, journalist reporter, customer shopper, guest visitor,
        worker builder carpenter welder plumber miner electrician, dog puppy, cat kitten"""
    )
]
PERSON_ADJECTIVES = """tall short thin bald blond bearded tired angry cheerful nervous polite rude
    shy clever wealthy hungry sleepy barefoot famous local foreign curious proud calm clumsy
    friendly grumpy muddy sunburned talkative quiet noisy patient injured retired slender stocky
    worried""".split()

# Verbs for what one person does to another, where "A accuses B" does not entail "B accuses A".
ONE_WAY_VERBS = split_on_commas(
    """accuse, alarm, amuse, annoy, answer, applaud, approach, arrest, attack, betray, bite, blame,
    block, bribe, call, carry, catch, challenge, chase, cheat, choose, comfort, correct, criticize,
    defeat, defend, describe, distract, drag, draw, dress, employ, escort, examine, feed, film,
    find, flatter, follow, fool, forgive, frighten, grab, greet, guide, hire, hit, ignore, imitate,
    insult, interrupt, interview, invite, kick, lead, lift, mock, nudge, offend, overtake, pay,
    photograph, pinch, poke, praise, protect, pull, punish, push, question, rescue, reward, rob,
    scare, scold, serve, shove, sketch, splash, startle, sue, surprise, tackle, teach, tease, test,
    threaten, tickle, train, trick, visit, warn, watch, welcome, laugh at, look at, point at,
    shout at, smile at, stare at, wave at, listen to, wait for, look for, pick up"""
)
# Verbs for what two people do together, where "A meets B" entails "B meets A".
MUTUAL_VERBS = split_on_commas(
    """meet, marry, argue with, chat with, dance with, collide with, compete with, quarrel with,
    shake hands with, trade places with, share a table with, negotiate with, wrestle with"""
)
# Verbs that work with or without an object, and whose past tense is also their past participle.
OPTIONALLY_TRANSITIVE_VERBS = """attack call cheat coach dress film follow help kick lead paint pay
    pull push serve sketch study teach train visit watch""".split()
# Verbs that take either an object ("believes the girl") or a clause ("believes the girl left").
OBJECT_OR_CLAUSE_VERBS = "believe know suspect doubt forget understand fear trust accept".split()
# Prepositions that place one person relative to another, as in "the cook behind the poet".
SPATIAL_PREPOSITIONS = split_on_commas(
    """behind, in front of, near, beside, next to, across from, ahead of, to the left of,
    to the right of, far from, close to, opposite, below, above"""
)
# Phrases of place and of time that can be added to almost any clause.
PLACE_PHRASES = split_on_commas(
    """in the kitchen, at the station, on the bridge, in the garden, at the market, by the river,
    in the hallway, at the airport, on the roof, in the village, at the museum, near the harbor,
    in the library, on the ferry, at the festival, in the courtyard, outside the hotel"""
)
TIME_PHRASES = split_on_commas(
    """in the morning, at night, at noon, after lunch, on weekends, in the summer, at dawn,
    during the storm, in the evening, after work, in the winter, at sunset, during the holidays"""
)

NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen twenty""".split()
TENS_WORDS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
MONTHS = """January February March April May June July August September October November
    December""".split()


class EmbeddingWords(NamedTuple):
    """Expressions that can introduce a clause, grouped by what they imply about its truth.

    Attributes:
        asserting: Expressions that imply that the clause is true, such as "knew".
        hedging: Expressions that leave it open, such as "hoped".
        denying: Expressions that imply that it is false, such as "pretended".
    """

    asserting: list[str]
    hedging: list[str]
    denying: list[str]


# These fill the gap in "the poet ... that the dog ran".
THAT_VERBS = EmbeddingWords(
    asserting=split_on_commas(
        """knew, realized, noticed, discovered, found out, regretted, forgot, remembered, revealed,
        was aware, was glad, was sorry, was surprised, was upset, recognized, was annoyed, saw"""
    ),
    hedging=split_on_commas(
        """hoped, thought, claimed, guessed, suspected, feared, assumed, imagined, dreamed, denied,
        doubted, alleged, suggested, insisted, bet, was told, was afraid, was hopeful, speculated,
        argued, believed, was convinced, was doubtful, supposed"""
    ),
    denying=split_on_commas(
        "pretended, falsely claimed, wrongly assumed, mistakenly thought, lied"
    ),
)
# These fill the gap in "it is ... that the dog ran".
THAT_ADJECTIVES = EmbeddingWords(
    asserting=split_on_commas(
        """true, clear, obvious, evident, certain, a fact, undeniable, well known, lucky, sad, odd,
        surprising, remarkable, a pity, no secret, fortunate, strange"""
    ),
    hedging=split_on_commas(
        """possible, likely, unlikely, doubtful, conceivable, plausible, rumored, alleged, a rumor,
        not certain, uncertain, improbable, debatable, unconfirmed, hoped"""
    ),
    denying=split_on_commas("false, untrue, not true, a lie, a myth, impossible, not the case"),
)
# These fill the gap in "..., the dog ran".
SENTENCE_ADVERBS = EmbeddingWords(
    asserting=split_on_commas(
        """clearly, in fact, indeed, luckily, sadly, surprisingly, naturally, evidently, undeniably,
        unfortunately, actually, oddly, undoubtedly, as expected, thankfully, certainly"""
    ),
    hedging=split_on_commas(
        """perhaps, maybe, possibly, allegedly, reportedly, presumably, conceivably, seemingly,
        purportedly, in theory, with luck, by some accounts, ostensibly, probably"""
    ),
    denying=[],
)
# These fill the gap in "the dog ... to run".
INFINITIVE_VERBS = EmbeddingWords(
    asserting=split_on_commas(
        """managed, happened, remembered, dared, bothered, got, was forced, was seen, continued,
        took the time, did not forget, did not fail"""
    ),
    hedging=split_on_commas(
        """hoped, wanted, planned, promised, intended, offered, expected, wished, was asked, meant,
        was told, threatened, was invited, was about, was eager"""
    ),
    denying=split_on_commas(
        "failed, refused, forgot, neglected, declined, was unable, did not manage"
    ),
)

# Subordinating conjunctions, grouped by which clauses they assert. "A because B" says that both A
# and B are true, "A even if B" says only that A is, and "A if B" says neither.
ASSERT_BOTH_CLAUSES = split_on_commas(
    "because, since, although, though, even though, while, whereas, given that"
)
# In other tenses these can describe a habit, and then they mean little more than "if".
ASSERT_BOTH_IN_PAST_TENSE = split_on_commas("after, when, just as, as soon as, shortly after")
ASSERT_MAIN_CLAUSE_ONLY = split_on_commas("even if, whether or not, regardless of whether")
ASSERT_NEITHER_CLAUSE = split_on_commas(
    "if, if, unless, provided that, as long as, assuming, supposing, on condition that, except if"
)
