// Catches the keyboard's focus when what had it is replaced or hidden, so that Tab never starts from the top.

const TRIGGERS = ["htmx:after:settle", "place:changed", "click", "close"];

// Only while the keyboard is in use: on a touch screen, focus would bring one up.
let isByKeyboard = false;
let last = null;

// The same control drawn again, or else its turn, the top of its list or dialog, or the message box.
function successors({ element, aroundId }) {
  const around = document.getElementById(aroundId);
  const near = around?.matches("article") ? around : around?.querySelector("a[href], button");
  return [document.getElementById(element.id), near, document.getElementById("message")];
}

function rescue() {
  if (!isByKeyboard || !last || last.element.checkVisibility()) return;
  if (![document.body, last.element].includes(document.activeElement)) return;
  const successor = successors(last).find((each) => each?.checkVisibility());
  successor?.focus({ preventScroll: true });
}

document.addEventListener("focusin", ({ target }) => {
  last = { element: target, aroundId: target.closest("article, dialog, #conversations")?.id };
});
for (const type of ["keydown", "pointerdown"]) {
  const note = () => {
    isByKeyboard = type === "keydown";
  };
  document.addEventListener(type, note, { capture: true });
}
// Later, so that a module which knows a better place goes first.
for (const type of TRIGGERS) document.addEventListener(type, () => setTimeout(rescue), { capture: true });
