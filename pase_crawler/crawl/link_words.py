"""The words that mark a link as leading towards papers. Each matches the start of a word."""

_LISTS_OF_PAPERS = (
    "publication pubs publ paper article preprint reprint bibliograph writing manuscript veroffentlich aufsatz "
    "schriften pubblicazion articol articulo artigo proceeding anais actes actas atti accepted "
    "публикаци статьи 論文 论文 業績 著作 発表 发表 成果 논문"
)
_NEAR_PAPERS = (
    "research talk group laborator citation labs project work report thes cv vita program recherche travaux equipe "
    "forschung arbeitsgruppe investigacion pesquisa producao ricerca grupo gruppo onderzoek badania forskning "
    "исследовани 研究 科研 연구"
)
LINK_WORDS = (*_LISTS_OF_PAPERS.split(), *_NEAR_PAPERS.split())
WEAKER_WORDS = frozenset(_NEAR_PAPERS.split())
"""The best-first order gives these less weight than the rest."""
