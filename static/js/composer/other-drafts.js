// Shows the way to this conversation's drafts that are not on screen.
import { element } from "../lib/elements.js";
import { on } from "../lib/events.js";
import { tree } from "../map/tree.js";
import { place, turnElement, turnUrl } from "../place/place.js";
import { ABOUT, anyDraft, borrowDraft, draftKeys, shownDraft, versionOf, writeDraft } from "./draft-store.js";
import { addToDraft } from "./drafts.js";

const MESSAGE_OR_EDIT = /^(edit:)?([\w-]{36})(-columns.*)?$/;
const SHOWN_LENGTH = 200;

const list = document.getElementById("other-drafts");

export const glimpseOf = ({ text, files }) => text?.slice(0, SHOWN_LENGTH) || JSON.parse(files)[0].name;

function listed(key) {
  const [, isEdit, id, isColumns] = key.match(MESSAGE_OR_EDIT) ?? [];
  const { conversation, draftKey } = place();
  const about = anyDraft(key)[ABOUT];
  const isOurs =
    id && conversation && (tree.turns.has(id) || [id, about?.conversation].includes(conversation));
  const isInTheBox = key === draftKey || (about && about.version === versionOf(shownDraft(draftKey)));
  if (!isOurs || isInTheBox || (isEdit && turnElement(id))) return [];
  const turnsUrl = tree.turns.has(id) && turnUrl(id, { fork: !isEdit });
  const url = id !== conversation ? turnsUrl : isColumns ? about?.url : turnUrl(null, { fork: true });
  const words = glimpseOf(anyDraft(key));
  const what = isEdit ? "unsaved edit" : "unsent draft";
  return [{ key, url, words, label: url ? `Go to your ${what}: ` : `Your ${what} on a pruned branch: ` }];
}

function moveHere(key) {
  borrowDraft(key);
  addToDraft(place().draftKey, anyDraft(key) ?? {});
  writeDraft(key, {});
  document.getElementById("message").focus();
}

function line({ key, url, words, label }) {
  const way = element(
    url ? "a" : "span",
    { className: "grow clip", href: url },
    label,
    element("bdi", {}, words),
  );
  way.toggleAttribute("data-visit");
  const move = element("button", { className: "quiet", onclick: () => moveHere(key) }, "Move it here");
  return element("div", { className: "banner banner--line row" }, way, move);
}

let drawn = "";

// Only when it differs, so that no click is lost.
function draw() {
  const drafts = draftKeys().flatMap(listed);
  if (drawn === JSON.stringify(drafts)) return;
  drawn = JSON.stringify(drafts);
  list.replaceChildren(...drafts.map(line));
}

for (const name of ["drafts:changed", "map:tree", "map:place", "thread:extended"]) on(name, draw);
draw();
