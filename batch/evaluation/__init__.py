"""`boxrec evaluate`: how well a snapshot's scores answer questions that it was not trained on."""

from boxrec.batch.evaluation.figures import Evaluation, Figure, evaluate
from boxrec.batch.evaluation.page import report_page
from boxrec.batch.evaluation.questions import read_questions

__all__ = ["Evaluation", "Figure", "evaluate", "read_questions", "report_page"]
