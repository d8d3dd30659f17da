"""What a search found, ready to show. The caller passes only rows that have been through the access check."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from conversations.core.parts import File
from conversations.core.reply import Whole
from conversations.core.vocabulary import Role
from conversations.models import Conversation, Turn
from conversations.rendering.drawings import with_drawings_named
from conversations.search.files import best_passage
from conversations.search.plain import plain_around
from conversations.search.query import Phrase
from conversations.search.ranking import Match
from conversations.search.reading import pieces_read_with, searchable_text
from conversations.search.snippets import Snippet, best_position, marked, snippet_of, whole_if_it_matches
from conversations.search.terms import APART


@dataclass(frozen=True)
class TurnHit:
    pieces: Sequence[Turn]
    """Those that the snippet was taken from."""
    snippet: Snippet

    @property
    def turn(self) -> Turn:
        return self.pieces[-1]

    @property
    def model_label(self) -> str:
        return str(self.turn.model).rpartition("/")[2]


@dataclass(frozen=True)
class FileHit:
    turn: Turn
    file: File
    name: Snippet
    snippet: Snippet


@dataclass(frozen=True)
class TitleHit:
    conversation_id: UUID
    title: Snippet


def turn_hits(turn_ids: Sequence[UUID], phrases: Sequence[Phrase]) -> list[TurnHit]:
    turns = Turn.objects.select_related("conversation").in_bulk(turn_ids)
    # One may have been deleted since it was ranked.
    return [_turn_hit(turns[turn_id], phrases) for turn_id in turn_ids if turn_id in turns]


def hits_of(matches: Sequence[Match], phrases: Sequence[Phrase]) -> list[TurnHit | FileHit]:
    """A turn that is found by the name of its file is shown as that file."""
    turns = Turn.objects.select_related("conversation").in_bulk([match.turn_id for match in matches])
    hits: list[TurnHit | FileHit] = []
    for match in matches:
        if (turn := turns.get(match.turn_id)) is None:
            continue
        if match.sha256:
            for file in [file for file in turn.files if file.sha256 == match.sha256][:1]:
                snippet = snippet_of(best_passage(file.sha256, phrases), phrases)
                hits.append(FileHit(turn, file, marked(file.name, phrases), snippet))
        elif named := file_named(turn, phrases):
            hits.append(FileHit(turn, named, marked(named.name, phrases), snippet_of(turn.preview, phrases)))
        else:
            hits.append(_turn_hit(turn, phrases))
    return hits


def file_named(turn: Turn, phrases: Sequence[Phrase]) -> File | None:
    return next((file for file in turn.files if whole_if_it_matches(file.name, phrases)), None)


def title_hits(conversation_ids: Sequence[UUID], phrases: Sequence[Phrase]) -> list[TitleHit]:
    titles = dict(Conversation.objects.filter(pk__in=conversation_ids).values_list("id", "title"))
    found = ((pk, whole_if_it_matches(titles.get(pk, ""), phrases)) for pk in conversation_ids)
    return [TitleHit(pk, title) for pk, title in found if title]


def snippet_from(pieces: Sequence[Turn], phrases: Sequence[Phrase]) -> Snippet:
    text, *unseen = searchable_text(pieces).split(APART)
    if pieces[-1].role != Role.USER:
        prose = with_drawings_named(text, lambda source: _words_found_in(source, phrases))
        shown = snippet_of(plain_around(prose, best_position(prose, phrases)), phrases)
        if shown.highlights:
            return shown
    snippet = snippet_of(text, phrases)
    if snippet.highlights or not unseen:
        return snippet
    # The words may be only in a take's instruction, or in a link's address.
    asked = snippet_of(pieces[0].instruction, phrases)
    return asked if asked.highlights else snippet_of(Whole(pieces).text, phrases)


def _words_found_in(source: str, phrases: Sequence[Phrase]) -> str:
    return " ".join(dict.fromkeys(words for words, is_hit in snippet_of(source, phrases).pieces if is_hit))


def _turn_hit(turn: Turn, phrases: Sequence[Phrase]) -> TurnHit:
    pieces = pieces_read_with(turn)
    return TurnHit(pieces, snippet_from(pieces, phrases))
