"""Nielsen's learners, and LightGBM. Each takes rows of strings and says which questions are yes.

TiMBL and OpenNLP are programs (Debian: timbl, opennlp); scikit-learn is in the `bench` extra.
"""

import subprocess
import tempfile
from pathlib import Path

import lightgbm
import numpy as np
from nltk.tag import BrillTaggerTrainer, DefaultTagger
from nltk.tbl import Feature, Template
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from bench.particles.front_end import timbl

GIS_PARAMETERS = "Algorithm=MAXENT\nIterations=100\nCutoff=1\n"
PRIOR_VARIANCE = 10


def classes(answers):
    return np.where(answers, "yes", "no")


def memory_based(rows, answers, questions):
    """TiMBL's defaults, as in the paper, but for its TRIBL2 search, which is many times quicker."""
    training = np.column_stack([rows, classes(answers)])
    return np.array(timbl(training.tolist(), questions.tolist(), ["-a4"])) == "yes"


def gis_maxent(rows, answers, questions):
    """OpenNLP's generalised iterative scaling, with no smoothing, as in the paper."""

    def bags(table):
        return [" ".join(f"f{n}v{cell}" for n, cell in enumerate(row)) for row in table.tolist()]

    def opennlp(*arguments, text=None):
        options = {"cwd": folder, "capture_output": True, "text": True, "check": True}
        return subprocess.run(["opennlp", *arguments], input=text, **options).stdout

    with tempfile.TemporaryDirectory() as folder:
        lines = map(" ".join, zip(classes(answers), bags(rows), strict=True))
        Path(folder, "train").write_text("\n".join(lines))
        Path(folder, "params").write_text(GIS_PARAMETERS)
        opennlp("DoccatTrainer", *"-lang en -params params -data train -model model".split())  # noqa: SIM905
        # An empty line ends a document.
        output = opennlp("Doccat", "model", text="".join(f"{bag}\n\n" for bag in bags(questions)))
    labels = [line.split()[0] for line in output.splitlines() if line.startswith(("yes\t", "no\t"))]
    assert len(labels) == len(questions)
    return np.array(labels) == "yes"


def one_hot(rows, questions):
    encoder = OneHotEncoder(handle_unknown="ignore", dtype=np.float32).fit(rows)
    return encoder.transform(rows), encoder.transform(questions)


def lbfgs_maxent(rows, answers, questions):
    """With a Gaussian prior."""
    known, asked = one_hot(rows, questions)
    return LogisticRegression(C=PRIOR_VARIANCE, max_iter=200).fit(known, answers).predict(asked)


def decision_tree(rows, answers, questions):
    known, asked = one_hot(rows, questions)
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    return tree.fit(known, answers).predict(asked)


def boosted_trees(rows, answers, questions):
    known, asked = one_hot(rows, questions)
    parameters = {"objective": "binary", "min_data_in_leaf": 5, "lambda_l2": 1, "verbosity": -1}
    data = lightgbm.Dataset(known, answers)
    return lightgbm.train(parameters | {"num_threads": 1}, data, 200).predict(asked) > 0.5


def transformation_based(rows, answers, questions):
    """NLTK's Brill trainer. A candidate is a sentence of one token, which is its row."""

    def column(number):
        read = staticmethod(lambda tokens, index: tokens[index][0][number])
        return type(f"Column{number}", (Feature,), {"extract_property": read})([0])

    columns = [column(number) for number in range(rows.shape[1])]
    templates = [Template(a, b) for n, a in enumerate(columns) for b in columns[:n]]
    templates += [
        Template(columns[0], a, b) for a, b in zip(columns[1:], columns[2:], strict=False)
    ]
    sentences = [[pair] for pair in zip(map(tuple, rows.tolist()), classes(answers), strict=True)]
    trainer = BrillTaggerTrainer(DefaultTagger("no"), templates, deterministic=True)
    tagger = trainer.train(sentences, max_rules=100)
    return np.array([tagger.tag([tuple(row)])[0][1] == "yes" for row in questions.tolist()])


LEARNERS = {
    "MBL": memory_based,
    "GIS": gis_maxent,
    "L-BFGS": lbfgs_maxent,
    "tree": decision_tree,
    "TBL": transformation_based,
    "LightGBM": boosted_trees,
}
