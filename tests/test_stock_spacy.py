"""Raw text gets the parse that spaCy itself gives, though we run its pipeline in our own way."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import needs

from vpematch import Corpus

TEXTS = [
    "There are two of them, but I saw it and you saw those.",
    "We're gonna win, so let's go. It ain't over, y'all.",
    "They have got ta leave before the geese have flown.",
    # No rule may reach from the end of one text to the start of the next.
    "She would never let",
    "'s own car was sold, and what was left was there",
    "is that all?",
    "Saw the saw? It leaves leaves that were better than the best.",
]
VALUES = ("label", "token", "tag", "upos", "lemma", "dep", "governor.token", "feat.Case")
OWN_RULES = [
    {"patterns": [[{"DEP": "det"}, {}, {"TAG": {"REGEX": "^VB"}}]], "attrs": {"LEMMA": "third"}}
    | {"index": -1},
    {"patterns": [[{"text": "saw"}], [{"LOWER": "leaves"}]], "attrs": {"TAG": "FW", "POS": "X"}},
    # It sees the tags as the tagger gave them, and overrules the rules before it.
    {"patterns": [[{"TAG": "FW"}], [{"NORM": "going"}]], "attrs": {"LEMMA": "later"}},
    {"patterns": [[{"IS_PUNCT": True}, {"DEP": {"NOT_IN": ["cc"]}}]], "attrs": {"DEP": "dep"}},
]
WITH_A_REPEAT = {"patterns": [[{"TAG": "DT"}, {"OP": "+"}, {"TAG": "."}]], "attrs": {"LEMMA": "x"}}


@pytest.fixture(scope="module")
def stock():
    needs("en_core_web_sm", "text")
    import spacy

    return spacy.load("en_core_web_sm", exclude=["ner", "senter"])


def annotation(corpus):
    names = [f"value_{number}" for number in range(len(VALUES))]
    words = corpus.search("__ !< __").emit(*map("{} = {}".format, names, VALUES))
    return list(zip(*words.table(*names).values(), strict=True))


def test_rules_on_arcs_and_on_several_words(stock):
    ours = annotation(Corpus.from_texts(TEXTS, jobs=1))
    assert ours == annotation(Corpus(stock.pipe(TEXTS)))
    lemmas = [(word, lemma) for word, _, _, _, lemma, *_ in ours]
    assert {("gon", "go"), ("ta", "to"), ("ai", "be"), ("flown", "fly")} <= set(lemmas)
    assert lemmas.count(("'s", "us")) == 1
    assert {case for word, *_, case in ours if word in ("it", "It")} == {"Nom", "Acc"}


def test_newspaper_text_differs_by_rounding_at_most(stock, data):
    files = sorted((data / "wsj/raw").iterdir())[:45]
    lines = [" ".join(line.split()) for f in files for line in f.read_text("latin-1").splitlines()]
    texts = [line for line in lines if line[1:].islower() and "*" not in line]
    ours, theirs = (
        annotation(Corpus.from_texts(texts, jobs=1)),
        annotation(Corpus(stock.pipe(texts))),
    )
    assert len(ours) > 2_000
    assert sum(own != other for own, other in zip(ours, theirs, strict=True)) <= len(ours) // 500


def test_a_users_pipeline_with_rules_of_its_own(stock, tmp_path):
    import spacy

    stock.to_disk(tmp_path)
    own = spacy.load(tmp_path)
    own.get_pipe("attribute_ruler").add_patterns(OWN_RULES)
    own.add_pipe("attribute_ruler", "repeats").add_patterns([WITH_A_REPEAT])
    own.to_disk(tmp_path)
    ours = annotation(Corpus.from_texts(TEXTS, parser=str(tmp_path), jobs=1))
    assert ours == annotation(Corpus(own.pipe(TEXTS)))
    assert {"third", "later", "x"} <= {lemma for _, _, _, _, lemma, *_ in ours}


def hand_built_encoder(width: int):
    """Its layers have the names of spaCy's own, but are nested in another way."""
    from thinc.api import Dropout, LayerNorm, Maxout, chain, expand_window, residual, with_array

    blocks = (
        residual(chain(expand_window(1), Maxout(width, 3 * width), LayerNorm(width), Dropout(0.0)))
        for _ in range(2)
    )
    return with_array(chain(*blocks), pad=2)


@pytest.mark.filterwarnings("ignore:the feature Case occurs nowhere")
@pytest.mark.parametrize(
    ("architecture", "shape"),
    [
        ("spacy.MaxoutWindowEncoder.v2", {"window_size": 2, "depth": 3, "maxout_pieces": 2}),
        ("spacy.MaxoutWindowEncoder.v2", {"window_size": 1, "depth": 1, "maxout_pieces": 2}),
        ("spacy.MishWindowEncoder.v2", {"window_size": 1, "depth": 2}),
        ("hand_built_encoder", {}),
    ],
)
def test_a_users_pipeline_with_another_encoder(stock, tmp_path, architecture, shape):
    """Untrained, so its tags are nonsense, but they still hang on each word's context."""
    import spacy

    spacy.registry.architectures.register("hand_built_encoder", func=hand_built_encoder)
    spacy.util.fix_random_seed(0)
    model = stock.config.interpolate()["components"]["tok2vec"]["model"]
    model["encode"] = {"@architectures": architecture, "width": model["encode"]["width"], **shape}
    stock.to_disk(tmp_path)
    own = spacy.load(tmp_path)
    tok2vec = own.replace_pipe("tok2vec", "tok2vec", config={"model": model})
    tok2vec.model.initialize([own.make_doc(TEXTS[0])])
    own.to_disk(tmp_path)
    # Mish's encoder lets a text see its neighbours in the batch. These few fit in one.
    ours = annotation(Corpus.from_texts(TEXTS, parser=str(tmp_path), jobs=1))
    assert ours == annotation(Corpus(own.pipe(TEXTS)))
    assert ours != annotation(Corpus(stock.pipe(TEXTS)))


def test_the_default_model_is_of_the_kind_that_we_quicken(stock):
    """If a new spaCy built it otherwise, the results would be right but come slowly."""
    import spacy

    from vpematch.readers.parsers.spacy_layers import quickened

    own = spacy.load("en_core_web_sm", exclude=["ner", "senter"])
    assert [name for name, part in own.pipeline if quickened(part)] == ["tok2vec", "parser"]


def test_a_users_own_spacy_stays_as_it_was(stock):
    from thinc.api import NumpyOps, get_current_ops
    from threadpoolctl import threadpool_info, threadpool_limits

    def modals(text):
        return Corpus.from_text(text, "text").search("MD").count()

    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(modals, ["I can.", "We can, so you must."] * 2)) == [1, 2] * 2
        assert modals("I can.") == 1
        assert [own for own in before if own not in threadpool_info()] == []
    layers = [layer for own in ("tok2vec", "parser") for layer in stock.get_pipe(own).model.walk()]
    for ops in (get_current_ops(), *(layer.ops for layer in layers)):
        assert type(ops) is NumpyOps and ops.use_blis
