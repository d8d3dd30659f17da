"""The checks that an opened folder, a restored backup and an imported export have in common."""

from hashlib import sha256

from tests.released.comparing import differences, differences_in_a_request

# Worked out afresh each time that they are shown, and so not among what was stored.
_DERIVED = ("branch_count", "preview", "expires_at")


def is_request(path):
    return "/request?" in path


def changed_answers(api, recorded):
    assert recorded
    for path, old in recorded.items():
        response = api.http.get(path)
        if response.status_code != 200:
            yield f"{path} answers {response.status_code}"
        elif is_request(path):
            yield from differences_in_a_request(old, response.json(), path)
        else:
            yield from differences(old, response.json(), lambda field, _: field in _DERIVED, path)


def trees_in(recorded):
    return [answer for answer in recorded.values() if "labels" in answer]


def changed_files(api, trees):
    """A file is named by the hash of its bytes."""
    turns = [turn for tree in trees for turn in tree["turns"]]
    holders = {part["sha256"]: turn["id"] for turn in turns for part in turn["parts"] if "sha256" in part}
    assert holders
    for digest, turn in holders.items():
        path = f"/turns/{turn}/files/{digest}"
        if sha256(api.http.get(path).content).hexdigest() != digest:
            yield path
