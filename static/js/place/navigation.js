// Moves the tab between paths and conversations, and keeps its address and history true.
import { hasDraft } from "../composer/draft-store.js";
import { hideNotice, showFailure } from "../composer/notice.js";
import { startTypingAhead, stopTypingAhead } from "../composer/typing-ahead.js";
import { announce, delegate, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { routeOf } from "../lib/site.js";
import { anchorAt, currentAnchor, isAtEnd, scrollTo } from "../thread/scroll.js";
import { place, turnElement, turnUrl, withQuery } from "./place.js";

let latestMove = 0;
let movesUnderWay = Promise.resolve();

// `loading` resolves to the new place's HTML. If a later move has begun by then, this one is dropped.
// `draftMoves` names how the draft goes along. Without it, the draft stays where it was typed.
// With `keepsColumns`, any columns that it leads to are the same comparison, as a command has changed it.
// What is typed meanwhile is meant for the new place. After a send, the message box sees to that itself.
export function move(loading, options = {}) {
  const { replace = false, anchor, keepsFocus = false, draftMoves, keepsColumns, isSend } = options;
  const thisMove = ++latestMove;
  if (!keepsFocus && !isSend) startTypingAhead();
  const moving = loading.then(async (html) => {
    if (html.startsWith("<!--grid-->")) await import("../grid/grid.js");
    if (thisMove !== latestMove) return announce("move:dropped", { draftMoves });
    if (!replace) rememberScroll();
    const landing = anchor?.();
    const from = place();
    announce(keepsFocus ? "place:refreshing" : "place:moving");
    // With no settle delay, the swap is done before htmx first yields.
    const swapping = htmx.swap({ text: html, sourceElement: document.body, target: "#thread", swap: "none" });
    // A tab that was at the end of its branch is still at the end, however far that has grown.
    if (keepsFocus)
      document.getElementById("place").dataset.focus = (from.focus !== from.end && from.focus) || "";
    settle(replace, landing, { from, draftMoves, keepsColumns });
    await swapping;
  });
  movesUnderWay = Promise.allSettled([movesUnderWay, moving]);
  const stopWaiting = () => thisMove === latestMove && stopTypingAhead();
  moving.then(stopWaiting, stopWaiting);
  return moving;
}

export const afterMoves = () => movesUnderWay;

export function visit(url, { onFailure = showFailure, ...options } = {}) {
  return move(request(url), options).catch(onFailure);
}

// Loads the same branches again, without disturbing the reader or overtaking anything that they asked for.
export async function refresh(url, onFailure = undefined) {
  const from = place().url;
  for (let seen; seen !== latestMove; ) {
    seen = latestMove;
    await movesUnderWay;
  }
  if (place().url !== from) return;
  const options = { replace: true, anchor: readingAnchor, keepsFocus: true, draftMoves: "own", onFailure };
  await visit(withQuery(ownBranches(url(), readingAnchor()), "unasked=1"), options);
}

// The first page came with the document.
export function arrive() {
  const anchor = history.state?.anchor;
  settle(true, anchor, { from: place() });
  if (!goToStrandedDraft() && anchor?.turn && !turnElement(anchor.turn)) returnTo(place().url, anchor);
}

// The branch grew while this tab was away. Its draft still belongs where it was typed.
function goToStrandedDraft() {
  const { focus, end } = place();
  const isStranded = focus && focus !== end && hasDraft(focus);
  if (isStranded) visit(turnUrl(focus, { fork: true }), { replace: true });
  return isStranded;
}

function settle(replace, anchor, change) {
  const { url, focus, end } = place();
  const isNewEntry = !replace && url !== location.pathname + location.search;
  history[isNewEntry ? "pushState" : "replaceState"](null, "", url);
  announce("place:changed", { ...change, isAskedFor: !replace });
  scrollTo(anchor ?? (focus && focus !== end ? { turn: focus, offset: 16, flash: true } : {}));
  rememberScroll();
}

function returnTo(url, anchor) {
  const thisMove = latestMove + 1;
  move(request(ownBranches(url, anchor)), { replace: true, anchor: () => anchor }).then(
    () => thisMove === latestMove && goToStrandedDraft(),
    (error) => {
      // An entry for a conversation that has been deleted is passed over.
      if (error.cause !== 404) showFailure(error);
      // The thread is still the old one, and the address must say so.
      if (thisMove === latestMove) history.replaceState(null, "", place().url);
    },
  );
}

// What this address showed, wherever other tabs have gone since, with the turn that was being read.
function ownBranches(url, anchor) {
  if (!routeOf(url).startsWith("c/")) return url;
  return withQuery(url, `follow=1${anchor?.turn ? `&at=${anchor.turn}` : ""}`);
}

export function readingAnchor() {
  return isAtEnd() ? {} : currentAnchor();
}

function rememberScroll() {
  // During Back, the entry is already the next one while the thread is still the last.
  if (place().url === location.pathname + location.search)
    history.replaceState({ anchor: readingAnchor() }, "");
}

function isPlainClick(event) {
  return !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
}

delegate("click", "a[data-visit]", (link, event) => {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  hideNotice();
  visit(link.getAttribute("href"), { draftMoves: link.dataset.draftMoves });
});

// A column's head also tells the server which branch was chosen.
delegate("click", "a[data-goes-on]", (link, event) => {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  hideNotice();
  move(request(link.dataset.goesOn, { method: "POST" }), { draftMoves: "whole" }).catch(showFailure);
});

// The sibling's pager takes the place of this one on screen, and has the focus.
delegate("click", "a[data-sibling]", async (link, event) => {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  const { rel, dataset } = link;
  const anchor = { ...anchorAt(link.closest("article"), ".pager"), turn: dataset.sibling };
  await visit(link.getAttribute("href"), { anchor: () => anchor });
  if (document.activeElement.id === "message") return;
  const pager = turnElement(anchor.turn)?.querySelector(".pager");
  (pager?.querySelector(`[rel=${rel}]`) ?? pager?.querySelector("a"))?.focus({ preventScroll: true });
});

export async function forkAt(url) {
  document.getElementById("message").focus();
  await visit(`${url}?fork=1`, { draftMoves: "model" });
}

delegate("click", "[data-fork-at]", (button) => forkAt(button.dataset.forkAt));
delegate("click", "#to-end", () => {
  if (document.querySelector("[data-more=later]")) visit(place().url, { replace: true });
  else scrollTo({});
});

history.scrollRestoration = "manual";
on("scroll:rested", rememberScroll);
addEventListener("popstate", ({ state }) => {
  announce("place:leaving");
  returnTo(location.pathname + location.search, state?.anchor);
});
// A page restored from the browser's cache has lost its socket.
addEventListener("pageshow", (event) => event.persisted && location.reload());
