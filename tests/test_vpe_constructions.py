"""The ellipsis pack finds each construction however it is typed, with or without the encoder."""

import pytest
from conftest import needs

import vpematch

# Each text, with its triggers and their kinds.
FOUND = {
    "Who wants to cook? I will": "will vpe",
    "Did you ring her? I should've.": "'ve vpe",
    "You can come if you wanna.": "wanna vpe",
    "Will you tell him? I'm gonna.": "na vpe",
    "they think im angry but im not": "m vpe",
    "she can swim but i cant": "ca vpe",
    "i paid and you didnt lol": "did vpe",
    "ANN CAN SWIM BUT I CAN'T.": "CA vpe",
    "He said he would ring, but he **didn't** 😂": "did vpe",
    "- Ann has paid\n- Bo hasn't": "has vpe",
    "Although Tom didn't, Mia signed the lease.": "did vpe",
    "Please don't.": "do vpe",
    "Ann left early, and so did her uncle.": "did vpe",
    "you took it didnt you": "did tag",
    "Kim will eat the fish, and Lee will the rice.": "will pseudogap",
    "She trusts her dog more than she does her lodger.": "does pseudogap",
    "It matters more to him than it does to me": "does pseudogap",
    "It rains more than it did last year.": "did vpe",
}
LOOKALIKES = [
    "i wanna sleep",
    "You **can't** park here.",
    "I KNOW WHAT HE DID",
    "i should've stayed lol",
    "She washed up and he did the ironing.",
    "thats who he is",
]


@pytest.fixture(scope="module", params=["default", "neural"])
def pack(request):
    needs("en_core_web_sm", "text")
    if request.param == "neural":
        needs("transformers", "neural")
    return vpematch.load("vpe", neural=request.param == "neural")


def triggers(pack, texts):
    return {
        text: " ".join(f"{match.text} {match.kind}" for match in found)
        for text, found in zip(texts, pack.pipe(texts), strict=True)
    }


def test_each_construction_is_found_and_named(pack):
    assert triggers(pack, list(FOUND)) == FOUND


def test_lookalikes_are_not(pack):
    assert triggers(pack, LOOKALIKES) == dict.fromkeys(LOOKALIKES, "")
