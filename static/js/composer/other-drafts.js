// Shows the way to this conversation's drafts that are not on screen.
import { element } from "../lib/elements.js";
import { on } from "../lib/events.js";
import { tree } from "../map/tree.js";
import { place, turnElement, turnUrl } from "../place/place.js";
import { ABOUT, anyDraft, borrowDraft, draftKeys, writeDraft } from "./draft-store.js";
import { changeDraft } from "./drafts.js";

const MESSAGE_OR_EDIT = /^(edit:)?([\w-]{36})(-columns)?$/;
const SHOWN_LENGTH = 200;

const list = document.getElementById("other-drafts");

function listed(key) {
  const [, isEdit, id, isColumns] = key.match(MESSAGE_OR_EDIT) ?? [];
  const { conversation, draftKey } = place();
  const { text = "", files, [ABOUT]: about } = anyDraft(key);
  const isOurs =
    id && conversation && (tree.turns.has(id) || [id, about?.conversation].includes(conversation));
  if (!isOurs || key === draftKey || (isEdit && turnElement(id))) return [];
  const turnsUrl = tree.turns.has(id) && turnUrl(id, { fork: !isEdit });
  const url = id !== conversation ? turnsUrl : isColumns ? about?.url : turnUrl(null, { fork: true });
  const words = text.slice(0, SHOWN_LENGTH) || JSON.parse(files)[0].name;
  return [{ key, url, words, label: isEdit ? "Unsaved edit" : "Unsent draft" }];
}

function moveHere(key) {
  borrowDraft(key);
  const { text, files } = anyDraft(key) ?? {};
  const { draftKey } = place();
  changeDraft(draftKey, "text", (already) => [already, text].filter(Boolean).join("\n\n"));
  if (files)
    changeDraft(draftKey, "files", (already) =>
      JSON.stringify([already || "[]", files].flatMap((each) => JSON.parse(each))),
    );
  writeDraft(key, {});
  document.getElementById("message").focus();
}

function line({ key, url, words, label }) {
  const link = url ? element("a", { href: url }, "Go to it") : null;
  link?.toggleAttribute("data-visit");
  return element(
    "div",
    { className: "banner banner--line row" },
    element("span", { className: "grow clip" }, `${label} elsewhere: `, element("bdi", {}, words)),
    link,
    element("button", { className: "quiet", onclick: () => moveHere(key) }, "Move it here"),
  );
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
