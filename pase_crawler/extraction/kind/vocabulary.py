"""The words that give a kind away, in the form that `similarity.words` leaves them.

A list pools several languages, so that what the model learns from one of them holds for the others.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from pase_crawler.model.similarity import words


def _terms(text: str) -> frozenset[str]:
    return frozenset(term.strip() for term in text.split(","))


PHRASES = {
    "thesis": _terms(
        "thesis, dissertation, proefschrift, tesis, tese, tesi, dissertacao, these de, these presentee, these pour, "
        "memoire de, memoire presente, masterarbeit, bachelorarbeit, diplomarbeit, doktorarbeit, habilitation, "
        "habilitationsschrift, avhandling, examensarbete, rozprawa, praca magisterska, vaitoskirja, monografia, "
        "диссертация, 学 位, 博 士, 修 士, 硕 士"
    ),
    "degree": _terms(
        "partial fulfillment, partial fulfilment, partial satisfaction, degree of, doctor of, master of, bachelor of, "
        "of philosophy, the requirements, submitted to, submitted in, submitted for, graduate school, "
        "graduate college, graduate studies, committee, supervisor, supervised by, advisor, adviser, approved by, "
        "examiner, zur erlangung, grades, vorgelegt, gutachter, betreuer, docteur, doctorale, le grade, jury, "
        "soutenue, directeur de, ter verkrijging, promotor, grado de, titulo de, orientador, obtencao, dottorato, "
        "relatore, laurea"
    ),
    "cv": _terms(
        "curriculum vitae, curriculum, vitae, vita, cv, resume of, lebenslauf, curriculo, biographical sketch, "
        "biosketch, publication list, of publications, hoja de, 履 歴, 简 历"
    ),
    "career": _terms(
        "ph d, phd, b sc, bsc, m sc, msc, b a, m a, b s, m s, assistant professor, associate professor, postdoctoral, "
        "postdoc, post doctoral, research assistant, teaching assistant, research fellow, fellowship, scholarship, "
        "visiting, intern, internship, award, prize, cum laude, gpa, citizenship, nationality, of birth, advisor, "
        "lecturer, reviewer, linkedin, doctorat, licence, stage, bourse, promotion, studium, abitur, licenciatura, "
        "doctorado, doutorado, mestrado, beca"
    ),
    "course": _terms(
        "syllabus, homework, hw, assignment, problem set, pset, exam, midterm, quiz, examination, worksheet, "
        "exercises, exercise sheet, problem sheet, example sheet, practice problems, solutions, course outline, "
        "coursework, recitation, lecture, due, instructor, semester, ubungsblatt, ubung, ubungen, klausur, vorlesung, "
        "wintersemester, sommersemester, examen, devoir, travaux diriges, td, exercices, corrige, ejercicios, tarea, "
        "prova, exercicios, ementa, esercizi, esame, tentamen"
    ),
    "teaching": _terms(
        "office hours, this course, the course, this class, in class, students will, grading, grade, grades, "
        "prerequisites, prerequisite, textbook, readings, attendance, final exam, homework, assignments, late, "
        "plagiarism, academic integrity, instructor, credits, due date, due on, due by, submit, hand in, turn in, "
        "your answer, your answers, your work, your name, your solution, your code, calculators, closed book, hint, "
        "abgabe, punkte, aufgabe, hinweis, exercice, bareme, ejercicio, puntos, questao, esercizio"
    ),
    "supplement": _terms(
        "supplement, supplementary, supplemental, supplimentary, appendix, appendices, supporting information, "
        "supporting material, supporting online, additional file, additional material, electronic companion, "
        "anhang, annexe, annexes, anexo, apendice, appendice, suplementar, suplementario, supplementaire"
    ),
    "main_text": _terms(
        "main text, main paper, main article, main manuscript, main body, this appendix, this supplement, "
        "this supplementary, this supplemental, this document, file includes, and unedited, proof of, the paper"
    ),
    "paper": _terms(
        "this paper, this article, this work, this study, this essay, this chapter, this note, this letter, "
        "we propose, we present, we show, we study, we find, we argue, i argue, i will, our results, et al, "
        "related work, in section, cet article, dieser beitrag, diesem beitrag, este articulo, este trabajo, "
        "este artigo, este trabalho, questo articolo"
    ),
    "publisher": _terms(
        "doi, arxiv, issn, journal, proceedings, vol, volume, received, accepted, published, copyright, "
        "rights reserved, corresponding author, preprint, working paper, discussion paper, technical report, jel, "
        "subject classification, to appear, forthcoming, draft, elsevier, springer, ieee, acm, wiley, revista, revue"
    ),
    "institution": _terms(
        "university, department, institute, school, college, laboratory, faculty, universitat, universite, "
        "universidad, universidade, universita, universiteit, institut, instituto"
    ),
    "talk": _terms("joint work, outline, agenda, talk, slides, presentation, seminar, thank you, vortrag, expose"),
    "office": _terms(
        "dear, sincerely, regards, faithfully, invoice, receipt, subtotal, vat, amount due, payment, signature, "
        "please, tick, applicant, application form, registration, register, minutes of, attendees, apologies, "
        "seconded, adjourned, action items, newsletter, subscribe, coffee break, lunch, keynote, for papers, "
        "deadline, venue, tickets, user manual, user guide, installation, troubleshooting, warranty, click, "
        "press release, hereby, agreement, sehr geehrte, rechnung, unterschrift, anmeldung, facture, veuillez, "
        "cordialement, factura, firma"
    ),
    "calendar": _terms(
        "monday, tuesday, wednesday, thursday, friday, mondays, tuesdays, wednesdays, thursdays, fridays, week, room, "
        "spring, fall, autumn, winter, montag, dienstag, mittwoch, donnerstag, freitag, lundi, mardi, jeudi, semana"
    ),
}
"""Phrases of one or two words, looked for anywhere."""

FREQUENT = {
    "you": _terms("you, your, yours, vous, votre, usted, voce, ihre"),
    "we": _terms("we, our, wir, nous, notre, nosotros"),
    "joining": _terms(
        "the, that, is, are, which, this, be, it, as, not, but, ist, dass, nicht, die, das, sich, que, est, les, qui, "
        "une, se, los, una, uma, che, non, het, een, の, は, 的"
    ),
    "task": _terms(
        "prove, show, find, compute, calculate, explain, describe, write, determine, solve, evaluate, sketch, give, "
        "answer, question, problem, solution, points, zeigen, berechnen, bestimmen, montrer, calculer, calcule, "
        "demuestre"
    ),
}
"""Words whose share of the text counts."""

HEADINGS = {
    "abstract": _terms("abstract, a b s t r a c t, summary, zusammenfassung, resume, resumen, resumo, sommario, 摘 要"),
    "keywords": _terms("keywords, key words, index terms, ccs concepts, mots cles, palabras clave, palavras chave"),
    "introduction": _terms(
        "introduction, background, einleitung, einfuhrung, introduccion, introducao, introduzione, inleiding, введение"
    ),
    "conclusion": _terms(
        "conclusion, conclusions, concluding remarks, discussion, conclusions and future work, fazit, conclusiones, "
        "conclusao, conclusioni"
    ),
    "references": _terms(
        "references, bibliography, works cited, literature cited, references and notes, literatur, "
        "literaturverzeichnis, bibliographie, referencias, bibliografia, литература, 参 考 文 献"
    ),
    "contents": _terms("contents, table of contents, inhaltsverzeichnis, table des matieres, indice, sumario"),
    "front_matter": _terms(
        "acknowledgements, acknowledgments, declaration, dedication, list of figures, list of tables, preface, "
        "danksagung, remerciements, agradecimientos, agradecimentos"
    ),
    "cv": _terms(
        "education, employment, experience, work experience, professional experience, research experience, positions, "
        "academic positions, appointments, academic appointments, research interests, interests, publications, "
        "selected publications, journal articles, awards, honors, honours, grants, funding, fellowships, teaching, "
        "teaching experience, service, skills, technical skills, languages, invited talks, talks, contact, "
        "contact information, personal information, personal details, ausbildung, berufserfahrung, werdegang, "
        "publikationen, sprachen, formation, experience professionnelle, enseignement, langues, competences, "
        "formacion, formacion academica, experiencia, publicaciones, idiomas, formacao, formacao academica, istruzione"
    ),
    "course": _terms(
        "course description, course overview, course objectives, learning objectives, learning outcomes, objectives, "
        "prerequisites, grading, assessment, requirements, course requirements, readings, required texts, textbook, "
        "textbooks, schedule, course schedule, office hours, instructor, instructions, assignments, policies, homework"
    ),
}
"""What a line says when it is a heading, or opens with one."""

_SUPPLEMENT = re.compile(
    r"\b(?:suppl[ei]ment(?:ary|al)? (?:online )?"
    r"(?:materials?|information|appendi\w+|data|methods|figures?|tables?|notes?|text|files?|results|document|content"
    r"|proofs?|analys[ei]s|experiments|details|discussion|movies?|videos?)|additional (?:data )?file \d+"
    r"|supporting (?:online )?(?:information|materials?)|(?:supplement|appendi\w+) (?:to|for)"
    r"|(?:online|web|internet|technical|electronic) (?:only )?(?:appendi\w+|supplement|companion))\b"
    r"|^(?:si )?(?:appendix|appendices|supplement|supplementary)(?: [a-z]?\d*)?$"
)
_HAS_SUPPLEMENT = re.compile(
    r"\b(?:with|includ\w+|available|contains?|see|and|plus|view|access\w*|found|has|online at)\b"
)


_KNOWN = frozenset[str]().union(*PHRASES.values())
_KNOWN_PAIRS = frozenset(tuple(phrase.split()) for phrase in _KNOWN if " " in phrase)


def known_phrases(run: Sequence[str]) -> frozenset[str]:
    """The words, and the pairs of neighbours, that are among `PHRASES`."""
    return _KNOWN.intersection(run).union(map(" ".join, _KNOWN_PAIRS.intersection(pairwise(run))))


def names_supplement(line: str) -> bool:
    """Whether a line labels its document a supplement, and does not just point to one."""
    text = " ".join(words(line))
    found = _SUPPLEMENT.search(text)
    if not found or len(text[: found.start()].split()) > 2:
        return False
    names_paper = re.search(r" (?:for|to|of)\b", text[found.start() : found.end() + 4])
    return bool(names_paper or len(text.split()) < 8) and not _HAS_SUPPLEMENT.search(text[: found.end() + 25])
