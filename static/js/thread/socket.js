// Tells the server what this tab shows, and passes on what it sends back. htmx swaps each frame's `content`.
import { uploadsFor } from "../composer/attachments.js";
import { hasWords, ownDraft } from "../composer/draft-store.js";
import { showNotice } from "../composer/notice.js";
import { announce, on } from "../lib/events.js";
import { refresh } from "../place/navigation.js";
import { place, withQuery } from "../place/place.js";

let connection = null;
let view = 0;
// Every change up to this revision is in both the thread and the map.
let known = { conversation: null, revision: 0 };

function watch() {
  view += 1;
  const { conversation, end, columns, grid, isFork } = place();
  const shown = {
    view,
    conversation,
    end,
    columns,
    grid,
    // The server takes only a short message, and sends again what this leaves out.
    held: [...document.querySelectorAll("[data-digest]")].slice(-230).map(({ dataset }) => dataset.digest),
    revision: known.revision,
    follows: !isFork,
    visible: !document.hidden,
  };
  if (connection?.socket?.readyState === WebSocket.OPEN) {
    connection.socket.send(JSON.stringify(shown));
  }
}

function knowNoMoreThan(revision) {
  const { conversation } = place();
  known = {
    conversation,
    revision: conversation === known.conversation ? Math.min(known.revision, revision) : revision,
  };
}

// The address that this tab had, while it is held as a fork for its draft's sake.
let heldAt = null;

function hasOwnWords() {
  return hasWords(ownDraft(place().draftKey)) || uploadsFor(document.getElementById("composer")).length > 0;
}

// Someone else added to the end of this branch. A tab with words of its own stays put, as a fork.
export function followOrHold() {
  const { url, isFork } = place();
  if (!hasOwnWords() || isFork) return url;
  heldAt = url;
  return withQuery(url, "fork=1");
}

// Another tab may have sent those very words.
function letGo() {
  const url = heldAt;
  if (!url || !place().isFork || hasOwnWords()) return;
  heldAt = null;
  catchUp(() => url);
}

on("draft:replaced", letGo);
on("place:moving", () => {
  heldAt = null;
});

// The server has told us once, and will not again. So a load that fails is tried again at each heartbeat.
let tryAgain = null;
function catchUp(url) {
  tryAgain = null;
  refresh(url, (error) => {
    if (error.cause < 500) showNotice(error.message);
    else tryAgain = () => catchUp(url);
  });
}

on("place:changed", () => {
  tryAgain = null;
  knowNoMoreThan(place().revision);
  watch();
  // After the move that brought the tab here has ended.
  setTimeout(letGo);
});

// The new turns may have been read before changes that the socket has already delivered.
let revisionBeforeLoading = 0;
on("htmx:before:request", () => {
  revisionBeforeLoading = known.revision;
});
on("thread:extended", () => {
  knowNoMoreThan(revisionBeforeLoading);
  watch();
});

on("htmx:ws:after:connection", (detail) => {
  connection = detail.connection;
  watch();
});

// A reply stays unread until a tab that can be seen shows it.
document.addEventListener("visibilitychange", watch);

// A refused socket gives no reason. If it is that we are signed out, this request will find that out.
on("htmx:ws:close", () => announce("sidebar:revision", Number.POSITIVE_INFINITY));

on("htmx:ws:before:message:incoming", (detail) => {
  const frame = JSON.parse(detail.message.data);
  detail.cancelled = frame.view !== view;
  if (detail.cancelled) return;
  if (frame.rows) {
    known.revision = frame.revision;
    announce("tree:changed", frame);
  }
  if (frame.sidebar) announce("sidebar:revision", frame.sidebar);
  if (frame.gone === "branch") announce("tree:replaced");
  if (frame.gone === "experiment") announce("grid:deleted");
  if (frame.gone === "conversation" && place().isTemporary) {
    const leaving = [place().conversation, document.querySelector("[data-temporary]").dataset.after];
    import("../place/erased.js").then(({ leaveErased }) => leaveErased(...leaving));
  }
  if (frame.reload) {
    known.revision = frame.reload;
    announce("tree:replaced");
  }
  // Whoever types below a running replay means to go on after it.
  if (frame.by_replay) catchUp(() => place().url);
  else if (frame.reload || (frame.grew && !place().isFork)) catchUp(followOrHold);
  else if (frame.cut && frame.cut !== place().cut) catchUp(followOrHold);
  else if (frame.sidebar) tryAgain?.();
});

on("htmx:after:settle", ({ task }) => task.target.id === "gauges" && announce("conversation:changed"));
