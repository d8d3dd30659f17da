// A branch, read as one text.
import "./reading.js";
import { delegate } from "./lib/events.js";
import { STORED } from "./lib/site.js";

const LEFT_AT = `${STORED}left-text-at`;
const BAR_PIXELS = 80;

const text = document.querySelector(".one-text");
const passages = [...text.querySelectorAll(".one-text__passage")];
const linkOf = (passage) => passage?.querySelector(".one-text__margin a");
const topOf = (passage) => passage.getBoundingClientRect().top;

// Back then shows the text as it has been corrected meanwhile, which is another branch.
delegate("click", ".one-text__margin a", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const passage = link.closest("article");
  const { url, lastSequence } = text.dataset;
  history.scrollRestoration = "manual";
  history.replaceState(null, "", `${url}?at=${passage.dataset.number}&since=${lastSequence}`);
  try {
    sessionStorage.setItem(LEFT_AT, topOf(passage));
  } catch {
    // Back then goes to the start of the passage.
  }
});

function comeBack() {
  const query = new URLSearchParams(location.search);
  if (!query.has("since")) return;
  history.replaceState(null, "", `${text.dataset.url}?at=${query.get("at")}`);
  const passage = document.getElementById(`passage-${query.get("at")}`);
  if (passage) scrollBy(0, topOf(passage) - Number(sessionStorage.getItem(LEFT_AT) ?? BAR_PIXELS));
  linkOf(passage)?.focus({ preventScroll: true });
  history.scrollRestoration = "auto";
}

// A page that the browser kept has the old words.
addEventListener("pageshow", (event) => (event.persisted ? location.reload() : comeBack()));

delegate("click", "#print:not([data-print])", async () => {
  const images = [...text.querySelectorAll("img")];
  await Promise.allSettled(images.map((image) => Object.assign(image, { loading: "eager" }).decode()));
  print();
});

const isInView = (passage) =>
  passage.getBoundingClientRect().bottom > BAR_PIXELS && topOf(passage) < innerHeight;

// The one with the focus, unless its reader has scrolled on.
function passageBeingRead() {
  const focused = document.activeElement.closest(".one-text__passage");
  return focused && isInView(focused) ? focused : (passages.find(isInView) ?? passages.at(-1));
}

function goBy(step) {
  const passage = passages[passages.indexOf(passageBeingRead()) + step];
  passage?.scrollIntoView();
  linkOf(passage)?.focus({ preventScroll: true });
}

const KEYS = { j: () => goBy(1), k: () => goBy(-1), e: () => linkOf(passageBeingRead())?.click() };

document.addEventListener("keydown", (event) => {
  const hasModifier = event.ctrlKey || event.metaKey;
  if (hasModifier && event.key === "p" && passages.length) {
    event.preventDefault();
    document.getElementById("print").click();
  } else if (!hasModifier && !event.altKey) KEYS[event.key.toLowerCase()]?.();
});
