"""Turns a model's markdown into safe HTML: whole (`markdown`), as it streams (`growing`), or as one line
of plain text (`preview`). What a person typed goes through `typed`.

`document` says what a text means, and everything else starts from its tree. `layout` makes `blocks` of that,
and the `sanitiser` is last.
"""
