// How the modules talk to each other, and to the page.

// Every event between modules. Any other name, but for htmx's own, is a mistake.
const EVENTS = {
  "command:accepted": "The server has carried out a form's command: { form, action, body, from, to }",
  "conversation:changed": "The socket has redrawn what stands around the thread",
  "draft:replaced": "Another tab has changed or sent the draft with this key",
  "draft:restored": "A form has been filled in from its draft",
  "drafts:changed": "A draft has come or gone, or one that is not on screen has changed",
  "files:changed": "A draft's files have been drawn again",
  "grid:deleted": "The experiment that the tab shows is gone",
  "map:chosen": "Go to this turn: { turn, byPointer }",
  "map:deselect": "Clear the selection",
  "map:filtered": "The filter has changed",
  "map:matches": "The same filter matches other turns now",
  "map:move": "Put the cursor on this turn",
  "map:opened": "Something was chosen on the map, which a drawer would now cover",
  "map:place": "The map knows where the tab is",
  "map:reset": "The tab is in another conversation",
  "map:selected": "These ids are selected",
  "map:tree": "The tree's turns have changed",
  "move:dropped": "A later move has overtaken one that was loading: { draftMoves }",
  "notice:shown": "A notice is about to appear",
  "place:changed":
    "The tab is at a new place, or its own again: { from, draftMoves, keepsColumns, isAskedFor }",
  "place:leaving": "Back or Forward has been pressed",
  "place:moving": "The thread is about to be replaced by another",
  "place:refreshing": "The thread is about to be replaced by a newer copy",
  "scroll:rested": "The thread has stopped scrolling",
  "search:opened": "A hit has been chosen",
  "server:reached": "The server can be reached again",
  "sidebar:revision": "The list of conversations is at this revision",
  "thread:extended": "More turns of the same path have loaded",
  "tree:changed": "These rows of the map have changed",
  "tree:replaced": "Turns have left the tree or come back, so it must be fetched again",
};

function known(name) {
  if (!(name in EVENTS || name.startsWith("htmx:"))) throw new Error(`There is no event ${name}.`);
  return name;
}

export function announce(name, detail) {
  document.dispatchEvent(new CustomEvent(known(name), { detail }));
}

export function on(name, listener) {
  document.addEventListener(known(name), (event) => listener(event.detail));
}

// Listens on the document, since the elements come and go.
export function delegate(type, selector, listener) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) listener(element, event);
  });
}
