// Puts a menu beside its button. The browser's popover does the rest.
import { delegate } from "./events.js";

const GAP = 4;

delegate("click", "[popovertarget]", (button, event) => {
  // Opened here, since it has no size to place until it shows.
  event.preventDefault();
  const menu = button.popoverTargetElement;
  if (!menu.togglePopover({ source: button })) return;
  const from = button.getBoundingClientRect();
  const fitsBelow = from.bottom + menu.offsetHeight + GAP < innerHeight;
  const top = fitsBelow ? from.bottom + GAP : from.top - menu.offsetHeight - GAP;
  menu.style.top = `${Math.max(GAP, top)}px`;
  menu.style.left = `${Math.max(GAP, from.right - menu.offsetWidth)}px`;
});

delegate("click", ".menu :is(a, button):not([data-copy-link])", (button) =>
  button.closest(".menu").hidePopover(),
);

delegate("keydown", ".menu, [popovertarget]", (element, event) => {
  const menu = element.popoverTargetElement ?? element;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !menu.matches(":popover-open")) return;
  event.preventDefault();
  const items = [...menu.querySelectorAll("a, button")].filter((item) => item.checkVisibility());
  const at = items.indexOf(event.target);
  items.at(at < 0 ? Math.min(step, 0) : (at + step) % items.length).focus();
});

// Left open, it would cover what has the focus now.
delegate("focusout", ".menu", (menu, { relatedTarget }) => {
  const hasLeft =
    relatedTarget && !menu.contains(relatedTarget) && relatedTarget.popoverTargetElement !== menu;
  if (hasLeft) setTimeout(() => menu.togglePopover(false));
});
