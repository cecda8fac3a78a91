"""Sample PDFs of each kind of document."""

from demo.documents import PROSE, first_page, paper, pdf, slides

TITLE = "Sorting Networks for Sparse Inputs"
_CAREER = [
    (12, "Education"),
    (10, "2012-2016 PhD in Computing, Sample University"),
    (10, "2009-2012 BSc in Mathematics, Sample College"),
    (12, "Employment"),
    (10, "2019-present Assistant Professor, Sample University"),
    (10, "2016-2019 Postdoctoral Fellow, Sample Institute"),
    (12, "Awards"),
    (10, "2018 Sample Prize"),
]
_RULES = [
    (10, "Instructor: Ada Example. Office hours: Tuesday 2:00, Room 4."),
    (12, "Course Description"),
    (10, "In this course students will learn to sort. The textbook and the readings are in the library."),
    (12, "Grading"),
    (10, "Homework counts for half of your grade, and the final exam for the rest. Late assignments earn nothing."),
]
_DEGREE = [
    (12, "A thesis submitted in partial fulfillment of the requirements for the degree of Doctor of Philosophy"),
    (12, "Sample University, 2020"),
]
_PROOFS = [
    (12, "A.1 Proof of the First Theorem"),
    (10, "This appendix proves what the main text only states."),
    *PROSE[:2],
    (9, "Table S1: The inputs."),
]


def syllabus(title=TITLE, label="CS 401 Syllabus, Fall 2020"):
    return pdf([(17, title), (12, label), *_RULES], _RULES)


def talk(title):
    """Slides with enough text not to be sent to OCR, which is slow."""
    point = [(20, "What the method assumes, where it fails, and what we will try next")]
    return pdf([(32, title), (20, "Ada Example"), *point], [(28, "Outlook"), *point], size=(720, 405))


def cv():
    return pdf([(18, "Ada Example"), (12, "Curriculum Vitae"), *_CAREER], _CAREER)


def appendix(title=TITLE):
    return pdf([(17, title), (11, "Ada Example"), (12, "Appendix A: Omitted Proofs"), *_PROOFS], _PROOFS)


def letter():
    text = "Thank you for your registration. Please send your payment and your signature to our office by Friday."
    return pdf([(14, "The Sample Town Sailing Club"), (10, "Dear Ms Example,"), (10, text), (10, "Yours sincerely,")])


SAMPLES = {
    "paper": paper(TITLE, pages=8),
    "thesis": pdf([(20, TITLE), (14, "Ada Example"), *_DEGREE], [], first_page("Chapter 1", ""), *[PROSE[:1]] * 70),
    "slides": slides(TITLE),
    "poster": pdf([(60, TITLE), (40, "Ada Example"), *[(24, PROSE[0][1])] * 6], size=(2384, 3370)),
    "cv": cv(),
    "course": syllabus(),
    "supplement": appendix(),
    "other": letter(),
}
