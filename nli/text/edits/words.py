"""Word lists. They are broad, so that a model learns the construction and not the word."""


def listed(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",")]


# Where one of these stands, cutting words may not leave a truth.
GUARDS = frozenset(
    """no not n't nt never none nobody nothing nowhere neither nor noone cannot without every each
    all any anyone anybody anything everyone everybody everything few fewer less least most more
    only exactly hardly barely scarcely rarely seldom almost nearly if unless whether or either
    except instead than too enough before until against fake false former alleged pretend pretends
    pretending imaginary would could should might may must ca can deny denies denied refuse refuses
    refused refusing fail fails failed failing avoid avoids avoided avoiding prevent prevents
    prevented lack lacks lacking doubt unable impossible what how why""".split()
)
# Adjectives that count, rank or point, and so cannot be cut or moved.
UNMOVABLE = frozenset(
    """other same different own many several various multiple numerous much such first second third
    last next best whole entire certain single main front back middle opposite hot high""".split()
)
SYMMETRIC = frozenset(
    """with near beside next alongside by opposite across among amongst between like as together
    meet marry hug kiss embrace fight battle face touch resemble join match date""".split()
)
# Verbs that are odd in the progressive, in the passive, or with any subject but their own.
UNFIT = frozenset(
    """be have do get know own need want like love hate contain include seem appear become mean cost
    remain consist belong gather surround try begin start say think feel let put""".split()
)
PLACES = frozenset("outside inside outdoors indoors downhill uphill underwater upstairs".split())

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
ANYONE = "person adult individual human male female friend".split()
# One word of a family may describe whoever another one does.
FAMILIES = [
    frozenset(family.split())
    for family in listed(
        """man guy gentleman boy father cowboy policeman fisherman monk priest waiter landlord,
        woman lady girl mother bride waitress, child kid boy girl baby toddler teenager,
        biker cyclist rider jockey, runner jogger, skater skateboarder, chef cook baker,
        performer musician singer drummer guitarist pianist dancer acrobat juggler magician clown,
        officer policeman detective, journalist reporter, customer shopper, guest visitor,
        worker builder carpenter welder plumber miner electrician, dog puppy, cat kitten"""
    )
]
TRAITS = """tall short thin bald blond bearded tired angry cheerful nervous polite rude shy clever
    wealthy hungry sleepy barefoot famous local foreign curious proud calm clumsy friendly grumpy
    muddy sunburned talkative quiet noisy patient injured retired slender stocky worried""".split()

# What one person does to another, without the other's doing it back.
DEEDS = listed(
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
MUTUAL_DEEDS = listed(
    """meet, marry, argue with, chat with, dance with, collide with, compete with, quarrel with,
    shake hands with, trade places with, share a table with, negotiate with, wrestle with"""
)
# These need no object, and their past tense is also their participle.
OPTIONAL_OBJECT = """attack call cheat coach dress film follow help kick lead paint pay pull push
    serve sketch study teach train visit watch""".split()
OBJECT_OR_CLAUSE = "believe know suspect doubt forget understand fear trust accept".split()
LINKS = listed(
    """behind, in front of, near, beside, next to, across from, ahead of, to the left of,
    to the right of, far from, close to, opposite, below, above"""
)
SETTINGS = listed(
    """in the kitchen, at the station, on the bridge, in the garden, at the market, by the river,
    in the hallway, at the airport, on the roof, in the village, at the museum, near the harbor,
    in the library, on the ferry, at the festival, in the courtyard, outside the hotel"""
)
TIMES = listed(
    """in the morning, at night, at noon, after lunch, on weekends, in the summer, at dawn,
    during the storm, in the evening, after work, in the winter, at sunset, during the holidays"""
)

NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty""".split()
TENS = "thirty forty fifty sixty seventy eighty ninety".split()
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
MONTHS = """January February March April May June July August September October November
    December""".split()

# Words over a clause: those that assert it, those that leave it open, and those that deny it.
Stances = tuple[list[str], list[str], list[str]]
VERBS_OVER: Stances = (
    listed(
        """knew, realized, noticed, discovered, found out, regretted, forgot, remembered, revealed,
        was aware, was glad, was sorry, was surprised, was upset, recognized, was annoyed, saw"""
    ),
    listed(
        """hoped, thought, claimed, guessed, suspected, feared, assumed, imagined, dreamed, denied,
        doubted, alleged, suggested, insisted, bet, was told, was afraid, was hopeful, speculated,
        argued, believed, was convinced, was doubtful, supposed"""
    ),
    listed("pretended, falsely claimed, wrongly assumed, mistakenly thought, lied"),
)
ADJECTIVES_OVER: Stances = (
    listed(
        """true, clear, obvious, evident, certain, a fact, undeniable, well known, lucky, sad, odd,
        surprising, remarkable, a pity, no secret, fortunate, strange"""
    ),
    listed(
        """possible, likely, unlikely, doubtful, conceivable, plausible, rumored, alleged, a rumor,
        not certain, uncertain, improbable, debatable, unconfirmed, hoped"""
    ),
    listed("false, untrue, not true, a lie, a myth, impossible, not the case"),
)
ADVERBS_OVER: Stances = (
    listed(
        """clearly, in fact, indeed, luckily, sadly, surprisingly, naturally, evidently, undeniably,
        unfortunately, actually, oddly, undoubtedly, as expected, thankfully, certainly"""
    ),
    listed(
        """perhaps, maybe, possibly, allegedly, reportedly, presumably, conceivably, seemingly,
        purportedly, in theory, with luck, by some accounts, ostensibly, probably"""
    ),
    [],
)
VERBS_BEFORE: Stances = (
    listed(
        """managed, happened, remembered, dared, bothered, got, was forced, was seen, continued,
        took the time, did not forget, did not fail"""
    ),
    listed(
        """hoped, wanted, planned, promised, intended, offered, expected, wished, was asked, meant,
        was told, threatened, was invited, was about, was eager"""
    ),
    listed("failed, refused, forgot, neglected, declined, was unable, did not manage"),
)

# Conjunctions, by which of their two clauses they assert.
ASSERT_BOTH = listed("because, since, although, though, even though, while, whereas, given that")
TEMPORAL = listed("after, when, just as, as soon as, shortly after")  # both, in the past tense
ASSERT_MAIN = listed("even if, whether or not, regardless of whether")
ASSERT_NEITHER = listed(
    "if, if, unless, provided that, as long as, assuming, supposing, on condition that, except if"
)
