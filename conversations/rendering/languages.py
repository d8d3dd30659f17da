"""The languages that are highlighted.

Nothing can interrupt a regular expression that backtracks, and it holds up the whole process. So of
Pygments' 600 lexers, only these widely used ones run. Try one on hostile text before adding it.
"""

from functools import cache

from pygments.lexers import get_all_lexers

_LEXERS = """ada apacheconf applescript asm awk bash batch c clojure cmake cobol coffeescript common-lisp
    console cpp crystal csharp css cuda cython d dart diff django docker elixir elm emacs-lisp erlang fish
    fortran fsharp gdscript gherkin gleam glsl go graphql graphviz groovy haskell hcl hlsl html http ini java
    javascript json json5 jsx julia kotlin less llvm lua make markdown matlab mysql nasm nginx nim nixos
    objective-c ocaml pascal perl php plpgsql postgresql powershell prolog protobuf pycon python racket ruby
    rust scala scheme scss solidity splus sql swift systemverilog terraform tex toml tsql tsx typescript
    vb.net verilog vhdl vim vue xml yaml zig"""


@cache
def highlighted_languages() -> frozenset[str]:
    """With all their aliases."""
    wanted = set(_LEXERS.split())
    every = (aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return frozenset(alias for aliases in every if wanted & set(aliases) for alias in aliases)
