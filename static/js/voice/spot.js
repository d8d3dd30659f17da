// The point in a draft at which dictation began, which stays known while its person types and moves about.
import { borrowDraft, hasWords, shownDraft } from "../composer/draft-store.js";
import { changeDraft } from "../composer/drafts.js";
import { on } from "../lib/events.js";
import { place, turnElement } from "../place/place.js";

const message = document.getElementById("message");

let spot = null;

export function markSpot() {
  const { value, selectionEnd } = message;
  spot = { at: place(), before: value.slice(0, selectionEnd), after: value.slice(selectionEnd) };
}

// Where the draft goes along with the tab, as after a send, so does the spot.
on("place:changed", ({ from, draftMoves }) => {
  const goesAlong =
    ["whole", "own", "words"].includes(draftMoves) || (draftMoves === "if-gone" && !turnElement(from.end));
  if (goesAlong && spot?.at.draftKey === from.draftKey && !hasWords(shownDraft(from.draftKey)))
    spot.at = place();
});

// Never inside a word that has been typed since.
function offsetIn(text) {
  const { before, after } = spot;
  if (text === before + after) return before.length;
  if (!text.startsWith(before)) return text.length - (text.endsWith(after) ? after.length : 0);
  const restOfWord = /\S$/.test(before) ? text.slice(before.length).search(/[^\p{L}\p{N}'’]|$/u) : 0;
  return before.length + restOfWord;
}

// Gives the address of the draft, if it is not the one on screen.
export function addAtSpot(words) {
  const { at } = spot;
  const { value, selectionStart, selectionEnd } = message;
  const isShown = at.draftKey === place().draftKey;
  let offset;
  let added;
  if (!isShown) borrowDraft(at.draftKey);
  const withWords = (text) => {
    offset = offsetIn(text);
    const [head, tail] = [text.slice(0, offset), text.slice(offset)];
    added = `${/\S$/.test(head) ? " " : ""}${words}${/^[^\s.,;:!?)]/.test(tail) ? " " : ""}`;
    return head + added + tail;
  };
  changeDraft(at.draftKey, "text", withWords, at);
  if (!isShown) return at.url;
  const moved = (caret) => caret + (caret >= offset ? added.length : 0);
  if (value !== message.value) message.setSelectionRange(moved(selectionStart), moved(selectionEnd));
  message.dispatchEvent(new InputEvent("input", { bubbles: true }));
}
