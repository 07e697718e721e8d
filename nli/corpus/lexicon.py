"""The word lists from which `nli.corpus.sample` generates its sentences."""

PEOPLE = """
accountant actor agent architect author baker banker barber bishop boss boy bride broker builder
butcher butler captain carpenter cashier chef child clerk client clown coach consultant cousin
cowboy critic customer dancer deputy designer detective director diver driver editor electrician
engineer explorer farmer fisherman florist foreigner gardener gentleman girl governor grocer guard
guest guide historian host hunter inspector intern inventor janitor jeweler journalist judge king
knight lady landlord lawyer lecturer librarian lifeguard magician maid manager mayor mechanic
merchant messenger miner minister monk nanny neighbor nun nurse officer owner passenger peasant
pharmacist philosopher photographer pilot pirate plumber policeman porter postman president priest
prince princess principal prisoner producer professor programmer publisher queen ranger referee
reporter rider sailor salesman scholar secretary servant shepherd sheriff spectator spy stranger
student supervisor tailor teacher teenager tenant thief tourist trader trainer translator traveler
tutor veteran villager visitor volunteer waiter waitress widow witness wizard woman worker
""".split()

# Transitive verbs, each as (base form, past tense). All are regular, so the past tense also serves
# as the past participle. None is symmetric like "marry", so swapping the subject and the object
# always changes the meaning.
VERBS = [
    tuple(forms.split("/"))
    for forms in """
accuse/accused admire/admired alarm/alarmed amuse/amused annoy/annoyed approach/approached
attack/attacked avoid/avoided betray/betrayed blame/blamed bother/bothered call/called
capture/captured carry/carried chase/chased comfort/comforted confuse/confused defend/defended
deceive/deceived describe/described disappoint/disappointed distract/distracted disturb/disturbed
drag/dragged embarrass/embarrassed encourage/encouraged examine/examined follow/followed
frighten/frightened grab/grabbed greet/greeted help/helped ignore/ignored imitate/imitated
impress/impressed injure/injured insult/insulted interrupt/interrupted invite/invited kick/kicked
lift/lifted mock/mocked notice/noticed offend/offended praise/praised protect/protected pull/pulled
punish/punished push/pushed recognize/recognized remember/remembered rescue/rescued scare/scared
scold/scolded scratch/scratched startle/startled surprise/surprised tease/teased thank/thanked
threaten/threatened trap/trapped trust/trusted visit/visited warn/warned watch/watched
welcome/welcomed
""".split()
]

# Adjectives that describe people.
PERSON_ADJECTIVES = """
angry anxious arrogant bald blond brave busy calm careful cheerful clever clumsy confident cruel
curious drunk eager elderly elegant famous fierce foolish friendly generous gentle greedy grumpy
handsome happy healthy honest humble hungry jealous lazy lonely loyal lucky modest nervous pale
polite popular proud quiet rich rude sad selfish serious shy sick skinny sleepy slim smart strong
stubborn tall thirsty timid wealthy weary wise young
""".split()

THINGS = """
barrel basket bed bench bicycle bookcase bottle box bucket cabinet candle carpet cart chair clock
computer couch crate cupboard curtain desk door drum fence fountain ladder lamp machine mirror
piano pillar printer radio shelf sofa statue stool stove suitcase table television vase wardrobe
window
""".split()

PLACES = """
attic bakery barn basement cabin cafe castle cellar chapel church cinema classroom clinic cottage
factory gallery garage gym hall hospital hotel kitchen laboratory library lobby mansion museum
office palace pub restaurant school shop station studio temple theater warehouse
""".split()

# Adjectives that describe things and places.
THING_ADJECTIVES = """
ancient beautiful big black blue bright brown cheap clean cold colorful damp dark dirty dusty
enormous expensive fancy filthy gray green huge large little modern narrow new old ordinary pink
pretty purple red rusty shabby simple small strange tiny ugly unusual warm white wide yellow
""".split()

# Each line has a category (a hypernym) followed by its members. No member is in two categories.
CATEGORIES = [
    tuple(line.split())
    for line in """
dog poodle terrier beagle spaniel
bird sparrow pigeon parrot crow
fish salmon trout tuna carp
snake cobra python viper rattlesnake
insect beetle wasp moth grasshopper
horse stallion mare pony colt
ape gorilla chimpanzee orangutan gibbon
rodent rat squirrel hamster mouse
lizard gecko iguana chameleon
whale orca humpback beluga
feline lion tiger leopard cheetah
amphibian frog toad salamander newt
marsupial kangaroo koala wombat wallaby
crustacean crab lobster shrimp crayfish
mollusk snail oyster clam squid
arachnid spider scorpion tarantula
musician pianist violinist guitarist drummer
doctor surgeon pediatrician cardiologist dermatologist
athlete sprinter gymnast swimmer wrestler
scientist physicist chemist biologist geologist
soldier sergeant corporal paratrooper infantryman
writer novelist poet playwright essayist
politician senator congressman legislator
criminal burglar murderer robber smuggler
""".strip().splitlines()
]
