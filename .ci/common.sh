step() { printf '\n== %s (%s s)\n' "$1" "$SECONDS"; }

# PyTorch's CPU build is a tenth the size; uv finds it wherever pip has been told to look.
# So the lowest declared PyTorch is not tried here: run tests/test_neural.py on it by hand.
TORCH=torch==2.13.0
export UV_FIND_LINKS=${UV_FIND_LINKS:-${PIP_FIND_LINKS:-}}
# Without bytecode, each of the several hundred commands in the tests would compile NumPy again.
unset PYTHONDONTWRITEBYTECODE

add_spacy_model() { cp -r "$WORK"/spacy/en_core_web_sm* "$1"/lib/python*/site-packages/; }
