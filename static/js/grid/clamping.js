// A long reply or prompt is cut to a few lines. It opens with its whole row, since the row is then that tall.
//
// htmx leaves an attribute whose name starts with "open" alone, and skips the button, so both outlast a redraw.
import { delegate, on } from "../lib/events.js";

// Less than a line is not worth a button.
const SLACK_PIXELS = 2;

const watched = new WeakSet();

const buttonOf = (clamp) => clamp.parentElement.querySelector("[data-unclamps]");
const holderOf = (element) => element.closest(".grid__prompt, .grid__row");

function label(button) {
  const isOpen = holderOf(button).hasAttribute("open");
  Object.assign(button, { ariaExpanded: isOpen, textContent: isOpen ? "Show less" : "Show all" });
}

// All are measured before any is changed, so that the page is laid out once.
const resizing = new ResizeObserver((entries) => {
  const shown = entries.filter(({ target }) => target.isConnected && target.offsetWidth);
  const measured = shown.map(({ target, contentRect }) => {
    const most = Number.parseFloat(getComputedStyle(target).getPropertyValue("--clamp"));
    return [buttonOf(target.parentElement), contentRect.height > most + SLACK_PIXELS];
  });
  for (const [button, isLong] of measured) {
    if (button.hidden === isLong) label(Object.assign(button, { hidden: !isLong }));
  }
  for (const { target } of entries) if (!target.isConnected) resizing.unobserve(target);
});

function watch(within) {
  for (const content of within.querySelectorAll(".grid__clamp > *")) {
    if (!watched.has(content)) resizing.observe(content);
    watched.add(content);
  }
}

export function unclamp(element, force = undefined) {
  const holder = holderOf(element);
  const isOpen = holder.toggleAttribute("open", force);
  for (const button of holder.querySelectorAll("[data-unclamps]")) label(button);
  if (!isOpen) element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

delegate("click", "[data-unclamps]", (button) => unclamp(button));

// What Tab reaches, or a fold shows, must not be out of sight.
function reveal(element) {
  const clamp = element.closest?.(".grid__clamp");
  if (element.getBoundingClientRect().bottom > clamp?.getBoundingClientRect().bottom) unclamp(clamp, true);
}

delegate("focusin", ".grid__clamp :focus-visible", reveal);
document.addEventListener("toggle", ({ target }) => target.open && reveal(target), { capture: true });

on("htmx:after:settle", ({ task }) => task.swapSpec.style.endsWith("Morph") && watch(task.target));
watch(document);
