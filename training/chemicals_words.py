"""Words and names that abstracts of pharmacology lack. A language model wrote these lists."""

# ruff: noqa: SIM905

from random import Random

METALS = """lithium sodium potassium rubidium cesium caesium beryllium magnesium calcium strontium barium scandium
yttrium lanthanum cerium praseodymium neodymium samarium europium gadolinium terbium dysprosium holmium erbium thulium
ytterbium lutetium titanium zirconium hafnium vanadium niobium tantalum chromium molybdenum tungsten manganese
technetium rhenium iron ruthenium osmium cobalt rhodium iridium nickel palladium platinum copper silver gold zinc
cadmium mercury aluminium aluminum gallium indium thallium germanium tin antimony bismuth thorium uranium plutonium
radium silicon boron ammonium""".split()
ANIONS = """chloride fluoride bromide iodide oxide dioxide trioxide hydroxide peroxide sulfide sulphide disulfide
selenide telluride nitride carbide hydride phosphide arsenide cyanide azide sulfate sulphate sulfite bisulfite
thiosulfate persulfate nitrate nitrite phosphate carbonate bicarbonate acetate citrate oxalate formate tartrate silicate
borate chlorate perchlorate hypochlorite permanganate chromate dichromate molybdate tungstate titanate vanadate arsenate
arsenite selenite selenate thiocyanate borohydride tetrachloride hexafluoride ferricyanide""".split()
ACIDS = """sulfuric sulphuric hydrochloric nitric phosphoric hydrofluoric perchloric boric carbonic acetic formic citric
oxalic lactic benzoic salicylic ascorbic gallic tannic caffeic ferulic oleic linoleic palmitic stearic succinic malic
tartaric acrylic trifluoroacetic trichloroacetic abscisic jasmonic gibberellic chlorogenic butyric propionic""".split()
OTHERS = """hydrogen helium carbon nitrogen oxygen fluorine neon phosphorus sulfur sulphur chlorine argon arsenic
selenium bromine krypton tellurium iodine xenon radon deuterium tritium ammonia ozone silica alumina titania zirconia
ceria graphene graphite fullerene hydrazine silane phosphine methane ethane propane butane pentane hexane heptane octane
cyclohexane ethylene propylene acetylene butadiene isoprene benzene toluene xylene styrene naphthalene anthracene pyrene
methanol ethanol propanol isopropanol butanol octanol glycerol phenol cresol catechol acetone acetonitrile chloroform
dichloromethane tetrahydrofuran dioxane dimethylformamide formaldehyde acetaldehyde benzaldehyde glutaraldehyde
paraformaldehyde pyridine pyrrole furan thiophene imidazole indole aniline triethylamine urea thiourea acrylamide
polyethylene polypropylene polystyrene polyacrylamide polyurethane polyaniline glucose fructose sucrose lactose maltose
galactose mannose xylose arabinose ribose trehalose mannitol sorbitol inositol alanine arginine asparagine aspartate
cysteine glutamine glutamate glycine histidine isoleucine leucine lysine methionine phenylalanine proline serine
threonine tryptophan tyrosine valine adenine guanine cytosine thymine uracil thymidine uridine pyruvate succinate malate
fumarate creatine creatinine bilirubin biotin thiamine riboflavin niacin folate retinol carotene lycopene lutein
chlorophyll caffeine morphine quinine atropine codeine menthol thymol camphor limonene linalool eugenol geraniol pinene
vanillin quercetin kaempferol rutin catechin apigenin luteolin genistein curcumin coumarin capsaicin berberine
penicillin ampicillin amoxicillin streptomycin kanamycin tetracycline chloramphenicol erythromycin vancomycin
ciprofloxacin rifampicin isoniazid fluconazole chloroquine artemisinin metformin warfarin paracetamol naproxen diazepam
lidocaine ketamine propofol fentanyl methotrexate doxorubicin cyclophosphamide fluorouracil prednisolone simvastatin
atorvastatin furosemide digoxin phenytoin carbamazepine valproate fluoxetine colchicine atrazine glyphosate paraquat
chlorpyrifos malathion fluorescein rhodamine DMSO EDTA THF DMF""".split()
PHRASES = """carbon dioxide, carbon monoxide, sulfur dioxide, nitrogen dioxide, nitrous oxide, hydrogen peroxide,
hydrogen sulfide, hydrogen chloride, carbon tetrachloride, ethyl acetate, diethyl ether, ethylene glycol, dimethyl
sulfoxide, polyethylene glycol, graphene oxide, ferric chloride, ferrous sulfate, lead acetate, lead iodide, sodium
dodecyl sulfate, potassium dihydrogen phosphate, ethidium bromide, methylene blue, vinyl chloride"""
FORMULAE = """NaCl KCl HCl NaOH KOH H2O CO2 SO2 NO2 NH3 CH4 H2SO4 HNO3 H3PO4 CaCO3 CaCl2 MgSO4 Na2CO3 NaHCO3 KMnO4 AgNO3
ZnO MgO SiO2 Al2O3 Fe2O3 CeO2 ZrO2 GaN GaAs MoS2 BaTiO3 LiCoO2 Ca(OH)2 (NH4)2SO4 Cu(NO3)2 K3[Fe(CN)6] CoCl2·6H2O C2H5OH
CH2Cl2 C6H6 Cu2+ Fe3+ Li+ NH4+ NO3- SO42- Ba0.5Sr0.5TiO3""".split()
# Words of other fields that are spelled like chemicals: Latin names, anatomy, geology and ordinary English.
LOOKALIKES = """bacterium mycobacterium clostridium plasmodium aspergillus penicillium fusarium rhizobium trifolium
geranium solanum triticum hordeum gossypium sorghum capsicum allium sativum sativa vulgare vulgaris officinale
officinalis aestivum annuum japonicum indicum nigrum album oxysporum typhimurium falciparum thaliana melanogaster
mycelium sporangium cambium herbarium aquarium stadium gymnasium auditorium symposium consortium compendium millennium
equilibrium premium alluvium pericardium periosteum cranium diploid haploid polyploid centroid ellipsoid sigmoid
asteroid humanoid android trapezoid baseline pipeline guideline timeline deadline coastline outline spline cosine
routine machine engine turbine magazine cuisine discipline doctrine marine alpine pristine crystalline feline canine
equine ovine genuine ozonation limestone sandstone milestone backbone cyclone monotone microphone telephone membrane
hurricane airplane hyperplane sugarcane holocene pleistocene miocene scene hygiene symbol patrol aerosol protocol
alcoholic acyclic harmony parsimony climate estimate coordinate candidate template substrate filtrate precipitate
distillate condensate aspirate lanceolate ovate pinnate vertebrate primate satellite composite finite infinite termite
landslide worldwide pesticide herbicide yellow violet purple orange""".split()
WORDS = frozenset(METALS + ANIONS + ACIDS + OTHERS)


def some_name(chance: Random) -> str:
    metal, anion = chance.choice(METALS), chance.choice(ANIONS)
    names = {
        f"{metal} {anion}": 6,
        f"{metal}({chance.choice(['II', 'III', 'IV'])}) {anion}": 1,
        f"{chance.choice(ACIDS)} acid": 2,
        chance.choice(" ".join(PHRASES.split()).split(", ")): 2,
        chance.choice(METALS + OTHERS): 2,
        chance.choice(FORMULAE): 5,
    }
    return chance.choices(list(names), list(names.values()))[0]
