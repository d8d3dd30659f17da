// Moves the tab between paths and conversations, and keeps its address and history true.
import { hasDraft } from "../composer/drafts.js";
import { hideNotice, showNotice } from "../composer/notice.js";
import { announce, delegate, on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { anchorAt, currentAnchor, isAtEnd, scrollTo } from "../thread/scroll.js";
import { place, turnElement, turnUrl } from "./place.js";

let latestMove = 0;
let movesUnderWay = Promise.resolve();

// `loading` resolves to the new place's HTML. If a later move has begun by then, this one is dropped.
export function move(loading, { replace = false, anchor, keepsFocus = false } = {}) {
  const thisMove = ++latestMove;
  const moving = loading.then(async (html) => {
    if (thisMove !== latestMove) return announce("move:dropped");
    if (!replace) rememberScroll();
    const landing = anchor?.();
    const { focus, end } = place();
    if (keepsFocus) announce("place:refreshing");
    // With no settle delay, the swap is done before htmx first yields.
    const swapping = htmx.swap({ text: html, sourceElement: document.body, target: "#thread", swap: "none" });
    // A tab that was at the end of its branch is still at the end, however far that has grown.
    if (keepsFocus) document.getElementById("place").dataset.focus = (focus !== end && focus) || "";
    settle(replace, landing);
    await swapping;
  });
  movesUnderWay = Promise.allSettled([movesUnderWay, moving]);
  return moving;
}

export function visit(url, { onFailure = (error) => showNotice(error.message), ...options } = {}) {
  return move(request(url), options).catch(onFailure);
}

// Loads the same place again, without disturbing the reader or overtaking anything that they asked for.
export async function refresh(url = () => place().url, onFailure = undefined) {
  const from = place().url;
  for (let seen; seen !== latestMove; ) {
    seen = latestMove;
    await movesUnderWay;
  }
  if (place().url !== from) return;
  const options = { replace: true, anchor: readingAnchor, keepsFocus: true, onFailure };
  await visit(centredOn(url(), readingAnchor()), options);
}

// The first page came with the document.
export function arrive() {
  const anchor = history.state?.anchor;
  settle(true, anchor);
  if (!goToStrandedDraft() && anchor?.turn && !turnElement(anchor.turn)) returnTo(place().url, anchor);
}

// The branch grew while this tab was away. Its draft still belongs where it was typed.
function goToStrandedDraft() {
  const { focus, end } = place();
  const isStranded = focus && focus !== end && hasDraft(focus);
  if (isStranded) visit(turnUrl(focus, { fork: true }), { replace: true });
  return isStranded;
}

function settle(replace, anchor) {
  const { url, focus, end } = place();
  const isNewEntry = !replace && url !== location.pathname + location.search;
  history[isNewEntry ? "pushState" : "replaceState"](null, "", url);
  announce("place:changed");
  scrollTo(anchor ?? (focus && focus !== end ? { turn: focus, offset: 16, flash: true } : {}));
  rememberScroll();
}

function returnTo(url, anchor) {
  const thisMove = latestMove + 1;
  move(request(centredOn(url, anchor)), { replace: true, anchor: () => anchor }).then(
    () => thisMove === latestMove && goToStrandedDraft(),
    (error) => {
      showNotice(error.message);
      // The thread is still the old one, and the address must say so.
      if (thisMove === latestMove) history.replaceState(null, "", place().url);
    },
  );
}

function centredOn(url, anchor) {
  return anchor?.turn ? `${url}${url.includes("?") ? "&" : "?"}at=${anchor.turn}` : url;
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
  visit(link.getAttribute("href"));
});

// The sibling takes the place of this turn on screen, and the focus stays on the pager.
delegate("click", "a[data-sibling]", async (link, event) => {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  const { rel, dataset } = link;
  const anchor = { ...anchorAt(link.closest("article")), turn: dataset.sibling };
  await visit(link.getAttribute("href"), {
    anchor: () => ({ ...anchor, offset: Math.max(0, anchor.offset) }),
  });
  const pager = turnElement(anchor.turn)?.querySelector(".pager");
  (pager?.querySelector(`[rel=${rel}]`) ?? pager?.querySelector("a"))?.focus({ preventScroll: true });
});

export async function forkAt(url) {
  document.getElementById("message").focus();
  await visit(`${url}?fork=1`);
}

delegate("click", "[data-fork-at]", (button) => forkAt(button.dataset.forkAt));
delegate("click", "#to-end", () => {
  if (document.querySelector("[data-more=later]")) visit(place().url, { replace: true });
  else scrollTo({});
});

history.scrollRestoration = "manual";
on("scroll:rested", rememberScroll);
addEventListener("popstate", ({ state }) => returnTo(location.pathname + location.search, state?.anchor));
// A page restored from the browser's cache has lost its socket.
addEventListener("pageshow", (event) => event.persisted && location.reload());
