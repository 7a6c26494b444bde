"""Fetch the public corpora, by pinned commit and checksum, and lay them out with our labels.

python -m bench.data.fetch DATA [--sets masc-train ...] [--charniak]
"""

import argparse
import csv
import hashlib
import shutil
import subprocess
import sys
import zipfile
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import pooch

from bench.data import bos_spenader
from vpematch import VpematchError

HERE = Path(__file__).parent
GITHUB = "https://raw.githubusercontent.com"
REPOSITORIES = {
    "masc": "oanc/masc/d0363fe147fab21147c1ab40aa7e20aa3fd14aaa",
    "craft": "UCDenver-ccp/CRAFT/2abe82b8bb8089448b84937d5f61d8c218011322",
    "ewt": "UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb",
    "nltk": "nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28",
    "bos-spenader": "chrzyki/candc/8216ced1007c1812475ff2da844f3a41f0189c77",
}
PENN_BRACKETS = {"(": "-LRB-", ")": "-RRB-"}


def read_sources():
    """A row with `members` is an archive, and its checksum is of those files end to end."""
    with (HERE / "sources.tsv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def set_of(source):
    return source["target"].split("/")[0]


def download(source, data, host):
    url = f"{host}/{REPOSITORIES[source['repository']]}/{quote(source['path'])}"
    target = data / source["target"]
    if not source["members"]:
        pooch.retrieve(url, f"sha256:{source['sha256']}", target.name, target.parent)
        return
    archive = Path(pooch.retrieve(url, None, PurePosixPath(url).name, data / "archives"))
    with zipfile.ZipFile(archive) as packed:
        names = sorted(name for name in packed.namelist() if fnmatch(name, source["members"]))
        files = {PurePosixPath(name).name: packed.read(name) for name in names}
    if hashlib.sha256(b"".join(files.values())).hexdigest() != source["sha256"]:
        archive.unlink()
        raise ValueError(f"the SHA256 hash of {source['members']} in {url} is not the known one")
    for name, content in files.items():
        save(target / name, content)


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content)
    draft.replace(path)


def write_tokens(folder):
    """A sentence a line, with `*` for a tree that has no words."""
    for path, sentences in bos_spenader.read_sentences(folder / "trees").items():
        escapes = {} if path.endswith(".conllu") else PENN_BRACKETS
        lines = (" ".join(escapes.get(word, word) for word in words) or "*" for words in sentences)
        save(folder / "tokens" / f"{Path(path).stem}.txt", "\n".join([*lines, ""]).encode())


def lay_out(folder, charniak):
    write_tokens(folder)
    if folder.name == "wsj":
        gold = bos_spenader.convert(folder / "bos-spenader", folder / "raw", folder / "trees")
        save(folder / "vpe.tsv", gold.encode())
    for labels in (HERE / "labels" / folder.name).glob("*.tsv"):
        shutil.copyfile(labels, folder / labels.name)
    if charniak and folder.name != "craft":
        options = ["--from", "tokens", "--parser", "charniak", "-o", folder / "charniak"]
        command = [sys.executable, "-m", "vpematch", "parse", folder / "tokens", *options]
        subprocess.run(command, check=True)


def main():
    sources = read_sources()
    names = list(dict.fromkeys(map(set_of, sources)))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder to fill; what is there is checked")
    parser.add_argument("--sets", nargs="+", choices=names, default=names, metavar="SET")
    parser.add_argument("--charniak", action="store_true", help="parse the tokens too (hours)")
    parser.add_argument("--host", default=GITHUB, help="a mirror of GitHub's raw files")
    options = parser.parse_args()
    pooch.get_logger().setLevel("WARNING")
    for name in options.sets:
        try:
            for source in sources:
                if set_of(source) == name:
                    download(source, options.data, options.host)
            if (options.data / name / "trees").is_dir():
                lay_out(options.data / name, options.charniak)
        except (OSError, ValueError, zipfile.BadZipFile, VpematchError) as error:
            parser.exit(2, f"cannot fetch {name}: {error}\n")
        print(options.data / name)


if __name__ == "__main__":
    main()
