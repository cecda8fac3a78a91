"""The sample site's papers. They, their authors and their figures are made up."""

from demo.articles import Article

_CRAWLING = (
    "A. Example and B. Sample. Focused crawling of small academic sites. Journal of Sample Studies, 4:1-3, 2021."
)
_ENTRIES = "A. Example. Where does a citation end? Finding entries in untidy lists. In Proc. Sample Workshop, 2019."
_MANNERS = "C. Placeholder. Good manners for web robots. Journal of Sample Studies, 1:20-21, 2015."
_HOME_PAGES = "B. Sample and C. Placeholder. A census of researchers' home pages. In Proc. Sample Workshop, 2016."
_CARDS = "D. Specimen. From card catalogues to search engines. Sample University Press, 2009."

CRAWLING = Article(
    "Focused Crawling of Small Academic Sites",
    "Ada Example and Ben Sample",
    "Many papers are open only on their authors' own pages. We rank the links of a small site by their words, and "
    "follow the best one first. On made-up sites this reaches a publication list in fewer requests than a "
    "breadth-first crawl does.",
    "Most researchers keep a home page [1]. A crawler that visits one should ask for little, and slowly [2]. Once it "
    "has reached the list of papers, it must tell where each entry ends [3]. Algorithm 1 gives the order of visits.",
    (_HOME_PAGES, _MANNERS, _ENTRIES),
    table=(
        "Requests for each paper, by crawling order.",
        (
            ("Order", "Requests", "Recall"),
            ("Best first", "2.4", "0.97"),
            ("Breadth first", "6.1", "0.95"),
            ("Depth first", "9.8", "0.81"),
        ),
    ),
    figure=("Papers found at each depth from the home page.", (12, 58, 21, 6, 3)),
    algorithm=(
        "Best-first crawling",
        (
            "frontier := the home page",
            "while frontier is not empty do",
            "page := fetch the best link",
            "if page lists the title then return its link",
            "add the links of page to frontier",
            "end while",
        ),
    ),
    thanks="We thank the Sample Foundation for its patience, and the keepers of untidy web pages.",
)
ENTRIES = Article(
    "Where Does a Citation End? Finding Entries in Untidy Lists",
    abstract="Publication lists are written by hand, in every style. We split a list into entries by the shape of "
    "its lines, so that a title is paired with its own link and not with that of its neighbour.",
    text="Lists of papers are older than the web [1]. On home pages they follow no common format [2].",
    references=(_CARDS, _HOME_PAGES),
    table=(
        "Links that were paired rightly.",
        (("Method", "Tidy", "Untidy"), ("Nearest link", "0.91", "0.62"), ("Entries", "0.99", "0.94")),
    ),
)
PROOF = Article(
    "Proving That a File Is the Cited Paper",
    "Ben Sample, Ada Example and Cleo Placeholder",
    "A link beside a title may lead to slides, a supplement or another paper. We open each file that crawling "
    "gives, and compare its first page with the citation.",
    "Focused crawling finds a likely link in a few requests [1]. But even with the right entry [2], one link in ten "
    "leads to something else. Each wrong download also costs a site's goodwill [3], and home pages are many [4].",
    (_CRAWLING, _ENTRIES, _MANNERS, _HOME_PAGES),
    figure=("Wrong files among a hundred links, on six sites.", (9, 14, 4, 11, 17, 7)),
)
MANNERS = Article(
    "Good Manners for Web Robots",
    "Cleo Placeholder",
    "A robot should say who it is, read the rules of each site, and wait between its requests.",
    "Librarians have always asked before they copied [1].",
    (_CARDS,),
)
