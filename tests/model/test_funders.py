from pase_crawler.model.funders import funder_key

FUNDERS = [
    ["NSF", "U.S. National Science Foundation", "the National Science Foundation (NSF)", "US NSF", "NSF CAREER Award"],
    ["Swiss National Science Foundation", "Swiss National Science Foundation (NSF)", "SNSF"],
    ["National Natural Science Foundation of China", "Chinese National Science Foundation", "NSF of China", "NSFC"],
    ["National Science Foundation of Sri Lanka", "Sri Lanka National Science Foundation (NSF)"],
    ["National Institutes of Health", "National Institute of Health (USA)", "NIH"],
    ["Research Council of Norway", "The Norwegian Research Council"],
    ["National Research Foundation of Korea (NRF)", "Korean National Research Foundation"],
    ["National Research Foundation"],
    ["Fundação de Amparo à Pesquisa de São Paulo (FAPESP)", "São Paulo Research Foundation"],
    ["Tidewater Foundation", "Tidewater Postdoctoral Fellowship", "TIDEWATER"],
    ["Centre for Tides & Shores", "Center for Tides and Shores (CTS)"],
    ["US Department of Agriculture", "United States Department of Agriculture (USDA)"],
    ["Department of Agriculture"],
    ["国家自然科学基金"],
]


def test_the_spellings_of_a_funder_have_one_key_and_no_other_funder_has_it():
    keys = [set(map(funder_key, spellings)) for spellings in FUNDERS]
    assert [len(each) for each in keys] == [1] * len(FUNDERS)
    assert len(set.union(*keys) - {""}) == len(FUNDERS)


def test_a_name_without_words_has_no_key():
    assert funder_key("") == funder_key(" (–) ") == ""
